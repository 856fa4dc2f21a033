// Finding one's way on the board, at both sizes: the order of Needs you, a match in a thread, Back, and drafts.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { askApproval } from '../../src/gates/push.js';
import { sendMessage } from '../../src/mail/send.js';
import { boardRig, SIZES } from '../support/board-page.js';
import { acting, inStore, letter } from '../support/busy-team.js';
import { serving } from '../support/serve.js';

const { repo, bothSizes, blank } = await boardRig(test);
const write = (agentId, ...messages) =>
  acting(repo.as(agentId), async (workspace) => {
    for (const message of messages) await sendMessage(workspace, { to: 'person', ...message });
  });

test('an urgent question comes before 20 progress notes, and no question is hidden or pushed out by them', async () => {
  const notes = Array.from({ length: 20 }, (_, at) => ({ text: `Step ${at} is done.` }));
  await write('backend', { text: 'Which index?' }, ...notes);
  await write('qa', { text: 'May I drop the table?', priority: 'urgent' });
  const onBoth = await bothSizes();
  await onBoth(async ({ shows, text }) => {
    await shows('#needs-you li:first-child', /urgent.*May I drop the table/);
    assert.match(await text('#needs-you'), /Which index\?.*Message .*Step 1 is done/);
    assert.not.match(await text('#needs-you'), /Step \d+ is done.*Which index/);
    await shows('#calling', 'Newest: request, qa');
  });
  assert.match(repo.cli('status').stdout, /Needs you\n`qa` asks: May I drop/);
});

test('a thread opens at the match, and a notice has no raw backticks', async () => {
  const first = letter('qa', 'backend', 'a line\n'.repeat(80), { minutes: 9 });
  const more = (senderId, text, minutes) => letter(senderId, 'backend', text, { threadId: first.id, minutes });
  const found = more(
    '(comunicate)',
    `${'filler\n'.repeat(80)}See \`src/Needle(1).ts\` now.${'\nfiller'.repeat(80)}`,
    8,
  );
  await inStore(repo, async ({ mail }) => {
    for (const one of [first, found, more('qa', first.content, 7)]) await mail.deliver(one, ['backend']);
  });
  const onBoth = await bothSizes();
  await onBoth(async ({ page, press, dialog, shows }) => {
    await press('Search');
    await dialog.getByRole('searchbox').fill('needle(1)');
    await press(/Needle/, 'dialog');
    await shows('dialog mark code', 'src/Needle(1).ts');
    await page.waitForFunction(() => {
      const mark = document.querySelector('mark');
      const { x, y, height } = mark.getBoundingClientRect();
      return mark.contains(document.elementFromPoint(x + 4, y + height / 2));
    });
    assert.not.match(await dialog.innerText(), '`');
  });
});

test('Back closes one dialog, then returns to the last place, and Close leaves no step behind', async () => {
  const onBoth = await bothSizes();
  await onBoth(async ({ page, go, press, shows, lacks }) => {
    const back = () => page.evaluate(() => history.back());
    await go('work');
    await press('1 done');
    await press(/^T1 /, 'dialog');
    await shows('dialog dl', 'landed');
    await back();
    await lacks('dialog dl');
    await shows('dialog h2', 'Tasks that are done');
    await press('Close', 'dialog');
    await page.waitForFunction(() => history.state.depth === 0);
    await shows('#work[data-current=true]');
    await back();
    await shows('#needs[data-current=true]');
    await shows('#connection', 'Live');
  });
});

test('an item of a kind with no button shows its command, and opens its task', async () => {
  await inStore(repo, (store) =>
    store.tasks.update(({ tasks }) => {
      const changes = { T3: { status: 'cancelled' }, T5: { dependencies: ['T3'] } };
      return { state: { tasks: tasks.map((one) => ({ ...one, ...changes[one.id] })) } };
    }),
  );
  const onBoth = await bothSizes();
  await onBoth(({ shows }) => shows('[data-need=blocked-task] .command', 'task update T5 --depends-on'));
  await onBoth(async ({ press, shows }) => {
    await press('Open T5');
    await shows('dialog h2', 'Document the cursor format');
  });
});

test('Approve is for exactly the commits that are shown, and only once all of them are', async () => {
  const commits = [];
  const goAround = async (count) => {
    for (let made = 0; made < count; made++)
      commits.unshift(
        repo.out('commit-tree', '-p', commits[0] ?? 'main', '-m', `No. ${commits.length + 1}`, 'main^{tree}'),
      );
    repo.out('branch', '-f', 'around', commits[0]);
    await acting(repo, (workspace) => askApproval(workspace, { agentId: 'backend', branch: 'around', commits }));
  };
  await goAround(21);
  const onBoth = await bothSizes();
  await onBoth(async ({ press, dialog, shows }) => {
    await press('Review');
    await shows('dialog .warn', 'once all 21 commits are shown');
    assert.is(await dialog.locator('[type=submit]').count(), 0);
    await press('Show 1 more', 'dialog');
    await shows('dialog [type=submit]', 'Approve');
  });
  await goAround(1);
  await onBoth(async ({ dialog, shows }) => {
    await shows('dialog .fault', 'has changed since you opened it');
    assert.is(await dialog.locator('[type=submit]').count(), 0);
  });
  // Its author drops all but the first. What the others undid must not seem to be part of it.
  repo.out('branch', '-f', 'around', commits.at(-1));
  await onBoth(async ({ press, dialog, shows }) => {
    await press('Close', 'dialog');
    await shows('[data-need=approval]', '1 commit on around');
    await press('Review');
    await shows('dialog [type=submit]', 'Approve');
    assert.equal(await dialog.locator('li h3').allTextContents(), [`${commits.at(-1).slice(0, 12)} No. 1`]);
  });
});

for (const [name, size] of Object.entries(SIZES)) {
  test(`${name}: a half-typed reply outlasts a new server and a reload, until it is sent`, async () => {
    const first = await serving(repo);
    const { page, press, dialog, shows, submit, lacks, checkAccess } = await blank(undefined, size);
    const reply = dialog.getByLabel('Your reply');
    await page.goto(first.link);
    await press('Read and reply');
    await reply.fill('Half an ans');
    await first.stop();
    const second = await serving(repo, '--port', String(first.port));
    await shows('.fault', 'the server started again');
    await page.goto(second.link);
    assert.is(await reply.inputValue(), 'Half an ans');
    await checkAccess();
    await page.reload();
    await page.waitForFunction(() => !history.state?.depth);
    await press('Read and reply');
    assert.is(await reply.inputValue(), 'Half an ans');
    await submit();
    await lacks('dialog');
    await press('Read and reply');
    assert.is(await reply.inputValue(), '');
    await second.stop();
  });
}

test.run();
