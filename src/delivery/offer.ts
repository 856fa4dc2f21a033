// Puts a reviewed commit in the store, and tells those who may push it.
import { usage } from '../base/failure.js';
import { sha256 } from '../base/hash.js';
import { checkLimit } from '../base/limits.js';
import { shellWord } from '../base/refusal.js';
import { fitted, timestamp } from '../base/text.js';
import type { WorkSubject } from '../branches/ownership-rules.js';
import { allowedNow } from '../claims/claims.js';
import { untrustedCommits } from '../commits/trust.js';
import { makeBundle, unpublishedCommits } from '../git/bundles.js';
import { tell, toPushers } from '../mail/tell.js';
import { type Handoff, isWaiting, latestHandoffs } from '../records/handoffs.js';
import { MADE_BY_HANDOFF, type Task, taskOfBranch } from '../records/tasks.js';
import { findingLines } from '../review/report-rules.js';
import { followEvents, offerTopic, recordEvent } from '../tasks/events.js';
import { handoffOfTask, readHandoffs } from '../tasks/handoffs.js';
import { afterEvent } from '../tasks/stage-rules.js';
import { addTask } from '../tasks/task-rules.js';
import type { Workspace } from '../team/workspace.js';

type Offered = Pick<
  Handoff,
  'agentId' | 'branch' | 'commit' | 'baseBranch' | 'title' | 'story' | 'documented' | 'reviewedBy' | 'own' | 'borrowed'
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

/** The work's task, made if it has none, at a stage from which it can be handed off. `start` is where its commits begin. */
function taskOfWork(
  workspace: Workspace,
  { task: known }: WorkSubject,
  start: string,
  offered: Offered,
): Promise<Task> {
  const { agentId, branch, title } = offered;
  const by = agentId ?? '(person)';
  return workspace.store.tasks.update((state, now) => {
    const found = known ? state.tasks.find(({ id }) => id === known.id) : taskOfBranch(state, branch, agentId);
    if (known && found?.status !== known.status && found?.status === 'cancelled')
      throw usage(`${known.id} was cancelled during the review, so nothing was handed off`);
    const fields = { title: fitted(title, 'titleBytes'), assignee: agentId };
    const made = found
      ? { state, result: found }
      : addTask(state, fields, { by, agentIds: [], now, shell: workspace.shell });
    const before = made.result;
    if (before.stage && (before.assignee || !agentId)) return { result: before };
    const event = {
      at: timestamp(now),
      event: 'started' as const,
      by,
      branch,
      ...(!before.branch && { commit: start }),
      ...(!found && { summary: MADE_BY_HANDOFF }),
    };
    const started = (before.stage ? before : afterEvent(before, event)) ?? before;
    const task: Task = { ...started, ...(agentId && { assignee: agentId }), ...(!found && { status: 'in_progress' }) };
    return { state: { tasks: made.state.tasks.map((each) => (each === before ? task : each)) }, result: task };
  });
}

/** Every step may be repeated, so a second call finishes the work of a first that was killed or is still running. */
export async function offer(
  workspace: Workspace,
  subject: WorkSubject,
  start: string,
  offered: Offered,
): Promise<{ handoff: Handoff; warnings?: string[] }> {
  const { store, policy } = workspace;
  const { agentId, branch, commit, baseBranch, title, documented } = offered;
  const others = (await readHandoffs(workspace)).filter((one) => isWaiting(one) && one.taskId !== subject.task?.id);
  checkLimit('handoffs', others.length + 1, 'the queue');
  const task = await taskOfWork(workspace, subject, start, offered);
  const [last] = latestHandoffs((await store.handoffs.read()).handoffs, [task]);
  const isSame = last?.commit === commit && last.branch === branch && last.baseBranch === baseBranch;
  if (isSame && (last.stage === 'shipped' || last.stage === 'held')) return { handoff: last };

  const id =
    isSame && last.stage === 'handed-off'
      ? last.id
      : sha256([task.id, task.history.length, commit, branch, baseBranch].join(' ')).slice(0, 32);
  // Packed again on a repeat: a person may have approved a commit since.
  const packed = await pack(workspace, id, commit);
  const stored = await store.handoffs.update(({ handoffs }, now) => {
    const same = handoffs.find((one) => one.id === id);
    const result = { createdAt: timestamp(now), ...same, ...offered, ...packed, id, taskId: task.id };
    return { state: { handoffs: [...handoffs.filter((one) => one !== same), result] }, result };
  });
  const allowed = await allowedNow(workspace, agentId);
  await recordEvent(workspace, task.id, {
    event: 'handed-off',
    by: agentId ?? '(person)',
    branch,
    commit,
    handoffId: id,
    ...(allowed.length > 0 && { allowed }),
  });
  await followEvents(workspace);
  const handoff = await handoffOfTask(workspace, task.id);
  if (!handoff) throw usage(`${task.id} was withdrawn or cancelled just now, so nothing was handed off`);
  if (handoff.id !== stored.id || handoff.stage !== 'handed-off') return { handoff };

  const text = [
    `Branch ${branch} is reviewed and ready at commit ${commit}: ${title}`,
    policy.land ? 'Land it with: comunicate land' : `Ship it with: comunicate ship ${shellWord(branch)}`,
    ...findingLines(documented, FINDINGS_IN_MESSAGE).map((line) => `noted: ${line}`),
  ].join('\n');
  const draft = { text, priority: 'high' as const, from: agentId, topic: offerTopic(id), key: `offered ${id}` };
  return { handoff, ...(await tell(workspace, await toPushers(workspace, draft))) };
}
