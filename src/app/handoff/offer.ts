// Puts a reviewed commit in the store, and tells those who may push it.
import { randomUUID } from 'node:crypto';
import { clipped } from '../../core/answers/arguments.js';
import { timestamp } from '../../core/answers/duration.js';
import { shellWord } from '../../core/answers/remedy.js';
import { type Handoff, isWaiting, withHandoff } from '../../core/handoff/handoff.js';
import { findingLines } from '../../core/review/report.js';
import { makeBundle, unpublishedCommits } from '../../system/git/bundles.js';
import { untrustedCommits } from '../gates/trust.js';
import { openTask } from '../teamwork/tasks.js';
import type { Workspace } from '../workspace.js';
import { closeTask, shippers, tell } from './shippers.js';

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

export async function offer(workspace: Workspace, offered: Offered): Promise<Handoff> {
  const { store } = workspace;
  const { agentId, branch, commit, baseBranch, title, documented } = offered;
  const last = (await store.handoffs.read()).handoffs.find((one) => one.branch === branch);
  const repeated = last?.commit === commit && last.baseBranch === baseBranch ? last : undefined;
  if (repeated && !isWaiting(repeated)) return repeated;

  const id = repeated?.id ?? randomUUID();
  // Packed again on a repeat: a person may have approved a commit since.
  const packed = await pack(workspace, id, commit);
  const text = [
    `Branch ${branch} is reviewed and ready at commit ${commit}: ${title}`,
    `Ship it with: comunicate ship ${shellWord(branch)}`,
    ...findingLines(documented, FINDINGS_IN_MESSAGE).map((line) => `noted: ${line}`),
  ].join('\n');
  const recipients = await shippers(workspace);
  const task = {
    title: `Ship ${clipped(branch, 60)} at ${commit.slice(0, 12)}`,
    description: text,
    assignee: recipients.length === 1 ? recipients[0] : undefined,
  };
  const taskId = repeated?.taskId ?? (await openTask(workspace, task, agentId)).task.id;
  const handoff = await store.handoffs.update((state, now) => {
    const result: Handoff = { id, createdAt: timestamp(now), ...repeated, ...offered, ...packed, taskId };
    return { state: withHandoff(state, result), result };
  });
  if (repeated) return handoff;

  await tell(workspace, recipients, { text, priority: 'high', from: agentId });
  if (last && isWaiting(last)) await closeTask(workspace, last.taskId, 'cancelled');
  if (last?.hasBundle) await store.bundles.remove(last.id);
  return handoff;
}
