// `land`: takes the waiting handoffs to the base, and lets the base become only what has passed the checks.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { logIgnored } from '../base/debug.js';
import { asFailure, usage } from '../base/failure.js';
import { type FileLock, openLock } from '../base/file-lock.js';
import { type Outcome, refuse, type Violation } from '../base/refusal.js';
import { MINUTE, timestamp } from '../base/text.js';
import { watchReverts } from '../branches/landed.js';
import { watchBase } from '../branches/watch-base.js';
import { requireBase } from '../commits/base.js';
import { baseOf } from '../commits/fetch-base.js';
import { judgePush } from '../gates/push-rules.js';
import type { Controls } from '../git/network.js';
import { cloneState } from '../git/places.js';
import { type Repository, requireGit } from '../git/repository.js';
import { handoffNamed, isFollowed, type Run } from '../records/handoffs.js';
import { hasOpenHandoff } from '../records/history.js';
import { followEvents } from '../tasks/events.js';
import { handoffsOnTheirWay, readHandoffs } from '../tasks/handoffs.js';
import { audit, whoIsActing } from '../team/caller.js';
import { type Actor, actorName } from '../team/identity-rules.js';
import { judgeOperation, judgePusher } from '../team/role-rules.js';
import type { Workspace } from '../team/workspace.js';
import { landBatch } from './batch.js';
import { followRequests } from './follow.js';
import { gather, type Ready } from './gather.js';
import { fetchBase, Landing, type LandOptions, type LandReport, type Memory, newMemory, Stopped } from './landing.js';
import { NO_REMOTE } from './publish.js';
import { landThroughRequests, reportRequests, requireGitHub } from './request-queue.js';
import { isAboutBase, isBaseStillBroken } from './stops.js';
import { rehearse } from './trial.js';

const RETRY_MS = 200;
const RENEW_EVERY_MS = 20_000;
const MOST_REBUILDS = 20;

function landLock(repository: Repository): FileLock {
  return openLock(cloneState(repository, 'land.lock'));
}

/** Only one `land` runs in a clone at a time, since they share a checkout. Waits for the lock with no timeout. */
async function withLandLock<Result>(
  repository: Repository,
  { signal, onProgress }: Controls,
  work: () => Promise<Result>,
): Promise<Result> {
  const lock = landLock(repository);
  try {
    for (let tries = 0; !lock.take(); tries++) {
      if (tries === 0) onProgress?.('waiting for another `land` in this clone');
      await sleep(RETRY_MS, undefined, { signal });
    }
    return await work();
  } finally {
    lock.close();
  }
}

/**
 * Publishes the check under way for `status` and the board, and returns the function that ends that. The record is only
 * for display, so a failed write stops nothing.
 */
function showRun(landing: Landing): () => Promise<void> {
  const { workspace, actor } = landing;
  const id = randomUUID();
  let shown: Pick<Run, 'step' | 'branches' | 'since'> | undefined;
  let writing = Promise.resolve();
  const write = (): Promise<void> => {
    const next = () =>
      workspace.store.landing.update((state, now) => {
        const others = state.runs.filter((run) => run.id !== id && Date.parse(run.until) > now);
        const own = shown ? [{ id, by: actorName(actor), ...shown, until: timestamp(now + MINUTE) }] : [];
        return { state: { ...state, runs: [...others, ...own] }, result: undefined };
      });
    writing = writing.then(next).catch(logIgnored);
    return writing;
  };
  const timer = setInterval(() => shown && write(), RENEW_EVERY_MS).unref();
  landing.onStep = (step, branches) => {
    shown = { step, branches, since: timestamp(Date.now()) };
    return write();
  };
  return async () => {
    clearInterval(timer);
    if (!shown) return;
    shown = undefined;
    await write();
  };
}

/** Keeps the report's stop for the person's list. A report with no stop clears the last one, unless the base is still broken. */
async function recordStop({ workspace, base, report, passedBase }: Landing): Promise<void> {
  const { store } = workspace;
  const [last] = (await store.landing.read()).stops;
  const holds = last && passedBase !== last.commit && isBaseStillBroken(workspace, last, base.commit);
  if (!report.stopped && (!last || holds)) return;
  await store.landing.update((state, now) => {
    const { kind, summary = '', log } = report.stopped ?? {};
    const at = state.stops.find((one) => one.kind === kind)?.at ?? timestamp(now);
    const stops = kind ? [{ kind, base: base.name, commit: base.commit, summary, log, at }] : [];
    return { state: { ...state, stops }, result: undefined };
  });
}

function clearBaseStop({ workspace: { store } }: Landing): Promise<void> {
  return store.landing.update((state) => {
    const stops = state.stops.filter((stop) => !isAboutBase(stop));
    return { state: stops.length < state.stops.length ? { ...state, stops } : undefined, result: undefined };
  });
}

async function landQueue(landing: Landing): Promise<void> {
  const { workspace, options, report, decided } = landing;
  const handoffs = await readHandoffs(workspace);
  if (options.branches?.length) {
    const chosen = options.branches.map((name) => handoffNamed(handoffs, name));
    for (const { branch, stage } of chosen.filter((one) => !hasOpenHandoff(one.stage)))
      landing.notice(`\`${branch}\` has landed already${stage === 'reverted' ? ', and was reverted' : ''}`);
    landing.chosen = new Set(chosen.map(({ id }) => id));
  }
  if (!options.dryRun) await followRequests(landing);
  const ids = new Set((await handoffsOnTheirWay(workspace)).map(({ id }) => id));
  if (options.followOnly || (ids.size === 0 && !options.dryRun)) return;
  const [last] = (await workspace.store.landing.read()).stops;
  let ready: Ready[] | undefined;
  try {
    for (let round = 0, rebuilds = 0; ; round++) {
      if (round === 0 || !options.dryRun) landing.base = await fetchBase(landing);
      // A revert bears on the work that was stacked on it.
      if (!options.dryRun) await watchReverts(workspace, landing.base);
      ready = options.baseOnly ? [] : await gather(landing, ids);
      const isRehearsal = options.dryRun && round === 0 && ready.length === 0 && !landing.chosen;
      if (ready.length === 0 && !isRehearsal) return;
      if (report.checks.length === 0) landing.notice('no checks ran, since `land.checks` names none');
      if (isRehearsal && landing.usesRequests) await requireGitHub(landing);
      if (isRehearsal) return await rehearse(landing);
      const doubtsBase = last?.commit === landing.base.commit && last.kind !== 'cannot-push';
      const landReady = landing.usesRequests ? landThroughRequests : landBatch;
      rebuilds = (await landReady(landing, ready, doubtsBase)) === 'moved' ? rebuilds + 1 : 0;
      if (rebuilds === MOST_REBUILDS) {
        throw new Stopped({ kind: 'cannot-push', summary: `it moved during the checks, ${rebuilds} times in a row` });
      }
      if (report.waiting.length === 0 && ready.every(({ handoff }) => decided.has(handoff.id))) return;
    }
  } catch (error) {
    options.signal?.throwIfAborted();
    // What has been done must still be reported.
    if (!(error instanceof Stopped) && decided.size === 0) throw error;
    const { kind, summary, output, log } = error instanceof Stopped ? error.stop : stopFor(error);
    report.stopped = { kind, summary, output, log };
    // If the first fetch failed, the queue has not been read against the base.
    const left = ready?.map(({ handoff }) => handoff) ?? handoffs.filter(({ stage }) => stage === 'handed-off');
    for (const handoff of left) if (!decided.has(handoff.id)) landing.wait(handoff, 'the queue has stopped');
  }
}

function stopFor(error: unknown): Stopped['stop'] {
  const { message, help } = asFailure(error);
  return { kind: 'no-verdict', summary: help ? `${message}; ${help}` : message };
}

async function landAs(
  workspace: Workspace,
  actor: Actor,
  options: LandOptions,
  memory: Memory,
): Promise<Outcome<LandReport>> {
  const { repository, policy, shell } = workspace;
  const pusherViolation = judgePusher(actor, policy, shell);
  if (pusherViolation) return refuse(pusherViolation);
  const base = requireBase(await baseOf(workspace));
  if (!base.branch) throw usage(`the base \`${base.name}\` is no branch`);
  // Asked now, so that a grant for other branches does not fail only after the checks.
  const updates = [{ ref: `refs/heads/${base.branch}`, kind: 'fast-forward' as const }];
  const push = { remote: base.remote ?? NO_REMOTE, updates, untrusted: () => [], mainBranches: () => [] };
  const landing = new Landing(workspace, actor, base, options, memory);
  const lacks = (verb: string): Violation | [] => judgeOperation(actor, ['gh', 'pr', verb], policy, shell) ?? [];
  const violations = landing.usesRequests ? ['create', 'merge'].flatMap(lacks) : judgePush(actor, push, policy, shell);
  if (violations.length > 0) return refuse(...violations);

  await withLandLock(repository, options, async () => {
    if (options.dryRun) {
      await landQueue(landing);
      // A rehearsal that passes ends a stop about the base.
      return landing.report.rehearsed && !landing.report.stopped ? clearBaseStop(landing) : undefined;
    }
    await followEvents(workspace);
    const endRun = showRun(landing);
    await landQueue(landing).finally(endRun);
    if (!options.followOnly) await recordStop(landing);
    await watchBase(workspace);
  });
  if (!options.baseOnly) await reportRequests(landing);
  return { ok: true, ...landing.report };
}

/** Follows the pull requests for `ship`, unless a `land` is running, which does that itself. */
export async function followForShip(
  workspace: Workspace,
  actor: Actor,
  controls: Controls,
): Promise<LandReport | undefined> {
  const isAny = (await workspace.store.handoffs.read()).handoffs.some(isFollowed);
  const base = isAny ? await baseOf(workspace) : undefined;
  if (!base) return undefined;
  const [landing, lock] = [new Landing(workspace, actor, base, controls, newMemory()), landLock(workspace.repository)];
  try {
    if (lock.take()) await followRequests(landing);
  } finally {
    lock.close();
  }
  await reportRequests(landing);
  return landing.report;
}

/**
 * Makes one pass over the queue. A returned handoff is in the report, and does not refuse the caller. A watch gives
 * each pass the same `memory`.
 */
export async function land(
  workspace: Workspace,
  options: LandOptions,
  memory = newMemory(),
): Promise<Outcome<LandReport>> {
  requireGit(workspace.repository);
  const actor = await whoIsActing(workspace);
  const outcome = await landAs(workspace, actor, options, memory);
  if (!outcome.ok) await audit(workspace, actor, { action: 'land', violations: outcome.violations });
  else if (outcome.landed.length > 0 && !outcome.dryRun) {
    await audit(workspace, actor, { action: 'land', subjects: outcome.landed.map(({ branch }) => branch) });
  }
  return outcome;
}
