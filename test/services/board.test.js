// Reading the board in real Chromium.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { claim as claimOperation } from '../../src/gates/operations.js';
import { runOperation } from '../../src/team/operation.js';
import { boardRig, SIZES } from '../support/board-page.js';
import { acting, halt, handoff, inStore, letter, minutesAgo, putWork, replace, task } from '../support/busy-team.js';
import { ok, refused } from '../support/sandbox.js';

const { repo, server, board } = await boardRig(test);
const claim = (id, paths, options) =>
  acting(repo.as(id), (workspace) => runOperation(claimOperation, workspace, { paths, ...options }, {}));
const deliver = (...letters) =>
  inStore(repo, async ({ mail }) => {
    for (const one of letters) await mail.deliver(one, [one.to]);
  });
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
/** Many messages for one inbox in one write. */
const load = (letters) =>
  inStore(repo, ({ mail }) => mail.load(letters.map((one, at) => ({ ...one, recipientId: one.to, sequence: at + 1 }))));
const notice = (text) => letter('(comunicate)', 'frontend', text, { type: 'notification' });

test('it shows the whole team, Needs you first, and loads nothing from outside', async () => {
  const { page, seen, text, checkAccess } = await board();
  assert.match(await text('main section'), /^Needs you \d.*Blocked task.*Halted review.*Request.*May I change/);
  assert.match(await text('[data-agent=backend]'), /backend .* dev · 1 claim Paginate the orders API/);
  assert.match(await text('#map'), /pages\/ frontend · 12 files claimed by qa \d+ minutes left/);
  assert.match(await text('[data-stage=working]'), 'T4 Test checkout end to end qa blocked after T2');
  assert.match(await text('[data-stage=handed-off]'), 'Index orders by date order-index backend no. 1');
  assert.match(await text('[data-stage=returned]'), 'It conflicts with main in deploy/app.yml');
  assert.match(await text('#conflicts'), /paging and scroll src\/types\/order.ts/);
  assert.match(await text('#worktrees'), 'paging 1 ahead, 0 behind');
  assert.match(await page.title(), /^\(\d\) shop · comunicate$/);
  await checkAccess();
  await page.emulateMedia({ colorScheme: 'dark' });
  await checkAccess();
  assert.equal([seen.requests.filter((url) => !url.startsWith(server.url)), seen.errors], [[], []]);
});

test('a refused commit names the holder and the way on, and is settled when it goes through', async () => {
  const { shows } = await board();
  const row = '#refusals [data-standing]:has-text("deploy/late.yml")';
  await claim('architect', ['deploy/late.yml'], { reason: 'renaming keys' });
  const devops = repo.as('devops');
  refused(devops.commit({ 'deploy/late.yml': 'a\n' }), 'claimed-by-other');
  await shows(row, /open.*Held by architect.*renaming keys.*Next step: comunicate send architect/);
  await inStore(repo, (store) => replace(store.claims, { claims: [] }));
  await shows(row, 'free to try again');
  ok(devops.git('commit', '-qm', 'late'));
  await shows(row, 'settled: went through');
  repo.out('reset', '-q', '--hard', 'HEAD~1');
});

test('a long message is read whole, undisturbed by 50 notices and a new post', async () => {
  const long = letter('qa', 'backend', `${'x'.repeat(3999)}🎉${'y'.repeat(4999)}`);
  await deliver(long);
  const { page, dialog, shows, press, text } = await board();
  await press(/xxx/, '#conversations');
  await dialog.getByLabel('Your reply').fill('half an answer');
  await dialog.locator('.content').evaluate((element) => getSelection().selectAllChildren(element));
  await load(times(50, (at) => notice(`claimed ${at} until 2030-01-02T12:04:05.678Z`)));
  await deliver(letter('backend', 'qa', 'a later post', { threadId: long.id }));
  // The dialog looks its thread up by itself, so it can be an update ahead of the lists.
  for (const place of ['dialog', '#conversations']) await shows(place, 'a later post');
  await shows('#notices h2', '50');
  assert.is(await page.evaluate(() => getSelection().toString()), long.content);
  assert.is(await dialog.getByLabel('Your reply to qa').inputValue(), 'half an answer');
  assert.match(await text('#conversations'), /^Conversations 4 .*a later post.*Added/);
  assert.match(await text('#notices'), /claimed 49 until Jan \d, 2030/);
  await page.keyboard.press('Escape');
  await shows('#conversations button:focus', 'a later post');
});

test('an old thread and many refusals have true counts, and the rest can be reached', async () => {
  const first = letter('qa', 'architect', 'post 0', { minutes: 99 });
  const posts = times(4, (at) =>
    letter('qa', 'architect', `post ${at + 1}`, { threadId: first.id, minutes: at < 3 ? 90 - at : 0 }),
  );
  await load([first, ...posts, ...times(600, (at) => ({ ...notice(`notice ${at}`), sentAt: minutesAgo(30) }))]);
  const entry = { at: minutesAgo(0), actor: 'architect', door: 'hook', action: 'push', outcome: 'refused' };
  await inStore(repo, ({ audit }) =>
    audit.load(times(56, () => ({ ...entry, violations: [{ rule: 'push-not-allowed' }] }))),
  );
  const total = (await inStore(repo, ({ audit }) => audit.recent(1000, ({ outcome }) => outcome === 'refused'))).length;
  const { page, shows, lacks, press } = await board();
  await shows('#conversations li', /post 4.*5 messages/);
  await shows('#refusal-list h2', `Refusals ${total}`);
  for (const _ of [1, 2]) await press(/^Show \d+ more/, '#refusal-list');
  await lacks('#refusal-list .more');
  assert.is(await page.locator('#refusals [data-standing]').count(), total);
  await press(/^Show 50 more of 597/, '#notices');
  await shows('#notices .more', 'of 547');
});

test('a task is followed through each stage, and the finished ones are listed, cancelled apart', async () => {
  const { shows, lacks, press, text } = await board();
  const set = (status, ...handoffs) =>
    inStore(repo, async (store) => {
      const tasks = [
        { ...task('T1', 'Paging', status, 'backend'), branch: 'paging' },
        task('T2', 'Dropped', 'cancelled'),
      ];
      await putWork(
        store,
        tasks,
        handoffs.map((more) => handoff('backend', 'paging', 'Paging', { workTaskId: 'T1', ...more })),
      );
    });
  const steps = {
    'to-do': ['open'],
    working: ['in_progress'],
    'handed-off': ['in_progress', {}],
    shipped: ['in_progress', { shippedAt: minutesAgo(1) }],
    landed: ['done', { landedAt: minutesAgo(0) }],
  };
  for (const [stage, step] of Object.entries(steps)) {
    await set(...step);
    await shows(`[data-stage=${stage}] li`, 'T1 Paging');
    await lacks(`[data-stage]:not([data-stage=${stage}]) li`);
  }
  await press('1 cancelled');
  await shows('dialog li', 'T2 Dropped');
  await press('Close');
  await press('1 done');
  await press(/T1 Paging/, 'dialog');
  await shows('dialog dl', 'landed');
  assert.not.match(await text('dialog'), 'Dropped');
});

test('by keyboard: search finds a file’s holder, a task and a message, and an agent is chosen', async () => {
  const { page, shows, lacks, dialog, checkAccess } = await board();
  const { keyboard } = page;
  await keyboard.press('/');
  await page.waitForSelector('[type=search]:focus');
  await keyboard.type('pages/file-3');
  await shows('dialog li', /src\/web\/pages\/file-3.ts.*frontend.*Held by qa through src\/web\/pages/);
  await dialog.getByRole('searchbox').fill('CURSOR');
  for (const text of ['adding the cursor fields', 'Document the cursor format', 'nextCursor'])
    await shows('dialog li', text);
  await checkAccess();
  await dialog.getByRole('button', { name: 'Close' }).press('Enter');
  await lacks('dialog');
  await page.locator('[data-agent=devops]').focus();
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await shows('#chosen', 'frontend');
  assert.equal(await page.locator('#claim-list .path').allInnerTexts(), ['package.json']);
  await checkAccess();
  await keyboard.press('Escape');
  await shows('#claim-list h2', '3');
});

test('markup in a message, a reason, a path, a task or a finding shows as text', async () => {
  const markup = (name) => `<img src=x onerror=document.title=1><i>${name}`;
  await claim('backend', [markup('path'), 'a\u202egnp.sh'], { reason: `"><script>${markup('reason')}` });
  await claim('frontend', [markup('path')]);
  await deliver(letter('backend', 'frontend', markup('message')));
  await inStore(repo, async (store) => {
    await replace(store.tasks, { tasks: [task('T1', markup('task'), 'in_progress', 'backend')] });
    await replace(store.reviews, { attempts: [halt('backend', markup('branch'), { message: markup('finding') })] });
  });
  const { page, seen, shows, press } = await board();
  const places = {
    map: ['path'],
    claims: ['path', 'reason'],
    refusals: ['path'],
    messages: ['message'],
    work: ['task'],
    needs: ['task', 'branch', 'finding'],
  };
  for (const [id, names] of Object.entries(places)) for (const name of names) await shows(`#${id}`, markup(name));
  await shows('#map', 'a\\u202egnp.sh');
  await press(/<i>message/);
  await shows('dialog', markup('message'));
  assert.is(await page.locator('main :is(img, i, script)').count(), 0);
  assert.equal(seen.errors, []);
});

test('on a phone with 60 claims, each place is one touch away, and a halt is told to one who has scrolled', async () => {
  await inStore(repo, (store) => replace(store.reviews, { attempts: [] }));
  await claim('devops', [`a/${'long'.repeat(50)}.ts`], { reason: 'why'.repeat(100), minutes: 200 });
  await claim(
    'devops',
    times(56, (at) => `src/api/new-${at}.ts`),
    { reason: 'splitting', minutes: 149 },
  );
  const { page, go, shows, press, checkAccess } = await board(SIZES.phone);
  const top = async (selector) => (await page.locator(selector).first().boundingBox()).y;
  const small = () =>
    [...document.querySelectorAll('a, button')]
      .filter((one) => one.offsetHeight > 0 && one.offsetHeight < 44)
      .map((one) => one.outerHTML);
  for (const place of ['work', 'messages', 'refusals', 'needs', 'claims']) {
    await go(place);
    await page.waitForSelector(`#${place}:focus`);
    assert.ok((await top(`#${place} li`)) < 300, place);
    assert.equal(await page.evaluate(small), []);
    await checkAccess();
  }
  await shows('#claim-list li', /2 hours 2[89] minutes left · splitting/);
  for (const _ of [1, 2]) await press(/^Show/, '#claim-list');
  await checkAccess();
  await page.evaluate(() => scrollTo(0, 3000));
  const halted = { ...halt('qa', 'tests', { message: 'no' }), haltedAt: minutesAgo(0) };
  await inStore(repo, (store) => replace(store.reviews, { attempts: [halted] }));
  await shows('#calling', 'Newest: halted review, qa');
  assert.ok((await top('#calling')) >= 0 && (await page.evaluate(() => scrollY)) > 2000);
});

test.run();
