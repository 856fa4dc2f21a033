import type { Attempts, Finding, Waiver } from '../records/reviews.js';

const FINDINGS_KEPT = 200;

interface ReviewLedger {
  attempts: Attempts[];
  waivers: Waiver[];
}

interface Failed extends Pick<Attempts, 'agentId' | 'branch' | 'findings' | 'wholeBranch'> {
  /** The attempts that the fixer used up before this. */
  spent: number;
  maxIterations: number;
  at: string;
}

interface CleanReview {
  reviewers: string[];
  configured: string[];
  /** Those that ran on the whole project, and so saw every path. */
  ofWholeProject: string[];
  paths: string[];
  wholeBranch: boolean;
}

export function attemptsOf(ledger: ReviewLedger, agentId: string, branch: string): Attempts | undefined {
  return ledger.attempts.find((attempts) => attempts.agentId === agentId && attempts.branch === branch);
}

export function afterFailure(before: Attempts | undefined, failed: Failed): Attempts {
  const { agentId, branch, findings, wholeBranch, spent, maxIterations, at } = failed;
  const failures = (before?.failures ?? 0) + spent + 1;
  // A fault in the next commit does not make the branch's own findings go away.
  const carried = before?.wholeBranch && !wholeBranch ? before.findings : [];
  const byId = new Map([...findings, ...carried].map((finding) => [finding.id, finding]));
  return {
    agentId,
    branch,
    failures,
    findings: [...byId.values()].slice(0, FINDINGS_KEPT),
    wholeBranch: wholeBranch || carried.length > 0,
    haltedAt: before?.haltedAt ?? (failures > maxIterations ? at : undefined),
  };
}

/**
 * Does this clean review end the count? Only if it could have seen what was found: otherwise each commit between two
 * failed handoffs would start the count again, and the commit of an unrelated file would clear a halt.
 */
export function isSettledBy(attempts: Attempts, clean: CleanReview): boolean {
  const wasAsked = (name: string): boolean => clean.reviewers.includes(name) || !clean.configured.includes(name);
  if (!attempts.findings.every(({ reviewer }) => wasAsked(reviewer))) return false;
  if (attempts.wholeBranch) return clean.wholeBranch && clean.paths.length > 0;
  const seen = new Set(clean.paths);
  const wasSeen = ({ path, reviewer }: Finding): boolean =>
    path === undefined || seen.has(path) || clean.ofWholeProject.includes(reviewer);
  return !attempts.haltedAt || attempts.findings.every(wasSeen);
}

/** A halt ends with its last finding. */
export function withWaiver(ledger: ReviewLedger, waiver: Waiver): ReviewLedger {
  const { id } = waiver.finding;
  return {
    waivers: [...ledger.waivers.filter(({ finding }) => finding.id !== id), waiver],
    attempts: ledger.attempts
      .map((attempts) => ({ ...attempts, findings: attempts.findings.filter((finding) => finding.id !== id) }))
      .filter(({ findings }) => findings.length > 0),
  };
}
