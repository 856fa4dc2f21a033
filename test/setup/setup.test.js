import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openWorkspace } from '../../dist/index.js';
import { guarded, MARKER, ok, refused, repository } from '../support/sandbox.js';

const FILES = {
  'package.json': JSON.stringify({ workspaces: ['packages/*'], scripts: { test: 'touch ran', prepare: 'touch ran' } }),
  'package-lock.json': '{}\n',
  'packages/api/package.json': '{}\n',
  'packages/web/package.json': '{}\n',
  'CLAUDE.md': '# Notes\n',
};
const YES = ['setup', '--yes', '--client', 'claude'];
const teamOf = (agents) => agents.map(({ id, role, domains }) => `${id}:${role}=${domains}`).join(' ');
const TEAM = 'api:dev=packages/api devops:devops= web:dev=packages/web';

function withHook(repo, script) {
  chmodSync(repo.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${script}\n` }).path('.git/hooks/pre-commit'), 0o755);
  return repo;
}

test('without a terminal or --yes it prints the plan, and changes and runs nothing', () => {
  const repo = repository({ files: FILES, remote: true });
  const everything = () => readdirSync(repo.cwd, { recursive: true }).sort();
  const before = everything();
  assert.match(ok(repo.cli('setup')).stdout, /api +packages.api[\s\S]*npm test[\s\S]*npm ci[\s\S]*add --yes/);
  const { agents, clients, base, applied } = repo.json('setup');
  assert.equal([teamOf(agents), clients.includes('claude'), base, applied], [TEAM, true, 'main', false]);
  assert.equal(everything(), before);
});

test('it sets up, a second run changes nothing, and a clone gets the same team', () => {
  const repo = repository({ files: FILES });
  const { stdout } = ok(repo.cli(...YES));
  assert.match(stdout, /guarded +\//);
  assert.match(stdout, /run api --worktree -- claude\n$/);
  assert.equal([repo.out('status', '--porcelain'), existsSync(repo.path('ran'))], ['', false]);
  const [, schema] = /\$schema=(.*)/.exec(repo.read('.comunicaterc'));
  assert.ok(JSON.parse(repo.read(schema)).properties.agents);
  refused(
    repo.cli('run', 'api', '--', 'sh', '-c', 'touch packages/web/a && git add -A && git commit -qm a'),
    'unclaimed-file',
  );
  ok(repo.git('reset', '--hard'));

  const state = (where) => [where.out('rev-parse', 'HEAD'), where.out('status', '--porcelain')];
  const [before, policy] = [state(repo), repo.read('.git/comunicate/policy.json')];
  const again = repo.json('setup', '--yes');
  assert.equal([again.written, again.committed, again.adminToken], [[], [], undefined]);
  assert.equal([state(repo), repo.read('.git/comunicate/policy.json')], [before, policy]);

  ok(repo.git('clone', '-q', '.', '../colleague'));
  const colleague = repo.in('../colleague');
  const theirs = colleague.json('setup', '--yes');
  assert.equal([teamOf(theirs.agents), theirs.clients, theirs.doctor.healthy], [TEAM, ['claude'], true]);
  assert.equal(state(colleague), before);
});

/** A project of two packages, with four changes after its first commit. One agent could have made three. */
function withHistory(files = {}) {
  const repo = repository({ files: { ...FILES, 'CHANGELOG.md': '# Changes\n', 'docs/a.md': 'a\n', ...files } });
  const commit = (...paths) => {
    repo.stage(Object.fromEntries(paths.map((path) => [path, `${paths}\n`])));
    ok(repo.git('commit', '-qm', 'Change'));
  };
  commit('packages/api/é "a".js', 'CHANGELOG.md');
  commit('packages/web/a.js', 'docs/a.md');
  ok(repo.git('switch', '-qc', 'both'));
  commit('packages/api/b.js');
  commit('packages/web/b.js');
  ok(repo.git('switch', '-q', 'main'));
  ok(repo.git('merge', '-q', '--no-ff', '-m', 'Merge', 'both'));
  ok(repo.git('commit', '-q', '--allow-empty', '-m', 'Nothing'));
  commit('docs/b.md');
  return repo;
}

test('the plan says how many recent changes would have needed no claim, also in a shallow or partial clone', () => {
  const repo = withHistory();
  assert.match(ok(repo.cli('setup')).stdout, '75% of the last 4 changes would have needed no claim');
  assert.equal(repo.json('setup', '--agent', 'all=packages').fit, { changes: 4, withoutClaim: 4 });
  ok(repo.git('config', 'uploadpack.allowFilter', 'true'));
  for (const [flag, changes] of [
    ['--depth=1', 0],
    ['--depth=2', 1],
    ['--filter=tree:0', 0],
  ]) {
    const folder = `../clone${flag.replace(/\W/g, '')}`;
    ok(repo.git('clone', '-q', flag, `file://${repo.cwd}`, folder));
    const { agents, fit } = repo.in(folder).json('setup');
    assert.equal([teamOf(agents), fit.changes], [TEAM, changes], flag);
  }
});

test('an agent commits shared files with no claim', () => {
  const repo = withHistory({ 'test/a.js': '1\n' });
  repo.json(...YES);
  const edit = (files) => repo.cli('run', 'api', '--', 'sh', '-c', `echo | tee -a ${files} && git commit -qam a`);
  ok(edit('CHANGELOG.md docs/a.md test/a.js package.json package-lock.json packages/api/b.js'));
  refused(edit('packages/web/package.json'), 'unclaimed-file');
});

test("a changelog's `merge=union` is committed alone, also after a refused commit, and merges two entries", () => {
  const repo = withHook(withHistory({ '.gitattributes': '*.png binary\n' }), 'test -f ../allowed');
  repo.write({ '.gitattributes': '*.png binary\n*.jpg binary\n' });
  assert.is(repo.cli(...YES).code, 3);
  repo.write({ '../allowed': '' });
  assert.ok(repo.json(...YES).committed.includes('.gitattributes'));
  assert.is(repo.out('show', 'HEAD:.gitattributes'), '*.png binary\nCHANGELOG.md merge=union');
  assert.is(repo.read('.gitattributes'), '*.png binary\n*.jpg binary\nCHANGELOG.md merge=union\n');
  assert.is(repo.git('status', '--porcelain').stdout, ' M .gitattributes\n');
  assert.match(repo.read('.comunicaterc'), '\n  - docs\n');

  const before = repo.read('CHANGELOG.md');
  ok(repo.git('switch', '-qc', 'other'));
  repo.commit({ 'CHANGELOG.md': `${before}- theirs\n` });
  ok(repo.git('switch', '-q', 'main'));
  repo.commit({ 'CHANGELOG.md': `${before}- ours\n` });
  ok(repo.git('merge', '--no-edit', 'other'));
  assert.is(repo.read('CHANGELOG.md'), `${before}- ours\n- theirs\n`);

  repo.commit({ '.gitattributes': '*.png binary\n' });
  assert.equal(repo.json(...YES).written, [], 'a line that was taken out is not proposed again');
});

test('a changelog that has a way to merge keeps it, and the sharing can be left out', async () => {
  assert.equal(withHistory({ '.gitattributes': '*.md merge=ours\n' }).json('setup').union, []);
  const workspace = await openWorkspace(withHistory());
  const { open, union } = await workspace.setup({ without: ['open', 'union'] });
  await workspace.close();
  assert.equal([open.includes('docs'), union], [false, []]);
});

test('uncommitted work stays as it was, also in a file that it writes to', () => {
  const repo = repository({ files: { ...FILES, 'a.txt': 'a\n' } });
  repo.stage({ 'staged.txt': 'new\n', 'CLAUDE.md': '# Staged\n' });
  repo.write({ 'a.txt': 'edited\n', 'CLAUDE.md': '# Edited\n', '.mcp.json': '{ "mcpServers": { "mine": {} } }\n' });
  const { committed } = repo.json(...YES);
  assert.equal(repo.out('show', '--format=', '--name-only').split('\n'), committed);
  assert.equal(repo.git('status', '--porcelain').stdout, ' M .mcp.json\nMM CLAUDE.md\n M a.txt\nA  staged.txt\n');
  const versions = [repo.out('show', 'HEAD:CLAUDE.md'), repo.out('show', ':CLAUDE.md'), repo.read('CLAUDE.md')];
  assert.equal(
    versions.map((text) => /^(# \w+)\n+<!-- comunicate/.exec(text)?.[1]),
    ['# Notes', '# Staged', '# Edited'],
  );
  assert.not.match(repo.out('show', 'HEAD:.mcp.json'), 'mine');
});

test('an existing config keeps its comments, line ends and values, and --agent replaces the team', () => {
  const config = '\ufeff# ours\r\nland:\r\n  checks: [{ command: [make] }] # slow\r\n';
  const repo = repository({ files: { ...FILES, '.comunicaterc.yml': config } });
  const { agents, checks, clients } = repo.json(
    'setup',
    '--yes',
    '--client',
    'none',
    '--agent',
    'all=./packages/,docs',
  );
  assert.equal(
    [teamOf(agents), checks, clients],
    ['all:dev=packages,docs devops:devops=', [{ command: ['make'] }], []],
  );
  assert.ok(repo.read('.comunicaterc.yml').startsWith(config));
  assert.not.match(repo.read('.comunicaterc.yml'), /[^\r]\n/);
  assert.is(repo.out('show', '--format=', '--name-only'), '.comunicaterc.yml');
});

test('after `init` and `create-agent`, those agents go into the config and keep their tokens', () => {
  const repo = guarded({ config: '# ours\nagents:\n  # none yet\n' });
  assert.is(teamOf(repo.json(...YES).agents), 'backend:dev=src/api devops:devops=deploy frontend:dev=src/web');
  ok(repo.as('backend').commit({ 'src/api/a.js': '1\n' }));
});

test('an empty repository gets its first commit', () => {
  const repo = repository({ files: {}, remote: true });
  assert.is(teamOf(repo.json(...YES).agents), 'dev:dev=** devops:devops=');
  ok(repo.cli('run', 'dev', '--worktree', '--', 'sh', '-c', 'touch a.js && git add a.js && git commit -qm a'));
});

test('a linked file is committed where it lies, and ignored client files are copied into worktrees', () => {
  const repo = repository({ files: { 'AGENTS.md': '# Notes\n', '.gitignore': '.claude/\n' } });
  symlinkSync('AGENTS.md', repo.path('CLAUDE.md'));
  ok(repo.git('add', 'CLAUDE.md'));
  ok(repo.git('commit', '-qm', 'docs: link the notes'));
  assert.equal(repo.json(...YES).committed, ['.comunicaterc', '.mcp.json', 'AGENTS.md']);
  assert.equal(
    [repo.out('status', '--porcelain'), repo.out('log', '-1', '--format=%s')],
    ['', 'chore: set up comunicate'],
  );
  ok(repo.cli('run', 'dev', '--worktree', '--', 'test', '-f', '.claude/settings.json'));
});

test("a commit that the project's hook refuses is made by the next run", () => {
  const repo = withHook(repository({ files: FILES }), 'test -f ../allowed || { echo not today; exit 1; }');
  const { code, stderr } = repo.cli(...YES);
  assert.is(code, 3);
  assert.match(stderr, /not today[\s\S]*git add -- /);
  repo.write({ '../allowed': '' });
  assert.ok(repo.json('setup', '--yes').committed.includes('.comunicaterc'));
  assert.is(repo.out('status', '--porcelain'), '');
});

test('bad flags, an agent, a merge in progress and a detached HEAD change nothing', () => {
  const repo = repository({ files: FILES });
  const fails = (text, ...flags) => {
    const { code, stderr } = repo.cli('setup', '--yes', ...flags);
    assert.is(code, 2, stderr);
    assert.match(stderr, text);
  };
  fails('`--agent`: `api` is not <id>=<path>', '--agent', 'api');
  fails('`--agent`: `API` is no valid agent id', '--agent', 'API=src');
  fails('inside the repository', '--agent', 'api=../src');
  fails('is no client', '--client', 'clade');
  refused(repo.with(MARKER).cli(...YES), 'admin-only');
  repo.write({ '.git/MERGE_HEAD': `${repo.out('rev-parse', 'HEAD')}\n` });
  fails('a merge is in progress');
  rmSync(repo.path('.git/MERGE_HEAD'));
  ok(repo.git('switch', '-q', '--detach'));
  fails('on no branch');
  assert.equal([repo.out('status', '--porcelain'), existsSync(repo.path('.git/comunicate'))], ['', false]);
});

test('the library plans, sets up, removes an agent and uninstalls', async () => {
  const repo = repository({ files: FILES });
  const workspace = await openWorkspace(repo);
  assert.is((await workspace.setup()).applied, false);
  assert.match((await workspace.setup({ agents: ['api'] }).catch((error) => error)).message, '`agents`');
  const done = await workspace.setup({ yes: true, clients: ['gemini'], without: ['install'] });
  assert.equal([done.applied, done.install, teamOf(done.agents)], [true, null, TEAM]);
  assert.ok((await workspace.removeAgent('web')).ok);
  assert.equal(
    (await workspace.listAgents()).map(({ id }) => id),
    ['api', 'devops'],
  );
  assert.ok((await workspace.uninstall()).complete);
  await workspace.close();
  assert.not.ok(existsSync(repo.path('.gemini')));
});

test.run();
