// `work` on a backlog, with scripted workers that crash, hang and meet limits, a flaky check, and kills of `work` itself.
// The seed decides the tasks and the kills. How the processes interleave is up to the machine.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { backlogTeam } from '../support/backlog.js';
import { CHECK } from '../support/land.js';
import { isRunning, until } from '../support/processes.js';
import { ok } from '../support/sandbox.js';
import { randomFrom } from './landing.js';

const FAULTS = ['crash', 'hang', 'limit', 'broken', 'flaky', 'clash', 'clash', 'stubborn', 'doomed'];
const FAULTY_SHARE = 0.3;
/** The causes of the tasks that can never land. */
const CAUSES = { stubborn: /it was returned \[checks-failed\]/, doomed: /exited with code 7/ };

/** Every start notes a rival, and makes an edit that must never be lost. A fault that happens once leaves a mark. */
const SCRIPT = `
read -r KIND TWIN < "$NOTES/$T.kind"
rival=$(cat "$NOTES/$T.pid" 2>/dev/null) && ps -o stat= -p "$rival" | grep -qv Z && echo "$T" >> "$NOTES/rivals"
mark $T.pid $$
once() { [ "$KIND" = "$1" ] && [ ! -e "$NOTES/$T.once" ] && mark $T.once; }
say '"type":"system"'
mkdir -p src/edits; echo "start $N" >> src/edits/$T && echo "$T start $N" >> "$NOTES/edits"
once crash && kill -9 $$
once hang && { setsid sleep 1000 & exec sleep 1000; }
once limit && limited 2
[ "$KIND" = doomed ] && exit 7
if once broken || [ "$KIND" = stubborn ]; then echo BAD; else echo good; fi > src/$T.txt
[ "$KIND" = flaky ] && echo "$T" > src/flaky-$T
[ "$KIND" = clash ] && echo "$T" > src/clash-$TWIN
git add -A && git commit -qm "$T"
if [ "$N" -gt 1 ] && ! comunicate sync; then echo both > src/clash-$TWIN; git add -A; git rebase --continue; fi
comunicate handoff`;

/** Fails once for each flaky task. */
const FLAKY = 'for f in src/flaky-*; do [ ! -e $f ] || ! mkdir "$NOTES/${f#src/}" 2>/dev/null || exit 1; done';

/** The live processes that have this HOME. */
function processesOf({ HOME }) {
  const isOurs = (pid) => {
    try {
      const isFixture = readFileSync(`/proc/${pid}/cmdline`).includes('warm-cli');
      return readFileSync(`/proc/${pid}/environ`).includes(`HOME=${HOME}\0`) && !isFixture && isRunning(pid);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid && isOurs(pid));
}

function killJobs(env, random) {
  for (const pid of processesOf(env)) {
    try {
      if (readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('job.js') && random() < 0.5)
        process.kill(pid, 'SIGKILL');
    } catch {
      // It has ended.
    }
  }
}

export async function runBacklog({ workers, tasks: count, kills, seed }) {
  const random = randomFrom(seed);
  const team = backlogTeam([], { name: 'claude', check: `${FLAKY}; ${CHECK}`, config: { conflicts: 'warn' } });
  const { repo, notes, lines } = team;
  const [origin, colleague] = [repo.in('../origin.git'), team.colleague()];
  ok(origin.git('config', 'core.logAllRefUpdates', 'true'));
  const draw = () => (random() < FAULTY_SHARE ? FAULTS[Math.floor(random() * FAULTS.length)] : 'plain');
  const kinds = Array.from({ length: count }, (_, at) => FAULTS[at] ?? draw());
  for (const [at, kind] of kinds.entries()) {
    const twin = kinds.slice(0, at).filter((one) => one === kind).length >> 1;
    writeFileSync(path.join(notes, `T${at + 1}.kind`), `${kind} ${twin}\n`);
  }
  writeFileSync(path.join(notes, 'every.sh'), SCRIPT);
  writeFileSync(
    path.join(notes, 'backlog.md'),
    kinds.map((kind, at) => `- A ${kind} task, number ${at + 1}\n`).join(''),
  );
  ok(repo.cli('task', 'import', path.join(notes, 'backlog.md')));

  const flags = ['--agents', `${workers}`, '--quiet-minutes', '0.4'];
  for (let kill = 1; kill <= kills; kill++) {
    const { child, ended } = team.begin(...flags);
    const due = (count * kill) / (kills + 1);
    while (child.exitCode === null && lines('starts').length < due) await sleep(100);
    await sleep(random() * 2000);
    child.kill('SIGKILL');
    if (kill % 2 === 0) killJobs(repo.env, random);
    await ended;
  }
  const report = await team.begin(...flags).ended;
  await until(() => processesOf(repo.env).length === 0).catch(() =>
    assert.unreachable(repo.run('ps', ['-o', 'pid,ppid,etime,args', '-p', processesOf(repo.env).join()]).all),
  );

  const tips = origin.out('rev-list', '--walk-reflogs', 'main').split('\n');
  ok(colleague.git('fetch', '-q'));
  for (const tip of tips) ok(colleague.run('sh', ['-c', `git checkout -q ${tip} && ${CHECK}`]));
  assert.equal(lines('rivals'), []);
  assert.equal(report.tasks.length, count);
  const trailers = origin.out('log', '--first-parent', '--format=%(trailers:key=Handoff)', 'main');
  const stranded = repo.json('status').needsYou.map(({ kind, taskId }) => `${kind} ${taskId}`);
  const stored = repo.json('task', 'list', '--all').tasks;
  const edits = lines('edits');
  for (const [at, { id, cause, commit }] of report.tasks.entries()) {
    const [expected, { branch }] = [CAUSES[kinds[at]], stored[at]];
    if (expected) assert.match(cause ?? 'landed', expected, `${id}: ${cause}`);
    else if (cause)
      assert.unreachable(`${id}: ${cause}\n${report.news}\n${repo.git('log', '-g', '--oneline', branch).all}`);
    assert.is(trailers.split(` ${branch} `).length - 1, expected ? 0 : 1, `${id} in ${trailers}`);
    assert.is(stranded.includes(`stranded ${id}`), Boolean(expected));
    const kept = expected
      ? repo.out('show', `${branch}:src/edits/${id}`)
      : origin.out('show', `${commit}:src/edits/${id}`);
    for (const edit of edits.filter((line) => line.startsWith(`${id} `)))
      assert.ok(kept.split('\n').includes(edit.slice(id.length + 1)), `${edit} is lost: ${kept}`);
  }
  const endings = {};
  for (const { ending } of stored.flatMap(({ attempts }) => attempts)) endings[ending] = (endings[ending] ?? 0) + 1;
  const flakes = readdirSync(notes).filter((name) => name.startsWith('flaky-')).length;
  return { landed: count - stranded.length, listed: stranded.length, kills, flakes, endings, seconds: report.seconds };
}
