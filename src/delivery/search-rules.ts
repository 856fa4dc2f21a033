// Finds the handoff that fails a batch, and counts flaky checks.
import { counted, MINUTE } from '../base/text.js';
import type { Task } from '../records/tasks.js';

/** With the one run for the rest of the batch, a handoff that fails alone costs at most 9. */
const RUNS_FOR_ONE_CULPRIT = 8;
const COUNTED_FOR = 7 * 24 * 60 * MINUTE;

/** One run of the checks, on the base with the first `count` handoffs of the batch. */
export interface Trial {
  count: number;
  passed: boolean;
}

export type SearchStep =
  | { kind: 'check'; count: number }
  | { kind: 'all-passed' }
  /** The last of the first `count` handoffs. */
  | { kind: 'blame'; count: number }
  | { kind: 'red-base' };

interface PartnerSearch {
  /** How many commits the base has gained since the culprit left it. With all of them, it fails. */
  gained: number;
  /** How many of those were there before this batch. */
  beforeBatch: number;
  /** The runs that finding the culprit took. */
  spent: number;
}

/** A check that failed and then passed on the same tree. Nobody is blamed, but somebody should fix it. */
export interface Flake {
  summary: string;
  times: number;
}

/** How often this count has failed. None, if it has passed since: then the check is flaky. */
function failuresOf(trials: Trial[], count: number): number {
  const own = trials.filter((one) => one.count === count);
  return own.length - 1 - own.findLastIndex(({ passed }) => passed);
}

function bounds(trials: Trial[], lowest: number): { green: number; red: number } {
  const green = Math.max(lowest, ...trials.filter(({ passed }) => passed).map(({ count }) => count));
  return { green, red: Math.min(...trials.filter(({ count }) => count > green).map(({ count }) => count)) };
}

/**
 * Checks the whole batch, then bisects. Each count that passes lands at once, and so is the base from then on.
 * A handoff is blamed only if the tree with it has failed twice, and the tree without it has passed after the first time.
 * So a flaky check, a base that is red, or a service that goes down halfway blames nobody. `doubtsBase` skips the
 * bisection for a base that was red last time.
 */
export function nextStep(size: number, trials: Trial[], doubtsBase = false): SearchStep {
  if (trials.length === 0) return { kind: 'check', count: size };
  const { green, red } = bounds(trials, 0);
  if (green === size) return { kind: 'all-passed' };
  const onBase = failuresOf(trials, green);
  if (onBase > 0)
    return onBase > 1 || (doubtsBase && green === 0) ? { kind: 'red-base' } : { kind: 'check', count: green };
  if (doubtsBase && trials.length === 1) return { kind: 'check', count: 0 };
  if (red - green > 1) return { kind: 'check', count: Math.floor((green + red) / 2) };
  if (failuresOf(trials, red) < 2) return { kind: 'check', count: red };
  const sinceFailure = trials.slice(trials.findIndex(({ count }) => count === red));
  return sinceFailure.some(({ passed }) => passed) ? { kind: 'blame', count: red } : { kind: 'check', count: green };
}

/**
 * Whose change does a culprit collide with? Here a trial is the culprit with the first `count` of the base's new
 * commits. `suspects` are positions among those, from 1. There are none for a culprit that fails alone. A suspect in
 * the same batch is always found exactly, and earlier ones are narrowed down as far as the runs allow. The failure that
 * names them is confirmed.
 */
export function nextPartnerStep(
  { gained, beforeBatch, spent }: PartnerSearch,
  trials: Trial[],
): { count: number } | { suspects: number[] } {
  const { green, red: lowestFailed } = bounds(trials, -1);
  const red = Math.min(gained, lowestFailed);
  if (green < 0) return red > 0 ? { count: 0 } : { suspects: [] };
  const mayGoOn = green >= beforeBatch || spent + trials.length < RUNS_FOR_ONE_CULPRIT;
  if (green < beforeBatch && beforeBatch < red) return { count: beforeBatch };
  if (red - green > 1 && mayGoOn) return { count: Math.floor((green + red) / 2) };
  // With all of them it has failed twice already.
  if (red < gained && failuresOf(trials, red) < 2) return { count: red };
  return { suspects: Array.from({ length: red - green }, (_, at) => green + 1 + at) };
}

/** The flakes of the last week, the most frequent first. */
export function recentFlakes(tasks: Task[], now: number): Flake[] {
  const counts = new Map<string, number>();
  for (const { event, at, summary = '' } of tasks.flatMap(({ history }) => history)) {
    if (event === 'flaked' && now - Date.parse(at) < COUNTED_FOR) counts.set(summary, (counts.get(summary) ?? 0) + 1);
  }
  return [...counts].map(([summary, times]) => ({ summary, times })).sort((a, b) => b.times - a.times);
}

export function flakeText(summary: string, times: number): string {
  return `${summary}, and then passed on the same tree: ${counted(times, 'time')} in the last week`;
}
