// Whether a generated file that was made again still holds what each side of a merge had changed in it.

/** The file in the merge's common ancestor, and on its two sides. A missing file is an empty string. */
export type Versions = Record<'ancestor' | Side, string>;
export type Side = 'base' | 'author';

/** A list gains a comma when an item is put after its last. */
function linesOf(text: string): Set<string> {
  return new Set(
    text
      .split('\n')
      .map((line) => line.trim().replace(/,$/, ''))
      .filter(Boolean),
  );
}

/** The lines that a side brought and the result lacks. Of a side that only removed lines: those, if all are back. */
function lostLines(versions: Versions, side: Side, result: string): string[] {
  const [before, after, now] = [linesOf(versions.ancestor), linesOf(versions[side]), linesOf(result)];
  const added = [...after].filter((line) => !before.has(line));
  if (added.length > 0) return added.filter((line) => !now.has(line));
  const removed = [...before].filter((line) => !after.has(line));
  return removed.every((line) => now.has(line)) ? removed : [];
}

/** Lines with the same start, numbers aside, are taken for versions of one line. */
const startOf = (line: string): string => /^\W*[^\s:=]{0,24}/.exec(line.replace(/\d+/g, ''))?.[0] ?? '';

/** Those of a side's lost lines for which the result has no newer version. */
function vanishedLines(versions: Versions, side: Side, result: string): string[] {
  const old = linesOf(`${versions.ancestor}\n${versions[side]}`);
  const newer = new Set([...linesOf(result)].filter((line) => !old.has(line)).map(startOf));
  return lostLines(versions, side, result).filter((line) => !newer.has(startOf(line)));
}

/**
 * The sides from whose file the command made one that has both changes. `made.author` is absent until that has been tried.
 * A line that goes even when the command starts from the file that has it follows from the sources, as a hash or a count
 * does. But if nothing takes its place, and that happens only to the author, it was an edit by hand.
 */
export function soundStarts(versions: Versions, made: { base: string; author?: string }): Side[] {
  const { base, author } = made;
  if (base.includes('\0')) return base === author ? ['base', 'author'] : [];
  if (author === undefined) return lostLines(versions, 'author', base).length === 0 ? ['base'] : [];
  if (vanishedLines(versions, 'author', author).length > vanishedLines(versions, 'base', base).length) return [];
  const keeps = (side: Side, result: string, fromOwn: string): boolean => {
    const derived = new Set(lostLines(versions, side, fromOwn));
    return lostLines(versions, side, result).every((line) => derived.has(line));
  };
  return [
    ...(keeps('author', base, author) ? ['base' as const] : []),
    ...(keeps('base', author, base) ? ['author' as const] : []),
  ];
}
