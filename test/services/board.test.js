// The board in real Chromium.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { launchChromium } from '../support/browser.js';
import { busyTeam, halt, inStore, letter, replace, task } from '../support/busy-team.js';
import { guarded, ok, refused } from '../support/sandbox.js';
import { serving, stopAll } from '../support/serve.js';

const browser = await launchChromium();
const busy = await busyTeam();
test.after.each(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  await stopAll();
});
test.after(() => browser.close());

async function newPage(options) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const seen = { requests: [], errors: [] };
  page.on('request', (request) => seen.requests.push(request.url()));
  page.on('pageerror', (error) => seen.errors.push(error.message));
  const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
  return { page, seen, shows };
}

async function board(repo, options) {
  const server = await serving(repo);
  const opened = await newPage(options);
  await opened.page.goto(server.link);
  await opened.shows('#connection', 'Live');
  return { server, ...opened };
}

test('it shows the whole team, and loads nothing from outside', async () => {
  const { page, server, seen } = await board(busy);
  const text = async (selector) => (await page.innerText(selector)).replace(/\s+/g, ' ');
  assert.match(await text('[data-agent=backend]'), 'backend active dev · 1 claim Paginate the orders API');
  assert.match(await text('#map'), /pages\/ frontend · 12 files claimed by qa 5\d min left/);
  assert.match(await text('#tasks'), 'T4 Test checkout end to end · after T2 qa blocked');
  assert.match(await text('#halts'), 'qa stopped on checkout-tests');
  assert.match(await text('#threads'), /backend to frontend .* 2 messages/);
  assert.match(await text('#refusals'), /claimed-by-other src\/types\/order.ts.*unclaimed-file src\/api\/orders.ts/);
  assert.is(await page.title(), '(1 halted) shop · comunicate');
  assert.is(page.url(), server.url);
  assert.equal(
    seen.requests.filter((url) => !url.startsWith(server.url)),
    [],
  );
  assert.equal(seen.errors, []);
});

test('a new claim appears without a reload, and goes when it is released', async () => {
  const { page, server, seen, shows } = await board(busy);
  ok(busy.as('devops').cli('claim', 'README.md', '--reason', 'the deploy steps'));
  await shows('#claims li', 'the deploy steps');
  await shows('#map .tile[data-claimed]', 'README.md');
  ok(busy.as('devops').cli('release'));
  await page.getByText('the deploy steps').waitFor({ state: 'detached' });
  assert.is(seen.requests.filter((url) => url.split('#')[0] === server.url).length, 1);
});

test('markup in a message, a reason, a file name, a task or a finding shows as text', async () => {
  const markup = (name) => `<img src=x onerror=document.title=1><i>${name}`;
  const repo = guarded({ hooks: false, files: { [`${markup('file')}.txt`]: '', 'a\u202egnp.sh': '' } });
  const { page, seen, shows } = await board(repo);
  ok(repo.as('backend').cli('claim', markup('path'), '--reason', `"><script>${markup('reason')}`));
  refused(repo.as('frontend').cli('claim', markup('path')), 'claimed-by-other');
  await inStore(repo, async (store) => {
    await store.mail.deliver(letter('backend', 'frontend', markup('message')), ['frontend']);
    await replace(store.tasks, { tasks: [task('T1', markup('task'), 'in_progress', 'backend')] });
    await replace(store.reviews, { attempts: [halt('backend', markup('branch'), { message: markup('finding') })] });
  });
  const places = {
    map: ['file', 'path'],
    claims: ['path', 'reason'],
    refusals: ['path'],
    threads: ['message'],
    tasks: ['task'],
    agents: ['task'],
    halts: ['branch', 'finding'],
  };
  for (const [id, names] of Object.entries(places)) for (const name of names) await shows(`#${id}`, markup(name));
  await shows('#map', 'a\\u202egnp.sh');
  assert.is(await page.locator('main :is(img, i, script)').count(), 0);
  assert.equal(seen.errors, []);
});

test('by keyboard: sign in, choose an agent, open a thread, and keep one’s place through an update', async () => {
  const server = await serving(busy);
  const { page, shows } = await newPage();
  const { keyboard } = page;
  const tabTo = async (selector) => {
    for (let presses = 0; presses < 40 && !(await page.locator(`${selector}:focus`).count()); presses++) {
      await keyboard.press('Tab');
    }
    assert.is(await page.locator(`${selector}:focus`).count(), 1, selector);
  };
  await page.goto(server.url);
  await page.waitForSelector('#token:focus');
  await keyboard.type(`${busy.tokens.backend}\n`);
  await shows('#sign-in-fault', 'not the admin token');
  await keyboard.type(` ${busy.adminToken} \n`);
  await shows('#connection', 'Live');

  await tabTo('[data-agent=qa]');
  await keyboard.press('Enter');
  assert.equal(await page.locator('#claims .path').allInnerTexts(), ['src/web/pages']);
  assert.is(await page.locator('[data-agent=qa][aria-pressed=true]:focus').count(), 1);
  await keyboard.press('Escape');
  assert.is(await page.locator('#claims .path').count(), 3);

  await tabTo('#threads summary:has-text("Added")');
  await keyboard.press('Enter');
  await inStore(busy, ({ mail }) => mail.deliver(letter('qa', 'devops', 'a later thread'), ['devops']));
  await shows('#threads', 'a later thread');
  assert.match(await page.innerText('.thread[open]:has(summary:focus)'), 'nextCursor');
});

test('at phone width nothing runs off the side, and dark is dark', async () => {
  ok(busy.as('devops').cli('claim', `a/${'long'.repeat(50)}.ts`, '--reason', 'why'.repeat(100)));
  const { page } = await board(busy, { viewport: { width: 320, height: 640 }, colorScheme: 'dark' });
  for (const summary of await page.locator('summary').all()) await summary.click();
  assert.is(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  const red = (property) =>
    page.evaluate((name) => Number(/\d+/.exec(getComputedStyle(document.body)[name])), property);
  assert.ok((await red('backgroundColor')) < 50 && (await red('color')) > 200);
  await page.emulateMedia({ colorScheme: 'light' });
  assert.ok((await red('backgroundColor')) > 200 && (await red('color')) < 50);
});

test('an empty board says what to do, a reload stays signed in, and a used link lets nobody else in', async () => {
  const { page, server, shows } = await board(guarded({ hooks: false, agents: {} }));
  await page.reload();
  await shows('#agents', 'create-agent backend --domain src/api');
  const other = await newPage();
  await other.page.goto(server.link);
  await other.shows('#sign-in-fault', 'used already');
  await page.click('#sign-out');
  assert.is(await page.textContent('#map'), '');
  await page.reload();
  assert.ok(await page.waitForSelector('#token:focus'));
});

test('it says when it is out of date, and when the server has started again', async () => {
  const repo = guarded({ hooks: false });
  const { page, server, shows } = await board(repo);
  const file = '.git/comunicate/registry/tasks.json';
  const sound = repo.read(file);
  repo.write({ [file]: '[' });
  await shows('#failure', 'tasks.json');
  repo.write({ [file]: sound });
  await shows('#connection', 'Live');
  await server.stop();
  await shows('#connection', 'Reconnecting');
  const again = await serving(repo, '--port', String(server.port));
  await shows('#sign-in-fault', 'signed out');
  await page.goto(again.link);
  await shows('#connection', 'Live');
  assert.is(await page.locator('.agent').count(), 3);
});

test.run();
