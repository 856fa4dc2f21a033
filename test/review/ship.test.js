import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { mailOf, reviewed } from '../support/reviewers.js';
import { MARKER, ok, refused } from '../support/sandbox.js';

const A = 'src/api/a.txt';

function handedOff() {
  const { repo, backend } = reviewed({ on: ['handoff'], remote: true });
  ok(repo.git('switch', '-qc', 'feature'));
  ok(backend.commit({ [A]: 'MEH\n' }));
  const { commit } = backend.json('handoff').handoff;
  const onRemote = (branch = 'feature') => repo.out('ls-remote', 'origin', branch).split('\t')[0];
  return { repo, backend, devops: repo.as('devops'), commit, onRemote };
}

test('ship pushes exactly the commit handed off, and leaves the task shipped', () => {
  const { repo, backend, devops, commit, onRemote } = handedOff();
  ok(backend.commit({ [A]: 'later work\n' }));
  refused(backend.cli('ship'), 'push-not-allowed');
  refused(repo.with(MARKER).cli('ship'), 'unidentified-agent');
  assert.is(onRemote(), '');

  ok(devops.cli('ship', '--no-pr'));
  assert.is(onRemote(), commit);
  assert.equal(
    devops.json('task', 'list').tasks.map(({ stage }) => stage),
    ['shipped'],
  );
  assert.ok(mailOf(backend).some(({ content }) => content.includes(`is shipped at commit ${commit}`)));
  assert.equal(devops.json('ship').did, []);
});

test('after a failure it does only what is left', () => {
  const { devops, commit, onRemote } = handedOff();
  const first = devops.cli('ship');
  assert.equal([first.code, onRemote()], [3, commit]);
  assert.match(first.all, /is pushed, but only GitHub is supported/);
  assert.is(devops.json('task', 'list').tasks.length, 1);
  assert.equal(devops.json('ship', '--no-pr').did, ['close']);
});

test('a rewritten branch with no pull request needs --force', () => {
  const { repo, backend, devops, commit, onRemote } = handedOff();
  assert.equal(repo.json('ship', '--no-pr').did, ['push', 'close']);
  ok(backend.commit({ [A]: 'MEH again\n' }, '--amend'));
  const { handoff } = backend.json('handoff');
  assert.match(devops.cli('ship').all, 'has commits on `feature` that the handoff lacks');
  assert.is(onRemote(), commit);
  ok(devops.cli('ship', '--force', '--no-pr'));
  assert.is(onRemote(), handoff.commit);
});

test('with several waiting it asks which, and a commit made around the guard is not shipped', () => {
  const { repo, backend, devops, onRemote } = handedOff();
  ok(repo.git('switch', '-qc', 'plumbed', 'main'));
  ok(repo.git('update-ref', 'HEAD', repo.out('commit-tree', '-p', 'HEAD', '-m', 'x', 'HEAD^{tree}')));
  assert.match(ok(backend.cli('handoff')).stderr, '1 commit did not pass through the guard');
  ok(repo.git('switch', '-q', 'main'));
  assert.match(devops.cli('ship').all, 'several branches wait: `feature`, `plumbed`');
  refused(devops.cli('ship', 'plumbed'), 'unguarded-commit');
  assert.is(onRemote('plumbed'), '');
});

test("a remedy repeats the call's branch, remote and flags", () => {
  const { repo, devops } = handedOff();
  ok(repo.git('clone', '-q', '--bare', '../origin.git', '../fork.git'));
  ok(repo.git('remote', 'add', 'fork', '../fork.git'));
  ok(repo.git('push', '-q', 'fork', `${repo.out('commit-tree', '-m', 'other', 'HEAD^{tree}')}:refs/heads/feature`));
  assert.match(devops.cli('ship', '--no-pr', '--remote', 'fork').stderr, 'ship feature --remote fork --no-pr --force`');
});

test.run();
