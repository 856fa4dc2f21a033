// One repository, one server and one browser for a whole file of board tests. Each test starts from the same store.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { launchChromium } from './browser.js';
import { busyDay, inStore, replace } from './busy-team.js';
import { serving, stopAll } from './serve.js';

const AXE = readFileSync(
  createRequire(new URL('../tools/package.json', import.meta.url)).resolve('axe-core/axe.min.js'),
  'utf8',
);
const RESTORED = ['claims', 'tasks', 'reviews', 'handoffs', 'landing', 'needs', 'allowances', 'runs'];

let pictures = 0;

export const SIZES = {
  desktop: { viewport: { width: 1280, height: 800 } },
  phone: { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, colorScheme: 'dark' },
};

/** A page, with what tests do on it. A phone is worked by touch. */
function driven(page, { hasTouch }) {
  page.setDefaultTimeout(60_000);
  const seen = { requests: [], errors: [] };
  page.on('request', (request) => seen.requests.push(request.url()));
  page.on('pageerror', (error) => seen.errors.push(error.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && seen.errors.push(message.text()));
  const use = (locator) => (hasTouch ? locator.tap() : locator.click());
  const dialog = page.locator('dialog').last();
  return {
    page,
    seen,
    dialog,
    shows: (selector, text) => page.locator(selector, { hasText: text }).first().waitFor({ state: 'attached' }),
    lacks: (selector, text) => page.locator(selector, { hasText: text }).first().waitFor({ state: 'detached' }),
    text: async (selector) => (await page.innerText(selector)).replace(/\s+/g, ' '),
    go: (place) => use(page.locator(`nav a[href="#${place}"]`)),
    press: (name, within = 'body') =>
      use(
        page
          .locator(within)
          .getByRole('button', { name, exact: typeof name === 'string' })
          .first(),
      ),
    submit: () => use(dialog.locator('[type=submit]')),
    /** What axe-core finds, and anything that runs off the side. `SCREENSHOTS` names a folder for a picture of each check. */
    async checkAccess() {
      const name = `${path.basename(process.argv[1], '.test.js')}-${++pictures}.png`;
      if (process.env.SCREENSHOTS) await page.screenshot({ path: path.join(process.env.SCREENSHOTS, name) });
      if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
      assert.equal(
        violations.flatMap(({ id, nodes }) =>
          nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
        ),
        [],
      );
      const overflow = () =>
        [document.documentElement, ...document.querySelectorAll('dialog')].filter(
          (one) => one.scrollWidth > one.clientWidth,
        ).length;
      assert.is(await page.evaluate(overflow), 0);
    },
  };
}

export async function boardRig(test, build = busyDay) {
  const started = Date.now();
  const repo = await build();
  const [server, browser] = await Promise.all([serving(repo), launchChromium()]);
  const first = await inStore(repo, async (store) => ({
    states: await Promise.all(RESTORED.map((name) => store[name].read())),
    mail: await store.mail.everything(),
  }));
  // Opening a window costs Chromium more than a test does, so there is one for each size, emptied after each test.
  const [windows, used, extra] = [new Map(), [], []];
  test.after.each(async () => {
    await Promise.all(extra.splice(0).map((one) => one.close()));
    for (const { page, seen } of new Set(used.splice(0))) {
      await page.context().setOffline(false);
      await page.evaluate(() => localStorage.clear());
      await page.goto('about:blank');
      seen.errors.length = 0;
    }
    await inStore(repo, async (store) => {
      for (const [at, name] of RESTORED.entries()) await store[name].update(() => ({ state: first.states[at] }));
      // However slow the tests are, no claim ends during them, and no handoff is stranded.
      const later = (time) => new Date(Date.parse(time) + Date.now() - started).toISOString();
      const claims = first.states[0].claims.map((claim) => ({ ...claim, expiresAt: later(claim.expiresAt) }));
      await replace(store.claims, { claims });
      const tasks = first.states[1].tasks.map((task) => ({ ...task, updatedAt: later(task.updatedAt) }));
      await replace(store.tasks, { tasks });
      await store.mail.clear();
      await store.mail.load(first.mail);
    });
  });
  test.after(() => Promise.all([browser.close(), stopAll()]));

  const rig = {
    repo,
    server,
    /** An empty page: in a browser of its own, or as another tab of `context`. */
    async blank(context, size = SIZES.desktop) {
      const page = await (context ? context.newPage() : browser.newPage(size));
      extra.push(page);
      return driven(page, size);
    },
    /** A page that is signed in and live. */
    async board(size = SIZES.desktop) {
      if (!windows.has(size)) windows.set(size, driven(await (await browser.newContext(size)).newPage(), size));
      const opened = windows.get(size);
      used.push(opened);
      await opened.page.emulateMedia({ colorScheme: size.colorScheme ?? 'light' });
      await opened.page.goto(`${server.url}#code=${repo.adminToken}`);
      await opened.shows('#connection', 'Live');
      return { ...opened, pass: await opened.page.evaluate(() => localStorage.getItem('comunicate pass /')) };
    },
    /** Opens a page of each size. The function that it returns runs steps on both, and then checks their access. */
    async bothSizes() {
      const pages = [await rig.board(SIZES.desktop), await rig.board(SIZES.phone)];
      return async (steps) => {
        for (const on of pages) {
          await steps(on);
          await on.checkAccess();
          assert.equal(on.seen.errors, []);
        }
      };
    },
  };
  return rig;
}
