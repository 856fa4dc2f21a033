// `approve`: a person vouches for commits that went around the guard, or that are no task's own.
import { usage } from '../../core/answers/failure.js';
import type { Outcome } from '../../core/answers/violation.js';
import { isWaiting } from '../../core/handoff/handoff.js';
import { findTask } from '../../core/teamwork/task-rules.js';
import { isUnderWay, type Task } from '../../core/teamwork/tasks.js';
import { commitsNamed, outermostCommits } from '../../system/git/history.js';
import { resolveName } from '../../system/git/run.js';
import { MARKS, recordReceipts } from '../../system/receipts.js';
import { untrustedCommits } from '../gates/trust.js';
import { readHandoffs } from '../handoff/open-handoffs.js';
import { recordEvent } from '../handoff/records.js';
import { asAdmin } from '../team/caller.js';
import { localBase, requireBase } from '../work/known-base.js';
import { type SortedCommit, sortBranch } from '../work/own-commits.js';
import type { Workspace } from '../workspace.js';
import { afterApproval } from './approved.js';

/** A task stands for its handoff while one waits, and else for its branch. */
async function workNamed(
  workspace: Workspace,
  typed: string,
): Promise<{ branch: string; tip: string; task?: Task } | undefined> {
  const { repository, store } = workspace;
  const tipOf = (branch: string): string | undefined => resolveName(repository, `refs/heads/${branch}`);
  const tip = tipOf(typed);
  if (tip) {
    const { tasks } = await store.tasks.read().catch(() => ({ tasks: [] }));
    return { branch: typed, tip, task: tasks.findLast((one) => one.branch === typed && isUnderWay(one)) };
  }
  if (!/^[t#]\d+$/i.test(typed)) return undefined;
  const task = findTask(await store.tasks.read(), typed, 'range');
  const handoff = (await readHandoffs(workspace)).find((one) => one.taskId === task.id && isWaiting(one));
  const commit = handoff ? resolveName(repository, `${handoff.commit}^{commit}`) : task.branch && tipOf(task.branch);
  if (!task.branch || !commit) throw usage(`${task.id} has no commits in this clone`);
  return { branch: task.branch, tip: commit, task };
}

/** Receipts belong to the clone, so vouching for unguarded commits works even while the store or the base does not. */
async function sortedCommits(
  workspace: Workspace,
  tips: string[],
  subject: { branch: string; task?: Task },
): Promise<SortedCommit[]> {
  const sorted: SortedCommit[] = [];
  try {
    const base = requireBase(localBase(workspace));
    for (const tip of tips)
      sorted.push(...(await sortBranch(workspace, tip, base, { ...subject, agentId: subject.task?.assignee })));
  } catch {
    // The next handoff says what is wrong.
  }
  return sorted;
}

/** `range` is a task, a local branch, `a..b`, or one commit by itself. */
export function approveCommits(workspace: Workspace, range: string): Promise<Outcome<{ approved: string[] }>> {
  const { repository } = workspace;
  return asAdmin(workspace, { action: 'approve', subjects: [range.slice(0, 200)] }, async () => {
    const work = await workNamed(workspace, range);
    const named = work ? [work.tip] : commitsNamed(repository, range);
    if (!named)
      throw usage(`\`${range}\` is no task, branch, commit or range`, 'give one such as `T3` or `origin/main..HEAD`');
    const unguarded = untrustedCommits(workspace, { tips: named, tipsOnly: !work }).map(({ id }) => id);
    const sorted = await sortedCommits(
      workspace,
      work ? named : outermostCommits(repository, named),
      work ?? { branch: '' },
    );
    const foreign = sorted.filter(({ id, kind }) => kind === 'foreign' && (work || named.includes(id)));
    const purged = new Set(foreign.filter(({ isPurged }) => isPurged).map(({ id }) => id));
    const approved = [...new Set([...unguarded, ...foreign.map(({ id }) => id)])];
    recordReceipts(
      repository,
      approved.map((commit) => ({ commit, actor: purged.has(commit) ? MARKS.restored : MARKS.approved, head: 'none' })),
    );
    if (work?.task && approved.length > 0)
      await recordEvent(workspace, work.task.id, { event: 'approved', by: '(person)', commit: work.tip });
    await afterApproval(workspace, approved).catch(() => {});
    return { ok: true, approved };
  });
}
