// The diffs that the board shows: a task's own change, and the commits that wait for approval.
import { usage } from '../../base/failure.js';
import { matcher } from '../../base/paths.js';
import { quoted } from '../../base/text.js';
import type { TreeChange } from '../../branches/task-change.js';
import { diffOfTask, filesOf, patchOf } from '../../branches/task-diff.js';
import { localBase, requireBase } from '../../commits/base.js';
import { untrustedCommits } from '../../commits/trust.js';
import { holdFacts, judgeHolds } from '../../delivery/holds.js';
import { type Commit, commitsBeyond, commitsNamed, subjectOf as titleOf } from '../../git/history.js';
import { automaticMerge } from '../../git/merges.js';
import { emptyTree, type GitPlace } from '../../git/run.js';
import { protectedPaths } from '../../policy/protected-rules.js';
import { latestHandoffId } from '../../records/history.js';
import { type Task, taskOfApproval } from '../../records/tasks.js';
import { heldBy, taskDomain } from '../../tasks/domain-rules.js';
import { findTasks, type ListedTask } from '../../tasks/tasks.js';
import { listTeam } from '../../team/caller.js';
import type { Workspace } from '../../team/workspace.js';
import { listNeeds } from '../needs.js';
import { type MarkFacts, type ShownFile, withMarks, withPatches } from './file-rules.js';
import { type Some, some } from './search-rules.js';
import { subjectOf } from './subject-rules.js';

const CHARACTERS_SENT = 8_000_000;

export interface ShownDiff {
  /** What an approval of this diff names. */
  commit?: string;
  /** The task's work, as it was just before the diff was read. */
  subject: string;
  files: ShownFile[];
  notices: string[];
}

export interface ShownCommit {
  id: string;
  title: string;
  files: ShownFile[];
}

/** Work with no agent is the person's, who has no domain to leave. */
async function pathTests(workspace: Workspace, agentId?: string, task?: Task): Promise<Omit<MarkFacts, 'holds'>> {
  const { policy, repository } = workspace;
  const agent = (await listTeam(workspace)).find(({ id }) => id === agentId);
  // The task counts as it did while it was worked on.
  const held: Task[] = task ? [{ ...task, status: 'in_progress', branch: undefined }] : [];
  const domain = agent ? [...agent.domains, ...taskDomain(agent, held), ...policy.open] : ['.'];
  return {
    isProtected: protectedPaths(policy, repository.ignoreCase),
    isInDomain: matcher(domain, repository.ignoreCase),
  };
}

/** What `land` holds the task's work for, or would once it is handed off. */
async function holdsOn(
  workspace: Workspace,
  task: Task,
  commit?: string,
  change?: TreeChange,
): Promise<MarkFacts['holds']> {
  const { id: taskId, assignee: agentId, stage, history } = task;
  if (!commit || !change || stage === 'landed' || stage === 'reverted') return [];
  const base = requireBase(localBase(workspace)).commit;
  const work = { id: latestHandoffId(history) ?? '', taskId, agentId, commit };
  return (await judgeHolds(workspace, work, { ...change, base }, await holdFacts(workspace, base))).open;
}

export async function diffToShow(workspace: Workspace, id: string): Promise<ShownDiff> {
  const [task] = (await findTasks(workspace, { id })) as [ListedTask];
  const subject = subjectOf.work(task);
  const diff = workspace.repository.isGit ? await diffOfTask(workspace, id) : undefined;
  if (!diff?.ok) return { subject, files: [], notices: [] };
  const { commit, changes, files, patch = '', notices } = diff;
  const facts = {
    ...(await pathTests(workspace, task.assignee, task)),
    holds: await holdsOn(workspace, task, commit, changes[0]),
  };
  return { commit, subject, notices, files: withMarks(withPatches(files, patch, CHARACTERS_SENT), facts) };
}

/** A merge's own change is what differs from git's result. */
function changeOf(place: GitPlace, { id, parents: [first, ...others] }: Commit): TreeChange {
  const from = first && others.length > 0 ? automaticMerge(place, first, others).tree : first;
  return { from: from ?? emptyTree(place), to: id };
}

/** The commits that approving this item of the person's list would vouch for, newest first. */
export async function commitsToApprove(workspace: Workspace, id: string, limit: number): Promise<Some<ShownCommit>> {
  const { repository, store } = workspace;
  const need = (await listNeeds(workspace, true)).find((one) => one.id === id);
  if (!need?.range || need.kind === 'held') throw usage(`no approval ${quoted(id)} is waiting`);
  const { kind, range, agentId = '', branch, commits: waiting = [] } = need;
  const tips = commitsNamed(repository, range);
  if (!tips) throw usage(`this clone does not have ${quoted(range)}`, 'approve it in the clone where it was made');
  const state = await store.tasks.read();
  const task = branch
    ? taskOfApproval(state, { agentId, branch, commits: waiting })
    : heldBy(state.tasks, agentId).at(-1);
  const tests = await pathTests(workspace, agentId, task);
  // An agent may also ask for a commit that passed the guard, but is no task's own.
  const commits =
    kind === 'request'
      ? commitsBeyond(repository, tips, [`${range}^@`], [])
      : untrustedCommits(workspace, { tips, tipsOnly: true });
  const room = CHARACTERS_SENT / Math.min(limit, commits.length);
  return some(commits, limit, (commit) => {
    const change = changeOf(repository, commit);
    const files = withPatches(filesOf(repository, change), patchOf(repository, change), room);
    return { id: commit.id, title: titleOf(repository, commit.id), files: withMarks(files, { ...tests, holds: [] }) };
  });
}
