import { copyFileSync, existsSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { emptyFolder, guarded, ok, PROJECT, refused, repository } from '../support/sandbox.js';

const DRIFT = 'differs from the policy in force';

test('editing the config changes nothing until `apply`, and hooks and commands say so once', () => {
  const repo = guarded().write({ '.comunicaterc': 'open: [lib]' });
  const { all } = refused(repo.as('backend').commit({ 'lib/a.js': 'x' }), 'unclaimed-file');
  assert.is(all.split(DRIFT).length, 2);
  assert.match(repo.cli('list-claims').stderr, DRIFT);
  ok(repo.cli('install-hooks'));
  refused(repo.as('backend').git('commit', '-qm', 'x'), 'unclaimed-file');
  ok(repo.cli('apply'));
  assert.is(ok(repo.as('backend').git('commit', '-qm', 'x')).all, '');
});

test('a worktree on an older branch is no reason for the notice, but a newer config is', () => {
  const repo = guarded();
  const older = repo.worktree('older');
  ok(repo.commit({ '.comunicaterc': 'open: [lib]\n' }));
  assert.match(repo.cli('whoami').stderr, DRIFT);
  ok(repo.cli('apply'));
  assert.is(ok(older.as('backend').commit({ 'lib/a.js': 'x' })).all, '');
  assert.is(repo.write({ '.comunicaterc': '\ufeffopen: [lib]\r\n' }).cli('whoami').stderr, '');
  ok(older.commit({ '.comunicaterc': 'open: [other]' }));
  assert.match(older.cli('whoami').stderr, DRIFT);
});

test('a config that does not validate names its fault, and leaves the old policy in force', () => {
  const repo = guarded({ config: { open: ['lib'] } });
  const faults = {
    'opne: [x]': /`.comunicaterc`: `opne`: unknown key; the nearest is `open`/,
    'agents: { a: { role: boss } }': /`.comunicaterc`: `agents.a.role`: there is no role `boss`/,
    'open: [a\nb: {': /`.comunicaterc`, line \d/,
  };
  for (const [text, message] of Object.entries(faults)) {
    const { code, stderr } = repo.write({ '.comunicaterc': text }).cli('apply');
    assert.is(code, 2);
    assert.match(stderr, message);
  }
  assert.match(
    repo.write({ '.comunicaterc': Buffer.from('\ufeffopen: [x]', 'utf16le') }).cli('apply').stderr,
    'not UTF-8',
  );
  assert.match(
    repo.write({ '.comunicaterc': '', '.comunicaterc.json': '{}' }).cli('apply').stderr,
    'both `.comunicaterc` and',
  );
  ok(repo.as('backend').commit({ 'lib/a.js': 'x' }));
});

test('a config with a BOM, CRLF, comments and backslashes means the same as a clean one', () => {
  const compiled = (files) => {
    const repo = repository().write(files);
    ok(repo.cli('init'));
    return JSON.parse(repo.read('.git/comunicate/policy.json')).policy;
  };
  const clean = compiled({ '.comunicaterc': 'agents:\n  a:\n    domains: [src/api]\n' });
  assert.equal(clean.agents.a.domains, ['src/api']);
  assert.equal(
    compiled({ '.comunicaterc.yml': '\ufeff# team\r\nagents:\r\n  a: # ours\r\n    domains: [.\\src\\api\\]\r\n' }),
    clean,
  );
  assert.equal(
    compiled({
      '.comunicaterc.json': '\ufeff// team\r\n{\r\n\t"agents": {"a": {"domains": ["src\\\\api",]}} /* end */\r\n}',
    }),
    clean,
  );
});

test('the config is data: no script beside it is run', () => {
  const script = "require('node:fs').writeFileSync('ran', '');";
  const repo = repository().write({
    '.config/config.js': script,
    '.comunicaterc.js': script,
    '.config/config.cjs': script,
  });
  ok(repo.cli('init'));
  ok(repo.cli('apply'));
  assert.not.ok(existsSync(repo.path('ran')));
});

test('the example applies unchanged, and the starter config opens lockfiles', () => {
  const repo = repository();
  ok(repo.cli('init'));
  ok(repo.cli('create-agent', 'frontend'));
  ok(repo.cli('can-edit', '--agent', 'frontend', 'package-lock.json', 'web/yarn.lock'));
  copyFileSync(path.join(PROJECT, '.comunicaterc.example'), repo.path('.comunicaterc'));
  assert.is(ok(repo.cli('apply')).stderr, '');
  assert.equal(repo.json('list-agents').agents[0].domains, ['src/api', 'src/models']);
});

test('`store.dir` puts the files in the main working tree, protected, with only the shared ones to commit', () => {
  const repo = guarded({ agents: {} });
  ok(repo.commit({ '.comunicaterc': 'store: { dir: .comunicate }' }));
  assert.match(ok(repo.cli('apply')).stderr, 'store export');
  repo.tokens.backend = repo.json('create-agent', 'backend').token;
  refused(repo.as('backend').cli('init'), 'admin-only');
  ok(repo.worktree('linked').as('backend').cli('claim', 'a.js'));
  assert.is(JSON.parse(repo.read('.comunicate/registry/claims.json')).claims[0].path, 'a.js');
  const toCommit = ['.gitignore', 'registry/agents.json', 'registry/claims.json', 'registry/tasks.json'];
  assert.equal(
    repo.out('ls-files', '--others', '--exclude-standard').split('\n'),
    toCommit.map((file) => `.comunicate/${file}`),
  );
  refused(repo.as('backend').cli('can-edit', '.comunicate/registry/claims.json'), 'protected-path');
});

test('`apply` on an older branch says that it went back, and `status` says when the hooks are out', () => {
  const repo = guarded({ hooks: false });
  const older = repo.worktree('older');
  ok(repo.commit({ '.comunicaterc': 'open: [lib]' }));
  assert.is(ok(repo.cli('apply')).stderr, '');
  assert.match(ok(older.cli('apply')).stderr, 'older than the one that it replaced');
  assert.match(ok(older.cli('status')).stderr, 'hooks are not installed');
});

test('what was stored before the first policy, or before `git init`, is kept', () => {
  const cases = [
    [repository().write({ '.comunicaterc': 'store: { dir: team }' }), () => {}],
    [emptyFolder(), (folder) => ok(folder.git('init', '-q'))],
  ];
  for (const [place, then] of cases) {
    const agent = place.with({ COMUNICATE_TOKEN: place.json('create-agent', 'early').token });
    ok(agent.cli('claim', 'a.js'));
    then(place);
    assert.match(ok(place.cli('init')).stderr, 'is copied from');
    assert.is(JSON.parse(ok(place.cli('--json', 'list-claims')).stdout).claims[0].path, 'a.js');
    ok(agent.cli('can-edit', 'a.js'));
  }
});

test.run();
