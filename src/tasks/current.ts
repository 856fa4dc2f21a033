// The task that an agent is working on, and what it adds to the agent's domain. The hooks load this file.
import { fallBackTo } from '../base/debug.js';
import { wasRenamed } from '../git/history.js';
import { whereCommitted } from '../git/in-progress.js';
import type { Repository } from '../git/repository.js';
import { isAncestor, resolveName } from '../git/run.js';
import { agentIn, listedWorktrees, type Worktree } from '../git/worktrees.js';
import type { Agent } from '../policy/policy-rules.js';
import { isUnderWay, type Task, type TaskState, taskOfBranch } from '../records/tasks.js';
import { listTeam } from '../team/caller.js';
import { agentIdOf, identify } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { asOwners, heldBy, taskDomain } from './domain-rules.js';

/** An agent that takes its task's commits along to a branch that is no task's takes the task along too. */
export function taskOn(
  repository: Repository,
  state: TaskState,
  { branch, tip }: { branch: string; tip: string },
  agentId: string | undefined,
): Task | undefined {
  const isTakenAlong = ({ assignee, stage, branch: from, startedFrom }: Task): boolean => {
    if (!agentId || assignee !== agentId || (stage !== 'working' && stage !== 'returned')) return false;
    const old = resolveName(repository, `refs/heads/${from}`);
    return old ? old !== startedFrom && isAncestor(repository, old, tip) : wasRenamed(repository, from ?? '', branch);
  };
  const own = taskOfBranch(state, branch, agentId);
  return own?.branch ? own : (state.tasks.filter(isUnderWay).findLast(isTakenAlong) ?? own);
}

export function worktreeOf(repository: Repository, agentId: string): Worktree | undefined {
  return listedWorktrees(repository).find(({ gitDir }) => agentIn(gitDir) === agentId);
}

/** A task's paths only ever lift a refusal or add a notice, so damaged tasks stop nothing here. `doctor` reports them. */
const readState = ({ store }: Workspace): Promise<TaskState> => store.tasks.read().catch(fallBackTo({ tasks: [] }));

/** Returns a function that tells what an agent's task adds to its domain. */
export async function taskDomains(workspace: Workspace): Promise<(agent: Agent) => string[]> {
  const { repository, store, evidence, policy, isRemote } = workspace;
  const state = await readState(workspace);
  if (!state.tasks.some(({ assignee }) => assignee)) return () => [];
  const caller = agentIdOf(identify(evidence, policy, await store.agents.read(), await store.now()));

  function currentTask(agentId: string, held: Task[]): Task | undefined {
    if (!repository.isGit) return undefined;
    const worktree = caller === agentId && !isRemote ? repository : worktreeOf(repository, agentId);
    // An agent in another clone is taken to be on the branch that it started last.
    const startOf = ({ history }: Task): number =>
      Date.parse(history.findLast(({ event }) => event === 'started')?.at ?? '') || 0;
    if (!worktree) return held.toSorted((a, b) => startOf(a) - startOf(b)).at(-1);
    const { branch } = whereCommitted({
      ...repository,
      root: worktree.root,
      env: worktree.env,
      gitDir: worktree.gitDir,
    });
    return branch ? taskOn(repository, state, { branch, tip: `refs/heads/${branch}` }, agentId) : undefined;
  }

  return (agent) => {
    const held = heldBy(state.tasks, agent.id);
    return held.some(({ paths }) => paths || agent.isWorker)
      ? taskDomain(agent, held, currentTask(agent.id, held))
      : [];
  };
}

/** Every agent, with the paths that its tasks name among its domains. */
export async function listOwners(workspace: Workspace): Promise<Agent[]> {
  const [agents, { tasks }] = await Promise.all([listTeam(workspace), readState(workspace)]);
  return asOwners(agents, tasks);
}
