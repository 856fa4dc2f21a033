// The decisions of the review loop: what to do with findings, and what a fixer may cost.

import type { Finding } from './finding.js';
import { SECRET_IN_HISTORY } from './finding.js';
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
    // No edit takes a secret out of an earlier commit.
    fixable: open.filter(({ severity, rule }) => behavior[severity] === 'auto_fix' && rule !== SECRET_IN_HISTORY),
    documented: open.filter(({ severity }) => behavior[severity] === 'document_only'),
    waived: heeded.filter(({ id }) => waivers.has(id)),
  };
}

/** A linter mends all that it can in one run, and that run is free, so it needs no attempts and ignores a halt. */
export function fixerTurns({ fixer, maxIterations }: ReviewPlan, isHalted: boolean): number {
  if (fixer?.isLinter) return 1;
  return fixer && !isHalted ? maxIterations : 0;
}

/** `fixes` are the fixer's turns that changed something. They use up attempts only if they did not do its job. */
export function attemptsSpent({ fixer }: ReviewPlan, fixes: number, left: Triage): number {
  return fixer?.isLinter || left.fixable.length === 0 ? 0 : fixes;
}
