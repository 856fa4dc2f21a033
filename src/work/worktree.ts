// An attempt's worktree: putting the agent on its task's branch, and putting away what it leaves.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { textIfPresent } from '../base/disk.js';
import { asFailure, usage } from '../base/failure.js';
import type { Outcome } from '../base/refusal.js';
import { withUnlandedSetup } from '../branches/own-commits.js';
import { startTask } from '../branches/start.js';
import { changeRun, isRunning, runFolder, runsOfClone } from '../claims/runs.js';
import { boundWorktree } from '../clients/run.js';
import { makeReady } from '../clients/worktree.js';
import { requireBase } from '../commits/base.js';
import { baseOf } from '../commits/fetch-base.js';
import { recordPendingReceipt } from '../commits/receipts.js';
import { stashEntries } from '../gates/unsaved.js';
import { findRepository, type Repository } from '../git/repository.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { saveUnfinished } from '../git/unfinished-work.js';
import { lastingEnvironment, linkedWorktrees } from '../git/worktrees.js';
import { restoreHooks } from '../hooks/restore.js';
import type { Agent } from '../policy/policy-rules.js';
import type { AgentRun } from '../records/runs.js';
import type { Task } from '../records/tasks.js';
import { lastStarted } from '../tasks/attempt-rules.js';
import { recordEvent } from '../tasks/events.js';
import { alterTask, findTasks } from '../tasks/tasks.js';
import { findAgent } from '../team/agents.js';
import { listTeam } from '../team/caller.js';
import { callContext, type Workspace } from '../team/workspace.js';
import { withoutSecrets } from '../toolchain/logs.js';

/** In the run's folder, from when the worktree is the run's to clean: the untracked files that were there before. */
const FOUND_THERE = 'untracked.json';

export type Attempt = AgentRun & { taskId: string };

function done<T>(outcome: Outcome<T>): T {
  if (outcome.ok) return outcome;
  throw usage(outcome.violations.map(({ reason, rule }) => `${reason} [${rule}]`).join('; '));
}

async function save(
  workspace: Workspace,
  own: Repository,
  { agentId, branch, ignored }: { agentId: string; branch?: string; ignored: string[] },
): Promise<string[]> {
  recordPendingReceipt(own, agentId);
  const base = withUnlandedSetup(workspace, requireBase(await baseOf(workspace)));
  const stashes = stashEntries(own).flatMap((entry) => (branch && entry.branch === branch ? entry.id : []));
  return saveUnfinished(own, { name: `agent/${agentId}`, branch, base, ignored: new Set(ignored), stashes });
}

/** A worker's worktree is ours. Another agent's may hold work that a person started there. */
async function putAwayFound(
  workspace: Workspace,
  own: Repository,
  { id: agentId, isWorker }: Agent,
  task: Task,
): Promise<string[]> {
  const { branch, dirty, untracked, operation } = worktreeStatus(own);
  const owner = branch
    ? (await findTasks(workspace, { status: 'all' })).find((one) => one.branch === branch)
    : undefined;
  const isUnsaved = owner !== undefined && lastStarted(owner)?.isUnsaved === true;
  if (!operation && dirty.length === untracked.length && !isUnsaved) return [];
  if (!isWorker && !isUnsaved && owner?.id !== task.id)
    throw usage(`${own.root} has uncommitted changes that are not this task's`, 'commit or discard them');
  return save(workspace, own, { agentId, branch: owner?.branch, ignored: isUnsaved ? [] : untracked });
}

/** Puts the agent on the task's branch, and gives the workspace as the agent has it. */
export async function enterWorktree(
  workspace: Workspace,
  { id: runId, agentId, taskId, number }: Attempt,
  { token, note, signal }: { token: string; note(line: string): void; signal: AbortSignal },
) {
  const agent = findAgent(await listTeam(workspace), agentId);
  const { task } = done(await alterTask(workspace, taskId, { take: true }, agentId));
  const own = await boundWorktree(workspace, agentId, note);
  await changeRun(workspace, runId, { worktree: basename(own.gitDir) });
  for (const branch of await putAwayFound(workspace, own, agent, task))
    note(`the changes that were found there are on ${branch}`);
  await makeReady(workspace, own, note, signal);
  writeFileSync(join(runFolder(own, runId), FOUND_THERE), JSON.stringify(worktreeStatus(own).untracked));
  const env = { ...own.env, COMUNICATE_TOKEN: token, COMUNICATE_ADMIN_TOKEN: undefined };
  const context = callContext({ cwd: own.root, env, door: 'cli', repository: { ...own, env } });
  const asAgent = { ...workspace, ...context };
  const actor = { kind: 'agent' as const, agent, source: 'run' };
  const { notices } = done(await startTask(asAgent, actor, taskId, { signal, onProgress: note }));
  await restoreHooks(asAgent);
  await recordEvent(workspace, taskId, { event: 'attempted', by: agentId, summary: `attempt ${number}` });
  return { asAgent, agent, notices };
}

/** Call it once the run's processes have ended. `branch` is its task's. Gives what the run's record gains. */
export async function leaveWorktree(workspace: Workspace, run: AgentRun, branch?: string): Promise<Partial<AgentRun>> {
  const { repository } = workspace;
  const found = textIfPresent(join(runFolder(repository, run.id), FOUND_THERE));
  const root = linkedWorktrees(repository).find(({ gitDir }) => basename(gitDir) === run.worktree)?.root;
  if (!found || !root) return {};
  // After a kill, a person may have started an agent there.
  const runs = await runsOfClone(workspace);
  if (runs.some(({ taskId, worktree, pid }) => !taskId && worktree === run.worktree && isRunning(pid))) return {};
  try {
    const own = findRepository(root, lastingEnvironment(repository.env));
    const savedOn = await save(workspace, own, { agentId: run.agentId, branch, ignored: JSON.parse(found) });
    return savedOn.length > 0 ? { savedOn } : {};
  } catch (error) {
    const why = await withoutSecrets(asFailure(error).message, repository);
    const unsaved = `left changes in ${root} that could not be put away: ${why}`;
    return { isUnsaved: true, cause: run.cause ? `${run.cause}, and ${unsaved}` : unsaved };
  }
}
