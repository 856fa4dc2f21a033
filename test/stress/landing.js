// A team of scripted agents whose work is landed, among conflicts, pairs that fail together, a colleague's pushes and
// kills. The seed decides the work and the kills. How the lander and the agents interleave is up to the machine.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import * as assert from 'uvu/assert';
import { CHECK, handOff, landingTeam, mail, through } from '../support/land.js';
import { ok, PROGRAM } from '../support/sandbox.js';

const KILL_AT = fileURLToPath(new URL('../support/kill-at.cjs', import.meta.url));
/** About how many programs and writes a pass over a full queue takes. */
const STEPS_IN_A_PASS = 300;
const MOST_PASSES_WAITED = 12;
/** Each kind is drawn up to its bound. */
const SHARES = { clash: 0.08, pair: 0.13, broken: 0.18, stubborn: 0.19, plain: 1 };

export function randomFrom(seed) {
  let state = seed * 7919 + 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** Tasks of the kinds `clash` and `pair` come in twos. A `stubborn` agent never mends its fault. */
function planTasks(count, random) {
  const kinds = ['clash', 'clash', 'pair', 'pair', 'stubborn', 'broken'];
  while (kinds.length < count) {
    const drawn = random();
    const [kind] = Object.entries(SHARES).find(([, bound]) => drawn < bound);
    kinds.push(...(['clash', 'pair'].includes(kind) ? [kind, kind] : [kind]));
  }
  return kinds
    .slice(0, count)
    .map((kind, n) => ({ kind, n, twin: kinds.slice(0, n).filter((one) => one === kind).length >> 1 }));
}

function filesOf({ kind, n, twin }, shell) {
  const files = { [`src/done/${n}`]: ['broken', 'stubborn'].includes(kind) ? 'BAD\n' : 'good\n' };
  if (kind === 'clash') files['src/list.txt'] = `${shell.read('src/list.txt')}task ${n}\n`;
  if (kind === 'pair') files[`src/ports/${n}`] = `${100 + twin}\n`;
  return files;
}

/** Does what the message says, and mends what the check shows. */
async function mend(shell, task) {
  const synced = await through(shell, (workspace) => workspace.sync());
  if (synced.conflicts.length > 0) {
    shell.write({ 'src/list.txt': shell.read('src/list.txt').replace(/^[<=>]{7}.*\n/gm, '') });
    ok(shell.run('sh', ['-c', synced.next]));
  }
  if (task.kind !== 'stubborn' && shell.run('sh', ['-c', CHECK]).code !== 0) {
    ok(
      shell.commit(
        task.kind === 'pair' ? { [`src/ports/${task.n}`]: `${9000 + task.n}\n` } : { [`src/done/${task.n}`]: 'good\n' },
      ),
    );
  }
  await handOff(shell);
}

export async function runLanding({ agents, tasks: count, seed, method = seed % 2 ? 'merge' : 'squash' }) {
  const random = randomFrom(seed);
  const ids = Array.from({ length: agents }, (_, n) => `a${n}`);
  const team = landingTeam({
    agents: Object.fromEntries([...ids, 'devops'].map((id) => [id, {}])),
    land: { method },
    config: { conflicts: 'warn' },
  });
  const { repo, devops } = team;
  const [origin, colleague] = [repo.in('../origin.git'), team.colleague()];
  ok(origin.git('config', 'core.logAllRefUpdates', 'true'));
  const tasks = planTasks(count, random);
  const todo = [...tasks];
  const workers = ids.map((id) => ({ shell: repo.worktree(id).as(id) }));
  const totals = { passes: 0, kills: 0, colleaguePushes: 0, returns: {}, longestWait: 0 };

  function hear(worker, message) {
    const [, branch, event] = /^Branch (\S+) (has landed|was returned \[\S+\])/.exec(message) ?? [];
    const task = tasks.find((one) => branch && one.branch === branch);
    if (!task) return undefined;
    const reason = /\[(.*)\]/.exec(event)?.[1];
    if (reason) totals.returns[reason] = (totals.returns[reason] ?? 0) + 1;
    task.heard.push(reason ?? 'landed');
    if (!reason || message.includes('a person has been told')) worker.task = undefined;
    return worker.task;
  }

  async function act(worker) {
    const { shell } = worker;
    for (const message of await mail(shell)) {
      const returned = hear(worker, message);
      if (!returned) continue;
      await mend(shell, returned);
      Object.assign(returned, { handoffs: returned.handoffs + 1, since: totals.passes });
    }
    if (!worker.task && todo.length > 0) {
      worker.task = todo.shift();
      const { branch } = await through(shell, (workspace) => workspace.start(`Task ${worker.task.n}`));
      ok(shell.commit(filesOf(worker.task, shell)));
      await handOff(shell);
      Object.assign(worker.task, { branch, heard: [], handoffs: 1, since: totals.passes });
    }
    totals.longestWait = Math.max(totals.longestWait, totals.passes - (worker.task?.since ?? totals.passes));
    assert.ok(totals.longestWait <= MOST_PASSES_WAITED, `${worker.task?.branch} starves`);
  }

  function pushAsColleague() {
    ok(colleague.git('pull', '-q', '--rebase'));
    ok(colleague.commit({ [`src/colleague/${totals.passes}`]: 'good\n' }));
    if (colleague.git('push', '-q').code === 0) totals.colleaguePushes++;
  }

  for (const worker of workers) await act(worker);
  while (workers.some(({ task }) => task)) {
    const killAt = totals.passes === 0 || random() < 0.3 ? Math.ceil(random() * STEPS_IN_A_PASS) : 0;
    const env = { ...devops.env, KILL_AT: String(killAt), KILL_STEPS: 'all' };
    const lander = spawn(process.execPath, ['--require', KILL_AT, PROGRAM, 'land'], { cwd: repo.cwd, env });
    let printed = '';
    for (const stream of [lander.stdout, lander.stderr]) stream.on('data', (chunk) => (printed += chunk));
    const ended = once(lander, 'close');
    const pushesAfter = totals.passes === 1 || random() < 0.3 ? Math.floor(random() * agents) : -1;
    for (const [at, worker] of workers.entries()) {
      await act(worker);
      if (at === pushesAfter) pushAsColleague();
    }
    const [code, signal] = await ended;
    assert.ok(signal === 'SIGKILL' || code < 2, printed);
    if (signal) totals.kills++;
    totals.passes++;
  }
  ok(devops.cli('land'));
  for (const worker of workers) await act(worker);
  return { ...totals, ...judge(team, origin, colleague, tasks), method };
}

function judge({ repo, runs, inBase }, origin, colleague, tasks) {
  const tips = origin.out('rev-list', '--walk-reflogs', 'main').split('\n');
  const checked = new Set(runs());
  ok(colleague.git('fetch', '-q'));
  for (const [at, tip] of tips.entries()) {
    ok(colleague.git('checkout', '-q', tip));
    ok(colleague.run('sh', ['-c', CHECK]));
    assert.ok(checked.has(tip) || colleague.out('log', '-1', '--format=%b') === '', `${tip} was pushed unchecked`);
    ok(origin.git('merge-base', '--is-ancestor', tips[at + 1] ?? tip, tip));
  }

  const trailers = origin.out('log', '--first-parent', '--format=%(trailers:key=Handoff)', 'main');
  const { needsYou, tasks: open } = repo.json('status');
  const list = inBase('src/list.txt').split('\n');
  let landed = 0;
  for (const { branch, heard, handoffs, kind, n } of tasks) {
    const times = trailers.split(` ${branch} `).length - 1;
    const isWithPerson = needsYou.some(({ text }) => text.startsWith(`\`${branch}\``));
    assert.is(times + Number(isWithPerson), 1, `${branch} landed ${times} times`);
    assert.equal(
      [heard.length, heard.filter((one) => one === 'landed').length],
      [handoffs, times],
      `${branch}: ${heard}`,
    );
    assert.is(
      open.some(({ title }) => title === `Task ${n}`),
      isWithPerson,
    );
    assert.is(inBase(`src/done/${n}`), times ? 'good\n' : '');
    assert.is(list.filter((line) => line === `task ${n}`).length, kind === 'clash' ? times : 0);
    landed += times;
  }
  // Merged and checked one by one, each handoff that does not conflict takes a run.
  const runsOneByOne = tasks.flatMap(({ heard }) => heard).filter((one) => one !== 'merge-conflict').length;
  return { landed, withPerson: tasks.length - landed, tips: tips.length, runs: runs().length, runsOneByOne };
}
