// Which candidate to check next, and whom the results blame.

/** One run of the checks, on the base with the first `count` handoffs of the batch. */
export interface Trial {
  count: number;
  passed: boolean;
}

export type Step =
  | { kind: 'check'; count: number }
  | { kind: 'all-passed' }
  /** The last of the first `count` handoffs. */
  | { kind: 'blame'; count: number }
  | { kind: 'red-base' };

/**
 * Checks the whole batch, then bisects. Each count that passes lands at once, and so is the base from then on.
 * A handoff is blamed only if the tree without it passes after the tree with it has failed. So a base that is red, or a
 * service that goes down halfway, blames nobody. `doubtsBase` skips the bisection for a base that was red last time.
 */
export function nextStep(size: number, trials: Trial[], doubtsBase = false): Step {
  const last = trials.at(-1);
  if (!last) return { kind: 'check', count: size };
  const green = Math.max(0, ...trials.filter(({ passed }) => passed).map(({ count }) => count));
  if (green === size) return { kind: 'all-passed' };
  if (!last.passed && last.count === green) return { kind: 'red-base' };
  if (doubtsBase && trials.length === 1) return { kind: 'check', count: 0 };
  const red = Math.min(...trials.filter(({ passed }) => !passed).map(({ count }) => count));
  if (red - green > 1) return { kind: 'check', count: Math.floor((green + red) / 2) };
  return last.passed ? { kind: 'blame', count: red } : { kind: 'check', count: green };
}

/** With the one run for the rest of the batch, a handoff that fails on the base costs at most 9. */
const RUNS_FOR_ONE_CULPRIT = 8;

export interface PartnerSearch {
  /** How many commits the base has gained since the culprit left it. With all of them, it fails. */
  gained: number;
  /** How many of those were there before this batch. */
  beforeBatch: number;
  /** The runs that finding the culprit took. */
  spent: number;
}

/**
 * Whose change does a culprit collide with? Here a trial is the culprit with the first `count` of the base's new commits.
 * `suspects` are positions among those, from 1. There are none for a culprit that fails alone. One in the same batch is
 * always found exactly, and earlier ones are narrowed down as far as the runs allow.
 */
export function nextPartnerStep(
  { gained, beforeBatch, spent }: PartnerSearch,
  trials: Trial[],
): { count: number } | { suspects: number[] } {
  const green = Math.max(-1, ...trials.filter(({ passed }) => passed).map(({ count }) => count));
  const red = Math.min(gained, ...trials.filter(({ passed }) => !passed).map(({ count }) => count));
  if (green < beforeBatch && beforeBatch < red) return { count: beforeBatch };
  const mayGoOn = green >= beforeBatch || spent + trials.length < RUNS_FOR_ONE_CULPRIT;
  if (green < 0) return red > 0 && mayGoOn ? { count: 0 } : { suspects: [] };
  if (red - green > 1 && mayGoOn) return { count: Math.floor((green + red) / 2) };
  return { suspects: Array.from({ length: red - green }, (_, at) => green + 1 + at) };
}
