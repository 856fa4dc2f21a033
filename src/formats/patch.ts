// A line that starts with a space is context, whatever follows.
const FILE_LINE = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;

/** The files that an `apply_patch` envelope touches, both sides of a move included. */
export function patchedPaths(patch: string): string[] {
  return [...patch.matchAll(FILE_LINE)].map((match) => (match[1] as string).trim());
}
