// What one worktree that is far behind the base costs the others, and its own `sync`.
import { guarded, ok, PROGRAM } from '../test/support/sandbox.js';
import { interleaved } from './measure.js';
import { ms, numbered } from './repositories.js';

const text = (changes = {}) => numbered(60, (n) => `${changes[n] ?? `line ${n}`}\n`).join('');
const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error("rss",process.resourceUsage().maxRSS))';
let edits = 0;

/** Each commit adds a file, and every other one edits the shared file too. */
function advanceBase(repo, count) {
  const data = (content) => `data ${content.length}\n${content}\n`;
  const commits = numbered(count, (n) => [
    `commit refs/heads/main\ncommitter Tester <tester@example.com> ${Math.floor(Date.now() / 1000)} +0000\n${data('More')}`,
    n === 0 ? 'from refs/heads/main^0\n' : '',
    `M 100644 inline base/d${++edits % 50}/f${edits}\n${data(`${edits}`)}`,
    n % 2 === 1 ? `M 100644 inline shared.txt\n${data(text({ 58: edits }))}` : '',
  ]);
  ok(repo.in('../origin.git').run('git', ['fast-import', '--quiet'], { input: commits.flat().join('') }));
  ok(repo.git('fetch', '-q'));
}

/** `old` has a commit in the shared file, which conflicts if it is on line 58. With `isStale` it began before the base's commits, and else after them. */
function team(count, isStale, line = 2) {
  const repo = guarded({
    files: { 'shared.txt': text() },
    agents: { old: {}, busy: {} },
    remote: true,
    config: { open: ['.'] },
  });
  const begin = (id) => repo.worktree(id, '--no-track', 'origin/main').as(id);
  if (!isStale) advanceBase(repo, count);
  const old = begin('old');
  ok(old.commit({ 'shared.txt': text({ [line]: 'old', ...(line !== 58 && !isStale && { 58: edits }) }) }));
  if (isStale) advanceBase(repo, count);
  ok(repo.git('merge', '-q', '--ff-only', 'origin/main'));
  return { repo, old, busy: begin('busy') };
}

/** The base moves before each commit, so nothing that was kept for the last one helps. */
function commit({ repo, busy }, isShared) {
  return {
    before() {
      advanceBase(repo, 2);
      ok(busy.git('reset', '-q', '--hard', 'origin/main'));
      busy.stage(
        isShared
          ? { 'shared.txt': busy.read('shared.txt').replace('line 30\n', `${++edits}\n`) }
          : { own: `${++edits}\n` },
      );
    },
    run: () => ok(busy.git('commit', '-qm', 'edit')),
  };
}

function sync({ old }, memory) {
  const start = old.out('rev-parse', 'HEAD');
  return {
    before: () => ok(old.git('reset', '-q', '--hard', start)),
    run: () =>
      memory.push(
        Number(
          /rss (\d+)/.exec(ok(old.run(process.execPath, ['--import', REPORT_MEMORY, PROGRAM, 'sync'])).stderr)[1],
        ) / 1024,
      ),
  };
}

export default async function measure() {
  const [stale, fresh, less] = [team(4000, true), team(4000, false), team(1000, true)];
  const sides = {
    conflicting: commit(team(4000, true, 58)),
    usualConflicting: commit(team(4000, false, 58)),
    apart: commit(stale),
    usual: commit(fresh),
    shared: commit(stale, true),
    usualShared: commit(fresh, true),
  };
  const times = await interleaved(sides, 11);
  const [far, near] = [[], []];
  const syncs = await interleaved({ far: sync(stale, far), near: sync(less, near) }, 3);
  const row = (work, time, other, limit) => ({
    work,
    figure: `${ms(time)} against ${ms(other)}`,
    ratio: time / other,
    limit,
  });
  const [most, other] = [far, near].map((sizes) => Math.round(Math.max(...sizes)));
  return [
    row(
      'A commit after the base has moved, beside a worktree 4,000 commits behind, against one that is not',
      times.apart,
      times.usual,
      2,
    ),
    row('The same, in a file that this worktree has changed too', times.shared, times.usualShared, 2),
    row('The same, where that worktree conflicts with the base', times.conflicting, times.usualConflicting, 2),
    row('`sync` from 4,000 commits behind, against 1,000', syncs.far, syncs.near, 4),
    { work: 'Its memory', figure: `${most} MB against ${other} MB`, ratio: most / other, limit: 1.3 },
  ];
}
