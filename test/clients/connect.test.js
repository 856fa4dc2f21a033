import { existsSync, lstatSync, rmSync, symlinkSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { clientNamed } from '../../src/policy/clients/index.js';
import { client, hookCommand, PROTOCOLS } from '../support/clients.js';
import { guarded, ok, PROJECT, refused, repository } from '../support/sandbox.js';

/** Runs the hook command that `connect` wrote, as the client would. */
function callHook(shell, name, text) {
  const input = JSON.stringify(PROTOCOLS[name].shell(shell.cwd, text));
  return shell.run('sh', ['-c', hookCommand(shell, name)], { input });
}

for (const name of Object.keys(PROTOCOLS)) {
  test(`${name}: what connect writes guards, holds nothing of this machine, and goes again`, () => {
    const repo = guarded({ hooks: false, agents: { backend: {} } });
    const { changes } = repo.as('backend').json('connect', name);
    const written = changes.map(({ file }) => repo.read(file)).join('\n');
    for (const secret of [repo.tokens.backend, repo.cwd, PROJECT]) assert.not.ok(written.includes(secret), secret);
    assert.match(repo.read(clientNamed(name).server.file), 'COMUNICATE_TOKEN');
    assert.match(repo.read(clientNamed(name).instructions.file), 'get_briefing');
    assert.equal(repo.json('connect', name).changes, []);
    assert.match(
      PROTOCOLS[name].denial(JSON.parse(callHook(repo.as('backend'), name, 'git push').stdout)),
      'push-not-allowed',
    );

    refused(repo.as('backend').cli('disconnect', name), 'admin-only');
    ok(repo.cli('disconnect', name));
    assert.is(repo.out('status', '--porcelain'), '');
    assert.not.ok(existsSync(repo.path(clientNamed(name).hooks.folder)));
  });
}

test('the committed files guard a worktree, and do nothing in a clone until it is set up', () => {
  const origin = guarded();
  ok(origin.cli('connect', 'cursor'));
  ok(origin.git('add', '-A'));
  ok(origin.git('commit', '-qm', 'connect'));
  assert.match(callHook(origin.worktree('second').as('backend'), 'cursor', 'git push').stdout, 'push-not-allowed');

  ok(origin.git('clone', '-q', '.', '../clone'));
  const clone = origin.in('../clone');
  assert.is(ok(callHook(clone, 'cursor', 'git push')).all, '{"permission":"allow"}\n');
  ok(clone.cli('install-hooks'));
  assert.match(callHook(clone, 'cursor', 'git push').stdout, 'unidentified-agent');

  rmSync(clone.path('.git/comunicate/program'));
  const gone = callHook(clone, 'cursor', 'ls');
  assert.is(gone.code, 2);
  assert.match(gone.stderr, 'the program is gone');
});

test("git ignores the placeholders of Claude Code's sandbox, and real folders of those names as it did before", () => {
  const repo = guarded().write({ '../home/.config/git/ignore': '.idea/\n' });
  const before = repo.read('.git/info/exclude');
  for (const _ of [1, 2]) ok(client(repo.as('backend')).start());
  repo.write({ '.bashrc': '', '.claude/agents': '', '.idea/a': '', '.vscode/a': '', 'src/.bashrc': '' });
  assert.is(repo.out('status', '--porcelain', '-uall'), '?? .vscode/a\n?? src/.bashrc');
  ok(repo.cli('disconnect', 'claude'));
  assert.is(repo.read('.git/info/exclude'), before);
});

test('the MCP server starts as its settings say', () => {
  const repo = guarded({ hooks: false, agents: {} });
  ok(repo.cli('connect', 'gemini'));
  const { command, args } = JSON.parse(repo.read('.gemini/settings.json')).mcpServers.comunicate;
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`;
  assert.is(JSON.parse(repo.run(command, args, { input }).stdout).result.serverInfo.name, 'comunicate');
});

test('a BOM, CRLF, comments and a link are kept, and one broken file changes none', () => {
  const settings = '\ufeff{\r\n  // mine\r\n  "model": "x"\r\n}\r\n';
  const project = repository({ files: { 'AGENTS.md': '# Rules\n' } }).write({
    '.claude/settings.json': settings,
    '.mcp.json': '{"a":',
  });
  symlinkSync('AGENTS.md', project.path('CLAUDE.md'));
  const broken = project.cli('connect', 'claude');
  assert.equal([broken.code, project.read('.claude/settings.json')], [2, settings]);
  assert.match(broken.stderr, '.mcp.json is not valid JSON');

  rmSync(project.path('.mcp.json'));
  assert.match(ok(project.cli('connect', 'claude')).stderr, 'nothing is guarded');
  assert.match(project.read('.claude/settings.json'), /^\ufeff\{\r\n {2}\/\/ mine\r\n/);
  assert.not.match(project.read('.claude/settings.json'), /[^\r]\n/);
  ok(project.cli('connect', 'codex'));
  ok(project.cli('disconnect', 'claude'));
  assert.is(project.read('.claude/settings.json'), settings);
  assert.ok(lstatSync(project.path('CLAUDE.md')).isSymbolicLink());
  assert.match(project.read('AGENTS.md'), 'get_briefing');
  ok(project.cli('disconnect', 'codex'));
  assert.is(project.read('AGENTS.md'), '# Rules\n');
});

test('for Claude Desktop it prints the settings, and an unknown client is bad usage', () => {
  const repo = repository();
  const { args } = JSON.parse(ok(repo.cli('connect', 'claude-desktop')).stdout).mcpServers.comunicate;
  assert.equal(args.slice(1), ['mcp', '--repository', repo.cwd]);
  for (const command of ['connect', 'disconnect', 'guard']) {
    const { code, stderr } = repo.cli(command, 'emacs');
    assert.is(code, 2);
    assert.match(stderr, '`emacs` is no client');
  }
});

test.run();
