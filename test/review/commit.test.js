import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FIND_WORDS, FIX_WORDS, reviewed } from '../support/reviewers.js';
import { ok, refused, repository } from '../support/sandbox.js';

const A = 'src/api/a.txt';
const text = (first, last = 'end') => `${first}\n2\n3\n4\n5\n6\n${last}\n`;
const committed = (repo, path) => repo.git('show', `HEAD:${path}`).stdout;

test('`review --staged` during a cherry-pick reads only what the resolution changes', () => {
  const { repo } = reviewed({ files: { [A]: 'one\n', 'src/api/old.txt': 'BAD\n' } });
  ok(repo.git('switch', '-qc', 'side'));
  ok(repo.commit({ [A]: 'side\n' }));
  ok(repo.git('switch', '-q', '-'));
  ok(repo.commit({ [A]: 'main\n' }));
  assert.is(repo.git('cherry-pick', 'side').code, 1);
  repo.stage({ [A]: 'both\n' });
  assert.is(repo.json('review', '--staged').review.changed, 1);
});

test('every way to commit gets the fix, in the commit, the index and the file', () => {
  const { repo, backend, reviewer } = reviewed({ fixer: FIX_WORDS, files: { [A]: 'one\n' } });
  const ways = [
    () =>
      backend
        .stage({ [A]: 'BAD 0\n' })
        .in('src')
        .git('commit', '-m', 'x'),
    () => backend.write({ [A]: 'BAD 1\n' }).git('commit', '-am', 'x'),
    () => backend.write({ [A]: 'BAD 2\n' }).git('commit', '-m', 'x', A),
    () => backend.commit({ [A]: 'BAD 3\n' }, '--amend'),
  ];
  ways.forEach((commit, at) => {
    assert.match(ok(commit()).all, `fixed: ${A}:1 CRITICAL words/word: found BAD ${at}`);
    assert.is(committed(repo, A), `good ${at}\n`);
    assert.is(repo.out('status', '--porcelain'), '');
  });
  assert.is(reviewer.calls().length, 2 * ways.length);
});

test('a fix that undoes the whole change says so', () => {
  const { backend } = reviewed({ fixer: FIX_WORDS, files: { [A]: 'good\n' } });
  assert.match(backend.commit({ [A]: 'BAD\n' }).all, 'the fixes undid all that was staged');
});

test('the first commit, and one in a linked worktree, are healed too', () => {
  const { repo, backend } = reviewed({ fixer: FIX_WORDS, files: {}, init: ['--object-format=sha256'] });
  ok(backend.commit({ [A]: 'BAD\n' }));
  const linked = backend.worktree('side');
  ok(linked.commit({ [A]: 'good\nBAD too\n' }));
  assert.equal([committed(repo, A), committed(linked, A)], ['good\n', 'good\ngood too\n']);
  assert.is(repo.out('config', 'core.bare'), 'false');
});

test('of a partly staged file only the staged part is reviewed, fixed and committed', () => {
  const { repo, backend } = reviewed({ fixer: FIX_WORDS, files: { [A]: text('one') } });
  ok(
    backend
      .stage({ [A]: text('BAD') })
      .write({ [A]: text('BAD', 'BAD unstaged') })
      .git('commit', '-m', 'x'),
  );
  assert.is(committed(repo, A), text('good'));
  assert.is(repo.read(A), text('good', 'BAD unstaged'));

  const commit = ok(
    backend
      .stage({ [A]: text('BAD 2') })
      .write({ [A]: text('my own') })
      .git('commit', '-m', 'x'),
  );
  assert.match(commit.all, 'has unstaged edits in the way');
  assert.equal([committed(repo, A), repo.read(A)], [text('good 2'), text('my own')]);
  assert.is(repo.out('stash', 'list'), '');
});

test("another agent's edits during the run are neither staged nor lost", () => {
  const meanwhile = `
    fs.appendFileSync(process.env.TREE + '/${A}', 'theirs\\n');
    fs.writeFileSync(process.env.TREE + '/src/web/b.txt', 'theirs\\n');`;
  const { repo, backend } = reviewed({ fixer: meanwhile + FIX_WORDS, files: { 'src/web/b.txt': 'b\n' } });
  ok(backend.with({ TREE: repo.cwd }).commit({ [A]: text('BAD') }));
  assert.equal([committed(repo, A), committed(repo, 'src/web/b.txt')], [text('good'), 'b\n']);
  assert.equal([repo.read(A), repo.read('src/web/b.txt')], [`${text('good')}theirs\n`, 'theirs\n']);
});

test("a fixer's edits meet the edit rule", () => {
  const strays = `
    fs.writeFileSync('src/web/b.txt', 'stray\\n');
    fs.writeFileSync('.comunicaterc', 'open: ["**"]');
    fs.writeFileSync('src/api/new.txt', 'new\\n');
    fs.rmSync('src/api/old.txt');`;
  const { repo, backend } = reviewed({
    fixer: FIX_WORDS + strays,
    files: { 'src/web/b.txt': 'b\n', 'src/api/old.txt': 'old\n' },
  });
  const { all } = ok(backend.commit({ [A]: 'BAD\n' }));
  assert.match(all, /`src\/web\/b.txt` was left unstaged.*\[unclaimed-file\]/);
  assert.match(all, `the fixer changed ${A}, src/api/new.txt, src/api/old.txt`);
  assert.match(all, /`.comunicaterc` was dropped.*\[protected-path\]/);
  assert.is(repo.out('show', '--format=', '--name-status'), `A\t${A}\nA\tsrc/api/new.txt\nD\tsrc/api/old.txt`);
  assert.is(repo.git('status', '--porcelain').stdout, ' M src/web/b.txt\n');
  assert.not.ok(existsSync(repo.path('src/api/old.txt')));
});

test('only touched lines count, also in a file that was moved', () => {
  const { backend } = reviewed({ files: { [A]: text('BAD old') } });
  ok(backend.commit({ [A]: text('BAD old', 'fine') }));
  ok(backend.git('mv', A, 'src/api/moved.txt'));
  ok(backend.git('commit', '-m', 'move'));
  const { all } = refused(
    backend.commit({ 'src/api/moved.txt': text('BAD old', 'BAD new') }),
    'review-failed',
    'line 7',
  );
  assert.not.match(all, 'BAD old');
});

test('--no-verify is reviewed, and its remedy runs the fixer', () => {
  const { repo, backend } = reviewed({ fixer: FIX_WORDS });
  refused(backend.commit({ [A]: 'BAD\n' }, '--no-verify'), 'review-failed', 'review --staged');
  ok(backend.cli('review', '--staged'));
  ok(backend.git('commit', '--no-verify', '-m', 'x'));
  assert.is(committed(repo, A), 'good\n');
});

test('a person is warned, and their files are not edited', () => {
  const { repo, fixer } = reviewed({ fixer: FIX_WORDS });
  assert.match(ok(repo.commit({ [A]: 'BAD\n' })).all, /warning[\s\S]*\[review-failed\]/);
  assert.equal([committed(repo, A), fixer.calls()], ['BAD\n', []]);
});

test('odd file names and CRLF files are reviewed and fixed as they are', () => {
  const { repo, backend, reviewer } = reviewed({
    fixer: FIX_WORDS,
    files: { '.gitattributes': '*.txt text eol=crlf\n' },
    agents: { backend: { domains: ['**'] } },
  });
  const names = ['-rf.txt', 'app/[id]/café $(x) & y.txt', ...(process.platform === 'win32' ? [] : ['a\nb\\c.txt'])];
  ok(backend.commit(Object.fromEntries(names.map((name) => [name, 'BAD\r\nrest\r\n']))));
  for (const name of names)
    assert.equal([committed(repo, name), repo.read(name)], ['good\nrest\n', 'good\r\nrest\r\n']);
  assert.ok(reviewer.calls()[0].args.includes('./-rf.txt'));
});

test("a submodule's files are there for the tools, and a fix leaves them alone", () => {
  const { repo, backend } = reviewed({ reviewer: `read('shared/README.md');${FIND_WORDS}`, fixer: FIX_WORDS });
  ok(repo.git('submodule', 'add', '-q', repository().cwd, 'shared'));
  ok(repo.git('commit', '-m', 'add a submodule'));
  ok(backend.commit({ [A]: 'BAD\n' }));
  assert.equal([repo.out('show', '--format=', '--name-only'), repo.read('shared/README.md')], [A, 'hello\n']);
});

test('a merge is reviewed for its resolution, not for what it carries over', () => {
  const { repo, backend } = reviewed({ fixer: FIX_WORDS, files: { [A]: 'one\n' } });
  ok(repo.worktree('side').commit({ [A]: 'side\n', 'src/web/b.txt': 'BAD\n' }));
  ok(backend.commit({ [A]: 'main\n' }));
  assert.match(backend.git('merge', 'side').all, 'CONFLICT');
  ok(backend.commit({ [A]: 'BAD both\n' }));
  assert.equal([committed(repo, A), committed(repo, 'src/web/b.txt')], ['good both\n', 'BAD\n']);
});

test('a reviewer that crashes after a first finding is inconclusive', () => {
  const { backend } = reviewed({ reviewer: `${FIND_WORDS} throw new Error('boom');` });
  refused(backend.commit({ [A]: 'MEH\n' }), 'review-inconclusive', 'boom');
});

test("a new worktree borrows the main one's installed tools", () => {
  const program = 'node_modules/checker/index.cjs';
  const reviewers = [{ command: [process.execPath, '-e', "require('checker')"], on: ['commit'] }];
  const { backend } = reviewed({ review: { reviewers }, files: { '.gitignore': 'node_modules\n' } });
  backend.write({ [program]: '', 'node_modules/checker/package.json': '{"main": "index.cjs"}' });
  ok(backend.worktree('side').commit({ [A]: 'x\n' }));
});

test.run();
