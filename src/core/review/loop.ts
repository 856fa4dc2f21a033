// The decisions of the review loop: what to do with findings, and when to give up.

import type { Finding } from './finding.js';
import type { ReviewPlan } from './plan.js';
import { SEVERITIES } from './settings.js';

export interface Triage {
  /** These stop the work: `auto_fix` and `block`. */
  remaining: Finding[];
  /** Those of them that a fixer may be given. */
  fixable: Finding[];
  documented: Finding[];
  waived: Finding[];
}

function worstFirst(a: Finding, b: Finding): number {
  const bySeverity = SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
  return bySeverity || (a.path ?? '').localeCompare(b.path ?? '') || (a.line ?? 0) - (b.line ?? 0);
}

export function triage(findings: Finding[], behavior: ReviewPlan['behavior'], waivers: ReadonlySet<string>): Triage {
  const heeded = findings.filter(({ severity }) => behavior[severity] !== 'ignore').sort(worstFirst);
  const open = heeded.filter(({ id }) => !waivers.has(id));
  return {
    remaining: open.filter(({ severity }) => behavior[severity] !== 'document_only'),
    fixable: open.filter(({ severity }) => behavior[severity] === 'auto_fix'),
    documented: open.filter(({ severity }) => behavior[severity] === 'document_only'),
    waived: heeded.filter(({ id }) => waivers.has(id)),
  };
}

/** `return` gives the findings back to the caller, to fix and come again. */
export type Step = 'pass' | 'fix' | 'return' | 'halt';

/** Asked after each review, so N fixes take N+1 reviews. */
export function nextStep(found: Triage, loop: { fixes: number; maxIterations: number; hasFixer: boolean }): Step {
  if (found.remaining.length === 0) return 'pass';
  if (!loop.hasFixer || found.fixable.length === 0) return 'return';
  return loop.fixes < loop.maxIterations ? 'fix' : 'halt';
}
