// Each action of the board in real Chromium, for either store.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { askApproval } from '../../src/gates/push.js';
import { sendMessage } from '../../src/mail/send.js';
import { SIZES } from './board-page.js';
import { acting, halt, handoff, inStore, minutesAgo, putWork, replace, task } from './busy-team.js';
import { handOff, landAs } from './land.js';
import { ok } from './sandbox.js';

const CI = '.github/workflows/ci.yml';
const RELEASE = '.github/workflows/release.yml';

/** Submits the open dialog, once it has passed axe-core, and checks what the page and the log then say. */
async function settleIn(repo, { dialog, checkAccess, submit, shows, lacks, seen }, told, action) {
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

/** `name` is one of `SIZES`. */
export function actionTests({ repo, board }, name) {
  const size = SIZES[name];
  const settle = (...args) => settleIn(repo, ...args);
  const stored = (name) => inStore(repo, (store) => store[name].read());
  const lastMail = async (recipientId) => (await inStore(repo, ({ mail }) => mail.search({ recipientId }, 1)))[0];
  const allowed = async () => (await stored('allowances')).allowances.map(({ path }) => path);
  const ask = async (text) => {
    await inStore(repo, (store) => replace(store.needs, { requests: [] }));
    await acting(repo.as('devops'), (workspace) => sendMessage(workspace, { to: 'person', text }));
  };

  test(`${name}: a reply answers a request`, async () => {
    await ask('Which database?');
    const on = await board(size);
    await on.press('Read and reply');
    await on.dialog.getByLabel('Your reply to devops').fill('Use the <b>shared</b> one.');
    await settle(on, 'Sent to devops', 'send');
    await on.lacks('[data-need=request]');
    const { senderId, content, replyTo } = await lastMail('devops');
    assert.equal([senderId, content, Boolean(replyTo)], ['(person)', 'Use the <b>shared</b> one.', true]);
    assert.is(await on.page.evaluate(() => document.activeElement.closest('.place')?.id), 'needs');
  });

  test(`${name}: a long request is shown whole, grants only what is ticked, and its question stays`, async () => {
    await ask(
      `I need ${CI}. ${'The tests need a database. '.repeat(12)}I will leave ${RELEASE} alone. Postgres or MySQL?`,
    );
    const on = await board(size);
    await on.press('Allow', '#needs');
    await on.shows('dialog blockquote', /I need .*alone. Postgres or MySQL\?$/);
    assert.is(await on.dialog.locator(':checked').count(), 0);
    await on.submit();
    await on.shows('dialog .fault', 'Tick at least one path');
    await on.dialog.getByLabel(CI).check();
    await settle(on, `devops may change ${CI}.`, 'allow');
    assert.equal(await allowed(), [CI]);
    assert.equal((await stored('needs')).requests[0].paths, [RELEASE]);
    await on.press('Dismiss', '[data-need=request]');
    await on.shows('dialog blockquote', 'Postgres or MySQL?');
    await settle(on, 'Dismissed', 'inbox --dismiss');
  });

  test(`${name}: after a reply of "Yes", two files are allowed one at a time, and the request leaves`, async () => {
    await ask(`May I change ${CI} and ${RELEASE}?`);
    const on = await board(size);
    await on.press('Read and reply');
    await on.dialog.getByLabel('Your reply').fill('Yes');
    await settle(on, 'A reply does not allow', 'send');
    await on.shows('[data-need=request]', /has your reply, but may not change .*ci.yml, .*release.yml yet/);
    await on.press('Allow', '#needs');
    await on.dialog.getByLabel(CI).check();
    await settle(on, `may change ${CI}`, 'allow');
    await on.shows('[data-need=request]', `may not change ${RELEASE} yet`);
    await on.press('Allow', '#needs');
    await settle(on, `may change ${RELEASE}`, 'allow');
    await on.lacks('[data-need=request]');
    assert.equal(await allowed(), [CI, RELEASE]);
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

  async function goAround(word) {
    const branch = `around-${word}-${name}`;
    const commit = repo.out('commit-tree', '-p', 'paging~1', '-m', `Made around the guard, ${branch}`, 'paging^{tree}');
    repo.out('branch', branch, commit);
    await acting(repo, (workspace) => askApproval(workspace, { agentId: 'backend', branch, commits: [commit] }));
  }

  test(`${name}: commits are shown with their diff, and approved or sent back`, async () => {
    await goAround('yes');
    const on = await board(size);
    await on.press('Review');
    await on.shows('dialog li', /Made around the guard.*src\/types\/order.ts changed +outside its domain/);
    await on.shows('dialog ins', 'cursor');
    await settle(on, 'Approved 1 commit', 'approve');
    await on.lacks('[data-need=approval]');

    await goAround('no');
    await on.shows('[data-need=approval]', 'around-no');
    assert.not.match(await on.text('[data-need=approval]'), 'Dismiss');
    await on.press('Send back');
    await on.shows('dialog ins', 'cursor');
    await on.dialog.getByLabel('What has to change').fill('Keep the offset');
    await settle(on, 'Sent T2 back', 'task return');
    await on.lacks('[data-need=approval]');
    assert.match((await lastMail('backend')).content, 'sent back by a person: Keep the offset');
  });

  test(`${name}: a commit that an agent asks for is shown with the whole request, and approved`, async () => {
    const commit = repo.out('commit-tree', '-p', 'paging~1', '-m', `Asked for, ${name}`, 'paging^{tree}');
    await ask(`Please approve ${commit.slice(0, 12)}: ${'I build on it. '.repeat(30)}Is that <b>all right</b>?`);
    const on = await board(size);
    await on.press('Review');
    await on.shows('dialog blockquote', 'Is that <b>all right</b>?');
    await on.shows('dialog li', /Asked for.*src\/types\/order.ts changed/);
    assert.is(await on.dialog.locator('h3').count(), 1);
    await settle(on, 'Approved 1 commit', 'approve');
    await on.lacks('[data-need=request]');
    assert.match((await lastMail('devops')).content, `approved ${commit.slice(0, 12)}`);
  });

  test(`${name}: held work is sent back, approved at the commit that was shown, and reverted`, async () => {
    const gutted = `test/e2e/file-${Object.keys(SIZES).indexOf(name)}.ts`;
    await inStore(repo, (store) => Promise.all([putWork(store, [], []), replace(store.reviews, { attempts: [] })]));
    const qa = repo.worktree(`gut-${name}`).as('qa');
    const hold = async (files) => {
      ok(qa.commit(files));
      await handOff(qa);
      assert.is(landAs(repo).held.length, 1);
    };
    ok(qa.git('rm', '-q', gutted));
    await hold({ [`test/${name}.txt`]: '<b>first</b> try\n' });
    const on = await board(size);
    await on.press('Send back', '[data-need=held]');
    await on.shows('dialog .file', new RegExp(`${gutted} deleted +held.*It deletes the test`));
    await on.shows('dialog ins', '<b>first</b> try');
    assert.not.match(await on.text('dialog'), /`|comunicate /);
    await on.dialog.getByLabel('What has to change').fill('Say why');
    await settle(on, 'Sent T1 back', 'task return');
    assert.match((await lastMail('qa')).content, /changes-requested.*Say why/);

    await hold({ [`test/${name}.txt`]: 'second try\n' });
    await on.press('Review', '[data-need=held]');
    await on.shows('dialog ins', 'second try');
    await hold({ [`test/${name}.txt`]: 'third try\n' });
    await on.shows('dialog .choices', 'T1 has moved on');
    await on.shows('dialog ins', 'second try');
    assert.is(await on.dialog.locator('[type=submit]').count(), 0);
    await on.press('Show it as it is now');
    await on.shows('dialog ins', 'third try');
    const sent = on.page.waitForRequest('**/do/approve');
    await settle(on, 'Approved: it may land', 'approve');
    assert.is((await sent).postDataJSON().range, `T1@${qa.out('rev-parse', 'HEAD')}`);
    assert.is(landAs(repo).landed.length, 1);

    await on.go('work');
    await on.press(/^T1 /, '[data-stage=landed]');
    await on.press('Revert…');
    await on.dialog.getByLabel('Why').fill('The test is needed');
    await settle(on, 'The revert of T1 is in the queue, as T2', 'task revert');
    assert.is(landAs(repo).landed.length, 1);
    const [reverted, revert] = (await stored('tasks')).tasks;
    assert.equal([reverted.stage, revert.description], ['reverted', 'The test is needed']);
  });

  test(`${name}: a task that has used its attempts is retried, and one that has not offers no retry`, async () => {
    const times = { startedAt: minutesAgo(50), endedAt: minutesAgo(40) };
    const tried = (id, number) => ({
      ...task(id, 'Pay', 'in_progress', 'architect'),
      updatedAt: minutesAgo(40),
      history: [],
      attempts: [
        { id: `run-${id}`, agentId: 'architect', pid: 1, number, ending: 'crashed', cause: 'gave up', ...times },
      ],
    });
    await inStore(repo, async (store) => {
      await replace(store.tasks, { tasks: [tried('T1', 2), tried('T2', 1)] });
      const supervisor = { id: 'here', command: 'work -- claude', attempts: 2, until: times.endedAt, ...times };
      await replace(store.runs, { supervisors: [supervisor] });
    });
    const on = await board(size);
    await on.shows('[data-need=stranded]:has-text("T2") .command', 'work -- claude');
    await on.press('Retry', '[data-need=stranded]:has-text("T1")');
    await on.dialog.getByLabel('A note for its agent').fill('The key is in the vault');
    await settle(on, 'T1 has new attempts. It goes on once work is started again', 'update a task');
    const [{ status, note }] = (await stored('tasks')).tasks;
    assert.equal([status, note], ['open', 'The key is in the vault']);
  });

  test(`${name}: a task is added, and a mistake loses nothing that was typed`, async () => {
    const on = await board(size);
    await on.go('work');
    await on.press('Add a task');
    await on.dialog.getByLabel('Title').fill('Sort <i>orders');
    await on.dialog.getByLabel('Description').fill('By date.\nNewest first.');
    await on.dialog.getByLabel('Paths').fill('src/{api,web}, docs');
    await on.dialog.getByLabel('After').fill('T99');
    await on.dialog.getByLabel('Agent').selectOption('backend');
    await on.submit();
    await on.shows('dialog .fault', 'T99');
    await on.dialog.getByLabel('After').fill('t2, T3');
    await settle(on, 'Added T', 'task --paths');
    await on.shows('[data-stage=to-do]', 'Sort <i>orders');
    const { description, paths, dependencies, assignee } = (await stored('tasks')).tasks.at(-1);
    assert.equal(
      [description, paths, dependencies, assignee],
      ['By date.\nNewest first.', ['src/{api,web}', 'docs'], ['T2', 'T3'], 'backend'],
    );
  });

  test(`${name}: a halt is reset`, async () => {
    const on = await board(size);
    await on.press('Reset');
    await settle(on, 'qa may try again', 'review --reset');
    await on.lacks('[data-need=halt]');
    assert.match((await lastMail('qa')).content, 'you may go on');
  });

  test(`${name}: two findings are waived at once, with a reason`, async () => {
    const halted = halt('qa', 'checkout-tests', { rule: 'no-undef', message: '`cart` is not defined' });
    halted.findings.push({ ...halted.findings[0], id: '77aa01bc2d', message: '`shop` is not defined' });
    await inStore(repo, (store) => replace(store.reviews, { attempts: [halted] }));
    const on = await board(size);
    await on.press('Waive');
    for (const word of ['cart', 'shop']) await on.dialog.getByLabel(`${word} is not defined`).check();
    await on.dialog.getByLabel('Why it is no fault').fill('globals of the test runner');
    await settle(on, 'The halt has ended', 'review --accept');
    await on.lacks('[data-need=halt]');
    assert.equal(
      (await stored('reviews')).waivers.map(({ finding, reason }) => `${finding.id} ${reason}`),
      halted.findings.map(({ id }) => `${id} globals of the test runner`),
    );
  });

  test(`${name}: Release does not act once the dead agent is back, or the claim was taken anew`, async () => {
    // An agent that was never heard from, and that no other test uses.
    const agentId = `ghost-${name}`;
    const hold = (...paths) =>
      inStore(repo, (store) =>
        store.claims.update((state) => {
          const own = paths.map((path, at) => ({
            ...state.claims[0],
            agentId,
            path,
            claimedAt: minutesAgo(40),
            sequence: state.sequence + at + 1,
          }));
          const claims = [...state.claims.filter((one) => one.agentId !== agentId), ...own];
          return { state: { ...state, claims, sequence: state.sequence + paths.length } };
        }),
      );
    await hold('LICENSE');
    const on = await board(size);
    const subject = ({ id, since }) => `need ${id} ${since}`;
    const item = repo.json('status').needsYou.find((need) => need.agentId === agentId);
    await on.press('Release', `[data-need=dead-agent]:has-text("${agentId}")`);
    await on.shows('dialog', /still holds LICENSE.*loses all its claims/);
    await inStore(repo, ({ presence }) => presence.touch(agentId));
    await hold('LICENSE', 'README.md');
    await on.shows('dialog .fault', 'has changed since you opened it');
    assert.is(await on.dialog.locator('[type=submit]').count(), 0);
    await on.checkAccess();
    // A page that has not heard of the change yet is stopped by the server.
    const late = await on.page.request.post(new URL('board/do/release', on.page.url()).href, {
      headers: { Authorization: `Bearer ${on.pass}` },
      data: { agentId, paths: [], subject: subject(item) },
    });
    assert.match(await late.text(), 'has changed since you opened it');

    await on.press('Close', 'dialog');
    await on.go('claims');
    await on.shows('#claim-list', 'README.md');
    await on.press('Release LICENSE');
    await hold('LICENSE', 'README.md');
    await on.submit();
    await on.shows('dialog .fault', 'has changed since you opened it');
    assert.is((await stored('claims')).claims.filter((one) => one.agentId === agentId).length, 2);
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
