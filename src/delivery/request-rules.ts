// What to do about a pull request, given what GitHub says of it.
import { MINUTE, shortList, timestamp } from '../base/text.js';
import type { GitHubCheck, RequestState, Review } from '../github/answer-rules.js';
import type { Handoff, RequestWait, StoredHandoff, WaitKind } from '../records/handoffs.js';
import type { Task } from '../records/tasks.js';

const CHECKS_NAMED = 5;

/** For how many minutes each kind of wait may pass by itself. Every other kind needs a person at once. */
const PATIENCE: Partial<Record<WaitKind, number>> = {
  refused: 5,
  pushed: 30,
  unknown: 30,
  'check-missing': 30,
  ready: 120,
  busy: 120,
  parent: 120,
  // GitHub ends a job after six hours.
  'check-running': 370,
  queued: 370,
};

export interface WaitReason {
  kind: WaitKind;
  /** A clause that stands by itself, such as "the check `ci` is running". */
  text: string;
}

export type RequestStep =
  | { do: 'wait'; wait: WaitReason }
  | { do: 'return-checks'; checks: GitHubCheck[]; inQueue?: boolean }
  | { do: 'return-review'; reviews: Review[] }
  | { do: 'retarget' | 'update' | 'merge' };

export interface RequestFacts {
  handoff: Handoff;
  /** The branch that the work goes to in the end. */
  destination: string;
  /** Work that must land first. `isStuck` says that it waits for a person. */
  parent?: { branch: string; isStuck: boolean };
  /** The base has a squash of commits that the request still carries. */
  carriesSquashed: boolean;
  /** Its head holds the newest commit of the base. */
  isUpToDate: boolean;
  /** The ids of the reviews that the author has had. */
  told: string[];
  /** The caller named the branch. */
  isNamed: boolean;
}

export const PUSHED: WaitReason = { kind: 'pushed', text: 'it is pushed, and GitHub has yet to check it' };
export const QUEUED: WaitReason = { kind: 'queued', text: "it is in GitHub's merge queue" };
export const AWAITS_HANDOFF: WaitReason = { kind: 'ended', text: 'it waits for a new handoff' };

export function strangerWait(tip: string): WaitReason {
  return { kind: 'stranger', text: `somebody else pushed ${tip.slice(0, 12)} to its branch` };
}

const waitFor = (kind: WaitKind, text: string): RequestStep => ({ do: 'wait', wait: { kind, text } });
const names = (list: string[]): string =>
  shortList(
    list.map((name) => `\`${name}\``),
    CHECKS_NAMED,
  );

/** A wait keeps its start and its deadline while its cause stays. A merge that fails and is tried again is one wait. */
export function nextWait(last: RequestWait | undefined, { kind, text }: WaitReason, now: number): RequestWait {
  const cause = (one: WaitKind): WaitKind => (one === 'refused' || one === 'busy' ? 'ready' : one);
  const due = now + (PATIENCE[kind] ?? 0) * MINUTE;
  if (!last || cause(last.kind) !== cause(kind)) return { kind, text, since: timestamp(now), dueAt: timestamp(due) };
  return { ...last, kind, text, dueAt: timestamp(Math.min(due, Date.parse(last.dueAt))) };
}

/** The commits at which this handoff's request may be merged, oldest first. */
export function headsOf({ commit, request }: StoredHandoff): string[] {
  return [commit, ...(request?.updates ?? [])];
}

/** A review counts as told once the return that carries it is in the history. */
export function toldReviews(stored: StoredHandoff[], { history }: Task): string[] {
  const returned = history.flatMap(({ reason, handoffId }) => (reason === 'changes-requested' ? handoffId : []));
  return stored.flatMap(({ id, request }) => (returned.includes(id) && request?.reviews) || []);
}

export function failedChecks({ checks }: RequestState): GitHubCheck[] {
  return checks.filter((one) => one.isRequired && one.state === 'failed');
}

/** Names one run of a check: the next has another address. */
export function runOf({ head }: RequestState, { name, url = '' }: GitHubCheck): string {
  return `${head} ${name} ${url}`;
}

const onBase = ({ baseChecks }: RequestState, { name }: GitHubCheck, state: GitHubCheck['state']): boolean =>
  baseChecks.some((one) => one.name === name && one.state === state);

/** For failures that are not the author's. Once the base passes, an update makes the checks run again. */
function excusedStep(
  state: RequestState,
  failed: GitHubCheck[],
  { destination, isUpToDate }: RequestFacts,
): RequestStep {
  const which = names(failed.map(({ name }) => name));
  if (failed.some((one) => onBase(state, one, 'failed')))
    return waitFor('red-base', `the check ${which} fails on \`${destination}\` too, so nobody is blamed`);
  if (failed.some((one) => onBase(state, one, 'running')))
    return waitFor('check-running', `the check ${which} is running on \`${destination}\``);
  return isUpToDate
    ? waitFor('blocked', `the check ${which} failed along with the work beneath, and has to be run again`)
    : { do: 'update' };
}

/** For a request that was put in the merge queue, and is open and out of it. */
function afterQueue(state: RequestState, { handoff: { request }, isNamed }: RequestFacts): RequestStep | undefined {
  const { removal } = state;
  if (isNamed || !removal) return undefined;
  if (!(request?.isQueued && removal.id !== request.removal) && request?.wait?.kind !== 'dequeued') return undefined;
  const checks = removal.checks.filter((one) => one.state === 'failed' && !onBase(state, one, 'failed'));
  // What was not the author's fault at first does not become so when the base is mended.
  return checks.length > 0 && !/manual/i.test(removal.reason) && request?.wait?.kind !== 'dequeued'
    ? { do: 'return-checks', checks, inQueue: true }
    : waitFor('dequeued', `it was taken out of the merge queue (${removal.reason})`);
}

function checksWait({ checks, missing }: RequestState): RequestStep | undefined {
  const required = (state: GitHubCheck['state']): string[] =>
    checks.filter((one) => one.isRequired && one.state === state).map(({ name }) => name);
  const [halted, running] = [required('halted'), required('running')];
  if (halted.length > 0)
    return waitFor('blocked', `the check ${names(halted)} was cancelled, could not start, or awaits approval`);
  if (running.length > 0) return waitFor('check-running', `the check ${names(running)} is running`);
  if (missing.length === 0) return undefined;
  // A job that needs others is listed only once they have ended.
  const kind = checks.some(({ state }) => state === 'running') ? 'check-running' : 'check-missing';
  return waitFor(kind, `the required check ${names(missing)} has not started`);
}

function peopleWait({ isDraft, objections, reviewDecision, status, hasQueue }: RequestState): RequestStep | undefined {
  if (isDraft) return waitFor('blocked', 'it is a draft');
  if (objections.length > 0 || reviewDecision === 'CHANGES_REQUESTED') {
    const who = names(objections.map(({ author }) => author)) || 'a reviewer who is no member or collaborator';
    return waitFor('approval', `${who} asked for changes, and has not approved since`);
  }
  if (reviewDecision === 'REVIEW_REQUIRED') return waitFor('approval', 'it needs an approving review');
  if (status === 'UNKNOWN') return waitFor('unknown', 'GitHub has not worked out whether it can be merged');
  // Whether the queue takes it is for the queue to say.
  if (status === 'BLOCKED' && !hasQueue)
    return waitFor('blocked', 'a rule of the base is not met, such as a conversation that is not resolved');
  return undefined;
}

/** For an open request of shipped or held work, whose head on GitHub is one of `headsOf`. */
export function nextStep(state: RequestState, facts: RequestFacts): RequestStep {
  const { handoff, destination, parent, carriesSquashed, told } = facts;
  const { request } = handoff;
  const reviews = state.objections.filter(({ id }) => !told.includes(id));
  if (reviews.length > 0) return { do: 'return-review', reviews };
  const failed = failedChecks(state);
  // The failure may be the base's, or that of the work beneath.
  const checks = failed.filter(
    (one) => !parent && !onBase(state, one, 'failed') && !request?.excused?.includes(runOf(state, one)),
  );
  if (checks.length > 0) return { do: 'return-checks', checks };
  if (handoff.stage === 'held') return waitFor('held', `a person must approve ${handoff.taskId}`);
  if (parent) {
    const text = `it builds on \`${parent.branch}\`, which has to land first`;
    return parent.isStuck ? waitFor('parent-stuck', `${text}, and waits for a person`) : waitFor('parent', text);
  }
  if (state.isQueued) return { do: 'wait', wait: QUEUED };
  if (state.base !== destination) {
    return state.base === request?.base
      ? { do: 'retarget' }
      : waitFor('blocked', `somebody changed its base from \`${destination}\` to \`${state.base}\``);
  }
  // GitHub moves a request when its parent's branch is deleted, and that starts no workflow.
  if ((request?.base ?? destination) !== destination && state.missing.length > 0) return { do: 'retarget' };
  if (state.hasConflict || carriesSquashed) return { do: 'update' };
  if (failed.length > 0) return excusedStep(state, failed, facts);
  const waiting = afterQueue(state, facts) ?? (state.status === 'BEHIND' ? { do: 'update' } : undefined);
  const last: RequestStep = request?.byLand
    ? { do: 'merge' }
    : waitFor('merge-by-person', 'it is ready, and a person has to merge it');
  return waiting ?? checksWait(state) ?? peopleWait(state) ?? last;
}

/** What becomes of the open request of a handoff that is neither shipped nor held. `current` is its task's latest. */
export function fateOf(handoff: StoredHandoff, task?: Task, current?: Handoff): 'keep' | 'draft' | 'close' | 'leave' {
  if (task?.status === 'cancelled') return 'close';
  if (!task?.stage || task.stage === 'landed' || task.stage === 'reverted') return 'leave';
  if (task.branch !== handoff.branch) return 'close';
  return current ? 'keep' : 'draft';
}
