// What hooks/guard.sh and git send on stdin.
import type { Staged } from '../app/gates/change.js';
import type { PushedRef } from '../app/gates/verdict.js';
import { undecided } from '../core/answers/failure.js';
import { splitLines, splitNul } from '../system/git/run.js';

/** core.ignorecase; HEAD and its tree, or `none`; the index's tree. One on each line. */
const HEADER = /^(true|false)\n(?:none|([0-9a-f]+)\n([0-9a-f]+))\n([0-9a-f]+)\n/;

/** After the header comes each path with a NUL, and then `/end`, which no path can be. */
export function parseCommitFacts(input: string): { ignoreCase: boolean; staged: Staged } {
  const [header = '', ignoreCase, head, headTree, tree] = HEADER.exec(input) ?? [];
  const paths = splitNul(input.slice(header.length));
  if (!tree || paths.pop() !== '/end') throw undecided('git could not tell what is staged');
  return { ignoreCase: ignoreCase === 'true', staged: { head, headTree, tree, paths } };
}

/** `<local ref> <new id> <remote ref> <old id>`. The local ref is as typed and may hold spaces; zeros mean none. */
export function parsePushedRefs(input: string): PushedRef[] {
  const present = (id: string): string | undefined => (/^0+$/.test(id) ? undefined : id);
  return splitLines(input).map((line) => {
    const [, to, ref, from] = / ([0-9a-f]{40,64}) ([^ ]+) ([0-9a-f]{40,64})\r?$/.exec(line) ?? [];
    if (!to || !ref || !from) throw undecided('git sent the pre-push hook a line that names no ref');
    return { ref, to: present(to), from: present(from) };
  });
}
