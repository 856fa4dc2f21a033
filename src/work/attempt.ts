// One attempt at a task, from its worktree to its stored ending. Each has a process of its own, since git is run
// synchronously: a slow call then holds up no other run.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { logIgnored } from '../base/debug.js';
import { textIfPresent } from '../base/disk.js';
import { asFailure, undecided, usage } from '../base/failure.js';
import { FileLock } from '../base/file-lock.js';
import type { Outcome } from '../base/refusal.js';
import { duration, MINUTE, timestamp } from '../base/text.js';
import { withUnlandedSetup } from '../branches/own-commits.js';
import { startTask } from '../branches/start.js';
import { changeRun, readRun, removeRun, runFolder, runMark } from '../claims/runs.js';
import { headlessStart } from '../clients/headless.js';
import { leaseToken, revokeLease } from '../clients/lease.js';
import { boundWorktree, releaseRunClaims, runEnvironment } from '../clients/run.js';
import { makeReady } from '../clients/worktree.js';
import { requireBase } from '../commits/base.js';
import { baseOf } from '../commits/fetch-base.js';
import { findRepository, type Repository } from '../git/repository.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { saveUnfinished } from '../git/unfinished-work.js';
import { lastingEnvironment, linkedWorktrees } from '../git/worktrees.js';
import { restoreHooks } from '../hooks/restore.js';
import { inboxOf, PERSON, requestOf } from '../mail/mail-rules.js';
import { landSettings } from '../policy/land-settings.js';
import { Offspring } from '../process/process-tree.js';
import type { Message } from '../records/messages.js';
import { type AgentRun, totalOf } from '../records/runs.js';
import type { Task } from '../records/tasks.js';
import { recordEvent } from '../tasks/events.js';
import { readTasks, updateTasks } from '../tasks/stored.js';
import { findTask } from '../tasks/task-rules.js';
import { alterTask } from '../tasks/tasks.js';
import { findAgent } from '../team/agents.js';
import { listTeam } from '../team/caller.js';
import { callContext, type Workspace } from '../team/workspace.js';
import { withoutSecrets } from '../toolchain/logs.js';
import { type Exit, hasHandedOff, type Stopping, verdictOn } from './ending-rules.js';
import { AttemptLog } from './log.js';
import { Program } from './program.js';
import { bearsOn, conversationOf, promptFor } from './prompt-rules.js';
import { watchProgram } from './watch.js';

const RETRY_LOCK_MS = 200;
const MESSAGES_SEARCHED = 1000;
const UNREAD_SHOWN = 10;
/** In the run's folder, from when the worktree is the run's to clean: the untracked files that were there before. */
const FOUND_THERE = 'untracked.json';

export interface AttemptSettings {
  command: string[];
  taskMinutes: number;
  quietMinutes: number;
}

type Attempt = AgentRun & { taskId: string };

async function taskOf({ store }: Workspace, { taskId }: Attempt): Promise<Task> {
  store.beginCall();
  return findTask(await readTasks(store, [taskId]), taskId);
}

function done<T>(outcome: Outcome<T>): T {
  if (outcome.ok) return outcome;
  throw usage(outcome.violations.map(({ reason, rule }) => `${reason} [${rule}]`).join('; '));
}

/** The kernel frees the lock when its holder dies, so whoever has it knows that no other process looks after the run. */
async function withRun(workspace: Workspace, runId: string, work: (run: Attempt) => Promise<void>): Promise<void> {
  if (!(await readRun(workspace, runId))) return;
  const lock = new FileLock(join(runFolder(workspace.repository, runId), 'lock'));
  try {
    while (!lock.take()) await sleep(RETRY_LOCK_MS);
    const run = await readRun(workspace, runId);
    if (!run?.taskId) return;
    await changeRun(workspace, runId, { pid: process.pid });
    await work({ ...run, taskId: run.taskId, pid: process.pid });
  } finally {
    lock.close();
  }
}

/** Puts the agent on the task's branch, and gives the workspace as the agent has it. */
async function enter(workspace: Workspace, run: Attempt, token: string, log: AttemptLog, signal: AbortSignal) {
  const { id: runId, agentId, taskId } = run;
  const note = (line: string): void => log.note(line);
  const agent = findAgent(await listTeam(workspace), agentId);
  const { task } = done(await alterTask(workspace, taskId, { take: true }, agentId));
  const own = await boundWorktree(workspace, agentId, note);
  await changeRun(workspace, runId, { worktree: basename(own.gitDir) });
  const { branch, dirty, untracked, operation } = worktreeStatus(own);
  const isWorker = (await workspace.store.agents.read()).agents.some((one) => one.id === agentId && one.isWorker);
  // A worker's worktree is ours. Another agent's may hold work that a person started there.
  if (operation || dirty.length > untracked.length) {
    if (isWorker || (branch && branch === task.branch)) await save(workspace, own, agentId, untracked);
    else throw usage(`${own.root} has uncommitted changes that are not this task's`, 'commit or discard them');
  }
  await makeReady(workspace, own, note, signal);
  writeFileSync(join(runFolder(own, runId), FOUND_THERE), JSON.stringify(worktreeStatus(own).untracked));
  const env = { ...own.env, COMUNICATE_TOKEN: token, COMUNICATE_ADMIN_TOKEN: undefined };
  const context = callContext({ cwd: own.root, env, door: 'cli', repository: { ...own, env } });
  const asAgent = { ...workspace, ...context };
  const actor = { kind: 'agent' as const, agent, source: 'run' };
  const { notices } = done(await startTask(asAgent, actor, taskId, { signal, onProgress: note }));
  await restoreHooks(asAgent);
  await recordEvent(workspace, taskId, { event: 'attempted', by: agentId, summary: `attempt ${run.number}` });
  return { asAgent, agent, notices };
}

/** An agent that goes on gets its unread mail with the prompt. It may have read the rest during another task. */
async function mailFor({ store }: Workspace, task: Task, agentId: string): Promise<Message[]> {
  if (!task.attempts && !task.history.some(({ event }) => event === 'returned')) return [];
  const unread = new Set((await store.mail.take(agentId, { limit: UNREAD_SHOWN })).map(({ id }) => id));
  const recent = await store.mail.search({ recipientId: agentId }, MESSAGES_SEARCHED);
  return recent.filter((message) => unread.has(message.id) || bearsOn(task, message)).reverse();
}

/** A message with no sign of a question counts only if the agent then ended its turn. */
async function questionsOf(
  { store }: Workspace,
  { agentId, startedAt }: Attempt,
  { exitCode }: Exit,
): Promise<string[]> {
  const sent = await store.mail.search({ recipientId: inboxOf(PERSON), participantId: agentId }, UNREAD_SHOWN);
  const asked = sent.filter(({ sentAt }) => sentAt >= startedAt).map((one) => requestOf(one, () => false));
  // A question that is asked again keeps the thread of its first asking.
  const again = (await store.needs.read()).requests.filter(
    (open) => open.senderId === agentId && asked.some(({ preview }) => preview === open.preview),
  );
  const questions = [...asked, ...again].filter(({ untilRead, isNote }) => !untilRead && (!isNote || exitCode === 0));
  return [...new Set(questions.map(({ threadId }) => threadId))];
}

async function runAgent(
  workspace: Workspace,
  run: Attempt,
  { command, taskMinutes, quietMinutes }: AttemptSettings,
  { token, log, interrupt }: { token: string; log: AttemptLog; interrupt: AbortSignal },
): Promise<Partial<AgentRun>> {
  const { id: runId, agentId, taskId } = run;
  const limit = Math.ceil(taskMinutes * MINUTE);
  // A signal of `AbortSignal.timeout` would be collected before it fires.
  const clock = new AbortController();
  setTimeout(() => clock.abort(undecided(`getting ready took over ${duration(limit)}`)), limit).unref();
  const signal = AbortSignal.any([interrupt, clock.signal]);
  const { asAgent, agent, notices } = await enter(workspace, run, token, log, signal);
  const { repository, policy } = asAgent;
  const task = await taskOf(workspace, run);
  const earlier = conversationOf(task, run);
  const resume = earlier && {
    session: earlier.session,
    tokens: totalOf(earlier.runs, 'tokens'),
    dollars: totalOf(earlier.runs, 'dollars'),
  };
  const start = headlessStart(asAgent, { command, folder: runFolder(repository, runId), resume });
  const cwd = repository.root;
  const env = { ...runEnvironment(asAgent, { agent, runId, token, cwd }), ...start.env, COMUNICATE_TASK: taskId };
  const checks = landSettings(policy).checks.map((check) => check.command);
  const mail = await mailFor(workspace, task, agentId);
  // A run's shims put our program on PATH.
  const shell = { program: 'comunicate', folder: '' };
  const prompt = promptFor({ task, agentId, isResumed: resume !== undefined, checks, mail, notices, shell });
  log.note(prompt);
  signal.throwIfAborted();

  const program = await Program.start({ ...start, cwd, env, prompt, log, mark: runMark(repository, runId) });
  const { reader } = start;
  const watched = { run, program, reader, env, signal, quietMs: quietMinutes * MINUTE };
  let stopped: Stopping | undefined = await watchProgram(asAgent, watched).catch(logIgnored);
  if (program.isRunning && signal.aborted)
    stopped = interrupt.aborted ? { why: 'interrupted' } : { why: 'timed-out', after: limit };
  const exit = { ...(await program.end()), stopped };
  const facts = { run, task: await taskOf(workspace, run), exit, asked: await questionsOf(workspace, run, exit) };
  const verdict = verdictOn({ ...facts, wasResumed: resume !== undefined, now: await workspace.store.now() });
  const { exitCode, tokens, dollars } = exit;
  const cause = verdict.cause && (await withoutSecrets(verdict.cause, { root: cwd, env }));
  return { ...verdict, cause, exitCode, tokens, dollars, session: reader.session };
}

async function save(workspace: Workspace, own: Repository, agentId: string, ignored: string[]): Promise<string[]> {
  const base = withUnlandedSetup(workspace, requireBase(await baseOf(workspace)));
  return saveUnfinished(own, { name: `agent/${agentId}`, base, ignored: new Set(ignored) });
}

async function saveLeftovers(workspace: Workspace, run: AgentRun): Promise<Partial<AgentRun>> {
  const { repository } = workspace;
  const found = textIfPresent(join(runFolder(repository, run.id), FOUND_THERE));
  const root = linkedWorktrees(repository).find(({ gitDir }) => basename(gitDir) === run.worktree)?.root;
  if (!found || !root) return {};
  try {
    const own = findRepository(root, lastingEnvironment(repository.env));
    const savedOn = await save(workspace, own, run.agentId, JSON.parse(found));
    return savedOn.length > 0 ? { savedOn } : {};
  } catch (error) {
    const unsaved = `left changes in ${root} that could not be put away: ${asFailure(error).message}`;
    return { isUnsaved: true, cause: run.cause ? `${run.cause}, and ${unsaved}` : unsaved };
  }
}

/** Each step may be repeated, so whoever finds the run after a kill can finish it. */
async function finish(workspace: Workspace, { id: runId, taskId }: Attempt, endLease: () => Promise<boolean>) {
  const run = await readRun(workspace, runId);
  if (!run) return;
  const saved = await saveLeftovers(workspace, run);
  const othersRun = await endLease();
  const agent = (await listTeam(workspace)).find(({ id }) => id === run.agentId);
  if (agent) await releaseRunClaims(workspace, { agent, runId, othersRun }).catch(logIgnored);
  await updateTasks(workspace.store, [taskId], ({ tasks }, now) => {
    const { claims: _, doing: __, ...ended } = { ...run, ...saved, endedAt: timestamp(now) };
    const withAttempt = (task: Task): Task =>
      task.id === taskId && !task.attempts?.some(({ id }) => id === runId)
        ? { ...task, attempts: [...(task.attempts ?? []), ended], updatedAt: ended.endedAt }
        : task;
    return { state: { tasks: tasks.map(withAttempt) }, result: undefined };
  });
  await removeRun(workspace, runId);
}

/** Carries out a stored run. The signal stops the agent in good order. */
export function makeAttempt(
  workspace: Workspace,
  runId: string,
  settings: AttemptSettings,
  interrupt: AbortSignal,
): Promise<void> {
  return withRun(workspace, runId, async (run) => {
    const log = new AttemptLog(run.log ?? '');
    const lease = await leaseToken(workspace, run, run.agentId);
    const result = await runAgent(workspace, run, settings, { token: lease.token, log, interrupt }).catch(
      (error): Partial<AgentRun> => {
        if (interrupt.aborted) return { ending: 'interrupted', cause: 'was interrupted' };
        const { message, help } = asFailure(error);
        return { ending: 'failed-to-start', cause: `could not be started: ${message}${help ? `; ${help}` : ''}` };
      },
    );
    log.note(result.cause ? `the agent ${result.cause}` : 'the agent handed its work off');
    log.close();
    await changeRun(workspace, runId, result);
    await finish(workspace, run, lease.end);
  });
}

/**
 * Waits for the process that looks after the run. If that was killed, ends what it left running, and finishes the run.
 * `isCrash` is for a process that died alone: that uses an attempt, so that it cannot recur for ever.
 */
export function tidyAttempt(workspace: Workspace, runId: string, isCrash: boolean): Promise<void> {
  return withRun(workspace, runId, async (run) => {
    await new Offspring(undefined, runMark(workspace.repository, runId)).end();
    const cut: Partial<AgentRun> = isCrash
      ? { ending: 'crashed', cause: 'lost the process that looked after it' }
      : { ending: 'interrupted', cause: 'was interrupted' };
    const isHandedOff = hasHandedOff(await taskOf(workspace, run), run);
    if (!run.ending) await changeRun(workspace, runId, isHandedOff ? { ending: 'handed-off' } : cut);
    await finish(workspace, run, () => revokeLease(workspace, run));
  });
}
