// Puts a reviewed commit in the store, and tells those who may push it.
import { createHash } from 'node:crypto';
import { clipped } from '../../core/answers/arguments.js';
import { timestamp } from '../../core/answers/duration.js';
import { checkLimit } from '../../core/answers/limits.js';
import { shellWord } from '../../core/answers/remedy.js';
import { type Handoff, isSameBranch, isWaiting, withHandoff } from '../../core/handoff/handoff.js';
import { PRODUCT_SENDER } from '../../core/mail/messages.js';
import { findingLines } from '../../core/review/report.js';
import { addTask, type NewTask } from '../../core/teamwork/task-rules.js';
import { isFinished, numberOf, type Task } from '../../core/teamwork/tasks.js';
import { makeBundle, unpublishedCommits } from '../../system/git/bundles.js';
import { isAncestor } from '../../system/git/run.js';
import { untrustedCommits } from '../gates/trust.js';
import type { Workspace } from '../workspace.js';
import { dropCancelled, endTasks, noteDropped, offerTopic } from './records.js';
import { shippers, tell } from './shippers.js';

export type Offered = Pick<
  Handoff,
  'agentId' | 'branch' | 'commit' | 'baseBranch' | 'title' | 'story' | 'documented' | 'workTaskId'
>;

const FINDINGS_IN_MESSAGE = 10;

/** Only a database is shared with other clones. Worktrees of this one have the commits and the receipts already. */
async function pack(
  workspace: Workspace,
  id: string,
  commit: string,
): Promise<Pick<Handoff, 'receipts' | 'hasBundle'>> {
  const { repository, policy, store } = workspace;
  const commits = policy.store.postgres ? unpublishedCommits(repository, commit) : [];
  if (commits.length === 0) return { receipts: [], hasBundle: false };
  const untrusted = new Set(untrustedCommits(workspace, { tips: [commit] }).map((one) => one.id));
  await store.bundles.put(id, makeBundle(repository, commit));
  return { receipts: commits.filter((one) => !untrusted.has(one)), hasBundle: true };
}

function opening(branch: string): string {
  return `Branch ${branch} is reviewed and ready at commit `;
}

/** The unfinished task that an earlier call made for the same commit is used again. */
async function shippingTask(workspace: Workspace, fields: NewTask, by: string): Promise<Task> {
  const facts = { by, agentIds: [], shell: workspace.shell };
  return workspace.store.tasks.update((state, now) => {
    const made = state.tasks.find((task) => task.title === fields.title && task.createdBy === by && !isFinished(task));
    return made ? { result: made } : addTask(state, fields, { ...facts, now });
  });
}

/** Another author's handoff of the name is of the same branch if they share the clone, or if the new one builds on it. */
function lastOf({ repository, policy }: Workspace, handoffs: Handoff[], offered: Offered): Handoff | undefined {
  const named = handoffs.filter(({ branch }) => branch === offered.branch);
  const isTakenOver = ({ commit }: Handoff): boolean =>
    !policy.store.postgres || isAncestor(repository, commit, offered.commit);
  return named.find((one) => isSameBranch(one, offered)) ?? named.find(isTakenOver);
}

/** Every step can be made twice, so a second call finishes what a first left, whether it was killed or runs at once. */
export async function offer(workspace: Workspace, offered: Offered): Promise<Handoff> {
  const { store, policy } = workspace;
  const { agentId, branch, commit, baseBranch, title, documented } = offered;
  await dropCancelled(workspace);
  const { handoffs } = await store.handoffs.read();
  const last = lastOf(workspace, handoffs, offered);
  const repeated = last?.commit === commit && last.baseBranch === baseBranch ? last : undefined;
  if (repeated && !isWaiting(repeated)) return repeated;
  checkLimit('handoffs', handoffs.filter((one) => isWaiting(one) && one !== last).length + 1, 'the queue');

  const text = [
    `${opening(branch)}${commit}: ${title}`,
    policy.land ? 'Land it with: comunicate land' : `Ship it with: comunicate ship ${shellWord(branch)}`,
    ...findingLines(documented, FINDINGS_IN_MESSAGE).map((line) => `noted: ${line}`),
  ].join('\n');
  const recipients = await shippers(workspace);
  const by = agentId ?? PRODUCT_SENDER;
  const fields = {
    title: `Ship ${clipped(branch, 60)} at ${commit.slice(0, 12)}`,
    description: text,
    assignee: recipients.length === 1 ? recipients[0] : undefined,
  };
  const taskId = repeated?.taskId ?? (await shippingTask(workspace, fields, by)).id;
  const id =
    repeated?.id ??
    createHash('sha256').update([taskId, commit, branch, baseBranch].join(' ')).digest('hex').slice(0, 32);
  // Packed again on a repeat: a person may have approved a commit since.
  const packed = await pack(workspace, id, commit);
  if (last && isWaiting(last) && last.commit !== commit) await noteDropped(workspace, last);

  const handoff = await store.handoffs.update((state, now) => {
    const same = state.handoffs.find((one) => one.id === id);
    const before = same ?? state.handoffs.find((one) => isSameBranch(one, offered) || one.id === last?.id);
    // Of two calls at once for different commits, the one with the later task stays.
    if (before && (same ? !isWaiting(same) : numberOf(before.taskId ?? '') > numberOf(taskId)))
      return { result: before };
    const createdAt = same && !same.returned ? same.createdAt : timestamp(now);
    const returns = before && isWaiting(before) ? before.returns : undefined;
    const result: Handoff = { ...same, ...offered, ...packed, id, taskId, createdAt, returns, returned: undefined };
    return { state: withHandoff(state, result, last?.id), result };
  });
  const isEarlier = (task: Task): boolean =>
    task.id === last?.taskId || (task.createdBy === by && task.description.startsWith(opening(branch)));
  await endTasks(
    workspace,
    (task) => isEarlier(task) && numberOf(task.id) < numberOf(handoff.taskId ?? ''),
    'cancelled',
  );
  if (handoff.id === id) {
    await tell(workspace, recipients, {
      text,
      priority: 'high',
      from: agentId,
      topic: offerTopic(handoff.taskId),
      once: `offered ${id} ${handoff.returns}`,
    });
  }
  for (const old of [last, { id, ...packed }])
    if (old?.hasBundle && old.id !== handoff.id) await store.bundles.remove(old.id);
  return handoff;
}
