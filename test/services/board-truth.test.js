// The board follows real work, at both sizes: what it says is what `land`, the hooks and git have done.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { boardRig } from '../support/board-page.js';
import { handOff, landingTeam } from '../support/land.js';
import { follow, needs } from '../support/person.js';
import { ok, PROGRAM, refused } from '../support/sandbox.js';

const reviewer = { name: 'words', command: ['sh', '-c', '! grep -rn UGLY src'], on: ['handoff'] };
const { repo, work, land, colleague } = landingTeam({
  config: { open: ['src'], review: { reviewers: [reviewer] } },
  files: { 'test/a.test.js': 'test\n' },
});
const { bothSizes } = await boardRig(test, () => repo);
const branchOf = (agentId, branch) => repo.worktree(branch, '--no-track', 'origin/main').as(agentId);
const status = () => ok(repo.cli('status')).stdout;

test('refusals are settled by a handoff, and by a commit of 26 files, and the top bar counts the open ones', async () => {
  const ann = branchOf('ann', 'refused');
  const files = Object.fromEntries([...'abcdefghijklmnopqrstuvwxy'].map((name) => [`src/many/${name}`, `${name}\n`]));
  refused(ann.commit({ ...files, 'src/many/a': 'UGLY\n', 'zz.txt': 'z\n' }), 'unclaimed-file');
  refused(ann.git('push', '-q', 'origin', 'HEAD'), 'push-not-allowed');
  const onBoth = await bothSizes();
  await onBoth(async ({ go, shows }) => {
    await go('refusals');
    await shows('nav a[href="#refusals"]', 'Refusals 2');
  });
  ok(ann.cli('claim', 'zz.txt'));
  ok(ann.git('commit', '-qm', 'many'));
  refused(ann.cli('handoff'), 'review-failed');
  ok(ann.commit({ 'src/many/a': 'a\n' }));
  await handOff(ann);
  await onBoth(async ({ shows }) => {
    await shows('[data-standing=settled]', /commit .*settled: went through.*zz.txt/);
    await shows('[data-standing=settled]', /push .*settled: handed off/);
    await shows('[data-standing=settled]', /handoff .*settled: went through/);
    await shows('nav a[href="#refusals"]', 'Refusals 0');
  });
  assert.match(status(), /push .*\(settled: handed off\)/);
});

test('an open task shows its return with the output, and its card follows a new title and agent', async () => {
  await work('ann', 'returned', { 'src/returned': 'BAD <i>line\n' });
  const onBoth = await bothSizes();
  await onBoth(async ({ go, press, shows }) => {
    await go('work');
    await press(/^T1 /, '#stages');
    await shows('dialog dl', 'handed off');
  });
  assert.is(land().returned.length, 1);
  await onBoth(async ({ shows, text }) => {
    await shows('dialog', /Stagereturned.*checks-failed.*the check tests.*src\/returned:BAD <i>line.*Log/s);
    assert.not.match(await text('dialog'), /`|comunicate (sync|handoff)/);
  });
  await onBoth(async ({ press, shows, lacks }) => {
    await press('Log of the failed check');
    await shows('.log', 'src/returned:BAD <i>line');
    await press('Close', 'dialog:has(.log)');
    await lacks('.log');
  });
  ok(repo.cli('task', 'update', 'T1', '--title', 'A better name', '--assignee', 'bob'));
  await onBoth(async ({ press, shows }) => {
    await shows('dialog h2', 'T1 A better name');
    await press('Close', 'dialog');
    await shows('[data-stage=returned] li', /A better name.*bob/);
  });
  const { handoffs, landing } = repo.json('status');
  for (const [{ title, agentId }] of [handoffs, landing.results])
    assert.equal([title, agentId], ['A better name', 'bob']);
});

test('a handoff says what it waits for, to `approve` too, and withdrawing the one beneath warns', async () => {
  const ann = branchOf('ann', 'low');
  ok(ann.cli('claim', 'test/a.test.js'));
  ok(ann.git('rm', '-q', 'test/a.test.js'));
  ok(ann.git('commit', '-qm', 'Drop a test'));
  await handOff(ann);
  await work('bob', 'top', { 'src/top': 'top\n' }, 'low');
  assert.is(land().held.length, 1);
  await work('cy', 'free', { 'src/free': 'free\n' });
  const why = 'it builds on `low` (T1), which waits for approval';
  assert.is(ok(repo.cli('approve', 'T2')).stdout, `Nothing in \`T2\` needs approval.\nIt cannot land yet: ${why}.\n`);
  assert.ok(status().includes(`(waits: ${why})`));
  const onBoth = await bothSizes();
  await onBoth(async ({ go, shows, text }) => {
    await go('work');
    await shows('[data-stage=handed-off] li:first-child', /free.*no. 1/);
    await shows('[data-stage=handed-off] li', 'Waits: it builds on low (T1), which waits for approval');
    assert.not.match(await text('[data-stage=handed-off]'), 'no. 2');
  });
  await onBoth(async ({ press, shows }) => {
    await press('Withdraw low');
    await shows('dialog .warn', 'top (T2) builds on this work, so it cannot land without it');
  });
  assert.match(ok(ann.cli('handoff', '--withdraw')).stderr, '`top` (T2) builds on this work');
  await onBoth(async ({ submit, shows }) => {
    await submit();
    await shows('dialog .fault', 'has changed since you opened it');
    await shows('[data-stage=handed-off] li', 'Waits: it builds on low (T1), which was withdrawn');
  });
});

test('an agent that is stuck in a rebase comes first among many worktrees, and idle ones say so', async () => {
  const idle = [1, 2, 3, 4, 5, 6].map((number) => branchOf('ann', `idle-${number}`));
  const cy = branchOf('cy', 'stuck');
  ok(cy.commit({ 'src/stuck': 'one\n' }));
  assert.is.not(cy.git('rebase', '--exec', 'false', 'origin/main').code, 0);
  try {
    const onBoth = await bothSizes();
    await onBoth(({ shows }) => shows('#agents li:first-child', /cy.*in a rebase/));
    await onBoth(async ({ go, page, press, shows }) => {
      await go('work');
      await shows('#worktrees li:first-child', /stuck.*In the middle of a rebase/);
      await press(/^Show \d+ more/, '#worktrees');
      await shows('#worktrees li:has-text("idle-6") .badge', 'idle');
      await page.locator('#worktrees').scrollIntoViewIfNeeded();
    });
    const text = status();
    for (const row of [/AGENT.*\ncy .*in a rebase/, /BRANCH.*\nstuck /, /idle-6 .*idle; 0 ahead/])
      assert.match(text, row);
  } finally {
    for (const { cwd } of [cy, ...idle]) ok(repo.git('worktree', 'remove', '--force', cwd));
  }
});

test('search knows a landed file while the checkout is behind, and its holder by a worktree’s path and a line', async () => {
  const ann = await work('ann', 'landed', { 'src/landed.ts': 'new\n' });
  assert.is(land().landed.length, 1);
  assert.is(repo.out('ls-files', 'src/landed.ts'), '');
  ok(repo.as('bob').cli('claim', 'src/landed.ts'));
  const onBoth = await bothSizes();
  await onBoth(async ({ press, dialog, shows, lacks, text }) => {
    await press('Search');
    for (const typed of [ann.path('src/landed.ts'), 'src/landed.ts:12']) {
      await dialog.getByRole('searchbox').fill('');
      await lacks('dialog li');
      await dialog.getByRole('searchbox').fill(typed);
      await shows('[aria-label="Files found"] li', /^src\/landed.ts .*Held by bob/);
      assert.not.match(await text('dialog'), /not tracked|not claimed/);
    }
  });
});

test('a red base stays when the last handoff is withdrawn, and leaves when the base moves', async () => {
  const other = colleague();
  ok(other.commit({ 'src/hotfix': 'BAD\n' }));
  ok(other.git('push', '-q'));
  const ann = await work('ann', 'innocent', { 'src/innocent': 'a\n' });
  let onBoth;
  try {
    assert.is(land().stopped.kind, 'red-base');
    ok(ann.cli('handoff', '--withdraw'));
    assert.is(land().code, 0);
    onBoth = await bothSizes();
    await onBoth(({ shows }) => shows('[data-need=red-base]', /nothing can land.*land --dry-run/));
    assert.is(follow(repo, needs(repo)[0].command).code, 3);
    assert.is(repo.json('status').landing.stopped.kind, 'red-base');
  } finally {
    ok(other.commit({ 'src/hotfix': 'good\n' }));
    ok(other.git('push', '-q'));
    ok(repo.git('fetch', '-q'));
  }
  await onBoth(({ lacks }) => lacks('[data-need=red-base]'));
});

test('a dead agent’s item names its own worktree, not another agent’s that changed the same file', async () => {
  const [others, own] = [branchOf('bob', 'a-others'), repo.worktree('b-own', '--no-track', 'origin/main')];
  ok(others.commit({ 'src/bobs': 'b\n' }));
  others.write({ 'notes.txt': 'bob\n', 'more.txt': 'bob\n' });
  const script = '"$0" "$1" claim notes.txt more.txt && echo cy > notes.txt';
  ok(own.cli('run', 'cy', '--', 'sh', '-c', script, process.execPath, PROGRAM));
  const onBoth = await bothSizes();
  const said = `cy still holds notes.txt, and its run has ended with uncommitted changes in ${own.cwd}`;
  await onBoth(({ shows }) => shows('[data-need=dead-agent]', said));
});

test.run();
