import type { Violation } from '../../core/answers/violation.js';
import { mayAlterRecords, USUAL_FOLDERS } from '../../core/decisions/files.js';
import {
  forbiddenViolation,
  judgeRecordChanges,
  mayDecide,
  unreadableRuleViolation,
} from '../../core/decisions/rule.js';
import { pieceFilter } from '../../core/decisions/scope.js';
import type { Actor } from '../../core/team/identity.js';
import type { Change } from '../gates/change.js';
import { committedDecisions, committedIn } from './committed.js';
import { scanChange, uncheckable } from './forbidden.js';
import { configuredFolder, type DecisionSite } from './read.js';

const MOST_NOTICES = 5;

/**
 * What the decision records say to a commit. `tree` is the change's own, unless a fixer has staged another.
 * A commit that concerns no record costs no git call, once its parent has been through here.
 */
export async function judgeDecisions(
  site: DecisionSite,
  actor: Actor,
  change: Change,
  tree = change.tree,
): Promise<{ violations: Violation[]; notices: string[] }> {
  const { head, base, operation } = change;
  const paths = [...change.paths, ...change.resolved];
  const inForce = head ? await committedIn(site, change.headTree ?? head) : undefined;
  const start = base === head ? inForce : base ? await committedIn(site, base) : undefined;
  const folders = [configuredFolder(site) ?? USUAL_FOLDERS].flat();
  const altered = start?.mayBeAlteredBy(paths) ?? paths.some((path) => mayAlterRecords(path, folders));
  // Only in a plain commit, as the hook reports it, are the paths sure to be all that differs from HEAD.
  if (!altered && operation === 'commit' && change.headTree) inForce?.alsoIn(change.tree);

  let violations: Violation[] = [];
  if (altered && !mayDecide(actor)) {
    const before = (await start?.read()) ?? { decisions: [], problems: [] };
    violations = judgeRecordChanges(before, await committedDecisions(site, tree), paths, site.shell);
  }
  const outline = await inForce?.outline();
  if (inForce && outline?.scopes.length && outline.scopes.some(pieceFilter(paths))) {
    const scan = scanChange(site, await inForce.read(), { from: base, to: tree, paths });
    violations = violations.concat(
      scan.found.map((found) => forbiddenViolation(found, site.shell)),
      uncheckable(scan).map(({ decision, path }) => unreadableRuleViolation(decision, path, site.shell)),
    );
  }
  // A commit that changes the records hears of the faults that it leaves, not of those that it repairs.
  const { warnings = [] } = (altered ? await (await committedIn(site, tree)).outline() : outline) ?? {};
  const notices = warnings.slice(0, MOST_NOTICES).map((warning) => `decision rules may not be enforced: ${warning}`);
  return { violations, notices };
}
