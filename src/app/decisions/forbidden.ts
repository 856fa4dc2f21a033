import { undecided } from '../../core/answers/failure.js';
import { askPersonHelp } from '../../core/answers/remedy.js';
import { type Decision, type DecisionSet, faultIn } from '../../core/decisions/decision.js';
import { IMPACT_FILE, isRecordPath } from '../../core/decisions/files.js';
import { lineFinder } from '../../core/decisions/occurrences.js';
import { groupBy } from '../../core/decisions/relations.js';
import { type ForbiddenText, isEnforced } from '../../core/decisions/rule.js';
import { pathSelector, scopeOf } from '../../core/decisions/scope.js';
import { addedLines, changedFiles } from '../../system/git/changed-files.js';
import { emptyTree } from '../../system/git/run.js';
import { withContent } from '../../system/git/tree-files.js';
import { committedDecisions, headCommit } from './committed.js';
import type { DecisionSite } from './read.js';

/** Between two trees or commits. With no `from`, every line is added. No `to` is the index. */
export interface TreeChange {
  from?: string;
  to?: string;
  /** Leaves out every other path. */
  paths?: readonly string[];
}

export interface Scan {
  found: ForbiddenText[];
  /** The changed files under each accepted record that has rules. */
  checked: Map<Decision, string[]>;
}

/** For one rule in one file. A generated file could otherwise give millions. */
const MOST_LINES = 1000;

export function scanChange({ repository }: DecisionSite, set: DecisionSet, change: TreeChange): Scan {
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
export function uncheckable({ checked }: Scan): { decision: Decision; path: string }[] {
  return [...checked].flatMap(([decision, paths]) =>
    faultIn(decision, 'forbid') && decision.governs.length > 0 ? paths.map((path) => ({ decision, path })) : [],
  );
}

/** The text that a change adds against HEAD's accepted records. Throws when one of them cannot be applied to it. */
export async function forbiddenText(site: DecisionSite, change: TreeChange): Promise<ForbiddenText[]> {
  const scan = scanChange(site, await committedDecisions(site, site.decisionsAt ?? headCommit(site)), change);
  const [open] = uncheckable(scan);
  if (!open) return scan.found;
  const { decision, path } = open;
  throw undecided(
    `\`${path}\` cannot be checked against \`${decision.path}\`: ${faultIn(decision, 'forbid')?.message}`,
    `\`comunicate adr validate\` lists its faults; ask an architect to repair the record, or ${askPersonHelp('Please repair the decision record <which>')}`,
  );
}
