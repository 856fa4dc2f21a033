// The board with a pull request: real Chromium, the real gh and the fake GitHub.
import 'tsx';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { githubTeam } from '../support/github-team.js';
import { handOff, mail } from '../support/land.js';
import { ok } from '../support/sandbox.js';

// The rig imports the source, which needs tsx to be loaded first.
const { boardRig, SIZES } = await import('../support/board-page.js');

const { github, repo, work, land, stages } = await githubTeam({
  rules: { required: ['ci'] },
  land: { hold: ['src/db'] },
});
const { board } = await boardRig(test, () => repo);

test('a pull request shows its state, and its work is approved, sent back and reverted from the board', async () => {
  const ann = await work('ann', 'one', { 'src/db/a': 'a\n' });
  await land();
  const [request] = github.requests;
  const [desktop, phone] = [await board(SIZES.desktop), await board(SIZES.phone)];
  const act = async ({ checkAccess, submit, shows, dialog }, told) => {
    await dialog.locator('[type=submit]').waitFor();
    await checkAccess();
    await submit();
    await shows('#told', told);
  };
  await phone.press('Review');
  await phone.shows('dialog .pull-request', 'Pull request #1: it waits for your approval');
  assert.is(await phone.dialog.getByRole('link').getAttribute('href'), request.url);
  await act(phone, 'Approved');
  github.check(request, 'ci');
  await land();
  await land();
  await desktop.shows('[data-stage=shipped] .pull-request', 'the check ci is running');
  await desktop.checkAccess();

  await desktop.press(/^T1 /, '#stages');
  await desktop.press('Send back…');
  await desktop.dialog.getByLabel('What has to change').fill('Add an index');
  await act(desktop, /Sent T1 back.*stays open/);
  github.check(request, 'ci', 'SUCCESS');
  assert.equal([(await land()).landed, await stages()], [[], ['returned']]);
  assert.match((await mail(ann)).join(), 'Add an index');

  ok(ann.commit({ 'src/db/a': 'index\n' }));
  await handOff(ann);
  await land();
  await desktop.press('Review');
  await desktop.shows('dialog ins', 'index');
  await act(desktop, 'Approved');
  await land();
  github.check(request, 'ci', 'SUCCESS');
  await land();
  assert.equal([await stages(), github.requests.length], [['landed'], 1]);

  await phone.go('work');
  await phone.shows('[data-stage=landed] .pull-request', 'Pull request #1: merged');
  await phone.press(/^T1 /, '#stages');
  await phone.press('Revert…');
  await act(phone, 'The revert of T1 is in the queue');
  await land();
  github.check(github.requests[1], 'ci', 'SUCCESS');
  await land();
  assert.equal(await stages(), ['reverted', 'landed']);
  await phone.shows('[data-stage=landed] li', /Revert T1.*Pull request #2: merged/);
  assert.equal([desktop.seen.errors, phone.seen.errors], [[], []]);
});

test.run();
