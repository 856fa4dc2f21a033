// `land.via: pull-request`, with the real gh and the fake GitHub.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { githubTeam, onGitHub, started } from '../support/github-team.js';
import { branches, handOff, mail, through } from '../support/land.js';
import { ok, refused } from '../support/sandbox.js';

const CI = { required: ['ci'] };
const whyOf = ({ waiting }) => waiting.map(({ why }) => why).join('\n');
const reasons = ({ returned }) => returned.map(({ reason }) => reason);

async function needed({ needs }, pattern, taskId = 'T1') {
  const [need, other] = await needs();
  assert.equal([need?.kind, need?.taskId, other], ['pull-request', taskId, undefined]);
  assert.match(need.text, pattern);
  return need;
}

onGitHub(
  'a request waits for its checks and its approval, and is merged at the commit that was handed off',
  async () => {
    const team = await githubTeam({ rules: { ...CI, approval: true, classic: true } });
    const { github, devops, work, land, needs, stages, runs } = team;
    const ann = await work('ann', 'one', { 'src/a': 'a\n' });
    refused(await started(ann, 'land'), 'push-not-allowed');
    assert.match(ok(await started(devops, 'land', '--dry-run')).all, 'would get a pull request');
    assert.equal([github.requests, github.tip('one')], [[], '']);
    const { all } = ok(await started(devops.with({ CLICOLOR_FORCE: '1' }), 'land'));
    const [request] = github.requests;
    assert.match(all, `\`one\` waits: it is pushed, and GitHub has yet to check it. ${request.url}`);
    assert.match(request.body, '- Checks: `tests`\n- Reviewers: `builtin`');
    assert.equal(await stages(), ['shipped']);

    github.check(request, 'lint', 'SUCCESS');
    assert.is(whyOf(await land()), 'the required check `ci` has not started');
    for (let at = 0; at < 120; at++) github.check(request, `optional ${at}`, 'FAILURE');
    github.check(request, 'ci');
    assert.equal([whyOf(await land()), await needs()], ['the check `ci` is running', []]);
    github.check(request, 'ci', 'SUCCESS');
    await land();
    await needed(team, 'needs an approving review');
    github.review(request, 'APPROVED');
    request.isUnknown = true;
    assert.match(whyOf(await land()), 'has not worked out');
    Object.assign(request, { isUnknown: false, hasAutoMerge: true });

    assert.equal(branches((await land()).landed), ['one']);
    const head = ann.out('rev-parse', 'HEAD');
    assert.equal(
      github.calls('Merge').map(({ variables }) => [variables.head, variables.method]),
      [[head, 'MERGE']],
    );
    assert.equal([await stages(), await needs(), request.hasAutoMerge, runs().length], [['landed'], [], false, 2]);
    assert.is((await mail(ann)).filter((text) => text.includes('has landed')).length, 1);
    const asked = github.operations.length;
    assert.equal([(await land()).waiting, github.operations.length], [[], asked]);
  },
);

onGitHub('a failed check and a review go to the author, whose next handoff updates the request', async () => {
  const team = await githubTeam({ rules: CI });
  const { github, work, land } = team;
  const ann = await work('ann', 'one', { 'src/a': 'a\n' });
  await land();
  const [request] = github.requests;
  github.check(request, 'ci', 'FAILURE');
  github.check(github.tip('main'), 'ci', 'FAILURE');
  assert.equal(reasons(await land()), []);
  await needed(team, 'fails on `main` too');
  github.check(team.pushAs('main', { 'src/fix': '\n' }), 'ci', 'SUCCESS');
  assert.match(whyOf(await land()), 'brought up to date');

  const log = ['\u001b[31mexpected 2, got 3\u001b[0m', '##[error]Process completed with exit code 1.', 'Cleaning up'];
  github.check(request, 'ci', 'FAILURE', log.map((line) => `2030-01-02T03:04:05.678Z ${line}\n`).join(''));
  assert.equal([reasons(await land()), reasons(await land())], [['checks-failed'], []]);
  const failure = (await mail(ann)).join('\n');
  assert.match(failure, /\[checks-failed].*\n\| expected 2, got 3\n\| ##\[error].*\nThe whole log/, failure);

  const staleHead = request.head;
  ok(ann.commit({ 'src/a': 'b\n' }, '--amend'));
  await handOff(ann);
  Object.assign(request, { staleHead, hasAutoMerge: true, body: `A person's note\n${request.body}` });
  await land();
  assert.equal(
    [github.requests.length, github.tip('one'), request.hasAutoMerge],
    [1, ann.out('rev-parse', 'HEAD'), false],
  );
  assert.ok(request.body.startsWith("A person's note") && !request.body.includes(staleHead), request.body);
  assert.is(whyOf(await land()), 'GitHub still shows an earlier commit');
  request.staleHead = undefined;

  github.review(request, 'CHANGES_REQUESTED', { author: 'eve', association: 'NONE', body: 'STRANGER' });
  assert.equal(reasons(await land()), []);
  const settled = Array.from({ length: 100 }, () => ({ path: 'src/a', body: 'SETTLED', isResolved: true }));
  const comments = [
    ...settled,
    { path: 'src/a', line: 1, body: 'Say c' },
    { path: 'src/a', association: 'CONTRIBUTOR', body: 'STRANGER' },
  ];
  github.review(request, 'CHANGES_REQUESTED', { body: 'Nearly, with token=hunter2X9fQ41zLm07PwB3', comments });
  assert.equal(reasons(await land()), ['changes-requested']);
  const told = (await mail(ann)).join('\n');
  assert.match(told, /\| maria: Nearly.*\n\| src\/a:1, maria: Say c\nTo go on/);
  assert.not.match(told, /STRANGER|SETTLED|hunter2/);

  ok(ann.commit({ 'src/a': 'c\n' }));
  await handOff(ann);
  await land();
  github.check(request, 'ci', 'SUCCESS');
  assert.equal(reasons(await land()), []);
  await needed(team, '`maria` asked for changes, and has not approved since');
  github.review(request, 'APPROVED');
  assert.equal([branches((await land()).landed), team.inBase('src/a')], [['one'], 'c\n']);
});

onGitHub(
  'a branch that is behind is updated with no agent, loses its approval, and a conflict is returned',
  async () => {
    const team = await githubTeam({ rules: { strict: true, approval: true } });
    const { github, work, land, pushAs } = team;
    const ann = await work('ann', 'one', { 'src/a': 'a\n' });
    await work('bob', 'two', { 'src/list.txt': 'bob\n' });
    await land();
    const [one] = github.requests;
    github.review(one, 'APPROVED');
    const moved = pushAs('main', { 'src/list.txt': 'other\n' });
    const report = await land();
    assert.equal([reasons(report), github.calls('Requests').length], [['merge-conflict'], 1]);
    assert.equal(github.bare.team.out('rev-parse', 'one^1', 'one^2').split('\n'), [
      ann.out('rev-parse', 'HEAD'),
      moved,
    ]);
    await land();
    await needed(team, 'needs an approving review');

    // The next handoff replaces our own update.
    ok(ann.commit({ 'src/a': 'b\n' }));
    await handOff(ann);
    await land();
    await land();
    github.review(one, 'APPROVED');
    assert.equal([branches((await land()).landed), team.inBase('src/a')], [['one'], 'b\n']);
  },
);

onGitHub('two requests that fail only together do not both merge', async () => {
  const { work, land, inBase } = await githubTeam();
  await work('ann', 'one', { 'src/ports/a': '2\n' });
  await work('bob', 'two', { 'src/ports/b': '2\n' });
  assert.equal(branches((await land()).waiting), ['one', 'two']);
  const report = await land();
  assert.equal([branches(report.landed), reasons(report), inBase('src/ports/b')], [['one'], ['checks-failed'], '']);
});

onGitHub("a commit may not close another's issue, and a merge into another branch is no landing", async () => {
  const { github, work, land, stages } = await githubTeam();
  const ann = await work('ann', 'one', { 'src/a': 'a\n' });
  ok(ann.git('commit', '-q', '--amend', '-m', 'Fixes #3'));
  ok(ann.commit({ 'src/a': 'b\n' }));
  await handOff(ann);
  assert.equal([reasons(await land()), github.tip('one')], [['review-failed'], '']);
  assert.match((await mail(ann)).join('\n'), /would close #3.*sync --squash.*git commit --amend/s);
  ok(ann.cli('sync', '--squash'));
  ok(ann.git('commit', '-q', '--amend', '-m', 'See #3'));
  await handOff(ann);
  await land();

  github.bare.team.out('branch', 'elsewhere', 'main');
  github.onCall = ({ name }) => name === 'Merge' && Object.assign(github.requests[0], { base: 'elsewhere' });
  assert.equal([(await land()).landed, await stages()], [[], ['shipped']]);
  assert.match(whyOf(await land()), 'it was merged into `elsewhere`');
});

onGitHub("a stranger's commit is neither merged nor overwritten, and a closed request calls the person", async () => {
  const team = await githubTeam();
  const { github, repo, work, land, pushAs } = team;
  const ann = await work('ann', 'one', { 'src/a': 'a\n' });
  await land();
  const [request] = github.requests;
  request.state = 'CLOSED';
  await land();
  await needed(team, 'closed without being merged');

  // It arrives between the query and the merge.
  request.state = 'OPEN';
  let theirs;
  github.onCall = ({ name }) => {
    if (name === 'Merge') theirs = pushAs('one', { 'src/b': 'b\n' });
  };
  assert.match(whyOf(await land()), 'Head branch was modified');
  github.onCall = () => {};
  await land();
  await needed(team, `somebody else pushed ${theirs.slice(0, 12)}`);
  ok(ann.commit({ 'src/a': 'more\n' }));
  await handOff(ann);
  await land();
  const { command } = await needed(team, 'somebody else pushed');
  assert.is(github.tip('one'), theirs);

  ok(ann.git(.../git (pull [^'"]*)/.exec(command)[1].split(' ')));
  await handOff(ann);
  await land();
  assert.equal([branches((await land()).landed), repo.out('show', 'origin/main:src/b')], [['one'], 'b']);
});

onGitHub('held work merges only once approved, withdrawn work is a draft, and cancelled work is closed', async () => {
  const { github, repo, work, land, stages, needs } = await githubTeam({ land: { hold: ['db'] } });
  const ann = await work('ann', 'one', { 'db/a': 'a\n' });
  await work('bob', 'two', { 'src/b': 'b\n' });
  const [held] = (await land()).held;
  const [one, two] = github.requests;
  assert.is(held.pullRequest, one.url);
  two.hasAutoMerge = true;
  ok(await started(repo, 'task', 'update', 'T2', '--status', 'cancelled'));
  assert.is(two.hasAutoMerge, false);
  await land();
  assert.equal([one.state, two.state, (await needs()).map(({ kind }) => kind)], ['OPEN', 'CLOSED', ['held']]);
  ok(await started(ann, 'handoff', '--withdraw'));
  await land();
  assert.equal([one.state, one.isDraft], ['OPEN', true]);
  await handOff(ann);
  await land();
  assert.equal([one.isDraft, (await stages())[0]], [false, 'held']);
  ok(repo.cli('approve', 'T1'));
  await land();
  assert.equal([branches((await land()).landed), github.requests.length], [['one'], 2]);
});

onGitHub('the merge queue: what fails there is returned, and what is taken back leaves it at once', async () => {
  const team = await githubTeam({ rules: { queue: true } });
  const { github, repo, work, land, stages } = team;
  const authors = [];
  for (const name of ['a', 'b', 'c', 'd']) authors.push(await work('ann', name, { [`src/${name}`]: '\n' }));
  await land();
  assert.match(whyOf(await land()), "in GitHub's merge queue");
  const [a, b, c, d] = github.requests;
  assert.ok(github.requests.every(({ isQueued }) => isQueued));
  await through(authors[2], (workspace) => workspace.withdraw());
  assert.is(c.isQueued, false);
  ok(repo.with({ GH_TOKEN: undefined }).cli('task', 'update', 'T4', '--status', 'cancelled'));
  await needed(team, 'could not be taken out', 'T4');

  const group = github.mergeOf(a);
  github.check(group, 'ci', 'FAILURE', 'broke in the queue');
  github.dequeue(a, 'failed_checks', group);
  github.dequeue(b, 'manual');
  const { returned } = await land();
  assert.equal([returned[0].reason, returned[0].output, d.isQueued], ['checks-failed', ['broke in the queue'], false]);
  github.faults.push({ status: 401, body: { message: 'Bad credentials' } });
  await land();
  await land();
  await needed(team, 'taken out of the merge queue (manual)', 'T2');
  await land('b');
  assert.ok(b.isQueued);
  assert.match(ok(await started(repo, 'task', 'return', 'T2', '--note', 'No')).all, `${b.url} stays open for the next`);
  assert.is(b.isQueued, false);
  // What people merge all the same has landed.
  github.merge(b, 'SQUASH');
  await land();
  assert.equal([await stages(), github.calls('Merge')], [['returned', 'landed', 'working', undefined], []]);
});

onGitHub('a stack names its parent, lands after it, and survives its squash', async () => {
  const { github, repo, work, land, inBase, stages } = await githubTeam({ rules: CI, land: { method: 'squash' } });
  await work('ann', 'one', { 'src/list.txt': 'two\n' });
  await land();
  await work('bob', 'two', { 'src/list.txt': 'three\n' }, 'one');
  assert.equal(
    repo.json('status').landing.queue.map(({ branch, waits }) => [branch, waits]),
    [['two', undefined]],
  );
  await land();
  const [one, two] = github.requests;
  assert.equal([one.base, two.base], ['main', 'one']);
  assert.match(two.body, `Builds on \`one\` (${one.url})`);
  assert.match(whyOf(await land()), 'it builds on `one`');
  github.check(one, 'ci', 'SUCCESS');
  assert.equal(branches((await land()).landed), ['one']);
  assert.equal([reasons(await land()), two.base], [[], 'main']);
  github.check(two, 'ci', 'SUCCESS');
  assert.equal([branches((await land()).landed), inBase('src/list.txt')], [['two'], 'three\n']);
  assert.match(github.bare.team.out('log', '-1', '--format=%P%n%B', 'main'), /^\w+\nchange\n\nHandoff: \w+ two bob$/);

  assert.match(ok(repo.cli('task', 'diff', 'T2')).stdout, '\n-two\n+three\n');
  ok(repo.cli('task', 'revert', 'T2'));
  await land();
  github.check(github.requests[2], 'ci', 'SUCCESS');
  await land();
  assert.equal([await stages(), inBase('src/list.txt')], [['landed', 'reverted', 'landed'], 'two\n']);
});

onGitHub("a stack in an organisation's fork lands upstream", async () => {
  const { github, repo, work, land, inBase } = await githubTeam({ land: { method: 'squash' } });
  github.fork('org');
  repo.write({ '.comunicaterc': JSON.stringify({ ...JSON.parse(repo.read('.comunicaterc')), base: 'upstream/main' }) });
  ok(repo.cli('apply'));
  await work('ann', 'one', { 'src/list.txt': 'two\n' });
  await work('bob', 'two', { 'src/list.txt': 'three\n' }, 'one');
  for (let pass = 0; pass < 4; pass++) await land();
  assert.equal(
    github.requests.map(({ owner, base, state }) => `${owner} ${base} ${state}`),
    ['org main MERGED', 'org main MERGED'],
  );
  assert.equal([inBase('src/list.txt'), github.tip('one')], ['three\n', '']);
});

onGitHub('a 502 and a rate limit blame nobody, and a gh that is signed out calls the person', async () => {
  const team = await githubTeam();
  const { github, devops, work, land, needs, runs } = team;
  await work('ann', 'one', { 'src/a': 'a\n' });
  const signedOut = devops.with({ GH_TOKEN: undefined });
  assert.is((await started(signedOut, 'land')).code, 3);
  assert.equal([(await needs()).map(({ kind }) => kind), runs()], [['cannot-push'], []]);
  github.faults.push({ name: 'Open', status: 502, body: 'Bad Gateway' });
  const report = await land();
  assert.equal([report.returned, report.stopped, await needs()], [[], undefined, []]);
  assert.match(whyOf(report), 'GitHub did not answer');
  await land();
  github.faults.push({
    body: { errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded for user ID 1.' }] },
  });
  assert.match(whyOf(await land()), 'rate limit');
  assert.equal(await needs(), []);
  github.faults.push({ status: 401, body: { message: 'Bad credentials' } });
  await land();
  assert.match((await needed(team, '`gh` is signed out')).command, /^gh auth login/);
  assert.equal([branches((await land()).landed), await needs()], [['one'], []]);
});

onGitHub('work on the base itself is never pushed, and a red base keeps a request from merging', async () => {
  const team = await githubTeam();
  const { github, repo, land, pushAs, tip } = team;
  const [ann, before] = [repo.as('ann'), tip()];
  ok(ann.commit({ 'src/a': 'a\n' }));
  await handOff(ann);
  assert.equal([reasons(await land()), tip()], [['protected-branch'], before]);
  ok(ann.git('switch', '-qc', 'one'));
  await handOff(ann);
  await land();
  pushAs('main', { 'src/b': 'BAD\n' });
  assert.equal([(await land()).stopped.kind, github.requests[0].state], ['red-base', 'OPEN']);
  const needs = await team.needs();
  assert.equal(needs.map(({ kind }) => kind).sort(), ['pull-request', 'red-base']);
  for (const { text } of needs) assert.match(text, 'on the base itself');
});

test.run();
