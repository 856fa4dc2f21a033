// `work`: how much it adds to its agents' time, what it costs while idle, and its memory under a flood of output.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { backlogTeam } from '../test/support/backlog.js';
import { ok } from '../test/support/sandbox.js';
import { numbered } from './repositories.js';

const [TASKS, WORKERS, AGENT_SECONDS] = [40, 4, 5];
const [SETTLE_SECONDS, IDLE_SECONDS] = [15, 60];
const TICKS_A_SECOND = 100;

function teamWith(count, script) {
  const team = backlogTeam([], { check: 'true', config: { conflicts: 'warn' } });
  writeFileSync(path.join(team.notes, 'every.sh'), script);
  writeFileSync(path.join(team.notes, 'backlog.md'), numbered(count, (n) => `- Task ${n}\n`).join(''));
  ok(team.repo.cli('task', 'import', path.join(team.notes, 'backlog.md')));
  return team;
}

const procFile = (pid, name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
const withChildren = (pid) => [pid, ...procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean)];
const peakMb = (pid) => Number(/VmHWM:\s+(\d+)/.exec(procFile(pid, 'status'))[1]) / 1024;

/** Of the supervisor and its queue, with the programs that they have started and waited for. */
function cpuSeconds(pid) {
  const ticks = withChildren(pid).flatMap((one) => procFile(one, 'stat').split(') ')[1].split(' ').slice(11, 15));
  return ticks.reduce((sum, one) => sum + Number(one), 0) / TICKS_A_SECOND;
}

export default async function () {
  const team = teamWith(TASKS, `sleep ${AGENT_SECONDS}; usual`);
  const start = performance.now();
  const report = await team.begin('--agents', `${WORKERS}`).ended;
  const [seconds, ideal] = [(performance.now() - start) / 1000, (TASKS * AGENT_SECONDS) / WORKERS];
  if (report.code !== 0) throw new Error(`not all landed: ${report.news}`);

  const idle = team.begin('--watch');
  await sleep(SETTLE_SECONDS * 1000);
  const before = cpuSeconds(idle.child.pid);
  await sleep(IDLE_SECONDS * 1000);
  const percent = ((cpuSeconds(idle.child.pid) - before) / IDLE_SECONDS) * 100;
  idle.child.kill('SIGINT');
  await idle.ended;

  const loud = teamWith(WORKERS, `yes '${'chatter '.repeat(25)}' | head -c 500000000; mark $T.loud; await go; usual`);
  const flooded = loud.begin();
  for (const id of numbered(WORKERS, (n) => `T${n + 1}`)) await loud.marked(`${id}.loud`);
  const [own, ...jobs] = withChildren(flooded.child.pid).map(peakMb);
  loud.mark('go');
  await flooded.ended;

  return [
    {
      work: `\`work\` on ${TASKS} tasks of ${AGENT_SECONDS} seconds with ${WORKERS} workers, against the ideal`,
      figure: `${seconds.toFixed(0)} s against ${ideal} s`,
      ratio: seconds / ideal,
      limit: 1.5,
    },
    {
      work: 'An idle `work --watch`, against 1% of a core',
      figure: `${percent.toFixed(2)}%`,
      ratio: percent,
      limit: 1,
    },
    {
      work: `The supervisor's peak memory while ${WORKERS} agents print 500 MB each, against 150 MB`,
      figure: `${own.toFixed(0)} MB; its largest job ${Math.max(...jobs).toFixed(0)} MB`,
      ratio: own / 150,
      limit: 1,
    },
  ];
}
