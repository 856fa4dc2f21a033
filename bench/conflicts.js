// What the forecast of conflicts costs, among 20 worktrees of 10,000 files.
import { setTimeout as sleep } from 'node:timers/promises';
import { guarded, ok } from '../test/support/sandbox.js';
import { interleaved } from './measure.js';
import { ms, numbered } from './repositories.js';

const text = (changes = {}) => numbered(40, (n) => `${changes[n] ?? `line ${n}`}\n`).join('');
const FILES = Object.fromEntries(numbered(10_000, (n) => [`src/m${n % 20}/d${n % 500}/f${n}.txt`, `${n}\n`]));
const own = (agent, nth) => `src/m${agent}/d${agent + 20 * nth}/f${agent + 20 * nth}.txt`;
let edits = 0;

/** Each agent has a commit and an uncommitted edit in its own folder. The second has also changed the shared file. */
function team(size, conflicts) {
  const agents = Object.fromEntries(numbered(size, (n) => [`agent-${n}`, { domains: [`src/m${n}`] }]));
  const repo = guarded({
    files: { 'shared.txt': text() },
    agents,
    remote: true,
    config: { open: ['shared.txt'], conflicts },
  });
  repo.write(FILES);
  for (const args of [
    ['add', '--all'],
    ['commit', '-qm', 'files'],
    ['push', '-q', '--no-verify'],
  ])
    ok(repo.git(...args));
  const worktrees = Object.keys(agents).map((id) => repo.worktree(id).as(id));
  for (const [n, worktree] of worktrees.entries()) {
    ok(worktree.commit({ [own(n, 0)]: 'committed\n', ...(n === 1 && { 'shared.txt': text({ 1: 'theirs' }) }) }));
    worktree.write({ [own(n, 11)]: 'uncommitted\n' });
  }
  return { repo, worktrees };
}

/** A commit of 10 files, which is taken back afterwards so that each round meets the same work. */
function commit(agent, shared) {
  const start = agent.out('rev-parse', 'HEAD');
  const files = () =>
    numbered(10, (n) =>
      n === 0 && shared ? ['shared.txt', text({ [shared]: ++edits })] : [own(0, n + 1), `${++edits}\n`],
    );
  return {
    before() {
      ok(agent.git('reset', '-q', '--hard', start));
      // The next commit of an agent has another HEAD than its last, so nothing that was kept for that one helps.
      ok(agent.git('commit', '-q', '--amend', '-m', `round ${++edits}`));
      agent.stage(Object.fromEntries(files()));
    },
    run: () => ok(agent.git('commit', '-qm', 'edit')),
  };
}

export default async function measure() {
  const [on, off, two] = [team(20, 'warn'), team(2, 'off'), team(2, 'warn')];
  // A file written within two seconds of a look is looked at again.
  await sleep(2500);
  for (const { worktrees } of [on, off, two]) for (const worktree of worktrees) ok(worktree.git('status'));
  const looks = await interleaved(
    {
      twenty: () => ok(on.repo.cli('conflicts')),
      two: () => ok(two.repo.cli('conflicts')),
      status: () => [on.repo, ...on.worktrees].map((worktree) => ok(worktree.git('status', '--porcelain'))),
    },
    7,
  );
  const [agent] = on.worktrees;
  const times = await interleaved(
    { off: commit(off.worktrees[0]), apart: commit(agent), clean: commit(agent, 30), conflicting: commit(agent, 1) },
    25,
  );
  const row = (work, time, other, limit) => ({
    work,
    figure: `${ms(time)} against ${ms(other)}`,
    ratio: time / other,
    limit,
  });
  return [
    row('Among 20 worktrees, a commit that shares no path, against `conflicts: off`', times.apart, times.off, 1.1),
    row('One that shares a file and merges cleanly', times.clean, times.off, 2),
    row('One that conflicts, and sends the message', times.conflicting, times.off, 2),
    row('`conflicts` among 20 worktrees, against `git status` in each', looks.twenty, looks.status, 2),
    row('`conflicts` among 20 worktrees, against 2', looks.twenty, looks.two, 10),
  ];
}
