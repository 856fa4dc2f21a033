// Asks GitHub about all open pull requests, and takes each one step on. Merging is left to the queue, which checks first.
import { asFailure } from '../base/failure.js';
import { MINUTE } from '../base/text.js';
import { contentsOfHandoff, destinationOf, violationsOf } from '../branches/carried.js';
import { conflictingCommits } from '../branches/compare.js';
import { recordLanded } from '../branches/landed.js';
import { deepenFor } from '../branches/receive.js';
import { recordReceipts } from '../commits/receipts.js';
import type { Base } from '../git/base.js';
import { commitTree } from '../git/branches.js';
import { type BaseComparison, compareWithBase } from '../git/comparison.js';
import { parentsOf } from '../git/history.js';
import { mergeCommits } from '../git/merges.js';
import { pushRemote } from '../git/remotes.js';
import { isAncestor, resolveName } from '../git/run.js';
import { fetchBranch, remoteTip } from '../git/transfer.js';
import { treeOf } from '../git/trees.js';
import { type RequestAddress, requestAddress } from '../github/address-rules.js';
import type { GitHubCheck, RequestState } from '../github/answer-rules.js';
import { GitHubFailure } from '../github/gh.js';
import { GitHub } from '../github/github.js';
import { type Handoff, isFollowed, needsPerson, type StoredHandoff } from '../records/handoffs.js';
import { landingsOf } from '../records/history.js';
import { followEvents } from '../tasks/events.js';
import { handoffOfTask } from '../tasks/handoffs.js';
import { readTasks } from '../tasks/stored.js';
import { actorName } from '../team/identity-rules.js';
import { keepLog, lastLines, withoutSecrets } from '../toolchain/logs.js';
import { mergeOnto } from './build.js';
import { fetchBase, type Landing, named, sendBack } from './landing.js';
import { carriedFault, conflictFault, type ReturnCause } from './message-rules.js';
import { AT_REST, changeRequest, pushBranch } from './pull-request.js';
import {
  AWAITS_HANDOFF,
  failedChecks,
  fateOf,
  headsOf,
  nextStep,
  PUSHED,
  type RequestStep,
  runOf,
  strangerWait,
  toldReviews,
  type WaitReason,
} from './request-rules.js';
import { checksFault, reviewFault } from './request-text-rules.js';

const ASK_EVERY_MS = 30_000;
const LONGEST_PAUSE_MS = 15 * MINUTE;

/** One request in one pass. */
interface Followed<Of = Handoff> {
  landing: Landing;
  github: GitHub;
  handoff: Of;
  address: RequestAddress;
  state: RequestState;
}

/** Returns the wait that a failure amounts to. One that will pass also makes the queue leave GitHub alone for a while. */
export function waitAfter(landing: Landing, error: unknown): WaitReason {
  const { pace } = landing.memory;
  landing.options.signal?.throwIfAborted();
  if (!(error instanceof GitHubFailure)) return { kind: 'busy', text: asFailure(error).message };
  const { kind, cause, retryAt = 0 } = error.trouble;
  if (kind === 'busy') {
    pace.askAt = Math.max(retryAt, Date.now() + Math.min(ASK_EVERY_MS * 2 ** pace.failures++, LONGEST_PAUSE_MS));
    pace.busy = cause;
  }
  return { kind, text: cause };
}

export async function recordMerged(landing: Landing, handoff: Handoff, base: Base, commit: string): Promise<void> {
  const { workspace, report, decided } = landing;
  await recordLanded(workspace, handoff, base, commit);
  await changeRequest(workspace, handoff, { isOver: true, ...AT_REST }, { kind: 'ended', text: 'it is merged' });
  await followEvents(workspace);
  report.landed.push(named(handoff));
  decided.set(handoff.id, 'landed');
}

/** Makes sure that this clone has the commit that the handoff's branch is at. */
export async function fetchHead({ workspace, options }: Landing, handoff: Handoff, commit: string): Promise<void> {
  const { repository } = workspace;
  if (resolveName(repository, `${commit}^{commit}`)) return;
  await fetchBranch(repository, handoff.pushedTo ?? pushRemote(repository), handoff.branch, options);
}

/** Work that was returned, withdrawn, cancelled or replaced must not merge. */
async function retire({ landing, github, handoff, state }: Followed<StoredHandoff>, current?: Handoff): Promise<void> {
  const { workspace } = landing;
  const task = (await workspace.store.tasks.read()).tasks.find(({ id }) => id === handoff.taskId);
  const fate = state.state === 'OPEN' ? fateOf(handoff, task, current) : 'leave';
  if (fate !== 'leave') await github.standDown(state);
  if (fate === 'draft' && !state.isDraft) {
    await changeRequest(workspace, handoff, { isDrafted: true });
    await github.change(state.id, 'draft');
  }
  if (fate === 'close') await github.change(state.id, 'close');
  const isOver = fate === 'close' || fate === 'leave' || undefined;
  const over: WaitReason = { kind: 'ended', text: `it is ${fate === 'close' ? 'closed' : state.state.toLowerCase()}` };
  await changeRequest(workspace, handoff, { isOver, ...AT_REST }, isOver ? over : AWAITS_HANDOFF);
}

/** Whether the commit only merges the base into one of ours, as GitHub's "Update branch" does. */
function isPlainUpdate({ landing, handoff }: Followed, commit: string, base: Base): boolean {
  const { repository } = landing.workspace;
  const [ours = '', theirs, more] = parentsOf(repository, commit);
  if (!theirs || more || !headsOf(handoff).includes(ours) || !isAncestor(repository, theirs, base.commit)) return false;
  const { tree, conflicted } = mergeCommits(repository, ours, theirs);
  return conflicted.length === 0 && tree === treeOf(repository, commit);
}

/** Nothing that GitHub says counts until it is about a commit of ours. Returns what to wait for, if it is not. */
async function headWait(followed: Followed, base: Base): Promise<WaitReason | undefined> {
  const { landing, handoff, state } = followed;
  const { workspace } = landing;
  const heads = headsOf(handoff);
  if (state.head === heads.at(-1)) return undefined;
  const remote = handoff.pushedTo ?? pushRemote(workspace.repository);
  const tip = await remoteTip(workspace.repository, remote, `refs/heads/${handoff.branch}`);
  if (!tip) return { kind: 'blocked', text: `its branch is gone from \`${remote}\`` };
  if (!heads.includes(tip)) {
    await fetchHead(landing, handoff, tip);
    if (!isPlainUpdate(followed, tip, base)) return strangerWait(tip);
  }
  // The last update may never have been pushed, and an adopted one is the last from now on.
  const updates = [...heads.slice(0, heads.includes(tip) ? heads.indexOf(tip) : undefined), tip].slice(1);
  await changeRequest(workspace, handoff, { updates });
  handoff.request = { ...handoff.request, updates };
  return state.head === tip ? undefined : { kind: 'unknown', text: 'GitHub still shows an earlier commit' };
}

/**
 * Merges the base into the branch here, and not on GitHub, which knows nothing of squashed parents, generated files or
 * `.gitattributes`. Returns the fault if they conflict.
 */
async function update(
  { landing, handoff, state: { head } }: Followed,
  base: Base,
  comparison: BaseComparison,
  squashed: string[],
): Promise<ReturnCause | WaitReason> {
  const { workspace, actor, options } = landing;
  const { repository, shell } = workspace;
  const { branch, request } = handoff;
  const absorbed = [...(request?.absorbed ?? []), ...squashed];
  if (isAncestor(repository, base.commit, head)) {
    await changeRequest(workspace, handoff, { absorbed });
    return { kind: 'unknown', text: 'it is up to date, and GitHub has yet to see that' };
  }
  const merged = await mergeOnto(landing, base.commit, head, squashed);
  if (!('tree' in merged)) {
    const others = conflictingCommits(repository, { ...comparison, squashed: absorbed }, merged.conflicted);
    return conflictFault(base.name, merged.conflicted, others, shell);
  }
  const commit = commitTree(repository, merged.tree, [head, base.commit], `Merge ${base.branch} into ${branch}`);
  recordReceipts(repository, [{ commit, actor: handoff.agentId ?? actorName(actor), head: 'none', branch }]);
  await changeRequest(workspace, handoff, { updates: [...(request?.updates ?? []), commit] });
  options.onProgress?.(`bringing ${branch} up to date`);
  const remote = handoff.pushedTo ?? pushRemote(repository);
  const pushed = await pushBranch(landing.atBase, handoff, { ...options, remote, from: head, commit });
  if (!pushed.ok) return { kind: 'blocked', text: `it cannot be brought up to date: ${pushed.violations[0]?.reason}` };
  await changeRequest(workspace, handoff, { absorbed, isQueued: undefined });
  return { ...PUSHED, text: `it was brought up to date with \`${base.name}\`, and GitHub has yet to check it` };
}

/** The end of the first failed check's log. A log that GitHub no longer has does not hold the return up. */
async function evidenceOf(
  { landing, github, address }: Followed,
  [check]: GitHubCheck[],
): Promise<Partial<ReturnCause>> {
  const { repository } = landing.workspace;
  const unlessBusy = (error: unknown): string => {
    if (error instanceof GitHubFailure && error.trouble.kind !== 'busy') return '';
    throw error;
  };
  const log = check?.jobId ? await github.jobLog(address, check.jobId).catch(unlessBusy) : '';
  const text = await withoutSecrets(log || [check?.summary, check?.url].filter(Boolean).join('\n'), repository);
  return { output: lastLines(text), ...(log && { log: keepLog(repository, check?.name ?? '', text) }) };
}

async function faultOf(followed: Followed, step: RequestStep & { do: `return-${string}` }): Promise<ReturnCause> {
  const { landing, github, handoff, address } = followed;
  const { workspace } = landing;
  const { pullRequest: url = '', request } = handoff;
  if (step.do === 'return-checks')
    return checksFault(step, url, await evidenceOf(followed, step.checks), workspace.shell);
  const comments = await github.lineComments(address);
  const reviews = [...new Set([...(request?.reviews ?? []), ...step.reviews.map(({ id }) => id)])];
  await changeRequest(workspace, handoff, { reviews });
  const fault = reviewFault(step.reviews, comments, url);
  const said = await withoutSecrets(fault.output?.join('\n') ?? '', workspace.repository);
  return { ...fault, output: said ? said.split('\n') : [] };
}

/** Takes an open request of shipped or held work one step on. Returns what it waits for now, or why it goes back. */
async function advance(followed: Followed, base: Base): Promise<ReturnCause | WaitReason> {
  const { landing, github, handoff, state } = followed;
  const { workspace, options, chosen } = landing;
  const { repository, store } = workspace;
  const mayMergeItself = handoff.stage === 'shipped' && !handoff.request?.byLand;
  if (state.hasAutoMerge && !state.isQueued && !mayMergeItself) await github.change(state.id, 'disarm');
  const isArmed = (state.hasAutoMerge && mayMergeItself) || undefined;
  await changeRequest(workspace, handoff, { id: state.id, isArmed, ...(state.isQueued && { isQueued: true }) });
  const unsure = await headWait(followed, base);
  if (state.isQueued && (handoff.stage === 'held' || unsure?.kind === 'stranger'))
    await github.change(state.id, 'dequeue');
  if (unsure) return unsure;

  await fetchHead(landing, handoff, state.head);
  await deepenFor(workspace, handoff.commit, base, options);
  const comparison = compareWithBase(repository, handoff.commit, base.commit);
  const { parents, stale, ...contents } = await contentsOfHandoff(workspace, handoff, base, comparison);
  const [first, ...more] = violationsOf(workspace, { foreign: [], stale, parents }, base);
  if (first)
    return carriedFault(
      [first, ...more],
      stale.map(({ branch }) => branch),
    );
  const [{ tasks }, { handoffs }, now] = await Promise.all([store.tasks.read(), store.handoffs.read(), store.now()]);
  const task = tasks.find(({ id }) => id === handoff.taskId);
  const squashed = contents.squashed.filter((id) => !handoff.request?.absorbed?.includes(id));
  const isStuck = parents.some(({ handoff: one }) => one && (one.stage === 'held' || needsPerson(one, now)));
  const step = nextStep(state, {
    handoff,
    destination: base.branch ?? base.name,
    parent: parents[0] && { branch: parents[0].branch, isStuck },
    carriesSquashed: squashed.length > 0,
    isUpToDate: isAncestor(repository, base.commit, state.head),
    told: task ? toldReviews(handoffs, task) : [],
    isNamed: chosen?.has(handoff.id) === true,
  });
  switch (step.do) {
    case 'wait': {
      const runs = failedChecks(state).map((one) => runOf(state, one));
      const fields = { isQueued: state.isQueued || undefined, excused: runs.length > 0 ? runs : undefined };
      await changeRequest(workspace, handoff, fields, step.wait);
      return step.wait;
    }
    case 'merge': {
      const { hasQueue, removal } = state;
      await changeRequest(workspace, handoff, { hasQueue, removal: removal?.id, isQueued: undefined });
      return { kind: 'ready', text: 'GitHub allows the merge, which `comunicate land` makes' };
    }
    case 'retarget': {
      if (state.base !== base.branch) await github.edit(state.id, { base: base.branch });
      // A new base starts no workflow, and a push does.
      const next = await update(followed, base, comparison, squashed);
      await changeRequest(workspace, handoff, { base: base.branch });
      return next;
    }
    case 'update':
      return update(followed, base, comparison, squashed);
    default: {
      // Reading the log may fail, and the next pass must then still see that it left the merge queue.
      const fault = await faultOf(followed, step);
      await changeRequest(workspace, handoff, { isQueued: state.isQueued || undefined });
      return fault;
    }
  }
}

async function followOne(followed: Followed<StoredHandoff>): Promise<void> {
  const { landing, handoff: stored, state } = followed;
  const { workspace, options } = landing;
  const { taskId, createdAt: since } = stored;
  const current = await handoffOfTask(workspace, taskId);
  if (taskId && state.state === 'MERGED') {
    // The base may have told of the merge first, and of a revert since.
    const task = (await readTasks(workspace.store, [taskId])).tasks.find(({ id }) => id === taskId);
    if (!task || landingsOf(task.history).some(({ handoffId }) => handoffId === stored.id)) return retire(followed);
  }
  // What is merged has landed, even if it was taken back a moment too late.
  const takenBack = taskId &&
    state.state === 'MERGED' && { ...stored, taskId, stage: 'working' as const, since, returns: 0 };
  const handoff = current?.id === stored.id ? current : takenBack || undefined;
  const isLive = handoff?.stage === 'shipped' || handoff?.stage === 'held';
  if (handoff && (isLive || state.state === 'MERGED')) {
    const destination = await destinationOf(workspace, handoff.baseBranch, landing.base);
    const base =
      destination === landing.base ? destination : await fetchBase({ workspace, options, base: destination });
    // People may add commits before they merge. A request that was merged before our push lacks the handoff.
    const isEarlier =
      !headsOf(handoff).includes(state.head) && isAncestor(workspace.repository, state.head, handoff.commit);
    if (state.mergeCommit && state.state === 'MERGED' && state.base === base.branch && !isEarlier)
      return recordMerged(landing, handoff, base, state.mergeCommit);
    if (isLive) {
      const how = isEarlier ? 'at an earlier commit' : `into \`${state.base}\`, and not into \`${base.branch}\``;
      const text = state.state === 'CLOSED' ? 'it was closed without being merged' : `it was merged ${how}`;
      const next =
        state.state === 'OPEN' ? await advance({ ...followed, handoff }, base) : { kind: 'closed' as const, text };
      if ('kind' in next) return changeRequest(workspace, handoff, {}, next);
      await sendBack(landing, handoff, next);
      return changeRequest(workspace, handoff, {}, AWAITS_HANDOFF);
    }
  }
  // Approved work is in the queue again, and keeps its request as it is.
  if (handoff?.stage !== 'handed-off' || state.state !== 'OPEN') await retire(followed, current);
}

/** A watch asks at most every 30 seconds, and less often while GitHub is in trouble. */
export async function followRequests(landing: Landing): Promise<void> {
  const { workspace, options } = landing;
  const { pace } = landing.memory;
  if (Date.now() < pace.askAt) return;
  pace.busy = undefined;
  const followed = (await workspace.store.handoffs.read()).handoffs.filter(isFollowed).flatMap((handoff) => {
    const address = requestAddress(handoff.pullRequest);
    return address ? { handoff, address } : [];
  });
  const fail = async (some: typeof followed, error: unknown): Promise<void> => {
    const wait = waitAfter(landing, error);
    for (const { handoff } of some) {
      // What a request waited for before a 502 still holds, and so does its deadline. Forgetting that it left the merge
      // queue would put it back there.
      const last = handoff.request?.wait?.kind;
      if (!last || !(pace.busy || last === 'dequeued')) await changeRequest(workspace, handoff, {}, wait);
    }
  };
  for (const host of new Set(followed.map(({ address }) => address.host))) {
    const here = followed.filter(({ address }) => address.host === host);
    const github = new GitHub(workspace.repository, { host, owner: '', name: '' }, options.signal);
    try {
      const states = await github.states(here.map(({ address }) => address)).finally(() => {
        pace.askAt = Date.now() + ASK_EVERY_MS;
      });
      // After the query, so that the base has every merge that GitHub has told of.
      landing.base = await fetchBase(landing);
      for (const [at, one] of here.entries()) {
        const state = states[at];
        if (pace.busy) return;
        if (state) await followOne({ ...one, landing, github, state }).catch((error) => fail([one], error));
        else await changeRequest(workspace, one.handoff, {}, { kind: 'no-access', text: '`gh` cannot find it' });
      }
      if (!pace.busy) pace.failures = 0;
    } catch (error) {
      await fail(here, error);
    }
  }
}
