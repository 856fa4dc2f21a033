// Each action of the board in real Chromium, with a mouse on a desktop and by touch on a phone.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { askApproval } from '../../src/gates/push.js';
import { recordEvent } from '../../src/tasks/events.js';
import { boardRig, SIZES } from '../support/board-page.js';
import { acting, handoff, inStore, minutesAgo, putWork, replace } from '../support/busy-team.js';

const { repo, board } = await boardRig(test);
const stored = (name) => inStore(repo, (store) => store[name].read());
const lastMail = async (recipientId) => (await inStore(repo, ({ mail }) => mail.search({ recipientId }, 1)))[0];

/** Submits the open dialog, once it has passed axe-core, and checks what the page and the log then say. */
async function settle({ dialog, checkAccess, submit, shows, lacks, seen }, told, action) {
  await dialog.locator('[type=submit]').waitFor();
  await checkAccess();
  const started = new Date().toISOString();
  await submit();
  await shows('#told', told);
  await lacks('dialog');
  const [entry] = await inStore(repo, ({ audit }) => audit.recent(1, (one) => one.at >= started));
  assert.equal([entry.actor, entry.door, entry.action, entry.outcome], ['(person)', 'board', action, 'allowed']);
  assert.equal(seen.errors, []);
}

for (const [name, size] of Object.entries(SIZES)) {
  test(`${name}: a reply answers a request`, async () => {
    const on = await board(size);
    await on.press('Read and reply');
    await on.dialog.getByLabel('Your reply to devops').fill('Use the <b>shared</b> one.');
    await settle(on, 'Sent to devops', 'send');
    await on.lacks('[data-need=request]');
    const { senderId, content, replyTo } = await lastMail('devops');
    assert.equal([senderId, content, Boolean(replyTo)], ['(person)', 'Use the <b>shared</b> one.', true]);
    assert.is(await on.page.evaluate(() => document.activeElement.closest('.place')?.id), 'needs');
  });

  test(`${name}: a path is allowed, shown while it lasts, and taken back`, async () => {
    const on = await board(size);
    await on.press('Allow', '#needs');
    await on.dialog.getByLabel('minutes').fill('0');
    await on.submit();
    await on.shows('dialog .fault', 'must be more than 0');
    await on.dialog.getByLabel('minutes').fill('150');
    await settle(on, 'devops may change .github/workflows/ci.yml', 'allow');
    await on.shows('#allowances', /ci.yml 2 hours (29|30) minutes left/);
    await on.lacks('[data-need=request]');
    await on.press(/^End the allowance/);
    await settle(on, 'may no longer change', 'allow --revoke');
    assert.equal((await stored('allowances')).allowances, []);
  });

  test(`${name}: a request is dismissed, and a task unblocked`, async () => {
    const on = await board(size);
    await on.press('Dismiss');
    await settle(on, 'Dismissed', 'inbox --dismiss');
    await on.press('Unblock');
    await on.dialog.getByLabel('How to go on').fill('Use the old API for now.');
    await settle(on, 'T4 is no longer blocked', 'update a task');
    await on.shows('#calling', '1 needs you: halted review, qa');
    assert.is((await stored('tasks')).tasks[3].note, 'Use the old API for now.');
  });

  test(`${name}: commits are shown, and approved`, async () => {
    const branch = `around-${name}`;
    const commit = repo.out('commit-tree', '-p', 'main', '-m', `Made around the guard, ${name}`, 'paging^{tree}');
    repo.out('branch', branch, commit);
    await acting(repo, (workspace) => askApproval(workspace, { agentId: 'backend', branch, commits: [commit] }));
    const on = await board(size);
    await on.press('Approve');
    await on.shows('dialog li', /Made around the guard.*src\/types\/order.ts/);
    await settle(on, 'Approved 1 commit', 'approve');
    await on.lacks('[data-need=approval]');
  });

  test(`${name}: held work is approved`, async () => {
    const commit = repo.out('rev-parse', 'paging');
    await inStore(repo, (store) => putWork(store, [], [handoff('backend', 'gut', 'Gut', { commit })]));
    await acting(repo, (workspace) => recordEvent(workspace, 'T1', { event: 'held', summary: 'deletes the test a' }));
    const on = await board(size);
    await on.press('Approve', '[data-need=held]');
    await on.shows('dialog', /deletes the test a/);
    await settle(on, 'Approved', 'approve');
    assert.is((await stored('tasks')).tasks[0].stage, 'handed-off');
  });

  test(`${name}: a halt is reset`, async () => {
    const on = await board(size);
    await on.press('Reset');
    await settle(on, 'qa may try again', 'review --reset');
    await on.lacks('[data-need=halt]');
    assert.match((await lastMail('qa')).content, 'you may go on');
  });

  test(`${name}: a finding is waived, with a reason`, async () => {
    const on = await board(size);
    await on.press('Waive');
    await on.dialog.getByLabel('Why it is no fault').fill('a global of the test runner');
    await settle(on, 'The halt has ended', 'review --accept');
    await on.lacks('[data-need=halt]');
    const [{ finding, reason }] = (await stored('reviews')).waivers;
    assert.equal([finding.rule, reason], ['no-undef', 'a global of the test runner']);
  });

  test(`${name}: one claim is released, and all those of a dead agent`, async () => {
    const { claims, sequence } = await stored('claims');
    const left = {
      ...claims[0],
      agentId: 'architect',
      path: 'LICENSE',
      claimedAt: minutesAgo(40),
      sequence: sequence + 1,
    };
    await inStore(repo, (store) => replace(store.claims, { claims: [...claims, left], sequence: sequence + 1 }));
    const on = await board(size);
    await on.press('Release', '[data-need=dead-agent]:has-text("architect")');
    await settle(on, 'Released 1 claim of architect', 'release --force');
    await on.go('claims');
    await on.press('Release src/web/pages');
    await settle(on, 'Released 1 claim of qa', 'release --force');
    const holders = (await stored('claims')).claims.map(({ agentId }) => agentId);
    assert.equal(holders, ['backend', 'frontend']);
  });

  test(`${name}: a handoff is withdrawn, from Needs you and from the queue`, async () => {
    const returned = { at: minutesAgo(1), reason: 'merge-conflict', summary: 'conflicts with `main` in a.ts' };
    const handoffs = [handoff('qa', 'flaky', 'Retry', { returned, returns: 3 }), handoff('backend', 'index', 'Index')];
    await inStore(repo, (store) => putWork(store, [], handoffs));
    const on = await board(size);
    await on.press('Withdraw', '[data-need=returned-often]');
    await settle(on, 'Withdrew flaky', 'withdraw');
    await on.go('work');
    await on.press('Withdraw index');
    await settle(on, 'Withdrew index', 'withdraw');
    assert.equal(
      (await stored('tasks')).tasks.map(({ stage }) => stage),
      ['working', 'working'],
    );
  });
}

test.run();
