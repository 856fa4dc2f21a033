// A block of ours inside a file of the user's, between two comment lines.
import { usage } from '../core/answers/failure.js';

export interface Marks {
  start: string;
  end: string;
}

/** Puts `body` in place of the block, or at the end of the text. With no `body` it takes the block out. */
export function withBlock(text: string, marks: Marks, body: string | undefined, file: string): string {
  const start = text.indexOf(marks.start);
  const end = text.indexOf(marks.end, start);
  if (start < 0 !== end < 0) {
    throw usage(
      `${file} has only one of the lines \`${marks.start}\` and \`${marks.end}\``,
      'restore the other, or remove both',
    );
  }
  const block = body === undefined ? '' : `${marks.start}\n${body.trim()}\n${marks.end}\n`;
  if (start < 0) return block && text ? `${text}\n${block}` : text + block;
  const before = text.slice(0, start);
  const after = text.slice(end + marks.end.length).replace(/^\n/, '');
  return (block || (after && !before.endsWith('\n\n')) ? before : before.replace(/\n$/, '')) + block + after;
}
