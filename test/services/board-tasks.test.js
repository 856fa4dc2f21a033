// The morning after a real `work`, at both sizes: workers, attempts, logs, the report and diffs.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { backlogTeam } from '../support/backlog.js';
import { boardRig } from '../support/board-page.js';
import { handOff } from '../support/land.js';
import { ok } from '../support/sandbox.js';

const SECRET = 'correct-horse-battery';
const speak = (text) => `say '"type":"assistant","message":{"content":[{"type":"text","text":"${text}"}]}'`;
const team = backlogTeam([], {
  name: 'claude',
  config: { open: ['src'], protected: ['ci.yml'] },
  files: { 'ci.yml': 'on: push\n', 'src/old.txt': 'kept\n', 'src/gone.txt': 'gone\n' },
});
const { repo } = team;
async function offer(agentId, branch, files) {
  const author = repo.worktree(branch, '--no-track', 'origin/main').as(agentId);
  ok(author.commit(files));
  await handOff(author);
}
const { bothSizes } = await boardRig(test, () => repo);

test('a worker is followed live, and then its attempts, cost, logs and the report are read', async () => {
  repo.write({ '.env': `SHOP_TOKEN=${SECRET}\n` });
  team.add('Page the list', ['echo BAD > src/T1.txt; finish; costs 0.25', 'usual; costs 0.5']);
  const noise = `seq 300000; ${speak(`The key is ${SECRET}`)}; ${speak('Reading <b>pay.ts')}`;
  team.add('Call the bank', [`${noise}; await go; ${speak('I found no bank')}; await end; exit 1`, 'exit 1']);
  const { ended } = team.begin('--agents', '1', '--attempts', '2');
  const onBoth = await bothSizes();
  await onBoth(({ shows }) => shows('[data-agent=worker-1]', /Call the bank.*T2, attempt 1.*Reading <b>pay.ts/));
  assert.match(ok(repo.cli('status')).stdout, /At work\n.*\nworker-1 +T2 +1 .*Reading <b>pay.ts/);
  await onBoth(async ({ go, press, shows, text }) => {
    await go('work');
    await press(/^T2 /, '#stages');
    await shows('.attempts', /running.*Reading <b>pay.ts/);
    await press('Log of attempt 1');
    await shows('.log', /The key is \*\*\*.*Reading <b>pay.ts/s);
    const log = await text('.log');
    assert.ok(log.length <= 40_000);
    assert.not.match(log, /session_id|horse/);
  });
  team.mark('go');
  await onBoth(async ({ shows, dialog }) => {
    await shows('.log', 'I found no bank');
    assert.ok(await dialog.evaluate((one) => one.scrollHeight - one.scrollTop - one.clientHeight < 2));
  });
  team.mark('end');
  assert.is((await ended).code, 1);

  await onBoth(async ({ page, press, shows, lacks }) => {
    await press('Close', 'dialog:has(.log)');
    await lacks('.log');
    await shows('.attempts', /2\. worker-1 crashed.*exited with code 1/);
    await page.getByRole('button', { name: 'Retry…' }).waitFor();
  });
  await onBoth(async ({ press, shows }) => {
    await press('Close', 'dialog');
    await press('Report');
    await shows(
      'dialog',
      /1 of 2 tasks landed.*4 attempts.*\$0\.\d\d.*T2 Call the bank.*used 2 attempts.*T1 Page the list landed/,
    );
  });
  await onBoth(async ({ page, press, shows }) => {
    await press(/^T1 /, 'dialog');
    await shows('.attempts summary', /200 tokens · \$0\.\d\d/);
    await shows('dialog ins', 'T1');
    await page.locator('.history summary').click();
    await shows('.history', /landed.*handed off.*returned.*checks-failed.*started/);
  });
});

test('a diff marks its files, stays text, and is usable at 20,000 lines', async () => {
  const ann = repo.worktree('large', '--no-track', 'origin/main').as('ann');
  ok(repo.cli('allow', 'ann', 'ci.yml'));
  ok(ann.cli('claim', 'notes.md'));
  ok(ann.git('rm', '-q', 'src/gone.txt'));
  ok(ann.git('mv', 'src/old.txt', 'src/<img src=x>.txt'));
  const large = Array.from({ length: 20_000 }, (_, at) => `line ${at + 1}\n`).join('');
  const notes = `<script>alert(1)</script>\nleft\u202eright ${'wide'.repeat(100)}\n`;
  ok(ann.commit({ 'ci.yml': 'on: never\n', 'notes.md': notes, 'src/z-large.txt': large }));
  const { taskId } = await handOff(ann);
  const onBoth = await bothSizes();
  await onBoth(async ({ page, go, press, shows, dialog }) => {
    await go('work');
    await press(new RegExp(`^${taskId} `), '#stages');
    await shows('.diff', /5 files: 2 added, 1 deleted, 1 changed, 1 renamed. \+20,003 −2/);
    assert.equal(
      (await page.locator('.file summary').allTextContents()).map((row) => row.replace(/\s+/g, ' ')),
      [
        'ci.yml changed protected outside its domain +1 −1',
        'notes.md added outside its domain +2 −0',
        'src/old.txt → src/<img src=x>.txt renamed +0 −0',
        'src/gone.txt deleted +0 −1',
        'src/z-large.txt added +20,000 −0',
      ],
    );
    await shows('ins mark', 'never');
    await shows('ins', '<script>alert(1)</script>');
    await shows('ins', 'left\\u202eright');
    assert.is(await dialog.locator('img, script').count(), 0);
    assert.is(await dialog.locator('ins').count(), 303);
  });
  await onBoth(async ({ page, press, dialog, shows }) => {
    await dialog.locator('button.more').click();
    await shows('[data-after="20000"]', 'line 20000');
    // Lines far out of view cost no layout, and the choices stay in view.
    const isDrawn = (line) => line.checkVisibility({ contentVisibilityAuto: true });
    assert.is(await page.locator('[data-after="10000"]').evaluate(isDrawn), false);
    const { y, height } = await page.locator('.choices').boundingBox();
    assert.ok(y + height <= page.viewportSize().height);
    await page.locator('summary:has(.counts)').last().click();
    await page.locator('[data-after="20000"]').waitFor({ state: 'detached' });
    await press('Send back…');
    assert.is(await page.evaluate(() => document.activeElement.name), 'note');
  });
});

test('a revert that conflicts names what was built on the task, and can be tried again from its own task', async () => {
  await offer('bob', 'first', { 'src/list.txt': 'two\n' });
  assert.is(team.land().landed.length, 1);
  await offer('cy', 'second', { 'src/list.txt': 'three\n' });
  assert.is(team.land().landed.length, 1);
  const onBoth = await bothSizes();
  await onBoth(async ({ go, press, submit, shows }) => {
    await go('work');
    await press(/^T1 /, '[data-stage=landed]');
    await press('Revert…');
    await submit();
    await shows('dialog .fault', /built on T1: T2.*src\/list.txt.*\[merge-conflict\]/);
  });
  await onBoth(async ({ go, press, shows }) => {
    await press('Close', 'dialog');
    await go('needs');
    await press('Unblock');
    await press('Revert…');
    await shows('dialog form', 'takes T1 back');
  });
});

test.run();
