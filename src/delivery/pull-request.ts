// Pushes a handoff's branch, and gives it its one pull request. `land` and `ship` both come here.
import { undecided } from '../base/failure.js';
import type { Outcome, Violation } from '../base/refusal.js';
import { timestamp } from '../base/text.js';
import type { Carried } from '../branches/carried-rules.js';
import { pushWhatItNeeds } from '../branches/receive.js';
import { guardPush } from '../gates/push.js';
import type { Base } from '../git/base.js';
import { authoredCommits } from '../git/landed-commits.js';
import type { Controls } from '../git/network.js';
import { isAncestor } from '../git/run.js';
import { pushCommit, remoteTip } from '../git/transfer.js';
import { isSameRepository } from '../github/address-rules.js';
import { GitHub, hostedAt } from '../github/github.js';
import { withdraw } from '../mail/tell.js';
import type { Handoff, PullRequest, StoredHandoff } from '../records/handoffs.js';
import { changeHandoff, offerTopic, recordEvent } from '../tasks/events.js';
import { asCaller } from '../team/caller.js';
import { type Actor, actorName, agentIdOf } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { headsOf, nextWait, PUSHED, type WaitReason } from './request-rules.js';
import { defused, requestBody, withOurPart } from './request-text-rules.js';

export interface Route extends Controls {
  /** Where the branch is pushed. In a fork that is not the base's remote. */
  remote: string;
  /** The branch that the work goes to in the end. */
  base: Base;
}

interface Opening extends Route {
  parents: Carried['parents'];
  /** The checks that have passed. */
  checks: string[];
  byLand: boolean;
  draft?: boolean;
}

export type Pushed = Outcome<{ notices: string[]; warnings: Violation[] }>;

/** GitHub will not merge the request by itself. */
export const AT_REST = { isQueued: undefined, isArmed: undefined };

/** Changes what is stored of a request, and writes nothing if that stays the same. */
export function changeRequest(
  { store }: Workspace,
  { id }: StoredHandoff,
  fields: Omit<PullRequest, 'wait'>,
  wait?: WaitReason,
): Promise<void> {
  return store.handoffs.update(({ handoffs }, now) => {
    const old = handoffs.find((one) => one.id === id);
    const changed = { ...old?.request, ...fields, ...(wait && { wait: nextWait(old?.request?.wait, wait, now) }) };
    const text = JSON.stringify(changed);
    if (!old || text === JSON.stringify(old.request)) return { result: undefined };
    const request: PullRequest = JSON.parse(text);
    return { state: { handoffs: handoffs.map((one) => (one === old ? { ...one, request } : one)) }, result: undefined };
  });
}

/** The task's handoffs of this branch that were on their way to a request. */
async function offeredBefore({ store }: Workspace, { taskId, branch }: Handoff): Promise<StoredHandoff[]> {
  const { handoffs } = await store.handoffs.read();
  return handoffs.filter((one) => one.taskId === taskId && one.branch === branch && (one.pullRequest || one.request));
}

/** What the remote's branch holds. `isOurs` says that pushing the handoff over it would lose nobody else's commit. */
export async function remoteBranch(
  workspace: Workspace,
  handoff: Handoff,
  remote: string,
): Promise<{ from?: string; isOurs: boolean }> {
  const from = await remoteTip(workspace.repository, remote, `refs/heads/${handoff.branch}`);
  const pushed = (await offeredBefore(workspace, handoff)).flatMap(headsOf);
  return { from, isOurs: !from || pushed.includes(from) || isAncestor(workspace.repository, from, handoff.commit) };
}

/** Replaces `from` on the handoff's branch with `commit`, and fails if the remote has moved since. */
export async function pushBranch(
  workspace: Workspace,
  handoff: Handoff,
  { remote, from, commit = handoff.commit, ...controls }: Controls & { remote: string; from?: string; commit?: string },
): Promise<Pushed> {
  const ref = `refs/heads/${handoff.branch}`;
  // The hook asks the same, but this clone may have none, and its answer would come as text.
  const { allowed, violations, notices } = await guardPush(workspace, remote, [{ ref, to: commit, from }]);
  if (!allowed) return { ok: false, violations };
  await pushWhatItNeeds(workspace, handoff, remote, controls);
  const force = from && !isAncestor(workspace.repository, from, commit) ? { from } : undefined;
  if ((await pushCommit(asCaller(workspace), { remote, ref, commit, force }, controls)) === 'behind')
    throw undecided(`somebody else pushed to \`${handoff.branch}\` just now`);
  return { ok: true, notices, warnings: violations };
}

export function gitHubOf({ repository }: Workspace, { base, remote, signal }: Route): GitHub {
  return new GitHub(repository, hostedAt(repository, base.remote ?? remote), signal);
}

/** Comes before the push of a handoff that is to get a request. */
export async function beforePush(workspace: Workspace, handoff: Handoff, route: Route): Promise<void> {
  if ((await offeredBefore(workspace, handoff)).some(({ pullRequest }) => pullRequest)) {
    const github = gitHubOf(workspace, route);
    const open = await github.find(hostedAt(workspace.repository, route.remote, true), handoff.branch);
    // Auto-merge and a place in the merge queue were meant for the commit that was there before.
    if (open) await github.standDown(open);
  }
  // Marks the commit as one that a later handoff may replace, even if this command is killed after the push.
  await changeRequest(workspace, handoff, {});
}

/** Opens the request of a branch that is pushed, or brings its open one up to date. Returns the address. */
export async function openPullRequest(workspace: Workspace, handoff: Handoff, opening: Opening): Promise<string> {
  const { repository, store } = workspace;
  const { remote, checks, byLand, draft = false } = opening;
  const { branch, own = [handoff.commit] } = handoff;
  const [github, source] = [gitHubOf(workspace, opening), hostedAt(repository, remote, true)];
  const { handoffs } = await store.handoffs.read();
  const parents = opening.parents.map((one) => handoffs.find(({ id }) => id === one.handoff?.id) ?? one);
  // A request can only go to a branch of the repository that gets it. The nearest parent comes first.
  const [nearest] = isSameRepository(source, github.repository) ? parents : [];
  const isStacked = nearest && 'pushedTo' in nearest && nearest.pushedTo === remote && nearest.branch !== branch;
  const base = isStacked ? nearest.branch : (opening.base.branch ?? opening.base.name);
  const body = requestBody(handoff, {
    task: (await store.tasks.read()).tasks.find(({ id }) => id === handoff.taskId),
    commits: own.length > 0 ? authoredCommits(repository, own) : [],
    checks,
    parents,
    path: `/${github.repository.owner}/${github.repository.name}/`,
  });

  const open = await github.find(source, branch);
  const { id, url } = open ?? (await github.open(source, { branch, base, title: defused(handoff.title), body, draft }));
  const earlier = handoffs.filter((one) => one.pullRequest === url && one.id !== handoff.id && !one.request?.isOver);
  if (open) {
    await github.standDown(open);
    const text = withOurPart(open.body, body);
    if (text !== open.body || base !== open.base)
      await github.edit(id, { body: text, base: base === open.base ? undefined : base });
    if (open.isDraft && !draft && earlier.some(({ request }) => request?.isDrafted)) await github.change(id, 'undraft');
  }
  await changeRequest(workspace, handoff, { id, base, byLand, isOver: undefined, ...AT_REST }, PUSHED);
  await changeHandoff(workspace, handoff.id, { pushedTo: remote, pullRequest: url });
  const text = `its pull request now carries the handoff of ${handoff.taskId}`;
  for (const one of earlier)
    await changeRequest(workspace, one, { isOver: true, ...AT_REST }, { kind: 'blocked', text });
  return url;
}

/** Records that the handoff is on the remote, and tells its author. */
export async function recordShipped(workspace: Workspace, handoff: Handoff, actor: Actor): Promise<string> {
  const { store } = workspace;
  const { id: handoffId, branch, commit, pullRequest = '' } = handoff;
  const shippedAt = timestamp(await store.now());
  await changeHandoff(workspace, handoffId, { shippedAt, hasBundle: false, receipts: [] });
  await store.bundles.remove(handoffId);
  await withdraw(workspace, [{ topic: offerTopic(handoffId) }]);
  const text = `Branch ${branch} is shipped at commit ${commit}. ${pullRequest}`.trim();
  const event = { event: 'shipped' as const, by: actorName(actor), handoffId };
  await recordEvent(workspace, handoff.taskId, event, {
    message: () => ({ text, priority: 'normal', from: agentIdOf(actor) }),
  });
  return shippedAt;
}
