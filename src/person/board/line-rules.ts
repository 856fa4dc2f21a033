// One file's patch as numbered lines. Only the page imports this, so jsdiff is no dependency of the program.
import { diffWordsWithSpace, parsePatch, type StructuredPatch, type StructuredPatchHunk } from 'diff';
import { visible } from './file-rules.js';

const LONGEST_COMPARED = 400;
const MOST_WORDS_CHANGED = 12;
const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'same' };
const MODES: Record<string, string> = { 100755: 'executable', 120000: 'a symbolic link', 160000: 'a submodule' };

export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'note';
  text: string;
  /** Its number in the old file, and in the new. */
  before?: number;
  after?: number;
  /** The text of the line that it replaces, or that replaces it. */
  other?: string;
}

/** Where as many lines are added as were just removed, each is most likely an edit of its counterpart. */
function pairEdits(lines: DiffLine[]): void {
  const signs = lines.map(({ kind }) => kind[0]).join('');
  for (const { index, 1: removed = '', 2: added = '' } of signs.matchAll(/(r+)(a*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++) {
      const [old, now] = [lines[at], lines[at + removed.length]] as [DiffLine, DiffLine];
      [old.other, now.other] = [now.text, old.text];
    }
  }
}

function linesOfHunk({ oldStart, newStart, lines }: StructuredPatchHunk): DiffLine[] {
  let [before, after] = [oldStart, newStart];
  const numbered = lines.map((line): DiffLine => {
    // With `diff.suppressBlankEmpty`, git leaves the space off an empty line that has not changed.
    const [kind = 'note', text] = [KINDS[line.charAt(0) || ' '], visible(line.slice(1))];
    if (kind === 'note') return { kind, text: text.trim() };
    return { kind, text, ...(kind !== 'added' && { before: before++ }), ...(kind !== 'removed' && { after: after++ }) };
  });
  pairEdits(numbered);
  return oldStart > 1 ? [{ kind: 'note', text: '⋯' }, ...numbered] : numbered;
}

function notesOn({ oldMode = '', newMode = '', isBinary }: StructuredPatch): DiffLine[] {
  const notes = [
    oldMode !== newMode && MODES[oldMode] && `It was ${MODES[oldMode]}.`,
    oldMode !== newMode && MODES[newMode] && `It is now ${MODES[newMode]}.`,
    isBinary && 'A binary file, which is not shown.',
  ];
  return notes.flatMap((text) => (text ? { kind: 'note', text } : []));
}

export function diffLines(patch: string): DiffLine[] {
  const lines = parsePatch(patch).flatMap((part) => [...notesOn(part), ...part.hunks.flatMap(linesOfHunk)]);
  return lines.length > 0 ? lines : [{ kind: 'note', text: 'No line has changed.' }];
}

/** The line's text in pieces, of which those that its counterpart lacks are marked. A rewritten line has no marks. */
export function wordsOf({ kind, text, other }: DiffLine): { text: string; isChanged?: boolean }[] {
  if (other === undefined || Math.max(text.length, other.length) > LONGEST_COMPARED) return [{ text }];
  const [old, now] = kind === 'added' ? [other, text] : [text, other];
  const changes = diffWordsWithSpace(old, now, { maxEditLength: MOST_WORDS_CHANGED });
  if (!changes?.some(({ added, removed, value }) => !added && !removed && value.trim())) return [{ text }];
  return changes
    .filter(({ added, removed }) => !(kind === 'added' ? removed : added))
    .map(({ value, added, removed }) => ({ text: value, isChanged: added || removed }));
}
