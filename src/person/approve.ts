// `approve`: a person vouches for commits that went around the guard, or that are no task's own, and ends a hold.

import { fallBackTo, logIgnored } from '../base/debug.js';
import { usage } from '../base/failure.js';
import type { Outcome } from '../base/refusal.js';
import { type SortedCommit, sortBranch } from '../branches/own-commits.js';
import { localBase, requireBase } from '../commits/base.js';
import { MARKS, recordReceipts } from '../commits/receipts.js';
import { untrustedCommits } from '../commits/trust.js';
import { holdSummary } from '../delivery/hold-rules.js';
import { changeHash, holdsAhead } from '../delivery/holds.js';
import { readQueue } from '../delivery/waiting.js';
import { commitsNamed, outermostCommits } from '../git/history.js';
import { resolveName } from '../git/run.js';
import { asksFor } from '../mail/mail-rules.js';
import { tell, toPushers } from '../mail/tell.js';
import { type Handoff, isWaiting } from '../records/handoffs.js';
import { isUnderWay, type Task } from '../records/tasks.js';
import { offerTopic, recordEvent } from '../tasks/events.js';
import { readHandoffs } from '../tasks/handoffs.js';
import { findTask } from '../tasks/task-rules.js';
import type { Workspace } from '../team/workspace.js';

export interface Approved {
  approved: string[];
  /** The work that no longer has to wait for a person, with what it would have waited for. */
  released: { taskId: string; branch: string; summary: string }[];
  /** Why the task that was named still cannot land. */
  waits?: string;
}

/** Takes approved commits off the person's list, and tells each agent that has nothing left to wait for. */
async function afterApproval(workspace: Workspace, approved: string[]): Promise<void> {
  if (approved.length === 0) return;
  const done = new Set(approved);
  const isAnswered = asksFor(approved);
  const waiting = await workspace.store.needs.update((state) => {
    const left = state.approvals.map((one) => ({ ...one, commits: one.commits.filter((id) => !done.has(id)) }));
    const approvals = left.filter(({ commits }) => commits.length > 0);
    const settled = left.filter(({ commits }) => commits.length === 0).map(({ agentId }) => agentId);
    return {
      state: { ...state, approvals, requests: state.requests.filter((one) => !isAnswered(one)) },
      result: new Set([...settled, ...state.requests.filter(isAnswered).map(({ senderId }) => senderId)]),
    };
  });
  const more = approved.length > 1 ? ` and ${approved.length - 1} more` : '';
  const text = `A person approved ${approved[0]?.slice(0, 12)}${more}: you may go on.`;
  await tell(
    workspace,
    [...waiting].map((to) => ({ to, text, priority: 'high' })),
  );
}

/** A task stands for its handoff while one waits, and else for its branch. `T3@<commit>` insists on that commit. */
async function workNamed(
  workspace: Workspace,
  typed: string,
): Promise<{ branch: string; tip: string; task?: Task } | undefined> {
  const { repository, store } = workspace;
  const tipOf = (branch: string): string | undefined => resolveName(repository, `refs/heads/${branch}`);
  const tip = tipOf(typed);
  if (tip) {
    const { tasks } = await store.tasks.read().catch(fallBackTo({ tasks: [] }));
    return { branch: typed, tip, task: tasks.findLast((one) => one.branch === typed && isUnderWay(one)) };
  }
  const [, id, seen = ''] = /^([t#]\d+)(?:@([0-9a-f]{7,}))?$/i.exec(typed) ?? [];
  if (!id) return undefined;
  const task = findTask(await store.tasks.read(), id, 'range');
  const handoff = (await readHandoffs(workspace)).find((one) => one.taskId === task.id && isWaiting(one));
  const commit = handoff ? resolveName(repository, `${handoff.commit}^{commit}`) : task.branch && tipOf(task.branch);
  if (!task.branch || !commit) throw usage(`${task.id} has no commits in this clone`);
  if (!commit.startsWith(seen))
    throw usage(
      `${task.id} is at ${commit.slice(0, 12)} now, not at ${seen}`,
      'look at what is there now: `comunicate status`',
    );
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
  } catch (error) {
    // The next handoff says what is wrong.
    logIgnored(error);
  }
  return sorted;
}

/** A range ends only a hold that is on the person's list, and only if it has all of that work's commits. */
async function endHolds(
  workspace: Workspace,
  commits: string[],
  task: Task | undefined,
): Promise<Approved['released']> {
  const handoffs = await readHandoffs(workspace).catch(fallBackTo([]));
  const isMeant = ({ taskId, commit, own = [], held }: Handoff): boolean =>
    commits.includes(commit) &&
    (task ? task.id === taskId : held !== undefined && own.every((id) => commits.includes(id)));
  const released: Approved['released'] = [];
  for (const handoff of handoffs.filter((one) => isWaiting(one) && isMeant(one))) {
    const { id: handoffId, taskId, branch, commit, held } = handoff;
    const base = requireBase(localBase(workspace)).commit;
    const summary = held ?? holdSummary(await holdsAhead(workspace, handoff, base));
    if (!summary) continue;
    const event = {
      event: 'approved' as const,
      by: '(person)',
      commit,
      handoffId,
      change: changeHash(workspace.repository, commit, base),
    };
    if (!(await recordEvent(workspace, taskId, event))) continue;
    released.push({ taskId, branch, summary });
    const text = `Branch ${branch} is approved at commit ${commit}.\nLand it with: comunicate land`;
    const draft = { text, priority: 'high' as const, topic: offerTopic(handoffId), key: `approved ${handoffId}` };
    if (held) await tell(workspace, await toPushers(workspace, draft));
  }
  return released;
}

/** Work that came back only for its unguarded commits is the queue's again, so `work` must start no agent on it. */
async function requeue(workspace: Workspace, approved: string[], named?: Task): Promise<void> {
  for (const { taskId, commit, returned, own = [], borrowed } of await readHandoffs(workspace)) {
    if (returned?.reason !== 'unguarded-commit' || taskId === named?.id) continue;
    const commits = [commit, ...own, ...borrowed.map((one) => one.commit)];
    if (commits.some((id) => approved.includes(id)) && untrustedCommits(workspace, { tips: [commit] }).length === 0)
      await recordEvent(workspace, taskId, { event: 'approved', by: '(person)', commit });
  }
}

/** `range` is a task, a local branch, `a..b`, or one commit by itself. */
export async function approveCommits(workspace: Workspace, range: string): Promise<Outcome<Approved>> {
  const { repository } = workspace;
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
  const released = await endHolds(workspace, named, work?.task);
  // A hold ends only for the commit that was handed off.
  if (work?.task && approved.length > 0 && released.length === 0 && work.task.stage !== 'held')
    await recordEvent(workspace, work.task.id, { event: 'approved', by: '(person)', commit: work.tip });
  await requeue(workspace, approved, work?.task).catch(logIgnored);
  await afterApproval(workspace, approved).catch(logIgnored);
  const queue = work?.task ? await readQueue(workspace, await readHandoffs(workspace)) : [];
  const waits = queue.find(({ handoff }) => handoff.taskId === work?.task?.id)?.waits;
  return { ok: true, approved, released, ...(waits && { waits }) };
}
