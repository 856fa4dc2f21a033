// `work` with its tasks and runs in PostgreSQL.
import { execFile } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { patiently, stages } from '../support/backlog.js';
import { guardedOn, startPostgres, twoClones } from '../support/postgres.js';
import { emptyFolder, ok, PROGRAM } from '../support/sandbox.js';

const server = await startPostgres();
const OPTIONS = {
  config: { land: { method: 'squash', checks: [{ command: ['sh', '-c', '! grep -r BAD src'] }] } },
  files: { 'src/first': '\n' },
  agents: { devops: {} },
};

/** The agent's first try at T1 fails the check. It begins only once `clones` clones have each started an agent. */
const agentFor = (clones) => `#!/bin/sh
NOTES=$(dirname "$0"); T=$COMUNICATE_TASK
[ -n "$T" ] || exit 0
echo "$T $HOME" >> "$NOTES/starts"
N=$(grep -c "^$T " "$NOTES/starts")
cat > "$NOTES/$T.$N.prompt"
while [ "$(cut -d ' ' -f 2 "$NOTES/starts" | sort -u | wc -l)" -lt ${clones} ]; do sleep 0.2; done
[ $T.$N = T1.1 ] && echo BAD >> src/$T || { sed -i s/BAD/mended/ src/$T; echo good >> src/$T; }
git add -A && git commit -qm $T && comunicate handoff
`;

/** Imports the backlog. Gives the agent's folder, and `work`, which gives the report with the exit code. */
function withBacklog(clone, backlog, agent) {
  const notes = emptyFolder().write({ agent, 'backlog.md': backlog });
  chmodSync(notes.path('agent'), 0o755);
  ok(clone.cli('task', 'import', notes.path('backlog.md')));
  async function work({ cwd, env }, ...flags) {
    const args = [PROGRAM, 'work', '--json', '--agents', '2', ...flags, '--', notes.path('agent')];
    const ran = promisify(execFile)(process.execPath, args, { cwd, env, timeout: 600_000 });
    const { code = 0, stdout, stderr } = await ran.catch((failed) => failed);
    assert.match(stdout, '"tasks"', stdout + stderr);
    return { ...JSON.parse(stdout), code, news: stderr };
  }
  return { notes, work };
}

/** Runs `work` in each clone at once, on one backlog. Each task must land once, and only T1 needs a second start. */
async function workIn(clones, backlog, ids) {
  const { notes, work } = withBacklog(clones[0], backlog, agentFor(clones.length));
  const runs = await Promise.all(clones.map((clone) => work(clone)));
  const news = runs.map((run) => run.news).join('\n');
  const report = clones.at(-1).json('report', '--since', '1h');
  assert.equal(
    stages(report),
    ids.map((id) => `${id} landed ${id === 'T1' ? 2 : 1}`),
    news,
  );
  assert.equal(notes.read('starts').match(/^T\d/gm).sort(), ['T1', ...ids], news);
  assert.match(notes.read('T1.2.prompt'), /\[checks-failed].*src\/T1:BAD/s);
  const origin = clones[0].in('../origin.git');
  assert.equal(
    origin.out('rev-list', 'main').split('\n').slice(0, -1).sort(),
    report.tasks.map(({ commit }) => commit).sort(),
  );
  assert.equal(
    ids.map((id) => origin.out('show', `main:src/${id}`)),
    ids.map((id) => (id === 'T1' ? 'mended\ngood' : 'good')),
  );
  assert.equal(clones[0].json('status').needsYou, []);
  return { runs, report, origin };
}

test('a backlog lands, with a return, and a task starts from the work that it waits on', async () => {
  const backlog = '- One\n- Two\n  after: One\n- Three\n';
  const { runs, report, origin } = await workIn([guardedOn(server, OPTIONS)], backlog, ['T1', 'T2', 'T3']);
  assert.equal([runs[0].code, runs[0].attempts], [0, 4]);
  ok(origin.git('merge-base', '--is-ancestor', report.tasks[0].commit, report.tasks[1].commit));
});

test('two clones that work on one backlog give no task two agents, and land each once', async () => {
  const ids = ['T1', 'T2', 'T3', 'T4', 'T5', 'T6'];
  await workIn(twoClones(server, OPTIONS), ids.map((id) => `- Part ${id}\n`).join(''), ids);
});

test('a task stays with the clone that has its unfinished work, until it is reopened', async () => {
  const [one, two] = twoClones(server, OPTIONS);
  const agent = `#!/bin/sh
T=$COMUNICATE_TASK; BEGUN="$(dirname "$0")/$T"
[ -e "$BEGUN" ] || { touch "$BEGUN"; echo first >> src/$T; exit 1; }
echo second >> src/$T && git add -A && git commit -qm $T && comunicate handoff
`;
  const { work } = withBacklog(one, '- One\n- Two\n', agent);
  assert.equal(stages(await work(one, '--attempts', '1')), ['T1 working 1', 'T2 working 1']);
  ok(two.cli('task', 'update', 'T2', '--status', 'open'));
  const report = await work(two);
  assert.equal(stages(report), ['T1 working 1', 'T2 landed 2'], report.news);
  assert.match(report.tasks[0].cause, /exited with code 1.*its work is in another clone/);
  assert.match(report.tasks[0].command, 'task update T1 --status open');
  assert.is((await work(one)).code, 0);
  assert.is(one.in('../origin.git').out('show', 'main:src/T1'), 'first\nsecond');
});

test('an agent that ends while the database is down keeps its true cause', async () => {
  const agent = `#!/bin/sh
NOTES=$(dirname "$0")
[ -n "$COMUNICATE_TASK" ] || exit 0
touch "$NOTES/started"
until [ -e "$NOTES/down" ]; do sleep 0.1; done
echo 'I found no key.'; touch "$NOTES/ended"; exit 7
`;
  const repo = guardedOn(server, OPTIONS);
  const { notes, work } = withBacklog(repo, '- One\n', agent);
  const working = work(repo, '--attempts', '1');
  await patiently(() => existsSync(notes.path('started')));
  await server.stop();
  notes.write({ down: '' });
  await patiently(() => existsSync(notes.path('ended')));
  // Time to meet the outage. A slower machine may miss it, which only makes the test easier.
  await sleep(3000);
  await server.start();
  const report = await working;
  assert.equal(stages(report), ['T1 working 1'], report.news);
  assert.match(report.tasks[0].cause, 'exited with code 7, with no handoff: I found no key.');
});

test.run();
