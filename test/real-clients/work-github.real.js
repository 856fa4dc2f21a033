// A backlog of issues, from `task import --github` to merged pull requests, with the real gh and the fake GitHub.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { backlogTeam, stages } from '../support/backlog.js';
import { fakeGitHub } from '../support/github.js';
import { onGitHub, started } from '../support/github-team.js';
import { ok } from '../support/sandbox.js';

async function teamWithIssues(count, rules) {
  const team = backlogTeam([], { land: { via: 'pull-request' } });
  const github = await fakeGitHub(team.repo, rules);
  Object.assign(team.repo.env, github.env);
  for (let number = 11; number < 11 + count; number++)
    github.issues.push({ number, title: `Issue ${number}`, body: `Mend part ${number}`, labels: ['agents'] });
  return {
    ...team,
    github,
    importIssues: async () => ok(await started(team.repo, 'task', 'import', '--github', 'agents')),
  };
}

onGitHub("each issue with the label becomes one task, and a stranger's is named and left out", async () => {
  const { github, repo, importIssues } = await teamWithIssues(105);
  const tasks = () => repo.json('task', 'list').tasks;
  Object.assign(github.issues[102], { association: 'NONE', title: 'STRANGER', body: 'STRANGER' });
  const { all } = await importIssues();
  assert.match(all, 'no member or collaborator wrote them: #113');
  const imported = tasks();
  assert.equal(
    imported.map(({ issue }) => issue.number),
    github.issues.map(({ number }) => number).filter((number) => number !== 113),
  );
  assert.equal([imported[0].title, imported[0].description], ['Issue 11', 'Mend part 11']);
  assert.not.match(all + JSON.stringify(imported), 'STRANGER');

  github.issues[0].title = 'Renamed';
  await importIssues();
  assert.equal(tasks(), imported);
});

onGitHub(
  'work follows each request: CI, a failed check, a review, the merge, and an approval that never comes',
  async () => {
    const team = await teamWithIssues(4, { required: ['ci'], approval: true });
    const { github, repo, note, inBase } = team;
    repo.in(team.notes).write({ 'every.sh': 'echo "start $N" > "src/$T.txt"; finish' });
    await team.importIssues();

    const passes = (request) => github.check(request, 'ci', 'SUCCESS');
    const approved = (request) => [passes(request), github.review(request, 'APPROVED')];
    const comments = [{ path: 'src/T3.txt', line: 1, body: 'Say it plainly' }];
    /** What happens on GitHub before a query, by task and by the agent's start that made the request's head. */
    const events = {
      'T1 start 1': [(request) => github.check(request, 'ci'), approved],
      'T2 start 1': [(request) => github.check(request, 'ci', 'FAILURE', 'expected 2, got 3')],
      'T2 start 2': [approved],
      'T3 start 1': [(request) => [passes(request), github.review(request, 'CHANGES_REQUESTED', { comments })]],
      'T3 start 2': [approved],
      'T4 start 1': [passes],
    };
    const taskOf = ({ body }) => /Task (T\d)/.exec(body)[1];
    github.onCall = ({ name }) => {
      for (const request of name === 'Requests' ? github.requests : []) {
        const id = taskOf(request);
        events[`${id} ${github.bare.team.out('show', `${github.headOf(request)}:src/${id}.txt`)}`].shift()?.(request);
      }
    };

    const { child, ended } = team.begin();
    const limit = setTimeout(() => child.kill('SIGINT'), 15 * 60_000);
    const report = await ended;
    clearTimeout(limit);
    assert.equal(
      [report.code, child.killed, stages(report)],
      [1, false, ['T1 landed 1', 'T2 landed 2', 'T3 landed 2', 'T4 shipped 1']],
      report.news,
    );
    assert.equal(Object.values(events).flat(), []);
    assert.match(note('T2.2.prompt'), /\[checks-failed].*expected 2, got 3/s);
    assert.match(note('T3.2.prompt'), /\[changes-requested].*src\/T3.txt:1, maria: Say it plainly/s);

    const requests = github.requests.toSorted((a, b) => taskOf(a).localeCompare(taskOf(b)));
    assert.equal(
      requests.map(({ state, body, mergeCommit }) => [state, body.match(/Closes #\d+/g), mergeCommit]),
      report.tasks.map(({ commit }, at) => [at < 3 ? 'MERGED' : 'OPEN', [`Closes #${11 + at}`], commit]),
    );
    assert.equal(
      report.tasks.map(({ id }) => inBase(`src/${id}.txt`)),
      ['start 1\n', 'start 2\n', 'start 2\n', ''],
    );
    const { cause, command } = report.tasks[3];
    assert.match(cause, 'needs an approving review');
    assert.match(`${cause} ${command}`, requests[3].url);
  },
);

test.run();
