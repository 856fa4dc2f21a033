import { counted } from '../answers/duration.js';
import { type Decision, faultIn } from './decision.js';

/** The worst first. */
export const OUTCOMES = ['violation', 'unknown', 'pass', 'not-applicable'] as const;
export type VerifyOutcome = (typeof OUTCOMES)[number];

export interface Verdict {
  outcome: VerifyOutcome;
  reason: string;
}

/** A pass takes a rule that was read and a file that it was applied to. */
export function verdictOf(decision: Decision, files: number, violations: number): Verdict {
  const { status, forbid } = decision;
  if (violations > 0) return { outcome: 'violation', reason: `forbidden text in ${counted(violations, 'line')}` };
  const mayHold = status === 'accepted' || status === 'unknown';
  const fault = faultIn(decision, 'record') ?? (mayHold ? faultIn(decision, 'forbid', 'governs') : undefined);
  if (fault) return { outcome: 'unknown', reason: fault.message };
  if (!mayHold) return { outcome: 'not-applicable', reason: `it is ${status}` };
  if (forbid.length === 0) return { outcome: 'not-applicable', reason: 'it has no `forbid` rule' };
  if (status === 'unknown') return { outcome: 'unknown', reason: 'it has rules, and its status is not known' };
  if (files === 0) return { outcome: 'not-applicable', reason: 'it governs none of the files' };
  return { outcome: 'pass', reason: `${counted(files, 'file')} checked` };
}

export function overallOutcome(outcomes: readonly VerifyOutcome[]): VerifyOutcome {
  return OUTCOMES.find((outcome) => outcomes.includes(outcome)) ?? 'not-applicable';
}
