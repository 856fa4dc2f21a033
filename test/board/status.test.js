import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { statusText } from '../../src/person/wording.js';
import { busyTeam } from '../support/busy-team.js';
import { emptyFolder, guarded, MARKER, ok, PROGRAM } from '../support/sandbox.js';
import { started, stopAll } from '../support/serve.js';

const busy = await busyTeam();
test.after.each(stopAll);

test('status shows agents, claims, tasks, halts and refusals', () => {
  const { stdout } = ok(busy.cli('status'));
  assert.match(stdout, /of 5 agents active, 3 claims, 4 unfinished tasks, 1 halted review, 2 waiting for a person\n/);
  assert.match(stdout, /backend +dev +active, .* ago +T2 Paginate the orders API\n/);
  assert.match(stdout, /architect +architect +inactive, never seen +1 unread\n/);
  assert.match(stdout, /src\/types\/order.ts +backend +2\d minutes +adding the cursor fields\n/);
  assert.match(stdout, /T4 +blocked, after T2 +qa/);
  assert.match(stdout, /checkout-tests[^$]*'cart' is not defined[^$]*review --reset/);
  assert.match(stdout, /qa +commit +src\/api\/orders.ts \[unclaimed-file\]/);
});

test('anyone may run it, and it holds no message text, no token and no way around a halt', () => {
  const stranger = busy.with(MARKER);
  const overview = stranger.json('status');
  assert.equal(Object.keys(overview), [
    'now',
    'needsYou',
    'allowances',
    'agents',
    'runs',
    'claims',
    'tasks',
    'finishedTasks',
    'base',
    'worktrees',
    'conflicts',
    'halts',
    'handoffs',
    'landing',
    'refusals',
  ]);
  assert.equal(
    overview.agents.map(({ taskId }) => taskId),
    [null, 'T2', null, 'T3', 'T4'],
  );
  assert.equal(
    overview.refusals.map(({ actor }) => actor),
    ['frontend', 'qa'],
  );
  assert.not.match(
    JSON.stringify(overview) + ok(stranger.cli('status')).all,
    /nextCursor|staging|Hash|[0-9a-f]{32}|--reset/,
  );
});

test('with no agents it says what to do', () => {
  assert.match(ok(emptyFolder().cli('status')).stdout, /No agents yet.*create-agent backend/);
});

test('on a short screen the longest sections give up rows, and say so', () => {
  const overview = busy.json('status');
  overview.claims = Array(40).fill(overview.claims[0]);
  const text = statusText(overview, { shell: { program: 'comunicate' }, evidence: {} }, 23);
  assert.ok(text.split('\n').length <= 23);
  assert.match(text, /Claims \(\d+ more not shown\)/);
  assert.match(text, /qa +qa +halted[^$]*T4 +blocked[^$]*unclaimed-file/);
});

test('--watch --json prints a line for each change, an expiry too, and outlives a damaged store', async () => {
  const repo = guarded({ hooks: false });
  const watch = started(repo, ['status', '--watch', '--json']);
  const latest = () => (watch.stdout.endsWith('\n') ? JSON.parse(watch.stdout.trimEnd().split('\n').at(-1)) : {});
  await watch.until(() => latest().claims?.length === 0);
  ok(repo.as('backend').cli('claim', 'a.txt', '--reason', 'red \x1b[31m \u009b'));
  await watch.until(() => latest().claims?.[0]?.reason === 'red \x1b[31m \u009b');
  assert.not.match(watch.stdout, /(?!\n)\p{Cc}/u);

  const file = '.git/comunicate/registry/claims.json';
  const sound = JSON.parse(repo.read(file));
  repo.write({ [file]: '{' });
  await watch.until(() => latest().error?.message.includes('claims.json'));
  sound.claims[0].expiresAt = new Date(Date.now() + 3000).toISOString();
  repo.write({ [file]: JSON.stringify(sound) });
  await watch.until(() => latest().claims?.length === 0);
  await watch.stop();
});

test('--watch on a terminal redraws one screen, and gives the terminal back', async () => {
  const repo = guarded({ hooks: false }).write({
    '../terminal.cjs': 'Object.assign(process.stdout, { isTTY: true, rows: 20 });',
  });
  const watch = started(repo, ['status', '--watch'], [process.execPath, '-r', '../terminal.cjs', PROGRAM]);
  await watch.until(() => watch.stdout.includes('0 claims'));
  ok(repo.as('backend').cli('claim', 'a.txt', '--reason', 'title \x1b]0;x\x07'));
  await watch.until(() => watch.stdout.includes('title \\u001b]0;x\\u0007'));
  assert.ok(watch.stdout.startsWith('\x1b[?1049h'));
  const code = await watch.stop();
  // Windows ends a process without asking it.
  if (process.platform !== 'win32') assert.equal([code, watch.stdout.slice(-8)], [0, '\x1b[?1049l']);
});

test.run();
