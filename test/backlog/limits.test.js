import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { backlogTeam, endings, patiently, stages } from '../support/backlog.js';
import { follow, needs } from '../support/person.js';
import { until } from '../support/processes.js';

const claudeTeam = (tasks, options) => backlogTeam(tasks, { name: 'claude', ...options });

test('a limit uses no attempt and holds every start back, and then the conversation is resumed', () => {
  const team = claudeTeam([
    ['One', ['costs 1; limited 6', 'fails overloaded', 'usual; costs 1.5']],
    ['Two', ['usual; costs 2']],
  ]);
  const report = team.work('--agents', '1', '--attempts', '1');
  assert.equal([report.code, stages(report)], [0, ['T1 landed 1', 'T2 landed 1']], report.news);
  assert.equal(
    team.starts().map((line) => line.slice(0, 2)),
    ['T1', 'T1', 'T1', 'T2'],
  );
  const task = team.task('T1');
  assert.equal(endings(task), ['usage-limit', 'overloaded', 'handed-off']);
  for (const at of [0, 1]) assert.ok(task.attempts[at + 1].startedAt >= task.attempts[at].retryAt);
  assert.match(team.note('T1.3.args'), '--resume session-T1');
  assert.equal([report.dollars, report.tokens, report.tasks[0].dollars], [3.5, 300, 1.5]);
});

test('a client that is signed out stops the dispatch, and calls the person once', async () => {
  const notify = { command: ['sh', '-c', 'cat >> "$HOME/notes/calls"'] };
  const team = claudeTeam([['One', ['fails authentication_failed']], ['Two']], { config: { notify } });
  const report = team.work('--agents', '1', '--watch');
  assert.equal([report.code, stages(report), team.starts().length], [1, ['T1 working 0', 'T2 undefined 0'], 1]);
  const [stop, ...others] = needs(team.repo);
  assert.equal([stop.kind, others], ['work-stopped', []]);
  assert.match(stop.text, '`claude` is signed out');
  await until(() => team.lines('calls').length > 0);
  assert.equal(team.lines('calls'), [stop.text]);
  assert.is(follow(team.repo, stop.command.replace(' --watch', '')).code, 0);
  assert.equal(needs(team.repo), []);
});

test('a spent budget starts nothing new, and what was handed off still lands', () => {
  const team = claudeTeam([['One', ['usual; costs 3']], ['Two', ['usual; costs 3']], ['Three']]);
  const report = team.work('--agents', '1', '--budget', '5');
  assert.equal([report.code, report.dollars, stages(report)], [1, 6, ['T1 landed 1', 'T2 landed 1', 'T3 undefined 0']]);
  assert.match(report.tasks[2].cause, 'its budget of $5 is spent');
});

test('a task waits while its paths overlap the paths or the changed files of a running one', async () => {
  const work = (folder) => `mkdir -p ${folder}; echo $T > ${folder}/$T; finish`;
  const team = backlogTeam(
    [
      ['Anywhere', ['mkdir -p src/web; echo x > src/web/x; mark edited; await go; finish']],
      ['Api', [`await edited; mark api; await go; ${work('src/api')}`], '--paths', 'src/api'],
      ['Users', [work('src/api/users')], '--paths', 'src/api/users'],
    ],
    { config: { open: [] } },
  );
  const { ended } = team.begin();
  await team.marked('api');
  team.add('Web', [work('src/web')], '--paths', 'src/web');
  team.add('Docs', [`mark docs; echo x > src/outside; finish; rm src/outside; ${work('docs')}`], '--paths', 'docs');
  await team.marked('docs');
  assert.equal(
    team
      .starts()
      .map((line) => line.slice(0, 2))
      .sort(),
    ['T1', 'T2', 'T5'],
  );
  team.mark('go');
  const report = await ended;
  assert.equal([report.code, team.inBase('src/outside'), team.inBase('docs/T5')], [0, '', 'T5\n'], report.news);
});

test('a return does not reach an agent while it has another task', async () => {
  const team = backlogTeam(
    [
      ['First', ['echo BAD > src/T1.txt; finish']],
      ['Second', ['mark second; await returned; comunicate inbox > "$NOTES/inbox"; usual']],
    ],
    { check: '! grep -r BAD src || { until [ -e "$NOTES/second" ]; do sleep 0.1; done; false; }' },
  );
  const { ended } = team.begin('--agents', '1');
  await patiently(() => team.task('T1').stage === 'returned');
  team.mark('returned');
  assert.equal(stages(await ended), ['T1 landed 2', 'T2 landed 1']);
  assert.not.match(team.note('inbox'), 'returned');
  assert.match(team.note('T1.2.prompt'), 'src/T1.txt:BAD');
});

test.run();
