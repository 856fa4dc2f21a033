import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { backlogTeam, endings, patiently, stages } from '../support/backlog.js';
import { through } from '../support/land.js';
import { follow, needs } from '../support/person.js';
import { until } from '../support/processes.js';
import { ok, refused } from '../support/sandbox.js';

test('a backlog lands in order of its dependencies, and a return goes back to its agent with the reason', () => {
  const team = backlogTeam([
    ['First', ['echo BAD > src/T1.txt; finish', 'usual'], '--description', 'Twenty to a page.'],
    ['Second', ['test -e src/T1.txt && usual'], '--depends-on', 'T1'],
    ['For Ann', [], '--assignee', 'ann'],
  ]);
  const report = team.work('--agents', '2');
  assert.equal([report.code, stages(report)], [0, ['T1 landed 2', 'T2 landed 1', 'T3 landed 1']], report.news);
  assert.match(team.starts().sort().join(), /^T1 worker-1,T1 worker-1,T2 worker-[12],T3 ann$/);
  for (const { id, commit } of report.tasks) {
    assert.is(team.inBase(`src/${id}.txt`), `${id}\n`);
    ok(team.repo.git('-C', '../origin.git', 'merge-base', '--is-ancestor', commit, 'main'));
  }
  assert.match(team.note('T1.1.prompt'), /T1: First\n\nTwenty to a page\.[\s\S]*comunicate handoff/);
  assert.match(team.note('T1.2.prompt'), /returned \[checks-failed\][\s\S]*src\/T1.txt:BAD/);
  assert.match(report.news, /T1: returned \[checks-failed\][\s\S]*T1: landed in/);
  assert.match(readFileSync(report.tasks[0].log, 'utf8'), 'Handed off');
  assert.equal(
    team
      .task('T1')
      .history.map(({ event }) => event)
      .filter((event) => event === 'attempted'),
    ['attempted', 'attempted'],
  );
  const { code: _, news: __, ...shown } = report;
  assert.equal([team.repo.json('report'), needs(team.repo)], [shown, []]);
  assert.match(
    ok(team.repo.cli('report')).stdout,
    /^T1 First: landed in \w{12}\n[\s\S]*3 of 3 tasks landed, .*4 attempts\n$/,
  );
});

test('an exit code finishes nothing: the attempts run out, the edits are kept, and the printed command gives new ones', () => {
  const half = 'echo half > src/half.txt; echo more >> src/list.txt; echo I am done';
  const last = `git status --porcelain > "$NOTES/status"; comunicate task update T1 --status open
echo API_KEY=sesame-4711-opens > .env; echo out of luck: sesame-4711-opens; exit 3`;
  const team = backlogTeam([
    ['Hard', [half, last]],
    ['Easy', ['git status --porcelain > "$NOTES/clean"; usual']],
    ['Later', [], '--depends-on', 'T1'],
  ]);
  const report = team.work('--agents', '1', '--attempts', '2');
  assert.equal([report.code, stages(report)], [1, ['T1 working 2', 'T2 landed 1', 'T3 undefined 0']], report.news);
  const [hard, , later] = report.tasks;
  assert.match(hard.cause, 'it has used 2 attempts; its agent exited with code 3, with no handoff: out of luck');
  assert.not.match(hard.cause, 'sesame');
  assert.is(later.cause, 'it waits on T1');
  assert.match(team.note('T1.2.prompt'), 'the agent ended with no handoff: I am done');
  assert.equal([team.note('status'), team.note('clean')], [' M src/list.txt\n?? src/half.txt\n', '']);
  assert.equal(
    [team.repo.out('show', `${team.task('T1').branch}:src/half.txt`), team.inBase('src/half.txt')],
    ['half', ''],
  );
  assert.equal(
    needs(team.repo).map(({ kind, taskId }) => [kind, taskId]),
    [['stranded', 'T1']],
  );
  assert.not(team.repo.json('status').agents.find(({ id }) => id === 'worker-1').active);

  team.work('--attempts', '2');
  assert.is(team.starts().length, 3);
  ok(follow(team.repo, hard.command));
  assert.equal(stages(team.work('--attempts', '2')), ['T1 landed 3', 'T3 landed 1']);
  assert.is(team.inBase('src/half.txt'), 'half\n');
});

test('with no remote and under `squash`, returned work goes to another agent with what the check printed', () => {
  const team = backlogTeam([['First', ['echo BAD > src/T1.txt; finish']]], {
    remote: false,
    land: { method: 'squash' },
  });
  assert.equal(stages(team.work('--attempts', '1')), ['T1 returned 1']);
  ok(team.repo.cli('task', 'update', 'T1', '--assignee', 'ann'));
  assert.equal([stages(team.work()), team.inBase('src/T1.txt')], [['T1 landed 2'], 'T1\n']);
  assert.match(team.note('T1.2.prompt'), 'src/T1.txt:BAD');
});

test('what the guard would refuse is saved too, and still cannot land unjudged', () => {
  const team = backlogTeam([['Sneak', ['echo "{}" > .comunicaterc', 'comunicate handoff; finish']]]);
  const { tasks, news } = team.work('--attempts', '2');
  assert.is(tasks[0].attempts, 2, news);
  assert.match(readFileSync(tasks[0].log, 'utf8'), /has no commit[\s\S]*\[protected-path\]/);
  assert.is(team.repo.out('show', `${tasks[0].savedOn[0]}:.comunicaterc`), '{}');
  assert.is.not(team.inBase('.comunicaterc'), '{}\n');
});

test('a stash, and a rebase that is left halfway, are kept on branches of their own, and the task goes on', () => {
  const conflict = [
    'echo stashed > src/list.txt; git stash',
    'echo mine > src/list.txt; git commit -qam mine',
    'git switch -q --detach HEAD~; echo other > src/list.txt; git commit -qam other; other=$(git rev-parse HEAD)',
    'git switch -q -; git rebase $other; echo resolved > src/list.txt',
  ];
  const team = backlogTeam([['Rebase', [conflict.join('\n'), 'comunicate handoff']]]);
  assert.equal(stages(team.work()), ['T1 landed 2']);
  const [stash, aside] = team.task('T1').attempts[0].savedOn;
  assert.is(team.repo.out('show', `${stash}:src/list.txt`), 'stashed');
  assert.equal([team.inBase('src/list.txt'), team.repo.out('show', `${aside}:src/list.txt`)], ['mine\n', 'resolved']);
  assert.match(team.note('T1.2.prompt'), aside);
});

test('a question holds no worker and uses no attempt, and the task goes on with the answer', async () => {
  const team = backlogTeam([['Ask', [`comunicate send '(person)' 'Red or blue?'`]], ['Other']], {
    // The notifier outlives the attempt under which it starts.
    config: { notify: { command: ['sh', '-c', 'sleep 3; cat >> "$HOME/notes/calls"'] } },
  });
  const report = team.work('--agents', '1', '--attempts', '1');
  assert.equal([report.code, stages(report)], [1, ['T1 working 0', 'T2 landed 1']], report.news);
  assert.match(report.tasks[0].cause, 'asks: Red or blue?');
  assert.equal(
    needs(team.repo).map(({ kind }) => kind),
    ['request'],
  );

  await until(() => team.lines('calls')[0]?.includes('Red or blue?'));
  const { child, ended } = team.begin('--watch', '--attempts', '1');
  ok(follow(team.repo, report.tasks[0].command.replace('<answer>', 'Blue.')));
  team.add('Added later');
  await patiently(
    () => team.inBase('src/T1.txt') && team.task('T3').stage === 'landed' && team.task('T1').stage === 'landed',
  );
  assert.match(team.note('T1.2.prompt'), 'Mail from (person):\n  Blue.');
  refused(team.repo.cli('work', '--', 'true'), 'operation-not-allowed', 'another `work`');
  child.kill('SIGINT');
  assert.equal([(await ended).code, endings(team.task('T1'))], [0, ['asked', 'handed-off']]);
});

test('held work waits for the person, and the queue has no more rights than devops', () => {
  const team = backlogTeam(
    [
      ['Migrate', ['mkdir db; echo x > db/1.sql; finish']],
      ['On top', [], '--depends-on', 'T1'],
    ],
    {
      land: { hold: ['db'] },
    },
  );
  const report = team.work();
  assert.equal([report.code, stages(report)], [1, ['T1 held 1', 'T2 handed-off 1']], report.news);
  assert.match(report.tasks[1].cause, 'T1');
  ok(follow(team.repo, report.tasks[0].command));
  assert.equal(stages(team.work()), ['T1 landed 1', 'T2 landed 1']);
  const landers = team.repo.json('log', '--limit', '200').entries.filter(({ action }) => action === 'land');
  assert.equal([...new Set(landers.map(({ actor }) => actor))], ['devops']);
});

test('where no role may push, it starts no agent and makes none', () => {
  const team = backlogTeam([['One']], { config: { roles: { devops: { grant: [] } } } });
  const { code, news } = team.work();
  assert.match(news, /the queue may not land: .*\[push-not-allowed]/);
  const ids = team.repo.json('status').agents.map(({ id }) => id);
  assert.equal([code, team.starts(), ids.sort()], [1, [], ['ann', 'bob', 'cy', 'devops']]);
});

test('what a person sent back does not land with the task that was built on it', () => {
  const team = backlogTeam(
    [
      ['Migrate', ['mkdir db; echo x > db/1.sql; finish', 'git reset -q --hard HEAD~; usual']],
      ['On top', ['usual', 'comunicate sync && comunicate handoff'], '--depends-on', 'T1'],
    ],
    { land: { hold: ['db'] } },
  );
  team.work('--agents', '1');
  ok(team.repo.cli('task', 'return', 'T1', '--note', 'No migration.'));
  const report = team.work('--agents', '1');
  assert.equal([stages(report), team.inBase('db/1.sql')], [['T1 landed 2', 'T2 landed 2'], ''], report.news);
});

test('the rehearsal stops it before any agent starts, and calls the person', () => {
  const team = backlogTeam([['Repair', ['git rm -q src/broken; finish']]], { files: { 'src/broken': 'BAD\n' } });
  const kinds = () => needs(team.repo).map(({ kind }) => kind);
  const missing = team.repo.cli('work', '--', 'no-such-client');
  assert.equal([missing.code, kinds()], [1, ['work-stopped']]);
  assert.match(missing.stdout, '`no-such-client` was not found');
  const red = team.work();
  assert.equal([red.code, kinds(), team.starts()], [1, ['red-base'], []]);
  assert.match(red.tasks[0].cause, 'on the base itself');
  assert.equal([stages(team.work('--allow-red-base')), kinds()], [['T1 landed 1'], []]);

  const reviewers = [{ name: 'lint', command: ['no-such-linter'], format: 'exit-code' }];
  const unreviewed = backlogTeam([['One']], { config: { review: { reviewers } } });
  assert.match(unreviewed.work().stopped.text, 'the reviewer `lint` cannot run');
  assert.equal(unreviewed.starts(), []);
});

test("a setup that fails for every worker stops the work, and uses nobody's attempts", () => {
  const setup = ['sh', '-c', 'case $PWD in *worker*) test -e "$HOME/notes/mended";; esac'];
  const team = backlogTeam([['One'], ['Two']], { config: { worktrees: { setup } } });
  const report = team.work('--agents', '1', '--attempts', '1');
  assert.equal([report.code, stages(report)], [1, ['T1 undefined 0', 'T2 undefined 0']], report.news);
  const [stop, ...others] = needs(team.repo);
  assert.equal([stop.kind, others], ['work-stopped', []]);
  assert.match(stop.text, /an agent could not be started: .*`worktrees.setup`/);
  team.mark('mended');
  ok(follow(team.repo, stop.command));
});

test('only an admin may start it, and bad options start nothing', async () => {
  const team = backlogTeam([['One']]);
  refused(team.repo.as('ann').cli('work', '--', team.program), 'admin-only');
  const bad = [
    [['--agents', '65'], '64 workers'],
    [['--agents', '0'], '`--agents`'],
    [['--quiet-minutes', 'ten'], '`--quiet-minutes` must be a number'],
    [['--budget', '5'], 'reports no cost'],
  ];
  for (const [flags, text] of bad) {
    const { code, stderr } = team.repo.cli('work', ...flags, '--', team.program);
    assert.equal([code, stderr.includes(text)], [2, true], stderr);
  }
  assert.match(team.repo.cli('report', '--since', 'lately').stderr, '`--since`: `lately` is no time');
  assert.equal(team.starts(), []);
  assert.equal(stages(await through(team.repo, (workspace) => workspace.work({ command: [team.program] }))), [
    'T1 landed 1',
  ]);
});

test.run();
