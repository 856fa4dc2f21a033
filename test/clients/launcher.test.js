// The command that `connect` writes, and the files that the first release wrote (released/).
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { launcherFile, oldLauncherFile } from '../../src/policy/clients/client.js';
import { CLIENTS, clientNamed } from '../../src/policy/clients/index.js';
import { hookCommand, PROTOCOLS } from '../support/clients.js';
import { guarded, ok, PROJECT } from '../support/sandbox.js';

const CONFLICT = '<<<<<<< ours\n{}\n=======\n{}\n>>>>>>> theirs\n';
const team = (files) => guarded({ agents: { backend: {} }, files });
const push = (shell, name = 'claude', command = hookCommand(shell, name)) =>
  shell.run('sh', ['-c', command], { input: JSON.stringify(PROTOCOLS[name].shell(shell.cwd, 'git push')) });

test('nothing in the working tree stops the guard from starting', () => {
  const repo = team({ 'sub/a': '' });
  ok(repo.cli('connect', 'claude'));
  const command = hookCommand(repo, 'claude');
  const broken = ['package.json', '.claude/package.json', 'sub/package.json', '.claude/hooks/comunicate'];
  const backend = repo.write(Object.fromEntries(broken.map((file) => [file, CONFLICT]))).as('backend');
  const outside = backend.in('..').with({ CLAUDE_PROJECT_DIR: repo.cwd });
  for (const shell of [backend, backend.in('sub'), outside, backend.worktree('without-the-files')])
    assert.match(push(shell, 'claude', command).stdout, 'push-not-allowed');
});

test('a program that has moved is found in node_modules', () => {
  const repo = team().write({ 'node_modules/.keep': '', 'package.json': CONFLICT });
  ok(repo.cli('connect', 'codex'));
  symlinkSync(PROJECT, repo.path('node_modules/comunicate'), 'junction');
  repo.write({ '.git/comunicate/program': '/moved/comunicate.cjs\n' });
  assert.match(push(repo.as('backend'), 'codex').stdout, 'push-not-allowed');
});

test('a failure blocks a tool call, in JSON under PowerShell, and never a prompt or the end of a turn', () => {
  const repo = team();
  ok(repo.cli('connect', 'claude'));
  cpSync(path.join(PROJECT, 'dist/comunicate.cjs'), repo.path('../alone/comunicate.cjs'));
  const run = (shell, event) => shell.run('sh', ['-c', hookCommand(repo, 'claude', event)], { input: '{' });
  const recorded = repo.read('.git/comunicate/program');
  for (const program of [recorded, '/gone', repo.path('../alone/comunicate.cjs')]) {
    repo.write({ '.git/comunicate/program': program });
    assert.equal([run(repo).code, run(repo, 'Stop').code, run(repo, 'UserPromptSubmit').code], [2, 1, 1], program);
    const { stdout } = ok(run(repo.with({ PSModulePath: '/modules' })));
    assert.match(PROTOCOLS.claude.denial(JSON.parse(stdout)), /not valid JSON|install/);
  }
});

const tool = (name) => path.join(PROJECT, name === 'biome' ? '' : 'test/tools', 'node_modules/.bin', name);

test("the project's ESLint, Prettier and Biome stay green", () => {
  const strict = 'export default [{ rules: { "no-undef": "error", "no-console": "error" } }];\n';
  const repo = team({ 'eslint.config.mjs': strict, 'CLAUDE.md': '# Rules\n' });
  for (const { id } of CLIENTS) ok(repo.cli('connect', id));
  ok(repo.run(tool('eslint'), ['.', '--max-warnings', '0']));
  ok(repo.run(tool('prettier'), ['--check', '.']));

  const withTabs = team({ 'package.json': '{\n\t"name": "app"\n}\n' });
  const onPath = withTabs
    .write({ '../bin/comunicate': '' })
    .with({ PATH: `${withTabs.path('../bin')}${path.delimiter}${withTabs.env.PATH}` });
  for (const { id } of CLIENTS) ok(onPath.cli('connect', id));
  ok(
    withTabs.run(tool('biome'), [
      'check',
      '--vcs-enabled=true',
      '--vcs-client-kind=git',
      '--vcs-use-ignore-file=true',
      '.',
    ]),
  );
});

test("the release's files keep guarding, and a person's `connect` or `doctor --fix` renews them", () => {
  const released = (file) => readFileSync(new URL(`released/${file}`, import.meta.url), 'utf8');
  const clients = ['claude', 'codex', 'cursor', 'gemini', 'vscode'].map((id) => clientNamed(id));
  const repo = team().write(JSON.parse(released('settings.json')));
  for (const client of clients) repo.write({ [oldLauncherFile(client)]: released('launcher.txt') });
  const backend = repo.as('backend');
  const guards = () => {
    for (const { id } of clients) assert.match(push(backend, id).stdout, 'push-not-allowed', id);
  };
  guards();
  assert.equal(backend.json('connect', 'claude').changes, []);
  assert.match(backend.cli('doctor', '--fix').all, /a person can run .* connect codex/);

  ok(repo.cli('connect', 'claude'));
  assert.match(repo.cli('doctor', '--fix').all, 'restart Gemini CLI');
  guards();
  const fresh = team();
  for (const client of clients) {
    ok(fresh.cli('connect', client.id));
    assert.equal(JSON.parse(repo.read(client.hooks.file)).hooks, JSON.parse(fresh.read(client.hooks.file)).hooks);
    assert.not.match(repo.read(client.server.file), 'comunicate.cjs');
    assert.equal(
      [oldLauncherFile, launcherFile].map((file) => existsSync(repo.path(file(client)))),
      [false, true],
    );
  }
  rmSync(repo.path('.claude/hooks/comunicate'));
  assert.match(repo.cli('doctor').all, '.claude/hooks/comunicate is gone');
});

test('a command that the user has changed stays, with the launcher that it starts', () => {
  const command = '/opt/node .claude/hooks/comunicate.cjs guard claude';
  const settings = JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } });
  const repo = team().write({ '.claude/settings.json': settings, '.claude/hooks/comunicate.cjs': '// old\n' });
  ok(repo.cli('connect', 'claude'));
  assert.equal([hookCommand(repo, 'claude'), repo.read('.claude/hooks/comunicate.cjs')], [command, '// old\n']);
});

test('Copilot CLI keeps the files that it shares with VS Code', () => {
  const repo = team();
  for (const id of ['vscode', 'copilot']) ok(repo.cli('connect', id));
  assert.equal(repo.json('connect', 'vscode').changes, []);
  const { changes } = repo.json('disconnect', 'vscode');
  assert.equal(
    changes.map(({ file }) => file),
    ['.github/hooks/comunicate.json', '.vscode/mcp.json'],
  );
});

test.run();
