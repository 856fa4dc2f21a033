import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findBase } from '../../src/git/base.js';
import { guarded, ok, refused, repository } from '../support/sandbox.js';

const baseOf = ({ cwd, env }, configured) => findBase({ root: cwd, env }, { configured })?.name;

function addRemote(repo, name, branch, start = 'HEAD') {
  ok(repo.git('init', '-q', '--bare', '-b', branch, `../${name}.git`));
  ok(repo.git('remote', 'add', name, repo.path(`../${name}.git`)));
  ok(repo.git('push', '-q', '--no-verify', name, `${start}:refs/heads/${branch}`));
}

test('the base is found with no remote, on a remote of any name, and as the config says', () => {
  const repo = repository({ init: ['-b', 'trunk'] });
  assert.is(baseOf(repo), 'trunk');
  addRemote(repo, 'company', 'trunk');
  assert.is(baseOf(repo), 'company/trunk');
  ok(repo.git('push', '-q', 'company', 'HEAD:refs/heads/next'));
  assert.is(baseOf(repo, 'next'), 'company/next');
  assert.is(baseOf(repo, 'company/next'), 'company/next');
  assert.throws(() => baseOf(repo, 'nowhere'), /the config's `base`, `nowhere`, is no branch/);
});

test('a mirror that holds the work already is not the base', () => {
  const repo = repository({ remote: true });
  ok(repo.commit({ 'a.txt': 'a\n' }));
  addRemote(repo, 'deploy', 'main');
  assert.is(baseOf(repo), 'origin/main');
});

test('with `develop` as the default and no origin/HEAD, handoff asks the remote, or else asks for `base`', () => {
  const repo = guarded({ remote: true });
  ok(repo.commit({ 'ahead.txt': 'a\n' }));
  ok(repo.git('push', '-q', 'origin', 'HEAD:refs/heads/develop'));
  ok(repo.git('-C', '../origin.git', 'symbolic-ref', 'HEAD', 'refs/heads/develop'));
  const dev = repo.worktree('topic').as('backend');
  ok(dev.commit({ 'src/api/a.js': '1\n' }));
  ok(repo.git('remote', 'set-url', 'origin', repo.path('../away.git')));
  ok(repo.git('-c', 'core.hooksPath=/dev/null', 'update-ref', '--no-deref', '-d', 'refs/remotes/origin/HEAD'));
  const asked = dev.cli('handoff');
  assert.is(asked.code, 2);
  assert.match(asked.stderr, /the base may be `origin\/main` or `origin\/develop`\n.*`base: /);
  ok(repo.git('remote', 'set-url', 'origin', repo.path('../origin.git')));
  assert.is(dev.json('handoff').handoff.baseBranch, 'develop');
});

test("in a fork that lags, only the agent's own commits are reviewed", () => {
  const repo = guarded({ remote: true });
  ok(repo.git('switch', '-q', '--detach'));
  ok(repo.commit({ 'theirs.txt': '<<<<<<< not ours\n' }));
  addRemote(repo, 'upstream', 'main');
  ok(repo.git('switch', '-q', 'main'));
  ok(repo.cli('apply'));
  const dev = repo.worktree('topic', '--no-track', 'upstream/main').as('backend');
  ok(dev.commit({ 'src/api/a.js': '1\n' }));
  assert.is(dev.json('handoff').review.files, 1);
  assert.is(dev.json('conflicts').base, 'upstream/main');
});

test("the base and the remote's default branch cannot be forced or deleted, whatever their names", () => {
  const repo = guarded({ init: ['-b', 'trunk'] });
  addRemote(repo, 'company', 'trunk');
  ok(repo.cli('apply'));
  const theirs = repo.out('commit-tree', '-p', 'HEAD', '-m', "A colleague's", 'HEAD^{tree}');
  ok(repo.git('push', '-q', repo.path('../company.git'), `${theirs}:refs/heads/trunk`));
  const devops = repo.as('devops');
  ok(devops.commit({ 'deploy/a.txt': 'a\n' }));
  ok(devops.cli('handoff'));
  assert.not.match(refused(devops.cli('ship', 'trunk'), 'protected-branch').stderr, '--force');
  assert.match(repo.cli('ship', 'trunk').stderr, 'sync` and hand off again');
  refused(devops.cli('ship', 'trunk', '--force'), 'protected-branch');
  refused(devops.git('push', repo.path('../company.git'), '+trunk'), 'protected-branch');
  refused(devops.git('push', 'company', ':trunk'), 'protected-branch');
  assert.is(repo.out('-C', '../company.git', 'rev-parse', 'trunk'), theirs);
});

test.run();
