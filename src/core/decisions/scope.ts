// Which paths a record governs. Compiling 1,000 globs would cost more than a whole commit, so a glob is compiled only
// once its literal pieces have been seen in a path.
import { pathKey } from '../paths/paths.js';
import { matcher } from '../paths/patterns.js';
import type { Decision } from './decision.js';

/** Text that every path matching the pattern holds: `src/*.{ts,js}` gives `src` and `.`. */
export function literalPieces(pattern: string): string[] {
  if (pattern === '.') return [];
  return pathKey(pattern, true)
    .replace(/[[{].*[\]}]/s, '*')
    .split(/\/?[*?]+\/?/)
    .filter(Boolean);
}

/** Tells, from a pattern's literal pieces, whether it could match one of the paths. It never wrongly says no. */
export function pieceFilter(paths: readonly string[]): (pieces: readonly string[]) => boolean {
  const all = pathKey(paths.join('\0'), true);
  return (pieces) => paths.length > 0 && pieces.every((piece) => all.includes(piece));
}

/** Gives those of `paths` that some patterns match. */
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
