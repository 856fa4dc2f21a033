// One attempt at a task, from its worktree to its stored ending. Each has a process of its own, since git is run
// synchronously: a slow call then holds up no other run.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { logIgnored } from '../base/debug.js';
import { asFailure, undecided } from '../base/failure.js';
import { FileLock } from '../base/file-lock.js';
import { duration, MINUTE, timestamp } from '../base/text.js';
import { changeRun, readRun, removeRun, runFolder, runMark } from '../claims/runs.js';
import { headlessStart } from '../clients/headless.js';
import { leaseToken, revokeLease } from '../clients/lease.js';
import { releaseRunClaims, runEnvironment } from '../clients/run.js';
import { landSettings } from '../policy/land-settings.js';
import { Offspring } from '../process/process-tree.js';
import { type AgentRun, totalOf } from '../records/runs.js';
import type { Task } from '../records/tasks.js';
import { readTask, updateTasks } from '../tasks/stored.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../team/workspace.js';
import { withoutSecrets } from '../toolchain/logs.js';
import { failedStart, hasHandedOff, INTERRUPTED, type Stopping, verdictOn, withAttempt } from './ending-rules.js';
import { AttemptLog } from './log.js';
import { mailFor, questionsOf } from './mail.js';
import { Program } from './program.js';
import { conversationOf, promptFor } from './prompt-rules.js';
import { shownWords, watchProgram } from './watch.js';
import { type Attempt, enterWorktree, leaveWorktree } from './worktree.js';

const RETRY_LOCK_MS = 200;
const RETRY_STORE_MS = 2000;
const STORE_PATIENCE_MS = 10 * MINUTE;
/** For making the worktree and installing in it. The agent's own time starts after that. */
const GETTING_READY_MS = 60 * MINUTE;

export interface AttemptSettings {
  command: string[];
  taskMinutes: number;
  quietMinutes: number;
}

function taskOf({ store }: Workspace, { taskId }: Attempt): Promise<Task> {
  store.beginCall();
  return readTask(store, taskId);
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

/** Uses its own timer: inside `AbortSignal.any`, a signal of `AbortSignal.timeout` can be garbage-collected and never fire. */
function withLimit(interrupt: AbortSignal, limit: number): AbortSignal {
  const clock = new AbortController();
  setTimeout(() => clock.abort(undecided(`it took over ${duration(limit)}`)), limit).unref();
  return AbortSignal.any([interrupt, clock.signal]);
}

/** Only this process knows what the run came to and cost, so it waits out a store that is out of reach. */
async function waitForStore(workspace: Workspace, run: Attempt, interrupt: AbortSignal): Promise<void> {
  const signal = withLimit(interrupt, STORE_PATIENCE_MS);
  while (!signal.aborted && !(await readRun(workspace, run.id).then(() => true, logIgnored)))
    await sleep(RETRY_STORE_MS, undefined, { signal }).catch(logIgnored);
}

async function runAgent(
  workspace: Workspace,
  run: Attempt,
  { command, taskMinutes, quietMinutes }: AttemptSettings,
  { token, log, interrupt, onStart }: { token: string; log: AttemptLog; interrupt: AbortSignal; onStart(): void },
): Promise<Partial<AgentRun>> {
  const { id: runId, agentId, taskId } = run;
  const { asAgent, agent, notices } = await enterWorktree(workspace, run, {
    token,
    note: (line) => log.note(line),
    signal: withLimit(interrupt, GETTING_READY_MS),
  });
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
  interrupt.throwIfAborted();

  const program = await Program.start({ ...start, cwd, env, prompt, log, mark: runMark(repository, runId) });
  onStart();
  const { reader } = start;
  const limit = Math.ceil(taskMinutes * MINUTE);
  const signal = withLimit(interrupt, limit);
  const watched = { run, program, reader, env, signal, quietMs: quietMinutes * MINUTE };
  let stopped: Stopping | undefined = await watchProgram(asAgent, watched).catch(logIgnored);
  if (program.isRunning && signal.aborted)
    stopped = interrupt.aborted ? { why: 'interrupted' } : { why: 'timed-out', after: limit };
  const { lastWords, failure, ...ending } = await program.end();
  const { exitCode, tokens, dollars } = ending;
  await waitForStore(workspace, run, interrupt);
  // From here on a failure of ours must not lose what the run has cost.
  await changeRun(workspace, runId, { exitCode, tokens, dollars, session: reader.session });
  const after = await taskOf(workspace, run);
  if (hasHandedOff(after, run)) return { ending: 'handed-off' };
  const shown = (words = ''): Promise<string> => shownWords(words, { root: cwd, env });
  const exit = {
    ...ending,
    stopped,
    lastWords: await shown(lastWords),
    failure: failure && { ...failure, text: await shown(failure.text) },
  };
  return verdictOn({
    run,
    task: after,
    exit,
    asked: await questionsOf(workspace, run, exit),
    wasResumed: resume !== undefined,
    isRemoved: !(await listTeam(workspace)).some(({ id }) => id === agentId),
    now: await workspace.store.now(),
  });
}

/** Each step may be repeated, so whoever finds the run after a kill can finish it. */
async function finish(workspace: Workspace, attempt: Attempt, endLease: () => Promise<boolean>): Promise<void> {
  const { id: runId, taskId } = attempt;
  const run = await readRun(workspace, runId);
  if (!run) return;
  const saved = await leaveWorktree(workspace, run, (await taskOf(workspace, attempt)).branch);
  const othersRun = await endLease();
  const agent = (await listTeam(workspace)).find(({ id }) => id === run.agentId);
  if (agent) await releaseRunClaims(workspace, { agent, runId, othersRun }).catch(logIgnored);
  await updateTasks(workspace.store, [taskId], ({ tasks }, now) => {
    const { claims: _, doing: __, ...ended } = { ...run, ...saved, endedAt: timestamp(now) };
    const changed = tasks.map((task) => (task.id === taskId ? withAttempt(task, ended) : task));
    return { state: { tasks: changed }, result: undefined };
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
    let hasStarted = false;
    const onStart = (): void => {
      hasStarted = true;
    };
    const result = await runAgent(workspace, run, settings, { token: lease.token, log, interrupt, onStart }).catch(
      async (error): Promise<Partial<AgentRun>> => {
        const { message, help } = asFailure(error);
        const why = await withoutSecrets(`${message}${help ? `; ${help}` : ''}`, workspace.repository);
        await waitForStore(workspace, run, interrupt);
        if (hasHandedOff(await taskOf(workspace, run), run)) return { ending: 'handed-off' };
        if (interrupt.aborted) return INTERRUPTED;
        if (hasStarted) return { ending: 'crashed', cause: `could not be followed to its end: ${why}` };
        return failedStart(why, await workspace.store.now());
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
      : INTERRUPTED;
    const isHandedOff = hasHandedOff(await taskOf(workspace, run), run);
    if (!run.ending) await changeRun(workspace, runId, isHandedOff ? { ending: 'handed-off' } : cut);
    await finish(workspace, run, () => revokeLease(workspace, run));
  });
}
