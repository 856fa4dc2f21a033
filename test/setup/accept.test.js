// What happens once the plan is accepted: the trial of the reviewers, and a commit that fails or is interrupted.
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { shellWord } from '../../src/base/refusal.js';
import { findProgram } from '../../src/process/find-program.js';
import { MARKER, ok, PROJECT, repository } from '../support/sandbox.js';

const FILES = { '.gitignore': 'node_modules\n', 'src/a.js': '\n', 'CLAUDE.md': '# Notes\n' };
const YES = ['setup', '--yes', '--client', 'claude', '--agent', 'dev=**'];

function withScript(repo, file, line) {
  chmodSync(repo.write({ [file]: `#!/bin/sh\n${line}\n` }).path(file), 0o755);
  return repo;
}

function assertIsAdmin(repo, token) {
  assert.ok(token, 'no token was shown');
  ok(repo.with({ ...MARKER, COMUNICATE_ADMIN_TOKEN: token }).cli('apply'));
}

test('a linter that fails when tried is left out with the reason, and one with findings stays', () => {
  const repo = repository({ files: { ...FILES, 'biome.json': '{}', '.prettierrc': '{}' } });
  withScript(repo, 'node_modules/.bin/biome', 'touch ../tried; echo "no such reporter" >&2; exit 1');
  withScript(repo, 'node_modules/.bin/prettier', 'echo src/a.js; exit 1');
  assert.equal(
    [repo.json('setup').reviewers, existsSync(repo.path('../tried'))],
    [['builtin', 'biome', 'prettier'], false],
  );
  const { reviewers, notices, doctor } = repo.json(...YES);
  const committed = parse(repo.out('show', 'HEAD:.comunicaterc')).review.reviewers.map(({ preset }) => preset);
  assert.equal([reviewers, committed, doctor.healthy], [['builtin', 'prettier'], ['builtin', 'prettier'], true]);
  assert.match(notices.join('\n'), /`biome` is no reviewer.*no such reporter/);
});

test('`doctor` starts no reviewer that may cost money, be slow or edit', () => {
  const reviewers = [
    { preset: 'coderabbit' },
    { preset: 'semgrep' },
    { command: ['own'] },
    { preset: 'eslint', command: ['eslint', '--fix'] },
  ];
  const repo = repository({ files: { ...FILES, '.comunicaterc': JSON.stringify({ review: { reviewers } }) } });
  for (const name of ['coderabbit', 'semgrep', 'own', 'eslint'])
    withScript(repo, `node_modules/.bin/${name}`, 'touch ../tried; exit 2');
  ok(repo.cli(...YES));
  assert.equal([repo.json('doctor').findings, existsSync(repo.path('../tried'))], [[], false]);
});

const withTerminal = process.platform === 'linux' ? test : test.skip;

withTerminal('at a terminal it offers to rehearse the checks, and tells that they fail', async () => {
  const manifest = JSON.stringify({ scripts: { test: 'echo it is red; exit 1' } });
  const { cwd, env } = repository({ files: { ...FILES, 'package.json': manifest } });
  const line = `stty cols 100 rows 50; node ${shellWord(`${PROJECT}/dist/comunicate.cjs`)} setup --client none`;
  const child = execa('script', ['-qec', line, '/dev/null'], {
    cwd,
    env,
    extendEnv: false,
    reject: false,
    timeout: 300_000,
  });
  let shown = '';
  child.stdout.on('data', function untilAsked(chunk) {
    shown += chunk;
    if (!shown.includes('Change the team')) return;
    child.stdout.off('data', untilAsked);
    child.stdin.write('j\r');
  });
  const { stdout, exitCode } = await child;
  assert.match(stdout, /Admin token[\s\S]*land --dry-run[\s\S]*the check `tests` failed[\s\S]*it is red/);
  assert.is(exitCode, 3);
});

test('the committed `python` runs on a machine that has only `python3`', () => {
  const repo = withScript(repository(), '../bin/python3', 'true');
  assert.is(findProgram('python', repo.cwd, { PATH: repo.path('../bin') }), repo.path('../bin/python3'));
});

test('the admin token is shown though a hook refuses the commit', () => {
  const repo = withScript(repository({ files: FILES }), '.git/hooks/pre-commit', 'exit 1');
  const { code, stderr } = repo.cli(...YES);
  assert.is(code, 3);
  assertIsAdmin(repo, /admin token (\S+)/.exec(stderr)?.[1]);
});

/** Runs `setup` with a hook that sends the signal to it and to git, as a terminal would. */
function interrupted(signal) {
  const repo = repository({ files: { ...FILES, 'CHANGELOG.md': '# Changes\n' }, remote: true });
  repo.stage({ 'CLAUDE.md': '# Staged\n' });
  const hook = `test -f ../once || exit 0; rm ../once; git=$PPID
until [ "$(basename "$(ps -o comm= -p $git)")" = git ]; do git=$(ps -o ppid= -p $git); done
kill -${signal} $(ps -o ppid= -p $git) $git`;
  withScript(repo, '.git/hooks/post-commit', hook).write({ '../once': '' });
  return { repo, result: repo.cli(...YES, '--json') };
}

function assertIsSettled(repo) {
  assert.is(repo.git('status', '--porcelain').stdout, 'M  CLAUDE.md\n');
  assert.match(repo.out('show', ':CLAUDE.md'), /^# Staged\n+<!-- comunicate/);
  assert.not.match(readdirSync(repo.path('.git')).join(), 'comunicate-commit');
  ok(repo.cli('run', 'dev', '--worktree', '--', 'test', '-f', '.comunicaterc'));
}

test('Ctrl-C just after the commit lets it finish', () => {
  const { repo, result } = interrupted('INT');
  assertIsSettled(repo);
  assertIsAdmin(repo, JSON.parse(result.stdout).adminToken);
});

test('after a kill just after the commit, a second run mends the index and shows an admin token', () => {
  const { repo } = interrupted('KILL');
  assert.match(repo.out('status', '--porcelain'), 'D  .comunicaterc');
  const { committed, adminToken } = repo.json('setup', '--yes');
  assert.equal([committed, repo.json('setup', '--yes').adminToken], [[], undefined]);
  assertIsSettled(repo);
  assertIsAdmin(repo, adminToken);
});

test('an admin token that was made after the kill stays', () => {
  const { repo } = interrupted('KILL');
  const { adminToken } = repo.json('rotate-token', '--admin');
  assert.is(repo.json('setup', '--yes').adminToken, undefined);
  assertIsAdmin(repo, adminToken);
});

test.run();
