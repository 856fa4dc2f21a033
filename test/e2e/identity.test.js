import { existsSync, renameSync, rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { MARKERS } from '../../src/team/identity-rules.js';
import { emptyFolder, guarded, MARKER, ok, refused, repository } from '../support/sandbox.js';

const repo = guarded();
const who = (shell) => {
  const { kind, id } = shell.json('whoami');
  return id ?? kind;
};

test('a token comes before a binding, and a binding before a name', () => {
  const bound = repo.worktree('bound');
  ok(bound.cli('bind', 'frontend'));
  assert.is(who(bound.as('backend')), 'backend');
  assert.is(who(bound.with({ COMUNICATE_AGENT: 'devops' })), 'frontend');
  assert.is(who(repo), 'person');
  refused(bound.commit({ 'src/api/a.js': 'x' }), 'unclaimed-file');
  refused(bound.cli('unbind'), 'admin-only');
  ok(bound.with({ COMUNICATE_ADMIN_TOKEN: repo.adminToken }).cli('unbind'));
  assert.is(who(bound), 'person');
});

test('a wrong token never falls through; a padded one is trimmed; a blank one is unset', () => {
  refused(repo.with({ COMUNICATE_TOKEN: 'nonsense' }).commit({ 'src/api/a.js': 'x' }), 'invalid-token');
  assert.is(who(repo.with({ COMUNICATE_TOKEN: ` ${repo.tokens.backend}\r\n` })), 'backend');
  for (const blank of ['', ' ', '${COMUNICATE_TOKEN}'])
    assert.is(who(repo.with({ COMUNICATE_TOKEN: blank })), 'person');
  ok(repo.git('reset', '-q', '--hard'));
});

test('a name counts only when names are trusted', () => {
  assert.is(who(repo.with({ COMUNICATE_AGENT: 'devops' })), 'unidentified');
  const trusting = guarded({ config: { identity: { trustNames: true, unidentified: 'frontend' } } });
  assert.is(who(trusting.with({ AIOX_ACTIVE_AGENT: '@devops' })), 'devops');
  assert.is(who(trusting.with(MARKER)), 'frontend');
});

test('an unidentified agent commits anything unprotected, until there is a team', () => {
  const alone = guarded({ agents: {} });
  ok(alone.with(MARKER).commit({ 'any/thing.js': 'x' }));
  refused(alone.with(MARKER).commit({ '.comunicaterc': 'open: []' }), 'protected-path');
  ok(alone.git('reset', '-q', '--hard'));
  ok(alone.cli('create-agent', 'backend'));
  refused(
    alone.with({ CLAUDECODE: '1' }).commit({ 'any/thing.js': 'y' }),
    'unidentified-agent',
    'COMUNICATE_TOKEN',
    'bind',
  );
});

test('a reviewer or fixer neither commits nor administers, whatever tokens it has', () => {
  const child = repo.as('backend').with({ COMUNICATE_REVIEW_CHILD: '1', COMUNICATE_ADMIN_TOKEN: repo.adminToken });
  refused(child.git('commit', '--allow-empty', '-m', 'x'), 'operation-not-allowed');
  refused(child.cli('create-agent', 'helper'), 'admin-only');
});

test('every admin command needs a person or the admin token', () => {
  const agent = repo.as('backend');
  const commands = [
    'create-agent x',
    'update-agent backend --role devops',
    'remove-agent frontend',
    'rotate-token devops',
    'rotate-token --admin',
    'bind devops',
    'apply',
    'init',
    'release --force a',
  ];
  for (const command of commands) refused(agent.cli(...command.split(' ')), 'admin-only');
  refused(agent.with({ COMUNICATE_ADMIN_TOKEN: repo.tokens.backend }).cli('apply'), 'admin-only');
  ok(agent.with({ COMUNICATE_ADMIN_TOKEN: repo.adminToken }).cli('apply'));
});

test('tokens are shown once, stored hashed, and end when rotated or removed', () => {
  const own = guarded();
  assert.match(own.tokens.backend, /^[0-9a-f]{32}$/);
  assert.is(own.json('init').adminToken, undefined);
  assert.is(own.cli('create-agent', 'backend').code, 2);
  const { token } = own.json('rotate-token', 'backend');
  refused(own.as('backend').cli('whoami'), 'invalid-token');
  assert.is(who(own.with({ COMUNICATE_TOKEN: token })), 'backend');
  const { adminToken } = own.json('rotate-token', '--admin');
  refused(own.with({ ...MARKER, COMUNICATE_ADMIN_TOKEN: own.adminToken }).cli('apply'), 'admin-only');
  for (const secret of [token, adminToken])
    assert.is(own.git('-C', '.git/comunicate', 'grep', '--no-index', '-q', secret).code, 1);

  ok(own.as('frontend').cli('claim', 'a.js'));
  assert.equal(own.json('remove-agent', 'frontend').released, ['a.js']);
  refused(own.as('frontend').cli('claim', 'a.js'), 'invalid-token');
  assert.equal(own.json('update-agent', 'backend', '--domain', '.\\lib\\').domains, ['lib']);
  for (const bad of [['Backend'], ['x', '--role', 'boss'], ['x', '--domain', '../up']])
    assert.is(own.cli('create-agent', ...bad).code, 2);
});

test('an agent that the config declares gets a token, and loses it with its entry', () => {
  const own = guarded({ config: { agents: { docs: { domains: ['docs'] } } }, agents: { docs: {} } });
  ok(own.as('docs').commit({ 'docs/a.md': 'x' }));
  ok(own.write({ '.comunicaterc': '' }).cli('apply'));
  refused(own.as('docs').cli('whoami'), 'invalid-token');
});

test('the first `init` is open to an agent, but never changes a policy in force', () => {
  const fresh = repository();
  ok(fresh.cli('install-hooks'));
  fresh.write({ '.comunicaterc': 'roles: { dev: { grant: [git push] } }' });
  assert.match(fresh.with(MARKER).json('init').adminToken, /^[0-9a-f]{32}$/);
  assert.equal(JSON.parse(fresh.read('.git/comunicate/policy.json')).policy.roles.dev.grant, []);
});

test('a folder that is no repository keeps its store in .comunicate', () => {
  const folder = emptyFolder().write({ 'sub/a.js': '' });
  const { token } = folder.json('create-agent', 'backend');
  ok(folder.in('sub').with({ COMUNICATE_TOKEN: token }).cli('claim', 'a.js'));
  assert.is(JSON.parse(folder.read('.comunicate/registry/claims.json')).claims[0].path, 'sub/a.js');
});

test('with the program gone, whoever shows a token, a binding or a marker is refused, and a person is warned', () => {
  const own = guarded({ remote: true });
  const settings = '.git/comunicate-hooks/settings.sh';
  const sound = own.read(settings);
  own.write({ [settings]: sound.replace('hook.cjs', 'gone.cjs') }).stage({ 'src/api/a.js': 'x' });
  const signs = [...MARKERS, 'CLAUDECODE', 'COMUNICATE_AGENT', 'COMUNICATE_TOKEN'].map((sign) => sign.split('='));
  for (const [name, value = '1'] of signs) {
    const result = own.with({ [name]: value }).git('commit', '-qnm', 'x');
    assert.is(result.code, 1, name);
    assert.match(result.stderr, 'program was not found');
  }
  assert.is(own.as('devops').git('push', 'origin', 'main:x').code, 1);
  own.write({ '.git/comunicate-agent': 'backend\n' });
  assert.is(own.git('commit', '-qm', 'x').code, 1);
  rmSync(own.path('.git/comunicate-agent'));
  assert.match(ok(own.with({ COMUNICATE_TOKEN: '${X}' }).git('commit', '-qm', 'x')).stderr, 'program was not found');
  ok(
    own
      .write({ [settings]: sound })
      .as('devops')
      .git('push', '-q'),
  );
});

test('a program that crashes refuses an agent', () => {
  const own = guarded().write({ '../broken.cjs': 'throw new Error("half installed");' });
  const settings = '.git/comunicate-hooks/settings.sh';
  own.write({ [settings]: `${own.read(settings)}comunicate_program=../broken.cjs\n` });
  assert.match(own.as('backend').commit({ 'src/api/a.js': 'x' }).stderr, 'ended with status 1');
  assert.is(own.out('rev-list', '--count', 'HEAD'), '1');
  ok(own.git('commit', '-qm', 'a person goes on'));
});

test('the store survives `git clean -xfd`, and the repository can be moved', () => {
  const own = guarded();
  assert.ok(existsSync(own.path('.comunicate/registry/agents.json')));
  assert.is(own.out('status', '--porcelain'), '');
  ok(own.git('clean', '-xfdq'));
  renameSync(own.cwd, own.path('../moved'));
  refused(own.in('../moved').as('backend').commit({ 'a.js': 'x' }), 'unclaimed-file');
});

test.run();
