import {
  forbiddenViolation,
  judgeRecordChanges,
  mayDecide,
  unreadableRuleViolation,
} from '../../core/decisions/rule.js';
import { mayAlterRecords, USUAL_FOLDERS } from '../../core/decisions/files.js';
import { pieceFilter } from '../../core/decisions/scope.js';
import type { Actor } from '../../core/identity.js';
import type { Violation } from '../../core/violation.js';
import { committedDecisions, committedIn } from './committed.js';
import { scanChange, uncheckable } from './forbidden.js';
import { configuredFolder, type DecisionSite } from './read.js';

/** All are object ids. `head` and `from` are undefined before the first commit. */
export interface CommitChange {
  /** HEAD or its tree, whose records are in force. */
  head?: string;
  /** What the actor started from: HEAD, or what a merge gave by itself. */
  from?: string;
  to: string;
  /** The actor's own paths. When `from` is `head`, they must be all that differ in `to`. */
  paths: readonly string[];
}

/** What the decision records say to a commit. One that concerns no record costs two small reads, and no git call. */
export async function judgeDecisions(
  site: DecisionSite,
  actor: Actor,
  change: CommitChange,
): Promise<{ violations: Violation[]; warnings: string[] }> {
  const { head, from, to, paths } = change;
  const inForce = head ? await committedIn(site, head) : undefined;
  const start = from === head ? inForce : from ? await committedIn(site, from) : undefined;
  const folders = [configuredFolder(site) ?? USUAL_FOLDERS].flat();
  const altered = start?.mayBeAlteredBy(paths) ?? paths.some((path) => mayAlterRecords(path, folders));
  if (!altered && from === head) inForce?.alsoIn(to);

  let violations: Violation[] = [];
  if (altered && !mayDecide(actor)) {
    const [before, after] = [await committedDecisions(site, from), await committedDecisions(site, to)];
    violations = judgeRecordChanges(before, after, paths, site.shell);
  }
  if (!inForce) return { violations, warnings: [] };

  const { scopes, warnings } = await inForce.outline();
  if (scopes.length > 0 && scopes.some(pieceFilter(paths))) {
    const scan = scanChange(site, await inForce.read(), change);
    violations = violations.concat(
      scan.found.map((found) => forbiddenViolation(found, site.shell)),
      uncheckable(scan).map(({ decision, path }) => unreadableRuleViolation(decision, path, site.shell)),
    );
  }
  // A commit that changes the records is warned of what it leaves, not of what it repairs.
  const left = altered ? (await (await committedIn(site, to)).outline()).warnings : warnings;
  return { violations, warnings: left.slice(0, 5).map((warning) => `decision rules may not be enforced: ${warning}`) };
}
