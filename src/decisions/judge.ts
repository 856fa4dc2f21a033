// What the records say about a commit or an edit.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../base/collections.js';
import { undecided } from '../base/failure.js';
import { askPersonHelp, type Violation } from '../base/refusal.js';
import type { OwnChange } from '../commits/own-change.js';
import { emptyTree } from '../git/run.js';
import { addedLines, changedFiles, withContent } from '../git/tree-files.js';
import type { Actor } from '../team/identity-rules.js';
import type { Decision, DecisionSet } from './decision.js';
import {
  faultIn,
  IMPACT_FILE,
  isMarkdown,
  isRecordPath,
  mayAlterRecords,
  SIDE_FILES,
  USUAL_FOLDERS,
} from './decision.js';
import type { ForbiddenText } from './forbid-rules.js';
import {
  forbiddenViolation,
  isEnforced,
  judgeRecordChanges,
  judgeRecordEdits,
  lineFinder,
  mayDecide,
  unreadableRuleViolation,
} from './forbid-rules.js';
import { committedDecisions, committedIn, configuredFolder, type DecisionSite, headCommit } from './read.js';
import { pathSelector, pieceFilter, scopeOf } from './scope-rules.js';

/** For one rule in one file. A generated file could otherwise give millions. */
const MOST_LINES = 1000;
const MOST_NOTICES = 5;

/** Between two trees or commits. With no `from`, every line is added. No `to` is the index. */
interface ComparedTrees {
  from?: string;
  to?: string;
  /** Leaves out every other path. */
  paths?: readonly string[];
}

interface Scan {
  found: ForbiddenText[];
  /** The changed files under each accepted record that has rules. */
  checked: Map<Decision, string[]>;
}

export function scanChange({ repository }: DecisionSite, set: DecisionSet, change: ComparedTrees): Scan {
  const enforced = set.decisions.filter(isEnforced);
  if (enforced.length === 0) return { found: [], checked: new Map() };
  const own = change.paths && new Set(change.paths.map((path) => path.normalize('NFC')));
  // Records have to quote what they forbid.
  const isCode = (path: string): boolean => path !== IMPACT_FILE && !isRecordPath(path, set.directory ?? '.');
  const files = changedFiles(repository, change.from ?? emptyTree(repository), change.to).filter(
    ({ path }) => isCode(path) && (own?.has(path.normalize('NFC')) ?? true),
  );
  const select = pathSelector(
    files.map(({ path }) => path),
    repository.ignoreCase,
  );
  const selectOld = pathSelector(
    files.flatMap(({ path, old }) => (old && old.path !== path && isCode(old.path) ? old.path : [])),
    repository.ignoreCase,
  );
  const checked = new Map(enforced.map((decision) => [decision, select(scopeOf(decision))]));
  const governors = groupBy(enforced, (decision) => checked.get(decision) ?? []);
  const movedWithin = new Map(enforced.map((decision) => [decision, new Set(selectOld(scopeOf(decision)))]));
  const rules = new Map(
    enforced.map((decision) => [
      decision,
      decision.forbid.map((rule) => ({ ...rule, linesIn: lineFinder(rule.text) })),
    ]),
  );

  const found: ForbiddenText[] = [];
  const governed = files.filter(({ path }) => governors.has(path));
  for (const [{ path, id, old }, content] of withContent(repository, governed)) {
    let isAdded: ((line: number) => boolean) | undefined;
    for (const decision of governors.get(path) ?? []) {
      // A file that moves in from outside the record's scope brings all of its lines.
      const before = old && (old.path === path || movedWithin.get(decision)?.has(old.path)) ? old.id : undefined;
      if (before === id) continue;
      for (const { text, message, linesIn } of rules.get(decision) ?? []) {
        const lines = linesIn(content);
        if (lines.length === 0) continue;
        if (before) isAdded ??= addedLines(repository, before, id);
        for (const line of lines.filter((number) => !before || isAdded?.(number)).slice(0, MOST_LINES)) {
          found.push({ decision: decision.id, record: decision.path, path, line, text, message });
        }
      }
    }
  }
  found.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path) || a.line - b.line);
  return { found, checked };
}

/** Each path of a scan that lies under a record whose rules could not all be read. */
function uncheckable({ checked }: Scan): { decision: Decision; path: string }[] {
  return [...checked].flatMap(([decision, paths]) =>
    faultIn(decision, 'forbid') && decision.governs.length > 0 ? paths.map((path) => ({ decision, path })) : [],
  );
}

/** The text that a change adds against HEAD's accepted records. Throws when one of them cannot be applied to it. */
export async function forbiddenText(site: DecisionSite, change: ComparedTrees): Promise<ForbiddenText[]> {
  const scan = scanChange(site, await committedDecisions(site, site.decisionsAt ?? headCommit(site)), change);
  const [open] = uncheckable(scan);
  if (!open) return scan.found;
  const { decision, path } = open;
  throw undecided(
    `\`${path}\` cannot be checked against \`${decision.path}\`: ${faultIn(decision, 'forbid')?.message}`,
    `\`comunicate adr validate\` lists its faults; ask an architect to repair the record, or ${askPersonHelp('Please repair the decision record <which>')}`,
  );
}

/**
 * What the decision records say to a commit. `tree` is the change's own, unless a fixer has staged another.
 * A commit that concerns no record costs no git call, once its parent has been through here.
 */
export async function judgeDecisions(
  site: DecisionSite,
  actor: Actor,
  change: OwnChange,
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

/**
 * HEAD's records, for advice before an edit. The commit never relies on advice, so advice may trust the disk to say
 * that there are none. That spares every claim a git call.
 */
export async function recordsForAdvice(site: DecisionSite): Promise<DecisionSet> {
  const { root, gitDir } = site.repository;
  const signs = [...SIDE_FILES, ...[configuredFolder(site) ?? USUAL_FOLDERS].flat()].map((path) => join(root, path));
  const mayHaveAny = [...signs, join(gitDir, 'info/sparse-checkout')].some(existsSync);
  return committedDecisions(site, mayHaveAny ? headCommit(site) : undefined);
}

/** The paths that are records which this actor may not change. Reads nothing unless one of them is Markdown. */
export async function recordEditViolations(
  site: DecisionSite,
  actor: Actor,
  paths: readonly string[],
): Promise<Violation[]> {
  if (mayDecide(actor) || !paths.some(isMarkdown)) return [];
  return judgeRecordEdits(await recordsForAdvice(site), paths, site.shell);
}
