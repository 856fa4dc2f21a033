// The files of a diff as the board lists them: each with its part of the patch, and with what calls for a closer look.
import { safe } from '../../base/text.js';
import type { ChangedFile } from '../../branches/task-diff.js';

export interface ShownFile extends ChangedFile {
  /** Absent if it is too large to send. */
  patch?: string;
  isProtected?: boolean;
  /** Why it makes the work wait for a person. Follows the word "it". */
  held?: string;
  /** It lies outside its author's domain. */
  isOutside?: boolean;
}

export interface MarkFacts {
  isProtected(path: string): boolean;
  isInDomain(path: string): boolean;
  holds: { path: string; why: string }[];
}

/** Git writes a patch in the order of its files. They get their parts until `room` characters are used. */
export function withPatches(files: ChangedFile[], patch: string, room: number): ShownFile[] {
  const parts = patch.split(/(?<=\n)(?=diff --git )/);
  let [next, left] = [0, room];
  return files.map((file) => {
    let part = parts[next++] ?? '';
    // A file that becomes a link, or the reverse, is written as deleted and then as added.
    if (file.status === 'changed' && /^[^\n]*\ndeleted file mode /.test(part)) part += parts[next++];
    if (part.length > left) return file;
    left -= part.length;
    return { ...file, patch: part };
  });
}

/** Spells out the characters of a line that a terminal would obey or that reorder text, but for tabs. */
export function visible(line: string): string {
  return line.split('\t').map(safe).join('\t');
}

export function isMarked({ isProtected, held, isOutside }: ShownFile): boolean {
  return Boolean(isProtected || held || isOutside);
}

/** Marked files come first. A renamed file is judged by both its names. */
export function withMarks(files: ShownFile[], { isProtected, isInDomain, holds }: MarkFacts): ShownFile[] {
  const reasons = new Map(holds.map(({ path, why }) => [path, why]));
  const marked = files.map((file): ShownFile => {
    const names = file.from ? [file.path, file.from] : [file.path];
    const held = names.map((path) => reasons.get(path)).find(Boolean);
    return {
      ...file,
      ...(names.some((path) => isProtected(path)) && { isProtected: true }),
      ...(held && { held }),
      ...(names.some((path) => !isInDomain(path)) && { isOutside: true }),
    };
  });
  const rank = (file: ShownFile): number => (file.held || file.isProtected ? 0 : file.isOutside ? 1 : 2);
  return marked.sort((a, b) => rank(a) - rank(b));
}
