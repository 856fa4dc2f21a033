import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { HANG, isRunning, until } from '../support/processes.js';
import { FIND_WORDS, FIX_WORDS, reviewed, tool } from '../support/reviewers.js';
import { guarded, ok, PROGRAM, refused, scratchFolder } from '../support/sandbox.js';

const A = 'src/api/a.txt';
const onPosix = process.platform === 'win32' ? test.skip : test;

test('a reviewer that fails in any way is inconclusive, and the others still run', () => {
  const sources = {
    crash: 'throw new Error("boom")',
    rubbish: 'console.log("looks fine to me")',
    flood: 'process.stdout.write(Buffer.alloc(33 * 1024 * 1024, 10))',
    edits: 'fs.writeFileSync(args[0], "repaired")',
  };
  const reviewers = Object.entries(sources).map(([name, source]) => ({
    name,
    command: tool(source).command,
    format: 'rdjsonl',
  }));
  const repo = guarded({
    config: { review: { reviewers: [...reviewers, { name: 'missing', command: ['no-such-linter'] }] } },
  });
  const backend = repo.as('backend');
  const causes = ['boom', 'no valid JSON', '32 MiB', '`no-such-linter` was not found', `a reviewer changed \`${A}\``];
  refused(backend.commit({ [A]: 'fine\n' }), 'review-inconclusive', ...causes);
  assert.is(refused(backend.cli('review', '--staged'), 'review-inconclusive', ...causes).code, 3);
  assert.equal([repo.read(A), repo.out('show', `:${A}`)], ['fine\n', 'fine']);
  assert.match(repo.cli('doctor').all, 'the reviewer `missing` cannot run');
  assert.match(ok(repo.git('commit', '-m', 'as a person')).all, '[review-inconclusive]');
});

test('a reviewer that outlasts the time limit is inconclusive', () => {
  const { backend } = reviewed({ reviewer: 'setTimeout(() => {}, 120000)', review: { timeoutMinutes: 0.02 } });
  refused(backend.commit({ [A]: 'fine\n' }), 'review-inconclusive', 'time limit');
});

onPosix('Ctrl-C ends the whole process tree, and leaves the index, the files and no snapshot', async () => {
  const { repo, backend } = reviewed({ fixer: FIX_WORDS + HANG });
  const [TMPDIR, PIDS] = [scratchFolder(), path.join(scratchFolder(), 'pids')];
  const { cwd, env } = backend.stage({ [A]: 'BAD\n' }).with({ TMPDIR, PIDS });
  const git = spawn('git', ['commit', '-m', 'x'], { cwd, env, detached: true, stdio: 'ignore' });
  const ended = once(git, 'exit');
  await until(() => existsSync(PIDS));
  process.kill(-git.pid, 'SIGINT');
  await ended;
  await until(() => !JSON.parse(readFileSync(PIDS, 'utf8')).some(isRunning) && readdirSync(TMPDIR).length === 0);
  assert.equal(
    [repo.read(A), repo.out('show', `:${A}`), repo.out('rev-list', '--count', 'HEAD')],
    ['BAD\n', 'BAD', '1'],
  );
});

onPosix('after kill -9 the reviewer ends, and the next review or `doctor --fix` clears its snapshot', async () => {
  const { backend, reviewer } = reviewed({
    reviewer:
      'if (process.env.PIDS) { fs.writeFileSync(process.env.PIDS, `${process.pid} `); setTimeout(() => {}, 120000); }',
  });
  const caller = backend.stage({ [A]: 'fine\n' }).with({ TMPDIR: scratchFolder() });
  for (const clear of [
    ['doctor', '--fix'],
    ['review', '--staged'],
  ]) {
    const PIDS = path.join(scratchFolder(), 'pids');
    const { cwd, env } = caller.with({ PIDS });
    const git = spawn('git', ['commit', '-m', 'x'], { cwd, env, detached: true, stdio: 'ignore' });
    await until(() => existsSync(PIDS) && readFileSync(PIDS, 'utf8'));
    const snapshot = reviewer.calls().at(-1).cwd;
    ok(caller.cli('doctor', '--fix'));
    assert.ok(existsSync(snapshot), 'one that is in use stays');
    process.kill(-git.pid, 'SIGKILL');
    await until(() => !isRunning(Number(readFileSync(PIDS, 'utf8'))));
    ok(caller.cli(...clear));
    assert.not.ok(existsSync(path.dirname(snapshot)));
  }
});

test('reviewers run side by side', () => {
  const meeting = scratchFolder();
  const waitsForOther = `
    fs.writeFileSync(${JSON.stringify(meeting)} + '/' + process.pid, '');
    const look = () => fs.readdirSync(${JSON.stringify(meeting)}).length < 2 && setTimeout(look, 20);
    look();`;
  const reviewers = [1, 2].map(() => ({ command: tool(waitsForOther).command }));
  ok(
    guarded({ config: { review: { reviewers, timeoutMinutes: 1 } } })
      .as('backend')
      .commit({ [A]: 'fine\n' }),
  );
  assert.is(readdirSync(meeting).length, 2);
});

test('children get no repository variables and no token, and can neither commit nor start a loop', () => {
  const tries = `
    const { spawnSync } = require('node:child_process');
    const said = [
      [process.cwd(), 'git', 'commit', '--no-verify', '-am', 'x'],
      [process.env.TREE, 'git', 'commit', '--allow-empty', '-m', 'x'],
      [process.env.TREE, process.execPath, process.env.PROGRAM, 'review'],
      [process.env.TREE, process.execPath, process.env.PROGRAM, 'handoff'],
    ].map(([cwd, program, ...words]) => spawnSync(program, words, { cwd, encoding: 'utf8' }));
    fs.writeFileSync(process.env.SAID, JSON.stringify(said.map(({ status, stderr }) => ({ code: status, all: stderr }))));`;
  const { repo, backend, reviewer, fixer } = reviewed({ fixer: tries + FIX_WORDS });
  const SAID = path.join(scratchFolder(), 'said');
  const linked = backend
    .worktree('side')
    .with({ TREE: repo.cwd, PROGRAM, SAID, COMUNICATE_ADMIN_TOKEN: repo.adminToken, CLAUDECODE: '1' });
  ok(linked.commit({ [A]: 'BAD $(touch x)\n' }));
  for (const { env } of [...reviewer.calls(), ...fixer.calls()]) {
    assert.equal(
      Object.keys(env).filter((name) => /^GIT_(DIR|INDEX_FILE|PREFIX|WORK_TREE|AUTHOR)|TOKEN|CLAUDE/.test(name)),
      [],
    );
    assert.is(env.COMUNICATE_REVIEW_CHILD, '1');
  }
  assert.equal([reviewer.calls()[0].args, fixer.calls()[0].args], [[A], []]);
  assert.match(fixer.calls()[0].input, '"message":"found BAD $(touch x)"');
  for (const result of JSON.parse(readFileSync(SAID, 'utf8'))) refused(result, 'operation-not-allowed');
});

test("a reviewer finds the project's untracked tools and settings, but no stray work", () => {
  const repo = guarded({
    config: { review: { reviewers: [{ command: ['node', 'tools/review.cjs'], format: 'rdjsonl' }] } },
    files: { '.gitignore': 'node_modules/\n' },
  });
  const script = `const fs = require('fs'), args = process.argv.slice(2), { read, print } = require('helper');
    if (fs.existsSync('src/web/draft.txt')) throw new Error('stray work');
    if (read('.lintrc') === 'on') { ${FIND_WORDS} }`;
  repo.write({
    'tools/review.cjs': script,
    'node_modules/helper/index.js': `module.exports = { read: (f) => require('fs').readFileSync(f, 'utf8'), print: (v) => console.log(JSON.stringify(v)) };`,
    '.lintrc': 'on',
    'src/web/draft.txt': 'x',
  });
  refused(repo.as('backend').commit({ [A]: 'BAD\n' }), 'review-failed', 'found BAD');
  ok(
    repo
      .as('backend')
      .write({ '.lintrc': 'off' })
      .git('commit', '-m', 'a changed setting is not answered from the cache'),
  );
  assert.ok(existsSync(repo.path('node_modules/helper/index.js')));
});

test.run();
