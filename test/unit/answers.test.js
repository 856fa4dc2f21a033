// What every answer is made of: pages, failures, and text that is safe in a shell or a terminal.
import { test } from 'uvu';
import { asFailure, badArgument, usage, withArgumentName } from '../../src/base/failure.js';
import { firstPage } from '../../src/base/limits.js';
import { patternFor } from '../../src/base/paths.js';
import { askPerson, pathWord, shellWord } from '../../src/base/refusal.js';
import { safe } from '../../src/base/text.js';
import { SHELL } from './facts.js';
import { having, pairs, table } from './table.js';

// As JSON, each item has three bytes.
pairs('a page of a, b and c', (size) => firstPage(['a', 'b', 'c'], size), [
  [{ limit: 9 }, ['a', 'b', 'c']],
  [{ limit: 2 }, ['a', 'b']],
  [{ limit: 0 }, []],
  [{ limit: 9, maxBytes: 6 }, ['a', 'b']],
  [{ limit: 9, maxBytes: 5 }, ['a']],
  [{ limit: 9, maxBytes: 1 }, ['a']],
]);

table('what was thrown', asFailure, [
  ['a usage error stays one', usage('bad', 'help'), having({ kind: 'usage', message: 'bad', help: 'help' })],
  ['any other error leaves the call undecided', new TypeError('bug'), having({ kind: 'undecided', message: 'bug' })],
  ['so does text', 'odd', having({ kind: 'undecided', message: 'odd' })],
]);

table(
  "a failure in a door's terms",
  (error) => withArgumentName(error, (name) => ({ minutes: '--minutes' })[name]).message,
  [
    ['an argument that has a flag', badArgument('minutes', 'is empty'), '`--minutes` is empty'],
    ['one that has none', badArgument('title', 'is empty'), '`title` is empty'],
    ['no argument', usage('`minutes` are short'), '`minutes` are short'],
  ],
);

pairs('a word for the shell', shellWord, [
  ['src/ação.ts', 'src/ação.ts'],
  ['', "''"],
  ['$HOME', "'$HOME'"],
  ["it's", "'it'\\''s'"],
  ['a\nb%', `"$(printf -- 'a\\012b\\045')"`],
]);

table('a path as the caller types it', (shell, path) => pathWord({ ...SHELL, ...shell }, path), [
  ['from its folder', { folder: 'web' }, 'web/a.ts', 'a.ts'],
  ['that folder itself', { folder: 'web' }, 'web', '.'],
  ['one that looks like a flag', {}, '-f', './-f'],
  ['in full, where its folder is not certain', { root: '/my repo' }, 'a.ts', "'/my repo/a.ts'"],
]);

pairs('a question to the person', askPerson, [
  ["it's <why>", `send '(person)' "it's <why>"`],
  ['run `x`', "send '(person)' 'run `x`'"],
]);

table('text for a terminal', safe, [
  ['plain text stays', 'ação 😀', 'ação 😀'],
  ['line breaks are shown', 'a\r\nb', 'a\\r\\nb'],
  ['an escape sequence is shown', '\u001b[2J', '\\u001b[2J'],
  ['a change of direction is shown', 'a\u202eb', 'a\\u202eb'],
]);

pairs('an ignore pattern for one path', patternFor, [
  ['a/b', '/a/b'],
  ['[id] *.ts', '/\\[id]\\ \\*.ts'],
]);

test.run();
