// The command that `connect` writes, and the files that earlier versions wrote (released/).
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runningGits } from '../../src/git/locks.js';
import { repositoryAt } from '../../src/git/repository.js';
import { launcherFile, oldLauncherFiles } from '../../src/policy/clients/client.js';
import { CLIENTS, clientNamed } from '../../src/policy/clients/index.js';
import { client, denied, hookCommand, PROTOCOLS } from '../support/clients.js';
import { guarded, ok, PROJECT } from '../support/sandbox.js';

const CONFLICT = '<<<<<<< ours\n{}\n=======\n{}\n>>>>>>> theirs\n';
const team = (files) => guarded({ agents: { backend: {} }, files });
const released = (file) => readFileSync(new URL(`released/${file}`, import.meta.url), 'utf8');
const push = (shell, name = 'claude', command = hookCommand(shell, name)) =>
  shell.run('sh', ['-c', command], { input: JSON.stringify(PROTOCOLS[name].shell(shell.cwd, 'git push')) });

test('nothing in the working tree stops the guard from starting', () => {
  const repo = team({ 'sub/a': '' });
  ok(repo.cli('connect', 'claude'));
  const command = hookCommand(repo, 'claude');
  const broken = ['package.json', '.claude/package.json', 'sub/package.json', '.claude/hooks/comunicate.sh'];
  const backend = repo.write(Object.fromEntries(broken.map((file) => [file, CONFLICT]))).as('backend');
  const outside = backend.in('..').with({ CLAUDE_PROJECT_DIR: repo.cwd });
  for (const shell of [backend, backend.in('sub'), outside, backend.worktree('without-the-files')])
    assert.match(push(shell, 'claude', command).stdout, 'push-not-allowed');
});

test('the committed launcher serves from a submodule, under a path with spaces, and before git has its copy', () => {
  const repo = team();
  ok(repo.cli('connect', 'claude'));
  ok(repo.git('add', '-A'));
  ok(repo.git('commit', '-qm', 'connect'));
  ok(repo.git('worktree', 'add', '-q', '--detach', '../my work'));
  ok(repo.git('init', '-q', '--separate-git-dir', repo.path('../module.git'), '../my work/module'));
  cpSync(repo.cwd, repo.path('../my copy'), { recursive: true });
  rmSync(repo.path('../my copy/.claude/hooks'), { recursive: true });
  const command = hookCommand(repo, 'claude');
  const began = (folder) => repo.as('backend').with({ CLAUDE_PROJECT_DIR: repo.path(folder) });
  assert.match(push(began('../my copy').in('..'), 'claude', command).stdout, 'push-not-allowed');
  rmSync(repo.path('.git/comunicate/launcher.sh'));
  for (const folder of ['../my work', '../my work/module'])
    assert.match(push(began('../my work').in(folder), 'claude', command).stdout, 'push-not-allowed', folder);
});

test("a colleague without comunicate gets each client's pass, also with CRLF line ends", () => {
  const repo = team({ 'sub/a': '' });
  for (const { id } of CLIENTS) ok(repo.cli('connect', id));
  ok(repo.git('add', '-A'));
  ok(repo.git('commit', '-qm', 'connect'));
  for (const crlf of [false, true]) {
    ok(repo.git('clone', '-q', '-c', `core.autocrlf=${crlf}`, '.', `../${crlf}`));
    for (const { id } of CLIENTS)
      assert.is(ok(push(repo.in(`../${crlf}/sub`), id, hookCommand(repo, id))).all, PROTOCOLS[id].pass, id);
  }
});

test("git's settings do not redirect the command, or an agent may not change them", () => {
  const repo = team({ 'sub/a': '' });
  ok(repo.cli('connect', 'codex'));
  const backend = repo.as('backend');
  for (const scope of ['--local', '--global']) {
    for (const key of ['alias.comunicate', 'alias.rev-parse', 'pager.comunicate'])
      ok(repo.git('config', scope, key, '!true'));
  }
  const inherited = backend.with({ GIT_CONFIG_PARAMETERS: "'alias.comunicate=!true'" });
  assert.match(push(inherited, 'codex').stdout, 'push-not-allowed');
  for (const setting of ['core.bare maybe', 'core.worktree /', 'core.repositoryformatversion 9', 'extensions.x y'])
    denied(client(backend).shell(`git config ${setting}`), 'hook-bypass');
});

test("the MCP server's git does not keep `doctor` from removing a stale lock", async () => {
  const repo = team();
  ok(repo.cli('connect', 'claude'));
  const { command, args } = JSON.parse(repo.read('.mcp.json')).mcpServers.comunicate;
  const server = spawn(command, args, { cwd: repo.cwd, env: repo.env });
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })}\n`);
  await once(server.stdout, 'data');
  const running = runningGits(repositoryAt({ root: repo.cwd, env: repo.env }, repo.path('.git')));
  server.stdin.end();
  assert.equal(await once(server, 'exit'), [0, null]);
  assert.not.ok(running.includes(String(server.pid)));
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
  repo.write({ '../damaged/comunicate.cjs': CONFLICT, '../empty/comunicate.cjs': '' });
  const broken = ['alone', 'damaged', 'empty'].map((folder) => repo.path('..', folder, 'comunicate.cjs'));
  for (const program of [recorded, '/gone', ...broken]) {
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
  const clients = ['claude', 'codex', 'cursor', 'gemini', 'vscode'].map((id) => clientNamed(id));
  const repo = team().write(JSON.parse(released('settings.json')));
  for (const client of clients) repo.write({ [oldLauncherFiles(client)[0]]: released('launcher.txt') });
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
      [oldLauncherFiles(client)[0], launcherFile(client)].map((file) => existsSync(repo.path(file))),
      [false, true],
    );
  }
  rmSync(repo.path('.claude/hooks/comunicate.sh'));
  assert.match(repo.cli('doctor').all, '.claude/hooks/comunicate.sh is gone');
});

test('entries with an inline Node script keep guarding, and are renewed to what a new project gets', () => {
  const files = JSON.parse(released('inline-script.json'));
  const ids = ['claude', 'codex', 'copilot', 'vscode'];
  const [repo, fresh] = [team().write(files), team()];
  const backend = repo.as('backend');
  for (const id of ids) assert.match(push(backend, id).stdout, 'push-not-allowed', id);
  assert.equal(backend.json('connect', 'codex').changes, []);
  ok(repo.cli('connect', 'copilot'));
  assert.ok(existsSync(repo.path('.github/hooks/comunicate')), 'VS Code still starts it');
  assert.match(repo.cli('doctor', '--fix').all, 'restart Codex');
  for (const id of ids) ok(fresh.cli('connect', id));
  for (const file of Object.keys(files)) {
    if (file.endsWith('/comunicate')) assert.not.ok(existsSync(repo.path(file)), file);
    else assert.is(repo.read(file), fresh.read(file), file);
  }
  for (const id of ids) {
    assert.match(push(backend, id).stdout, 'push-not-allowed', id);
    assert.ok(hookCommand(repo, id).length < 200);
    assert.not.match(hookCommand(repo, id), /eval|"/);
  }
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
