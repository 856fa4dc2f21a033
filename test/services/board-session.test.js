// Signing in and out, and a store or a server that goes away, in real Chromium.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { boardRig } from '../support/board-page.js';
import { guarded } from '../support/sandbox.js';
import { feed, serving } from '../support/serve.js';

const { repo, server, board, blank } = await boardRig(test);

test('the admin token opens it from the keyboard, and an agent’s does not', async () => {
  const { page, shows, checkAccess } = await blank();
  await page.goto(server.url);
  await page.waitForSelector('#token:focus');
  await page.keyboard.type(`${repo.tokens.backend}\n`);
  await shows('.fault', 'not the admin token');
  await checkAccess();
  await page.keyboard.type(` ${repo.adminToken} \n`);
  await shows('#connection', 'Live');
});

test('damage is told in view, with its cause and remedy, also after a reload', async () => {
  const { page, shows } = await board();
  const file = '.git/comunicate/registry/agents.json';
  const sound = repo.read(file);
  await page.evaluate(() => scrollTo(0, 900));
  try {
    repo.write({ [file]: '[' });
    await shows('#stale', /Last read .*agents.json/);
    assert.ok((await page.locator('#stale').boundingBox()).y >= 0);
    await page.reload();
    await shows('#failure', /agents.json.*doctor/);
  } finally {
    repo.write({ [file]: sound });
  }
  await shows('#connection', 'Live');
});

test('signing out is told to another tab, and ends the pass', async () => {
  const first = await board();
  const second = await blank(first.page.context());
  await second.page.goto(server.url);
  await second.shows('#connection', 'Live');
  const ended = first.page.waitForResponse((response) => response.request().method() === 'DELETE');
  await first.press('Sign out');
  await second.shows('.fault', 'You signed out in another tab');
  await ended;
  assert.is((await feed(server, first.pass)).status, 401);
  assert.not.match(await first.text('body'), 'backend');
});

test('signing out while offline says that the pass was not ended, and ends it later', async () => {
  const { page, pass, press, shows } = await board();
  await page.context().setOffline(true);
  await press('Sign out');
  await shows('.fault', 'the pass was not ended');
  await page.context().setOffline(false);
  await shows('.fault', 'The pass has been ended now');
  assert.is((await feed(server, pass)).status, 401);
});

test('a link opens an empty board once, and a new admin token and a new server are each named', async () => {
  const empty = guarded({ hooks: false, agents: {} });
  const own = await serving(empty);
  const [{ page, shows }, other] = [await blank(), await blank()];
  await page.goto(own.link);
  await shows('#connection', 'Live');
  await page.reload();
  await shows('#agents', 'create-agent backend --domain src/api');
  assert.is(page.url(), own.url);
  await other.page.goto(own.link);
  await other.shows('.fault', 'used already');

  const { adminToken } = empty.json('rotate-token', '--admin');
  await shows('.fault', 'the admin token changed');
  await page.fill('#token', adminToken);
  await page.keyboard.press('Enter');
  await shows('#connection', 'Live');
  await own.stop();
  await shows('#stale', 'the server does not answer');
  const again = await serving(empty, '--port', String(own.port));
  await shows('.fault', 'the server started again');
  await page.goto(again.link);
  await shows('#connection', 'Live');
});

test.run();
