// Which findings count, and what a pass claims.
import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FIND_WORDS, reviewed, tool } from '../support/reviewers.js';
import { guarded, ok, refused } from '../support/sandbox.js';

const A = 'src/api/a.txt';
const FILLER = 'some words that make the file long enough to be known again after a move\n'.repeat(3);
/** An error for each `use x` in a file without `define x`. */
const UNDEFINED = `
for (const path of args) read(path).split('\\n').forEach((text, at) => {
  if (text.startsWith('use') && !read(path).includes(text.replace('use', 'define')))
    print({ message: 'undefined at ' + (at + 1), severity: 'ERROR', location: { path, range: { start: { line: at + 1 } } } });
});`;
const linesIn = ({ all }) => all.match(/line \d+/g);

test('a finding on an untouched line counts if the base lacks it, also when the file was moved', () => {
  const { backend } = reviewed({ reviewer: UNDEFINED, files: { [A]: `define a\nuse old\nuse a\n${FILLER}` } });
  ok(backend.git('mv', A, 'src/api/b.txt'));
  const commit = backend.commit({ 'src/api/b.txt': `\n\n\nuse old\nuse a\n${FILLER}` });
  assert.equal(linesIn(refused(commit, 'review-failed')), ['line 5']);
});

test('the base is reviewed only for a finding that is in doubt', () => {
  const { backend, reviewer } = reviewed({ files: { [A]: 'MEH old\n' }, review: { behavior: { HIGH: 'ignore' } } });
  refused(backend.commit({ [A]: 'MEH old\nBAD\n' }), 'review-failed');
  assert.is(reviewer.calls().length, 1);
});

test('a reviewer that asks git for the changed files finds the old faults in the base too', () => {
  const asksGit = `args.push(...require('node:child_process').execSync('git diff --cached --name-only').toString().trim().split('\\n'));`;
  const { command } = tool(asksGit + FIND_WORDS);
  const reviewers = [{ command, format: 'rdjsonl', passFiles: false, on: ['commit'] }];
  const backend = guarded({ config: { review: { reviewers } }, files: { [A]: 'BAD old\n' } }).as('backend');
  assert.is(ok(backend.commit({ [A]: 'BAD old\nfine\n', 'src/api/new.txt': 'fine\n' })).all, '');
});

test('where the base cannot be reviewed, even with the new files, every finding counts and a notice says why', () => {
  const needsSettings = `if (read('src/api/settings') !== 'good') throw new Error('bad settings');`;
  const { repo, backend } = reviewed({ reviewer: needsSettings + FIND_WORDS, files: { [A]: 'BAD old\n' } });
  assert.is(ok(backend.commit({ [A]: 'BAD old\n2\n', 'src/api/settings': 'good' })).all, '');
  ok(repo.commit({ 'src/api/settings': 'broken' }));
  const commit = backend.commit({ [A]: 'BAD old\n3\n', 'src/api/settings': 'good' });
  refused(commit, 'review-failed', 'could not review the base', 'found BAD old');
});

test('with `passFiles: false` a command gets no files, runs for a deletion, and its failure shows the end and the log', () => {
  const tests = tool(
    `for (let n = 1; n <= 500; n++) console.log('step ' + n); process.exitCode = fs.existsSync('${A}') ? 0 : 1;`,
  );
  const reviewers = [{ name: 'tests', command: tests.command, passFiles: false, files: ['**/*.txt'], on: ['commit'] }];
  const backend = guarded({ config: { review: { reviewers } }, files: { [A]: 'a\n' } }).as('backend');
  ok(backend.commit({ 'src/api/other.md': 'b\n' }));
  ok(backend.git('rm', '-q', A));
  const { all } = refused(backend.git('commit', '-m', 'x'), 'review-failed', '    | step 499\n    | step 500\n');
  assert.not.match(all, 'step 1\n');
  assert.is(readFileSync(/the whole log: (.+)/.exec(all)[1], 'utf8').split('\n').length, 501);
  assert.equal(
    tests.calls().map(({ args }) => args),
    [[]],
  );
});

test('a pass names only the reviewers that ran, counts only what they read, and names the rest', () => {
  const { command } = tool('');
  const reviewers = [
    { preset: 'builtin' },
    { name: 'images', command, files: ['**/*.png'] },
    { name: 'python', command, files: ['**/*.py'] },
  ];
  const { backend } = reviewed({ review: { reviewers }, files: { 'src/api/gone.py': 'a\n' } });
  ok(backend.git('rm', '-q', 'src/api/gone.py'));
  assert.is(ok(backend.cli('review')).stdout, 'No reviewer read anything in this change of 1 file.\n');
  backend.stage({ [A]: 'a\n', 'src/api/b.png': '\0', 'src/api/c.zip': '\0' });
  assert.equal(ok(backend.cli('review')).stdout.trim().split('\n'), [
    '2 files passed review by builtin, images.',
    'Not searched by any reviewer: src/api/c.zip',
    'Not searched by builtin: src/api/b.png',
  ]);
});

test.run();
