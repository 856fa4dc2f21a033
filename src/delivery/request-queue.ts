// `land.via: pull-request`: work that passes the checks gets a request, and is merged once GitHub allows that too.
import { asFailure } from '../base/failure.js';
import { matcher } from '../base/paths.js';
import { authoredCommits } from '../git/landed-commits.js';
import { pushRemote } from '../git/remotes.js';
import { isAncestor } from '../git/run.js';
import { requestAddress } from '../github/address-rules.js';
import { GitHubFailure } from '../github/gh.js';
import { GitHub } from '../github/github.js';
import type { Handoff } from '../records/handoffs.js';
import { followEvents, whilePushing } from '../tasks/events.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import { landBatch } from './batch.js';
import type { Link } from './build.js';
import { fetchHead, recordMerged, waitAfter } from './follow.js';
import type { Ready } from './gather.js';
import { holdsAhead } from './holds.js';
import { fetchBase, hold, type Landing, Stopped, sendBack } from './landing.js';
import { mergeMessage, type ReturnCause, squashMessage } from './message-rules.js';
import type { PublishResult } from './publish.js';
import {
  beforePush,
  changeRequest,
  gitHubOf,
  openPullRequest,
  pushBranch,
  type Route,
  recordShipped,
  remoteBranch,
} from './pull-request.js';
import { headsOf, QUEUED, strangerWait, type WaitReason } from './request-rules.js';
import { closingFault, defused, OWN_BRANCH_FAULT } from './request-text-rules.js';

function routeOf({ workspace, base, options: { signal, onProgress } }: Landing): Route {
  return { remote: pushRemote(workspace.repository), base, signal, onProgress };
}

function cannotPush(error: unknown): Stopped {
  const { message, help } = asFailure(error);
  const hint = message.startsWith('only GitHub') ? 'set `land.via: push`, or use `comunicate ship --no-pr`' : help;
  return new Stopped({ kind: 'cannot-push', summary: hint ? `${message}; ${hint}` : message });
}

/** Stops the queue if GitHub cannot be used at all, which is better known before the checks than after. */
export async function requireGitHub(landing: Landing): Promise<void> {
  try {
    await gitHubOf(landing.workspace, routeOf(landing)).rulesOf(landing.base.branch ?? '');
  } catch (error) {
    const isBusy = error instanceof GitHubFailure && error.trouble.kind === 'busy';
    if (!isBusy) throw cannotPush(error);
    if (!landing.options.dryRun) throw error;
  }
}

async function leaveWaiting(landing: Landing, handoff: Handoff, wait: WaitReason): Promise<void> {
  landing.decided.set(handoff.id, 'waiting');
  if (landing.options.dryRun) landing.wait(handoff, wait.text);
  else await changeRequest(landing.workspace, handoff, {}, wait);
}

async function open(landing: Landing, { entry, tree, holds: all }: Link, from?: string): Promise<PublishResult> {
  const { workspace, actor, base, report, decided, options } = landing;
  const { handoff, stackedOn } = entry;
  // The candidate also holds the work beneath, which was judged by itself.
  const own = all.length > 0 && stackedOn.length > 0 ? await holdsAhead(workspace, handoff, base.commit) : all;
  const holds = all.filter(({ path }) => own.some((one) => one.path === path));
  const route = routeOf(landing);
  const steps = async (): Promise<PublishResult> => {
    if (!from || !headsOf(handoff).includes(from)) {
      options.onProgress?.(`pushing ${handoff.branch}`);
      await beforePush(workspace, handoff, route);
      const pushed = await pushBranch(landing.atBase, handoff, { ...route, from });
      if (!pushed.ok) throw new Error(`the push of \`${handoff.branch}\` is refused: ${pushed.violations[0]?.reason}`);
      for (const { reason, rule } of pushed.warnings) landing.notice(`warning: ${reason} [${rule}]`);
    }
    const opening = { ...route, parents: stackedOn, checks: report.checks, byLand: true };
    const pullRequest = await openPullRequest(workspace, handoff, opening);
    await changeRequest(workspace, handoff, { passed: tree });
    if (holds.length > 0) await hold(landing, { ...handoff, pullRequest }, holds);
    else await recordShipped(workspace, { ...handoff, pullRequest }, actor);
    return 'made';
  };
  if (options.dryRun && holds.length > 0) await hold(landing, handoff, holds);
  else if (options.dryRun) landing.wait(handoff, 'it passed, and would get a pull request');
  else if (!(await whilePushing(workspace, [handoff], steps))) return 'moved';
  else await followEvents(workspace);
  if (holds.length === 0) decided.set(handoff.id, 'shipped');
  return 'made';
}

function messageOf({ workspace, settings }: Landing, { handoff, commits }: Ready): string {
  if (settings.method === 'merge' || commits.size === 0) return mergeMessage(handoff, defused);
  return squashMessage(handoff, authoredCommits(workspace.repository, [...commits]), defused);
}

async function merge(landing: Landing, { entry, tree, holds }: Link): Promise<PublishResult> {
  const { workspace, base, settings, options } = landing;
  const { handoff, head = handoff.commit } = entry;
  const [address, { id = '', hasQueue } = {}] = [requestAddress(handoff.pullRequest), handoff.request];
  if (holds.length > 0 || !address) {
    await hold(landing, handoff, holds);
    return 'made';
  }
  await changeRequest(workspace, handoff, { passed: tree });
  // No merge can be pinned to a base, so the gap between this look and the merge is kept short.
  if (!hasQueue && (await fetchBase(landing)).commit !== base.commit) return 'moved';
  const github = new GitHub(workspace.repository, address, options.signal);
  const steps = async (): Promise<PublishResult> => {
    options.onProgress?.(`merging ${handoff.pullRequest}`);
    if (hasQueue) {
      await changeRequest(workspace, handoff, { isQueued: true });
      await github.enqueue(id, head);
      await leaveWaiting(landing, handoff, QUEUED);
      return 'made';
    }
    const { commit, into } = await github.merge(id, head, settings.method, messageOf(landing, entry));
    // Somebody may have changed the request's base during the checks. The next pass says so.
    if (commit && into === base.branch) await recordMerged(landing, handoff, base, commit);
    else
      await leaveWaiting(landing, handoff, { kind: 'unknown', text: `GitHub has yet to show it in \`${base.name}\`` });
    return 'made';
  };
  const progress = await whilePushing(workspace, [handoff], steps);
  await followEvents(workspace);
  landing.base = await fetchBase(landing);
  return progress ?? 'moved';
}

/** Why a handoff cannot have its request yet. */
async function obstacle(landing: Landing, { handoff, after }: Ready): Promise<WaitReason | undefined> {
  const { workspace, decided } = landing;
  const sharer = (await handoffsOnTheirWay(workspace)).find(
    ({ id, branch, stage, pullRequest }) =>
      id !== handoff.id && branch === handoff.branch && pullRequest && stage !== 'returned',
  );
  if (sharer) return { kind: 'parent', text: `its branch has the pull request of ${sharer.taskId}, which goes first` };
  const below = after.find(({ id, branch }) => branch !== handoff.branch && decided.get(id) !== 'shipped');
  return below && { kind: 'parent', text: `it builds on \`${below.branch}\`, which has to go first` };
}

/** `from` is what the remote's branch holds: commits that are there already are not rewritten. */
async function closesOthers(landing: Landing, handoff: Handoff, from?: string): Promise<ReturnCause | undefined> {
  const { repository, store, shell } = landing.workspace;
  const fresh = (handoff.own ?? []).filter((id) => !from || !isAncestor(repository, id, from));
  if (!handoff.agentId || !landing.isHeldToRules(handoff) || fresh.length === 0) return undefined;
  const task = (await store.tasks.read()).tasks.find(({ id }) => id === handoff.taskId);
  return closingFault(authoredCommits(repository, fresh), task, shell);
}

async function take(landing: Landing, entry: Ready, doubtsBase: boolean): Promise<PublishResult> {
  const { workspace } = landing;
  const { handoff, head } = entry;
  const alone = [{ ...entry, after: [] }];
  if (head) {
    await fetchHead(landing, handoff, head);
    return landBatch(landing, alone, doubtsBase, (link) => merge(landing, link));
  }
  // Pushing such a branch would publish the work with no request.
  if (handoff.branch === landing.base.branch || matcher(workspace.policy.protectedBranches, false)(handoff.branch)) {
    await sendBack(landing, handoff, OWN_BRANCH_FAULT);
    return 'made';
  }
  const { from, isOurs } = await remoteBranch(workspace, handoff, routeOf(landing).remote);
  const wait = (await obstacle(landing, entry)) ?? (from && !isOurs ? strangerWait(from) : undefined);
  if (wait) {
    await leaveWaiting(landing, handoff, wait);
    return 'made';
  }
  const fault = await closesOthers(landing, handoff, from);
  if (fault) {
    await sendBack(landing, handoff, fault);
    return 'made';
  }
  if (landing.report.runs === 0) await requireGitHub(landing);
  return landBatch(landing, alone, doubtsBase, (link) => open(landing, link, from));
}

/** Each handoff is checked by itself, since GitHub merges them one by one, and in an order that nobody knows yet. */
export async function landThroughRequests(
  landing: Landing,
  ready: Ready[],
  doubtsBase: boolean,
): Promise<PublishResult> {
  const { decided, memory } = landing;
  let stop: Stopped | undefined;
  const [merges, fresh] = [ready.filter(({ head }) => head), ready.filter(({ head }) => !head)];
  for (const entry of [...merges, ...fresh]) {
    const { handoff, head } = entry;
    try {
      if (memory.pace.busy && head) decided.set(handoff.id, 'waiting');
      else if (memory.pace.busy) await leaveWaiting(landing, handoff, { kind: 'busy', text: memory.pace.busy });
      else if ((await take(landing, entry, doubtsBase || stop?.stop.kind === 'red-base')) === 'moved') return 'moved';
      if (decided.get(handoff.id) === 'landed') return 'made';
    } catch (error) {
      const wait = waitAfter(landing, error);
      // A later handoff may be the fix of a red base, or have a branch that the server takes.
      if (error instanceof Stopped) stop ??= error;
      else if (error instanceof GitHubFailure && (head || wait.kind === 'busy'))
        await leaveWaiting(landing, handoff, wait);
      else stop ??= cannotPush(error);
      if (error instanceof Stopped && error.stop.kind !== 'red-base') break;
    }
  }
  if (stop) throw stop;
  return 'made';
}

/** Adds to the report what each request waits for. */
export async function reportRequests(landing: Landing): Promise<void> {
  const { workspace, report, decided, memory } = landing;
  for (const handoff of await handoffsOnTheirWay(workspace)) {
    const { id, stage, commit, branch, pullRequest, request } = handoff;
    const isListed = report.waiting.some((one) => one.commit === commit && one.branch === branch);
    if (isListed || !(decided.get(id) === 'waiting' || (stage === 'shipped' && requestAddress(pullRequest)))) continue;
    const { text = 'GitHub has not been asked yet', kind } = request?.wait ?? {};
    landing.wait(handoff, memory.pace.busy && kind !== 'busy' ? `${memory.pace.busy}; before that, ${text}` : text);
  }
}
