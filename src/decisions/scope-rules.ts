// Which paths a record governs, and how side files change that.
import { matcher, pathKey } from '../base/paths.js';
import { type Decision, type DecisionStatus, IMPACT_FILE, type RecordProblem } from './decision.js';
import { decisionFinder } from './relation-rules.js';

/** What other tools' files say about the records. */
export interface SideSettings {
  /** The folder, and the file that names it. */
  named?: { directory: string; by: string };
  /** A team's own words for statuses, in lower case. */
  statuses: [string, DecisionStatus][];
  mappings: { id?: string; path?: string; patterns: string[] }[];
  problems: RecordProblem[];
}

/** Text that every path matching the pattern holds: `src/*.{ts,js}` gives `src` and `.`. */
export function literalPieces(pattern: string): string[] {
  if (pattern === '.') return [];
  return pathKey(pattern, true)
    .replace(/[[{].*[\]}]/s, '*')
    .split(/\/?[*?]+\/?/)
    .filter(Boolean);
}

/** Tests by a pattern's literal pieces whether it could match one of the paths. There are no false negatives. */
export function pieceFilter(paths: readonly string[]): (pieces: readonly string[]) => boolean {
  const all = pathKey(paths.join('\0'), true);
  return (pieces) => paths.length > 0 && pieces.every((piece) => all.includes(piece));
}

/**
 * Returns a function that selects those of `paths` that some patterns match. Compiling 1,000 globs would cost more
 * than a whole commit, so a glob is compiled only once its literal pieces have been seen in a path.
 */
export function pathSelector(paths: readonly string[], ignoreCase: boolean): (patterns: readonly string[]) => string[] {
  const mayMatch = pieceFilter(paths);
  const keys = paths.map((path) => pathKey(path, true));
  const known = new Map<string, string[]>();
  const select = (pattern: string): string[] => {
    const pieces = literalPieces(pattern);
    if (!mayMatch(pieces)) return [];
    const matches = matcher([pattern], ignoreCase);
    return paths.filter((path, at) => pieces.every((piece) => keys[at]?.includes(piece)) && matches(path));
  };
  return (patterns) => {
    for (const pattern of patterns) if (!known.has(pattern)) known.set(pattern, select(pattern));
    const [first = [], ...others] = patterns.map((pattern) => known.get(pattern) ?? []);
    return others.length === 0 ? first : [...new Set(first.concat(...others))];
  };
}

/** A record that forbids text and names no path holds everywhere: the other reading would enforce nothing. */
export function scopeOf({ governs, forbid }: Decision): string[] {
  return governs.length === 0 && forbid.length > 0 ? ['.'] : governs;
}

/** Gives records the statuses and paths that the settings add. */
export function applySettings(
  records: readonly Decision[],
  { statuses, mappings }: SideSettings,
): { decisions: Decision[]; problems: RecordProblem[] } {
  const words = new Map(statuses);
  const decisions = records.map((one) => ({ ...one, status: words.get(one.rawStatus.toLowerCase()) ?? one.status }));
  const find = decisionFinder(mappings.length > 0 ? decisions : []);
  const problems: RecordProblem[] = [];
  for (const { id, path, patterns } of mappings) {
    const [decision] = [path, id].map((name) => (name ? find(name) : [])).find(({ length }) => length === 1) ?? [];
    if (decision) decision.governs = [...new Set([...decision.governs, ...patterns])];
    else {
      const message = `it maps \`${path ?? id ?? ''}\`, which is no record`;
      problems.push({ code: 'broken-link', severity: 'error', path: IMPACT_FILE, message });
    }
  }
  return { decisions, problems };
}
