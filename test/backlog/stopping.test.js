import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { backlogTeam, endings, patiently, stages } from '../support/backlog.js';
import { follow, needs, silence } from '../support/person.js';
import { isRunning } from '../support/processes.js';
import { ok, PROGRAM } from '../support/sandbox.js';

/** Leaves an edit, a claim and a process in a session of its own, and then hangs. */
const DIG_IN = `echo half > src/half.txt; comunicate claim src/half.txt
(setsid sleep 300 > /dev/null 2>&1 & mark orphan $!); mark agent $$; mark parent $PPID; hang`;
const pidsOf = (team) =>
  Promise.all(['agent', 'orphan', 'parent'].map(async (name) => Number(await team.marked(name))));

test('silence and a repeated refusal are stuck, and output, edits and a long check are not', () => {
  const check = ['sh', '-c', '[ -z "$COMUNICATE_TASK" ] || sleep 9; true'];
  const slowly = (step) => `for i in 1 2 3 4 5 6 7 8 9; do ${step}; sleep 1; done`;
  const team = backlogTeam(
    [
      ['Silent', ['mark silent $$; exec sleep 300']],
      ['Looping', ['echo "{}" > .comunicaterc; while :; do git commit -qam again; sleep 0.2; done']],
      ['Talking', [slowly('echo thinking')]],
      ['Editing', [slowly('echo $i > src/count.txt')]],
      ['Testing', [`sh -c '${check[2]}'`]],
    ],
    { land: { checks: [{ command: check }] } },
  );
  // None hands off: on a busy machine, a commit alone can be silent for longer than this.
  const report = team.work('--agents', '5', '--attempts', '1', '--quiet-minutes', '0.1');
  assert.equal(
    team.repo.json('task', 'list').tasks.flatMap(endings),
    ['stuck', 'stuck', 'no-handoff', 'no-handoff', 'no-handoff'],
    report.news,
  );
  assert.match(report.tasks[0].cause, 'was stuck, with no progress for 6 seconds');
  assert.not(isRunning(Number(team.note('silent'))));
});

test('an attempt that talks for ever runs out of time, and the end of its output is kept', () => {
  const team = backlogTeam([['Loud', [`head -c 40000000 /dev/zero | tr '\\0' x; echo; echo the end; exit 1`]]]);
  const [loud] = team.work('--attempts', '1').tasks;
  team.add('Endless', ['while :; do echo still here; sleep 0.2; done']);
  assert.match(
    team.work('--attempts', '1', '--task-minutes', '0.05').tasks[1].cause,
    'ran out of time after 3 seconds',
  );
  assert.ok(statSync(loud.log).size <= 32 * 1024 * 1024);
  const kept = readFileSync(loud.log, 'utf8');
  assert.ok(kept.startsWith('[comunicate] earlier output is left out') && kept.includes('x\nthe end\n'));
});

test('Ctrl-C ends all that the agent started, saves its edits and frees its claims, and uses no attempt', async () => {
  const team = backlogTeam([['Long', [DIG_IN]], ['Next']]);
  const { child, ended } = team.begin('--agents', '1');
  const pids = await pidsOf(team);
  assert.match(team.repo.cli('run', 'worker-1', '--worktree', '--', 'true').stderr, 'on T1 in that worktree');
  child.kill('SIGINT');
  const report = await ended;
  assert.equal([report.code, stages(report), pids.filter(isRunning)], [1, ['T1 working 0', 'T2 undefined 0'], []]);
  assert.equal(team.repo.json('list-claims').claims, []);
  assert.is(team.repo.out('show', `${report.tasks[0].savedOn[0]}:src/half.txt`), 'half');
  const [stranded, ...others] = needs(team.repo);
  assert.equal([stranded.kind, stranded.taskId, others], ['stranded', 'T1', []]);
  ok(follow(team.repo, stranded.command));
  assert.equal([team.inBase('src/half.txt'), team.inBase('src/T2.txt')], ['half\n', 'T2\n']);
});

for (const alsoItsJobs of [false, true]) {
  test(`after kill -9 of ${alsoItsJobs ? 'all its processes' : 'work'}, the same command goes on with one agent`, async () => {
    const alone = 'for p in agent orphan; do ps -o stat= -p $(cat "$NOTES/$p") | grep -v Z && exit; done; usual';
    const team = backlogTeam([['Long', [DIG_IN, alone]]]);
    const { child, ended } = team.begin('--attempts', '1');
    const pids = await pidsOf(team);
    if (alsoItsJobs) {
      process.kill(child.pid, 'SIGSTOP');
      process.kill(pids[2], 'SIGKILL');
    }
    child.kill('SIGKILL');
    await ended;
    const stray = ['.git/comunicate/state/runs/no-record', `.git/comunicate-runs/${child.pid}`];
    for (const folder of stray) utimesSync(team.repo.write({ [`${folder}/gh`]: '' }).path(folder), 0, 0);
    const report = team.work('--attempts', '1');
    assert.equal(
      [stages(report), endings(team.task('T1'))],
      [['T1 landed 1'], ['interrupted', 'handed-off']],
      report.news,
    );
    assert.equal([team.inBase('src/half.txt'), pids.filter(isRunning)], ['half\n', []]);
    assert.equal(readdirSync(team.repo.path('.git/comunicate/state/runs')), []);
    assert.not(existsSync(team.repo.path('.git/comunicate-runs')));
  });
}

test('a commit that passed the guard lands though git was killed before its receipt, and no other commit does', () => {
  const hook = '"$(git rev-parse --git-path hooks)/reference-transaction"';
  const killed = (commit) => `printf '#!/bin/sh\\n[ $1 != committed ] || { rm $0; kill -9 $PPID; }' > ${hook}
chmod +x ${hook}; ${commit}; exit 1`;
  const add = 'echo $T >> src/$T.txt; git add -A';
  const aborted = `${add}; git commit -qm ''`;
  const bypass = 'git reset -q $(git commit-tree -m $T -p HEAD $(git write-tree))';
  const team = backlogTeam(
    [
      ['Killed', `${add}; ${killed('git commit -qm $T')}`],
      ['Killed in an amend', `${add}; git commit -qm $T; ${add}; ${killed('git commit -q --amend -m $T')}`],
      ['Other files than those that passed', `${aborted}; ${add}; ${bypass}; git commit -qm nothing; exit 1`],
      ['The same files on another commit', `${aborted}; git commit -q --allow-empty --only -m $T; ${bypass}; exit 1`],
    ].map(([title, script]) => [title, [script, 'comunicate handoff']]),
  );
  const report = team.work('--agents', '1');
  assert.equal(stages(report).slice(0, 2), ['T1 landed 2', 'T2 landed 2'], report.news);
  assert.is(team.inBase('src/T2.txt'), 'T2\nT2\n');
  for (const { cause } of report.tasks.slice(2)) assert.match(cause, /^1 commit .* did not pass through the guard/);

  // The report's command names the commit. It lets the queue go on, and costs no attempt.
  ok(follow(team.repo, report.tasks[2].command));
  const again = team.work();
  assert.equal(
    [stages(again), endings(team.task('T3'))],
    [
      ['T3 landed 2', 'T4 returned 2'],
      ['crashed', 'handed-off'],
    ],
    again.news,
  );
});

test('what a killed attempt left is not moved from under an agent that a person has started there', async () => {
  const team = backlogTeam([['Long', [DIG_IN]]]);
  const { child, ended } = team.begin();
  const pids = await pidsOf(team);
  process.kill(child.pid, 'SIGSTOP');
  for (const pid of [pids[2], child.pid]) process.kill(pid, 'SIGKILL');
  await ended;
  await patiently(() => !isRunning(pids[2]));
  const waits = 'touch ~/notes/there; while [ -e ~/notes/there ]; do sleep 0.1; done';
  const byHand = spawn(process.execPath, [PROGRAM, 'run', 'worker-1', '--worktree', '--', 'sh', '-c', waits], {
    cwd: team.repo.cwd,
    env: team.repo.env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  try {
    await patiently(() => byHand.exitCode !== null || existsSync(`${team.notes}/there`));
    assert.is(byHand.exitCode, null);
    team.work();
    assert.equal([team.repo.read('../work-worker-1/src/half.txt'), team.starts().length], ['half\n', 1]);
  } finally {
    rmSync(`${team.notes}/there`, { force: true });
  }
  await once(byHand, 'exit');
});

test('it outlives a hang-up and its reader, and stops an agent whose task is cancelled, or whose guard is gone', async () => {
  const team = backlogTeam([['Unwanted', [DIG_IN]], ['Unguarded', ['mark next $$; hang']], ['Never']]);
  const { child, ended } = team.begin('--agents', '1');
  const pids = await pidsOf(team);
  child.stderr.destroy();
  child.kill('SIGHUP');
  ok(team.repo.cli('task', 'update', 'T1', '--status', 'cancelled'));
  pids.push(Number(await team.marked('next')));
  ok(team.repo.cli('uninstall'));
  const { tasks, stopped } = await ended;
  assert.equal([tasks[0].cause, pids.filter(isRunning), team.starts().length], ['it was cancelled', [], 2]);
  assert.match(stopped.text, 'the git hooks are not installed');
});

test("`work` leaves a task to the agent that has it, and that agent's uncommitted work alone", async () => {
  const team = backlogTeam([['By hand'], ['For Bob', [], '--assignee', 'bob']]);
  ok(team.repo.worktree('ann').as('ann').cli('start', 'T1'));
  ok(team.repo.cli('run', 'bob', '--worktree', '--', 'sh', '-c', 'echo mine >> src/list.txt'));
  const { tasks } = team.work('--attempts', '1');
  assert.equal([tasks[0].cause, team.starts()], ['`ann` has it', []]);
  assert.match(tasks[1].cause, "has uncommitted changes that are not this task's");
  assert.is(team.repo.read('../work-bob/src/list.txt'), 'one\nmine\n');
});

test('without `work`, a task is stranded when its run has ended or its agent hangs', async () => {
  const team = backlogTeam([
    ['Returned', ['git rm -q src/a; usual']],
    ['Hung'],
    ['Only planned', [], '--assignee', 'cy'],
  ]);
  const { repo } = team;
  const stranded = () => needs(repo).map(({ kind, taskId, text }) => `${kind} ${taskId}: ${text}`);
  const script = 'comunicate start T1 && echo BAD > src/a && git add -A && git commit -qm a && comunicate handoff';
  ok(repo.cli('run', 'ann', '--worktree', '--', 'sh', '-c', script));
  ok(repo.worktree('bob').as('bob').cli('start', 'T2'));
  assert.equal(stranded(), []);
  team.land();
  silence(repo, 'bob', 17);
  const [hung, returned, ...others] = stranded();
  assert.match(hung, /^stranded T2: .*`bob` has been silent for 17 minutes/);
  assert.match(returned, /^stranded T1: .*the run of `ann` has ended; it was returned \[checks-failed\]/);
  assert.equal(
    [
      others,
      repo
        .json('status')
        .agents.filter(({ active }) => active)
        .map(({ id }) => id),
    ],
    [[], ['devops']],
  );

  ok(repo.as('bob').cli('inbox'));
  const report = team.work();
  assert.equal(stages(report), ['T1 landed 1', 'T2 working 0', 'T3 landed 1'], report.news);
  assert.equal(stranded(), []);
});

test.run();
