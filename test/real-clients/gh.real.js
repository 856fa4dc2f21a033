// `ship`, `setup`, issues, kills and the watch, with the real gh and the fake GitHub.
import { setTimeout as sleep } from 'node:timers/promises';
import { tsImport } from 'tsx/esm/api';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { fakeGitHub } from '../support/github.js';
import { githubTeam, onGitHub, started } from '../support/github-team.js';
import { handOff, mail } from '../support/land.js';
import { ok, PROGRAM, PROJECT, refused, repository } from '../support/sandbox.js';

async function until(isSo, what) {
  for (const end = Date.now() + 180_000; !(await isSo()); await sleep(200)) assert.ok(Date.now() < end, `no ${what}`);
}

onGitHub("ship's request is followed like land's, and merged by people", async () => {
  const { github, repo, devops, work, land, needs, stages } = await githubTeam({
    land: { via: 'push' },
    rules: { required: ['ci'] },
  });
  const create = ['gh', 'pr', 'create', '--head', 'main', '--title', 'x', '--body', 'x'];
  refused(await started(repo, 'run', 'ann', '--', ...create), 'operation-not-allowed');
  assert.equal(github.operations, []);
  const ann = await work('ann', 'one', { 'src/a': 'a\n' });
  assert.match((await land()).stopped.summary, /through a pull request.*`land.via: pull-request`/);

  github.faults.push({ name: 'Open', status: 502, body: 'Bad Gateway' });
  const failed = await started(devops, 'ship');
  assert.equal([failed.code, await stages()], [3, ['handed-off']]);
  assert.match(failed.all, '`one` is pushed, but GitHub did not answer');
  const { all } = ok(await started(repo, 'run', 'devops', '--', process.execPath, PROGRAM, 'ship'));
  const [request] = github.requests;
  assert.match(all, `Pull request: ${request.url}`);
  assert.match((await mail(ann)).join(), request.url);
  github.check(request, 'ci', 'FAILURE', 'it broke');
  request.hasAutoMerge = true;
  assert.match(ok(await started(devops, 'ship')).all, /Returned `one` to ann.*\[checks-failed]\n {2}\| it broke/);
  assert.is(request.hasAutoMerge, false);

  ok(ann.commit({ 'src/a': 'b\n' }, '--amend'));
  await handOff(ann);
  ok(await started(devops, 'ship'));
  assert.equal([github.requests.length, github.tip('one')], [1, ann.out('rev-parse', 'HEAD')]);
  github.check(request, 'ci', 'SUCCESS');
  await land();
  const [need] = await needs();
  assert.equal([request.state, need.kind, need.taskId], ['OPEN', 'pull-request', 'T1']);
  assert.match(need.text, 'a person has to merge it');
  // A person has queued it since the last pass.
  request.isQueued = true;
  const sendBack = async (shell, note) => ok(await started(shell, 'task', 'return', 'T1', '--note', note)).all;
  assert.match(await sendBack(repo.with({ GH_TOKEN: undefined }), 'No'), `GitHub may still merge ${request.url}`);
  assert.match(await sendBack(repo, 'Not yet'), `${request.url} stays open for the next handoff`);
  assert.is(request.isQueued, false);
  await handOff(ann);
  ok(await started(devops, 'ship'));
  request.hasAutoMerge = true;
  ok(await started(ann, 'handoff', '--withdraw'));
  assert.is(request.hasAutoMerge, false);
  await handOff(ann);
  ok(await started(devops, 'ship'));
  github.merge(request, 'SQUASH');
  assert.match(ok(await started(devops, 'ship', 'one')).all, 'Landed `one`');
  assert.equal([await stages(), await needs()], [['landed'], []]);
  assert.match(ok(repo.cli('task', 'diff', 'T1')).stdout, '\n+b\n');

  // The base tells of a merge and its revert before GitHub is asked.
  const bob = await work('bob', 'two', { 'src/c': 'c\n' });
  ok(await started(devops, 'ship'));
  github.merge(github.requests[1], 'SQUASH');
  ok(repo.cli('task', 'revert', 'T2'));
  ok(await started(devops, 'ship'));
  github.merge(github.requests[2], 'SQUASH');
  ok(bob.cli('start', 'T2'));
  assert.equal([(await land()).landed, await stages()], [[], ['landed', 'working', 'landed']]);
});

onGitHub('a land that is killed at any write or call opens, merges and announces once', async () => {
  const { github, devops, work, land, stages } = await githubTeam();
  const NODE_OPTIONS = `--require ${PROJECT}/test/support/kill-at.cjs`;
  const once = async (name, kill) => {
    const ann = await work('ann', name, { [`src/${name}`]: '\n' });
    const codes = [];
    for (let pass = 0; pass < 2; pass++) {
      codes.push((await kill()).code);
      // The second kill must meet the merge.
      if ((await stages()).at(-1) === 'handed-off') await land();
    }
    await land();
    const told = (await mail(ann)).map((text) => /is shipped|has landed/.exec(text)?.[0]);
    const states = github.requests.filter(({ branch }) => branch === name).map(({ state }) => state);
    assert.equal(
      [states, told.sort(), (await stages()).at(-1)],
      [['MERGED'], ['has landed', 'is shipped'], 'landed'],
      name,
    );
    return codes.includes(null);
  };
  let step = 1;
  while (await once(`b${step}`, () => started(devops.with({ NODE_OPTIONS, KILL_AT: `${step}` }), 'land'))) step += 2;
  assert.ok(step > 6);
  const killedInCall = await once('call', () => {
    const running = started(devops, 'land');
    github.onCall = ({ name }) => ['Open', 'Merge'].includes(name) && running.child.kill('SIGKILL');
    return running;
  });
  assert.ok(killedInCall);
});

onGitHub('a watch follows a request to its merge, and asks at most every 30 seconds', async () => {
  const { github, repo, devops, work, land, stages } = await githubTeam({ rules: { required: ['ci'] } });
  await work('ann', 'one', { 'src/a': 'a\n' });
  await land();
  const times = [];
  github.onCall = ({ name }) => name === 'Requests' && times.push(Date.now());
  const watch = started(devops, 'land', '--watch');
  try {
    await until(() => times.length > 0, 'query');
    // This wakes the watch.
    ok(await started(repo, 'task', 'create', 'More'));
    github.check(github.requests[0], 'ci', 'SUCCESS');
    await until(async () => (await stages())[0] === 'landed', 'landing');
  } finally {
    watch.child.kill('SIGINT');
    await watch;
  }
  assert.ok(times.length > 1 && times.every((time, at) => at === 0 || time - times[at - 1] >= 30_000), `${times}`);
});

onGitHub('setup proposes pull requests, and a squash where merges are not allowed', async () => {
  const repo = repository({ remote: true });
  const { env } = await fakeGitHub(repo, { merges: false });
  const planOf = async (shell) => JSON.parse(/^\{.*\}$/ms.exec(ok(await started(shell, 'setup', '--json')).all)[0]);
  const plan = await planOf(repo.with(env));
  assert.equal([plan.via, plan.config.adds.slice(-2)], ['pull-request', ['land.via', 'land.method']]);
  assert.is((await planOf(repo.with({ ...env, GH_TOKEN: undefined }))).via, 'push');
});

onGitHub("every open issue with a label is read, but not a stranger's words", async () => {
  const { GitHub, hostedAt } = await tsImport('../../src/github/github.ts', import.meta.url);
  const repo = repository({ remote: true });
  const fake = await fakeGitHub(repo);
  for (let number = 1; number <= 205; number++)
    fake.issues.push({ number, title: `Issue ${number}`, body: 'Do it', labels: ['agents'] });
  Object.assign(fake.issues[0], { state: 'CLOSED' });
  Object.assign(fake.issues[1], { labels: ['other'] });
  Object.assign(fake.issues[2], { association: 'NONE' });
  const place = { root: repo.cwd, env: repo.with(fake.env).env };
  const github = new GitHub(place, hostedAt(place, 'origin'));
  const { issues, strangers } = await github.issues('agents');
  const url = (number) => `http://github.localhost/team/app/issues/${number}`;
  assert.equal([issues.length, issues[0]], [202, { number: 4, url: url(4), title: 'Issue 4', body: 'Do it' }]);
  assert.equal(strangers, [{ number: 3, url: url(3) }]);
  assert.match(await github.issues('agnets').catch(({ message }) => message), 'team/app has no label `agnets`');
});

test.run();
