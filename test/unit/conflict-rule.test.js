// docs/work.md: "When an agent is told".
import { test } from 'uvu';
import { overlap } from '../../src/base/paths.js';
import {
  adviceText,
  conflictViolation,
  stopsCommit,
  waitsThrough,
  whereText,
} from '../../src/branches/conflict-rules.js';
import { at, DAY, NOW, numbered, SHELL } from './facts.js';
import { having, table } from './table.js';

const idleFor = (minutes) => ({ activeAt: Date.parse(at(-minutes)) });
table(
  'under `conflicts: deny`, the other side stops a commit',
  (side) => stopsCommit({ ...idleFor(1), isOrphaned: false, waitsForUs: false, ...side }, NOW),
  [
    ['while it is at work', {}, true],
    ['a minute short of 24 hours', idleFor(DAY - 1), true],
    ['not after 24 hours', idleFor(DAY), false],
    ['not once it was removed', { isOrphaned: true }, false],
    ['not if it was refused because of this branch', { waitsForUs: true }, false],
  ],
);

table('`a` waits for `z`', (waits) => waitsThrough('a', 'z', (branch) => waits[branch] ?? []), [
  ['directly', { a: ['z'] }, true],
  ['through others', { a: ['b', 'c'], c: ['d'], d: ['z'] }, true],
  ['not if `z` waits for it', { z: ['a'] }, false],
  ['not in a circle that leaves `z` out', { a: ['b'], b: ['a'] }, false],
]);

const CHANGE = { path: 'a.ts', branch: 'paging', agentId: 'backend', where: 'lines 3-5', committed: true };
const IN_BASE = { isBase: true, branch: 'origin/main' };

table('a new conflict', (change) => conflictViolation({ ...CHANGE, ...change }, SHELL), [
  [
    'with a branch',
    {},
    having({
      rule: 'conflicts-with-unlanded',
      path: 'a.ts',
      reason: 'conflicts with an unlanded change by `backend` on `paging` (lines 3-5)',
      remedy: /^comunicate sync --on paging {2}#/,
    }),
  ],
  ['with the base', IN_BASE, having({ rule: 'conflicts-with-unlanded', remedy: /^comunicate sync {2}#/ })],
  [
    'with a name that needs quotes',
    { branch: 'a$b' },
    having({ rule: 'conflicts-with-unlanded', remedy: /--on 'a\$b'/ }),
  ],
]);

table(
  'an editor hears whose change, which lines, and how to build on it',
  (change) => adviceText({ ...CHANGE, ...change }),
  [
    [
      'committed',
      {},
      /^`a\.ts` has an unlanded change by `backend` .*\(lines 3-5\)\. To .*`comunicate sync --on paging`$/,
    ],
    ['uncommitted', { committed: false }, /an uncommitted change .* Once it is committed, .*sync --on paging`$/],
    ["a person's", { agentId: undefined, isPrivate: true }, /change on `paging` .* in the base, .*`comunicate sync`$/],
    ['landed', IN_BASE, /in `origin\/main` that this branch lacks .*`comunicate sync`$/],
  ],
);

table('where a patch changes its file', whereText, [
  ['one line', '@@ -3 +3 @@\n-a\n+b', 'line 3'],
  ['a run of lines', '@@ -3,3 +3 @@', 'lines 3-5'],
  ['two places, numbered as before the change', '@@ -3,3 +3,9 @@\n@@ -9 +15 @@', 'lines 3-5, 9'],
  ['an insertion', '@@ -7,0 +8,2 @@', 'line 7'],
  ['an insertion at the top', '@@ -0,0 +1 @@', 'line 1'],
  ['many places', numbered(7, (line) => `@@ -${line}0 +1 @@`).join('\n'), 'lines 10, 20, 30, 40, 50, 60 and more'],
  ['a deletion', 'deleted file mode 100644\n@@ -1,2 +0,0 @@', 'deleted or moved'],
  ['an addition', 'new file mode 100644\n@@ -0,0 +1 @@', 'a new file'],
  ['a binary file', 'Binary files a/a.png and b/a.png differ', 'the whole file'],
  ['content that looks like a header', '@@ -2 +2 @@\n+new file\n+@@ -9 +9 @@', 'line 2'],
]);

table('two changes can conflict', overlap, [
  ['in one file', ['a', 'src/b'], ['src/b'], true],
  ["where one's file is the other's folder", ['src'], ['src/b'], true],
  ['the other way round', ['src/b'], ['src'], true],
  ['not as neighbours', ['src/a'], ['src/b'], false],
  ['not by a common start', ['src'], ['src2/a'], false],
  ['not if one is empty', [], ['a'], false],
]);

test.run();
