import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, MARKER, ok, refused, TEAM } from '../support/sandbox.js';

const config = {
  protectedBranches: ['main', 'release/*'],
  roles: { release: { grant: ['git push'], block: ['git push --force'] } },
};
let repo, url;
test.before.each(() => {
  repo = guarded({ remote: true, config, agents: { ...TEAM, release: {} } });
  url = repo.path('../origin.git');
});

const remoteRefs = () => repo.out('ls-remote', 'origin');
let serial = 0;

/** Each makes something to push, and gives the refspecs. */
const PUSHES = {
  'a branch': (name) => [`HEAD:refs/heads/${name}`],
  'an annotated tag': (name) => ok(repo.git('tag', '-a', '-m', 'x', name)) && [name],
  'a deletion': (name) => ok(repo.git('-C', url, 'branch', name, 'main')) && [`:${name}`],
  'several refs': (name) => [`HEAD:refs/heads/${name}`, `HEAD:refs/tags/${name}-tag`],
};

for (const [name, prepare] of Object.entries(PUSHES)) {
  for (const how of ['name', 'URL']) {
    test(`${name} by ${how}: only devops and a person`, () => {
      const remote = how === 'URL' ? url : 'origin';
      const specs = prepare(`ref${++serial}`);
      const before = remoteRefs();
      const { all } = refused(repo.as('backend').git('push', remote, ...specs), 'push-not-allowed', 'role:devops');
      assert.is(all.match(/\[push-not-allowed\]/g).length, specs.length);
      refused(repo.with(MARKER).git('push', remote, ...specs), 'unidentified-agent');
      assert.is(remoteRefs(), before);
      assert.is(ok(repo.as('devops').git('push', '-q', remote, ...specs)).all, '');
      assert.is.not(remoteRefs(), before);
      assert.is(ok(repo.git('push', '-q', remote, ...prepare(`ref${++serial}`))).all, '');
    });
  }
}

test('a wrong token does not push, and neither does a linked worktree of a dev', () => {
  refused(repo.with({ COMUNICATE_TOKEN: 'f'.repeat(32) }).git('push', 'origin', 'main:wrong'), 'invalid-token');
  const linked = repo.worktree('linked');
  ok(linked.cli('bind', 'frontend'));
  refused(linked.git('push', 'origin', 'HEAD'), 'push-not-allowed');
});

test('a role pushes when it grants `git push`, and its block list still holds', () => {
  ok(repo.commit({ 'a.txt': '1' }));
  ok(repo.as('release').git('push', 'origin', 'main:topic'));
  refused(repo.as('release').git('push', 'origin', '+main~1:topic'), 'push-not-allowed', 'git push --force');
});

test('no agent rewrites or deletes a protected branch, wherever it is in the push; a person is warned', () => {
  const devops = repo.as('devops');
  ok(repo.commit({ 'a.txt': '1' }));
  ok(devops.git('push', 'origin', 'main', 'main:release/1', 'main:side'));
  refused(devops.git('push', 'origin', 'main:aaa', '+main~1:main'), 'protected-branch', 'refs/heads/main');
  refused(devops.git('push', 'origin', ':release/1'), 'protected-branch', 'delete it');
  assert.not.match(remoteRefs(), 'refs/heads/aaa');
  ok(devops.git('push', 'origin', '+main~1:side'));
  assert.match(ok(repo.git('push', 'origin', '+main~1:main')).stderr, '[protected-branch]');
});

test('overwriting commits that this clone has never seen is a forced push', () => {
  ok(repo.git('clone', '-q', url, '../elsewhere'));
  ok(repo.in('../elsewhere').commit({ 'b.txt': 'x' }));
  ok(repo.in('../elsewhere').git('push', '-q'));
  refused(repo.as('devops').git('push', '--force', 'origin', 'main'), 'protected-branch');
});

test('a tag of a blob can be pushed', () => {
  ok(repo.git('tag', 'readme', 'HEAD:README.md'));
  ok(repo.as('devops').git('push', 'origin', 'readme'));
});

test.run();
