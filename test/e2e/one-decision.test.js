// Every door gives the answer that the git hooks give.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { client, denied, passes } from '../support/clients.js';
import { guarded, NO_HOOKS, ok, PROGRAM, refused } from '../support/sandbox.js';

const backendOnly = { backend: { domains: ['src/api'] } };

test('can-edit tells a role that may not commit what its commit is told', () => {
  const config = { roles: { qa: { block: ['git commit'] } } };
  const qa = guarded({ config, agents: { qa: { domains: ['test'] } } }).as('qa');
  refused(qa.cli('can-edit', 'test/a.js'), 'operation-not-allowed', 'git commit');
  refused(qa.commit({ 'test/a.js': '' }), 'operation-not-allowed', 'git commit');
  passes(client(qa).edit('test/a.js'));
});

/** `main` and `side` both change two files, of which one is protected. */
function diverged(...flags) {
  const both = (text) => ({ 'shared.txt': text, 'locked.txt': text });
  const repo = guarded({ config: { protected: ['locked.txt'] }, agents: backendOnly, files: both('base\n') });
  ok(repo.git('switch', '-q', '-c', 'side'));
  ok(repo.stage(both('side\n')).git(...flags, 'commit', '-q', '-m', 'side'));
  ok(repo.git('switch', '-q', 'main'));
  ok(repo.commit(both('main\n')));
  return repo.as('backend');
}

for (const operation of ['rebase', 'merge', 'cherry-pick']) {
  test(`a file that is conflicted in a ${operation} needs no claim, before and after it is staged`, () => {
    const backend = diverged();
    assert.is(backend.git(operation, 'side').code, 1);
    passes(client(backend).edit('shared.txt'));
    backend.stage({ 'shared.txt': 'both\n' });
    const { violations } = JSON.parse(backend.cli('can-edit', 'shared.txt', 'locked.txt', 'other', '--json').stdout);
    assert.equal(
      violations.map(({ path, rule }) => `${path} ${rule}`),
      ['locked.txt protected-path', 'other unclaimed-file'],
    );
  });
}

test('a conflict with a commit that skipped the hooks needs the claim at every door', () => {
  const backend = diverged(...NO_HOOKS);
  assert.is(backend.git('merge', 'side').code, 1);
  denied(client(backend).edit('shared.txt'), 'unclaimed-file');
  refused(backend.commit({ 'shared.txt': 'both\n', 'locked.txt': 'main\n' }), 'unclaimed-file', 'shared.txt');
});

test('a role that may push to one remote gets the handoff, and ships there only', () => {
  const config = { roles: { release: { grant: ['git push origin'] } } };
  const repo = guarded({ config, agents: { ...backendOnly, release: {} }, remote: true });
  ok(repo.git('init', '-q', '--bare', '../other.git'));
  ok(repo.git('remote', 'add', 'other', repo.path('../other.git')));
  ok(repo.git('switch', '-q', '-c', 'work'));
  ok(repo.as('backend').commit({ 'src/api/a.ts': 'a\n' }));
  assert.equal(repo.as('backend').json('handoff').review.notices, []);
  const release = repo.as('release');
  assert.match(ok(release.cli('inbox')).stdout, 'work');
  refused(release.cli('ship', '--no-pr', '--remote', 'other'), 'push-not-allowed', 'except as `git push origin`');
  assert.equal(release.json('ship', '--no-pr').did, ['push', 'close']);
});

test('a push that leaves its remote or branch to git gets one answer from the client guard and the hook', () => {
  const config = { roles: { release: { grant: ['git push origin'] }, keeper: { grant: ['git push origin main'] } } };
  const repo = guarded({ config, agents: { ...backendOnly, release: {}, keeper: {} }, remote: true });
  ok(repo.git('init', '-q', '--bare', '../other.git'));
  ok(repo.git('remote', 'add', 'other', repo.path('../other.git')));
  for (const agent of [repo.as('release'), repo.as('keeper')]) {
    for (const command of ['git push', 'git push origin', 'git push -u origin HEAD']) {
      ok(repo.git('commit', '-q', '--allow-empty', '-m', 'More'));
      passes(client(agent).shell(command));
      ok(agent.run('sh', ['-c', command]));
    }
    denied(client(agent).shell('git push other'), 'push-not-allowed');
    refused(agent.git('push', 'other', 'HEAD'), 'push-not-allowed');
  }
  denied(client(repo.as('backend')).shell('git push'), 'push-not-allowed');
});

test('release and the end of a run single out only the claims that a commit will need', () => {
  const repo = guarded({ config: { open: ['notes'] }, agents: backendOnly, hooks: false });
  const files = ['src/api/a.ts', 'notes/a.md', 'lib/a.ts'];
  const backend = repo.as('backend').write(Object.fromEntries(files.map((file) => [file, 'x'])));
  ok(backend.cli('claim', ...files, 'lib'));
  assert.equal(backend.json('release', ...files).uncommitted, []);
  assert.equal(backend.json('release').uncommitted, ['lib']);
  const { stderr } = ok(repo.cli('run', 'backend', '--', process.execPath, PROGRAM, 'claim', ...files));
  assert.match(stderr, /released src\/api\/a\.ts, notes\/a\.md\n.*uncommitted changes: lib\/a\.ts\n/);
});

test('a protected path is a hook bypass only if it holds hooks', () => {
  const files = ['src/hooks/useCart.ts', 'docs/husky.md', 'docs/pre-commit.md'];
  const config = { protected: ['src/hooks', 'docs'] };
  const backend = client(guarded({ config, agents: backendOnly, hooks: false }).as('backend'));
  assert.not.match(denied(backend.shell(`rm ${files.join(' ')}`), 'protected-path', ...files).denial, 'hook-bypass');
  const { denial } = denied(backend.shell('rm .husky/pre-push lefthook.yml ~/.codex/hooks.json'), 'hook-bypass');
  assert.not.match(denial, 'protected-path');
});

test.run();
