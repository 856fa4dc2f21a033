// A line that starts with a space is context, whatever follows.
const FILE_LINE = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;

/** The files that an `apply_patch` envelope touches, both sides of a move included. */
export function patchedPaths(patch: string): string[] {
  return [...patch.matchAll(FILE_LINE)].map((match) => (match[1] as string).trim());
}

/** The files that a unified diff touches, each without its first `strip` folders, as `patch -p` counts them. */
export function diffedPaths(diff: string, strip: number): string[] {
  // --- a/src/old.ts TAB 2020-01-01 LF +++ b/src/new.ts
  const sides = [...diff.matchAll(/^--- ([^\t\r\n]+).*\r?\n\+\+\+ ([^\t\r\n]+)/gm)].flatMap((match) => match.slice(1));
  const stripped = sides
    .filter((name) => name !== '/dev/null')
    .map((name) => name.split('/'))
    .map((segments) => segments.slice(Math.min(strip, segments.length - 1)).join('/'));
  const renamed = [...diff.matchAll(/^rename (?:from|to) ([^\r\n]+)/gm)].map((match) => match[1] as string);
  return [...new Set([...stripped, ...renamed])];
}
