// Landing 20 clean handoffs in 10,000 files, beside merging and pushing each with plain git.
import { handOff } from '../test/support/land.js';
import { guarded, ok, repository } from '../test/support/sandbox.js';
import { percentile } from './measure.js';
import { ms, numbered } from './repositories.js';

const HANDOFFS = 20;
const ROUNDS = 4;
const files = Object.fromEntries(numbered(10_000, (n) => [`src/m${n % 100}/f${n}.js`, `export const n = ${n};\n`]));

function timed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** Makes the round's branches in one worktree, each with one edit. */
async function branchOut(shell, round, afterEach) {
  const names = numbered(HANDOFFS, (n) => `r${round}-${n}`);
  for (const [n, name] of names.entries()) {
    ok(shell.git('switch', '-q', '--no-track', '-c', name, 'origin/main'));
    ok(shell.commit({ [`src/m${n}/f${n}.js`]: `export const n = '${name}';\n` }));
    await afterEach?.();
  }
  return names;
}

export default async function () {
  const config = { open: ['src'], land: { checks: [{ command: ['true'] }] } };
  const [ours, plain] = [guarded({ files, config, remote: true }), repository({ files, remote: true })];
  const [dev, plainDev] = [ours.worktree('dev').as('backend'), plain.worktree('dev')];
  const times = { land: [], git: [] };
  for (let round = 0; round < ROUNDS; round++) {
    await branchOut(dev, round, () => handOff(dev));
    const names = await branchOut(plainDev, round);
    const mergeAndPush = (name) => {
      ok(plain.git('merge', '-q', '--no-ff', '--no-edit', name));
      ok(plain.git('push', '-q'));
    };
    times.git.push(timed(() => names.forEach(mergeAndPush)));
    times.land.push(
      timed(() => {
        if (ours.as('devops').json('land').landed.length !== HANDOFFS) throw new Error('not all landed');
      }),
    );
  }
  const git = percentile(times.git, 0.5);
  const row = (work, time, limit) => ({
    work: `${work}, against 20 \`git merge\` and \`git push\` plus a second`,
    figure: `${ms(time)} against ${ms(git)} + 1000 ms`,
    ratio: time / (git + 1000),
    limit,
  });
  return [
    row('`land` of 20 handoffs in 10,000 files', percentile(times.land.slice(1), 0.5), 1),
    row('The first such `land`, which makes its checkout', times.land[0]),
  ];
}
