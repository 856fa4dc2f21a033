// What counts as a conflict, in `land`, `sync` and `conflicts` alike.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, landingTeam } from '../support/land.js';
import { ok } from '../support/sandbox.js';

const UNION = { '.gitattributes': 'NEWS merge=union\n' };
const stopOf = (shell) => JSON.parse(shell.cli('sync', '--json').stdout);

async function twoEntries(team) {
  const shells = [];
  for (const name of ['ann', 'bob']) shells.push(await team.work(name, name, { 'docs/NEWS': `old\n${name}\n` }));
  return shells;
}
const newsTeam = () => landingTeam({ config: { conflicts: 'warn' }, files: { 'docs/NEWS': 'old\n' } });
const hasConflict = (shell) =>
  /docs.NEWS/.test(JSON.stringify(JSON.parse(shell.cli('conflicts', '--json').stdout).conflicts));

test('`merge=union` in the base counts, though the caller has not pulled it', async () => {
  const team = newsTeam();
  const [, bob] = await twoEntries(team);
  const colleague = team.colleague();
  ok(colleague.commit(UNION));
  ok(colleague.git('push', '-q'));
  ok(team.repo.git('fetch', '-q'));
  assert.not.ok(hasConflict(team.repo));
  team.land('ann');
  assert.equal(branches(team.land('--dry-run').landed), ['bob']);
  assert.equal([stopOf(bob).conflicts, bob.read('docs/NEWS')], [[], 'old\nann\nbob\n']);
});

test('`merge=union` that only the caller has does not count', async () => {
  const team = newsTeam();
  const [, bob] = await twoEntries(team);
  team.repo.write(UNION);
  bob.write(UNION);
  assert.ok(hasConflict(team.repo));
  assert.equal(
    team.land().returned.map(({ branch, reason }) => [branch, reason]),
    [['bob', 'merge-conflict']],
  );
  assert.equal(stopOf(bob).conflicts, ['docs/NEWS']);
});

test('a file that is added to a folder which was split is a conflict, and `sync` lets its author place it', async () => {
  const { repo, work, land, inBase } = landingTeam({ files: { 'lib/a': 'first\n', 'lib/b': 'second\n' } });
  const ann = repo.worktree('split').as('ann');
  ok(ann.run('sh', ['-c', 'mkdir x y && git mv lib/a x && git mv lib/b y && git commit -qm split']));
  await handOff(ann);
  const bob = await work('bob', 'adds', { 'lib/c': 'third\n' });
  assert.equal(
    land().returned.map(({ reason, paths }) => [reason, paths]),
    [['merge-conflict', ['lib/c']]],
  );
  assert.equal(stopOf(bob).conflicts, ['lib/c']);
  ok(bob.run('sh', ['-c', 'mv lib/c x && git add -A && git rebase --continue']));
  await handOff(bob);
  assert.equal([branches(land().landed), inBase('x/c')], [['adds'], 'third\n']);
});

test.run();
