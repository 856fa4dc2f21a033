import { chmodSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, landAs, landingTeam, mail } from '../support/land.js';
import { ok } from '../support/sandbox.js';

test('a squash keeps the credit, is signed, and leaves what was stacked on it right', async () => {
  const { repo, work, land, inBase } = landingTeam({ land: { method: 'squash' } });
  const low = repo.worktree('low').as('ann');
  ok(low.commit({ 'src/list.txt': 'low\n', 'src/temporary': 'x\n' }, '--author=Änn <ann@example.com>'));
  ok(low.commit({ 'src/low': 'low\n' }, '--author=Bo <bo@example.com>'));
  await handOff(low);
  await work('bob', 'mid', { 'src/list.txt': 'mid\n' }, 'low');
  const top = repo.worktree('top', 'mid').as('cy');
  ok(top.git('rm', '-q', 'src/temporary'));
  ok(top.commit({ 'src/list.txt': 'top\n' }));

  const signer = repo.write({
    '../sign': '#!/bin/sh\ncat >/dev/null\nprintf "\\n[GNUPG:] SIG_CREATED \\n" >&2\necho signed\n',
  });
  chmodSync(signer.path('../sign'), 0o755);
  const settings = {
    'gpg.program': repo.path('../sign'),
    'commit.gpgSign': 'true',
    'i18n.logOutputEncoding': 'ISO-8859-1',
  };
  for (const setting of Object.entries(settings)) ok(repo.git('config', ...setting));
  assert.equal(branches(land().landed), ['low', 'mid']);
  const squash = repo.out('cat-file', 'commit', 'origin/main~');
  assert.match(
    squash,
    /^tree \w+\nparent \w+\nauthor Änn <ann@example.com>.*\ngpgsig signed\n.*\nCo-authored-by: Bo <bo@/s,
  );

  await handOff(top);
  assert.equal([land().code, inBase('src/list.txt'), inBase('src/temporary')], [0, 'top\n', '']);
  assert.is(repo.out('rev-list', '--count', 'origin/main'), '4');
});

test('with no remote the local branch moves with its checkout, unless an edit there is in the way', async () => {
  const { repo, work, land, tip } = landingTeam({ remote: false });
  await work('ann', 'one', { 'src/list.txt': 'ann\n' });
  const before = tip();
  repo.write({ 'src/list.txt': 'mine\n', 'src/ports/first': '2\n' });
  const { code, stopped } = land();
  assert.equal([code, tip(), repo.read('src/list.txt')], [3, before, 'mine\n']);
  assert.match(stopped.summary, 'src/list.txt');

  ok(repo.git('restore', 'src/list.txt'));
  assert.equal([land().code, repo.read('src/list.txt'), repo.out('status', '-s')], [0, 'ann\n', 'M src/ports/first']);
  ok(repo.git('switch', '-qc', 'elsewhere'));
  await work('ann', 'two', { 'src/list.txt': 'two\n' });
  assert.equal([land().code, repo.read('src/list.txt'), repo.out('show', 'main:src/list.txt')], [0, 'ann\n', 'two']);
});

test("a server that refuses the push is quoted, and nobody's handoff goes back", async () => {
  const { repo, work, land } = landingTeam();
  const ann = await work('ann', 'one', { 'src/a': 'a\n' });
  const hook = '../origin.git/hooks/pre-receive';
  chmodSync(repo.write({ [hook]: '#!/bin/sh\necho "pull requests only"\nexit 1\n' }).path(hook), 0o755);
  const { code, stopped, waiting } = land();
  assert.equal([code, stopped.kind, branches(waiting), await mail(ann)], [3, 'cannot-push', ['one'], []]);
  assert.match(stopped.summary, /pull requests only.*land.via: pull-request/);
});

test('a squash does not launder a commit made around the guard, which lands once it is approved', async () => {
  const { repo, work, land } = landingTeam({ land: { method: 'squash' } });
  const ann = repo.worktree('plumbed').as('ann').stage({ 'src/a': 'a\n' });
  ok(ann.git('update-ref', 'HEAD', ann.out('commit-tree', '-p', 'HEAD', '-m', 'x', ann.out('write-tree'))));
  await handOff(ann);
  await work('bob', 'sound', { 'src/b': 'b\n' });
  const { landed, returned } = landAs(repo);
  assert.equal([branches(landed), returned[0].reason], [['sound'], 'unguarded-commit']);
  assert.equal(land().landed, []);
  ok(repo.cli('approve', 'plumbed'));
  assert.equal(branches(land().landed), ['plumbed']);
});

test('a decision record that lands first binds the handoffs behind it', async () => {
  const { repo, work, land } = landingTeam();
  const record = '---\nstatus: accepted\ngoverns: [src]\nforbid: [eval(]\n---\n# No eval\n';
  const person = repo.worktree('rule');
  ok(person.commit({ 'docs/adr/0001-no-eval.md': record }));
  await handOff(person);
  await work('ann', 'evil', { 'src/a.js': 'eval(text)\n' });
  await work('bob', 'sound', { 'src/b': 'b\n' });
  const { landed, returned } = land();
  assert.equal(
    [branches(landed), returned[0].reason, returned[0].paths],
    [['rule', 'sound'], 'review-failed', ['src/a.js']],
  );
});

test('a handoff for another branch stays, and a shipped one has landed once the base has it', async () => {
  const { repo, devops, work, land, colleague } = landingTeam();
  ok(repo.git('push', '-q', 'origin', 'main:release'));
  await handOff(await work('ann', 'backport', { 'src/a': 'a\n' }), { base: 'release' });
  const bob = await work('bob', 'by-pr', { 'src/b': 'b\n' });
  ok(devops.cli('ship', 'by-pr', '--no-pr'));
  assert.equal([branches(land().waiting), (await mail(bob)).length], [['backport'], 1]);

  const other = colleague();
  ok(other.run('sh', ['-c', 'git merge -q --squash origin/by-pr && git commit -qm merged && git push -q']));
  assert.equal(land().landed, []);
  assert.equal(
    (await mail(bob)).map((text) => text.includes('has landed')),
    [true],
  );
});

test.run();
