// `land --watch`: a pass over the queue whenever it changes.
import { setTimeout as sleep } from 'node:timers/promises';
import { logIgnored } from '../base/debug.js';
import { asFailure, type Failure } from '../base/failure.js';
import type { Refusal } from '../base/refusal.js';
import { MINUTE } from '../base/text.js';
import { watchBase } from '../branches/watch-base.js';
import { baseOf } from '../commits/fetch-base.js';
import { fetchBranch } from '../git/transfer.js';
import { isFollowed, isReadyToMerge, queueState } from '../records/handoffs.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import { forCall, type Workspace } from '../team/workspace.js';
import { land } from './land.js';
import { type LandReport, newMemory } from './landing.js';

/** The store's watcher does not see a push by somebody else, a new policy or an approval. */
const POLL_EVERY_MS = 15_000;
/** A stop may pass with nothing in git changing, as when a service comes back. */
const RETRY_STOP_AFTER = 10 * MINUTE;

export interface Watcher {
  signal: AbortSignal;
  onProgress?(step: string): void;
  onReport(report: LandReport): Promise<void>;
  /** The watch goes on, and tries again. */
  onFailure(failure: Failure): void;
  /** The watch has done what it can for the queue as `queueState` described it beforehand. */
  onRest?(seen: string): void;
  /** While the queue stays empty, a pass is made only this often. For a caller that notices time passing by itself. */
  idleEveryMs?: number;
}

/** Everything that a pass depends on. While it stays the same, another would end as the last did. */
async function situation(workspace: Workspace, signal: AbortSignal): Promise<string> {
  const open = await handoffsOnTheirWay(workspace);
  const known = open.length > 0 ? await baseOf(workspace) : undefined;
  let isReached = true;
  try {
    if (known?.remote && known.branch) await fetchBranch(workspace.repository, known.remote, known.branch, { signal });
  } catch (error) {
    logIgnored(error);
    isReached = false;
  }
  await watchBase(workspace);
  const queue = [queueState(open), open.filter(isReadyToMerge).map(({ id }) => id)];
  return JSON.stringify([queue, isReached, known && (await baseOf(workspace))?.commit, workspace.origin?.compiledAt]);
}

/** Ends with the signal, or with a refusal of the caller. */
export async function watchQueue(opened: Workspace, watcher: Watcher): Promise<Refusal | undefined> {
  const { signal, onProgress } = watcher;
  let woken = new AbortController();
  const stopWatching = await opened.store.watch('tasks', () => woken.abort());
  const memory = newMemory();
  let idleSince = -Infinity;
  let stuck: { on: string; since: number; policy?: string } | undefined;
  try {
    while (!signal.aborted) {
      woken = new AbortController();
      try {
        const workspace = forCall(opened);
        const open = await handoffsOnTheirWay(workspace);
        const seen = queueState(open);
        const hasRequests = (await workspace.store.handoffs.read()).handoffs.some(isFollowed);
        const isEmpty = open.length === 0 && !hasRequests && !stuck;
        const isIdle = isEmpty && Date.now() - idleSince < (watcher.idleEveryMs ?? 0);
        const policy = workspace.origin?.compiledAt;
        if (stuck && (Date.now() - stuck.since > RETRY_STOP_AFTER || stuck.policy !== policy)) stuck = undefined;
        if (!stuck) memory.failedTrees.clear();
        // A queue that has stopped does not stop GitHub.
        const isDue = stuck && Date.now() >= memory.pace.askAt;
        if (isDue && hasRequests) {
          const outcome = await land(workspace, { signal, onProgress, followOnly: true }, memory);
          if (!outcome.ok) return outcome;
          const { ok: _, ...report } = outcome;
          if (report.landed.length + report.returned.length > 0) await watcher.onReport(report);
        }
        const before = stuck && (await situation(workspace, signal));
        if (!isIdle && (!stuck || before !== stuck.on)) {
          idleSince = Date.now();
          const ids = new Set((await handoffsOnTheirWay(workspace)).map(({ id }) => id));
          const outcome = await land(workspace, { signal, onProgress }, memory);
          if (!outcome.ok) return outcome;
          const { ok: _, ...report } = outcome;
          await watcher.onReport(report);
          // A handoff that came during the pass has not been tried.
          const hasNewHandoff = (await handoffsOnTheirWay(workspace)).some(({ id }) => !ids.has(id));
          const on = hasNewHandoff ? '' : report.stopped && (await situation(workspace, signal));
          stuck = report.stopped && { on: on ?? '', since: stuck?.since ?? Date.now(), policy };
        }
        watcher.onRest?.(seen);
      } catch (error) {
        if (!signal.aborted) watcher.onFailure(asFailure(error));
        woken = new AbortController();
      }
      await sleep(POLL_EVERY_MS, undefined, { signal: AbortSignal.any([signal, woken.signal]) }).catch(logIgnored);
    }
    return undefined;
  } finally {
    stopWatching();
  }
}
