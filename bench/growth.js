// How the guard's cost grows with the commit, the claims and the record.
import { randomBytes } from 'node:crypto';
import { recordReceipts } from '../src/commits/receipts.js';
import { findRepository } from '../src/git/repository.js';
import { openFileStore } from '../src/store/files/index.js';
import { ok } from '../test/support/sandbox.js';
import { interleaved } from './measure.js';
import { commitOfTen, ms, numbered, stageTen, teamRepository } from './repositories.js';

/** Gives a shell in which each start of Node appends its peak memory, in KiB, to `../starts`. */
function watchingNode(repo) {
  const note = `process.on('exit', () => require('fs').appendFileSync(process.env.STARTS, process.resourceUsage().maxRSS + '\\n'));`;
  repo.write({ '../note.cjs': note, '../starts': '' });
  return repo.with({
    NODE_OPTIONS: `--require ${JSON.stringify(repo.path('../note.cjs'))}`,
    STARTS: repo.path('../starts'),
  });
}

const starts = (repo) => repo.read('../starts').split('\n').filter(Boolean).map(Number);

async function manyFiles() {
  const [small, large] = [1000, 10_000].map((files) => {
    const claims = files / 5;
    const repo = teamRepository(claims).as('agent-0');
    // Half lie in the agent's domain, and half under its claims.
    const pathOf = (n) => (n % 2 ? `src/m0/new/${n % 100}/${n}.js` : `lib/a0/c${n % (claims / 20)}/${n}.js`);
    const blob = repo.out('rev-parse', 'HEAD:src/m0/f0.js');
    ok(
      repo.run('git', ['update-index', '--index-info'], {
        input: numbered(files, (n) => `100644 ${blob}\t${pathOf(n)}\n`).join(''),
      }),
    );
    return repo;
  });
  const guard = (repo) => ok(repo.git('hook', 'run', 'pre-commit'));
  const times = await interleaved({ small: () => guard(small), large: () => guard(large) }, 15);
  guard(watchingNode(large));
  const megabytes = (Math.max(...starts(large)) * 1024) / 1e6;
  const work = 'The guard on 10,000 files and 2,000 claims';
  return [
    {
      work: `${work}, against 1,000 and 200`,
      figure: `${ms(times.large)} against ${ms(times.small)}`,
      ratio: times.large / times.small,
      limit: 10,
    },
    {
      work: `${work}: peak memory, against 150 MB`,
      figure: `${megabytes.toFixed(0)} MB`,
      ratio: megabytes / 150,
      limit: 1,
    },
  ];
}

async function longRecord(fresh) {
  const old = teamRepository().as('agent-0');
  const id = () => randomBytes(20).toString('hex');
  recordReceipts(
    findRepository(old.cwd, old.env),
    numbered(100_000, () => ({ commit: id(), actor: 'agent-1', head: id() })),
  );
  const { audit } = openFileStore(old.path('.git/comunicate'), true);
  const entry = {
    at: new Date().toISOString(),
    actor: 'agent-1',
    door: 'hook',
    action: 'commit',
    outcome: 'allowed',
    subjects: ['src/a.js'],
  };
  for (let n = 0; n < 100_000; n++) await audit.append(entry);

  const commits = await interleaved({ fresh: commitOfTen(fresh), old: commitOfTen(old) }, 30);
  const pushOfOne = (repo) => ({
    before: () => ok(stageTen(repo).git('commit', '-qm', 'edit')),
    run: () => ok(repo.git('push', '-q')),
  });
  const pushes = await interleaved({ fresh: pushOfOne(fresh), old: pushOfOne(old) }, 15);
  return Object.entries({ commit: commits, push: pushes }).map(([what, times]) => ({
    work: `A ${what} with 100,000 receipts and audit entries, against a new store`,
    figure: `${ms(times.old)} against ${ms(times.fresh)}`,
    ratio: times.old / times.fresh,
    limit: 1.2,
  }));
}

function rebase(repo) {
  ok(repo.git('checkout', '-qb', 'topic'));
  for (let n = 0; n < 20; n++) ok(stageTen(repo).git('commit', '-qm', `edit ${n}`));
  ok(repo.git('checkout', '-q', 'main'));
  ok(repo.commit({ 'src/m0/other.js': '' }));
  const watched = watchingNode(repo);
  const start = performance.now();
  ok(watched.git('rebase', '-q', 'main', 'topic'));
  const figure = `${starts(repo).length} starts, ${ms(performance.now() - start)} in one run`;
  return {
    work: 'Starts of Node for each commit of a rebase of 20',
    figure,
    ratio: starts(repo).length / 20,
    limit: 1,
  };
}

/** Each round pushes the same 100 commits to a remote that lacks them, with nothing cached. */
async function manyTags() {
  const repo = teamRepository().as('agent-0');
  const start = repo.out('rev-parse', 'HEAD');
  for (let n = 1; n <= 100; n++) {
    ok(repo.commit({ [`src/m0/f${n % 10}.js`]: `export const n = ${n};\n` }));
    if (n % 5 === 0) ok(repo.git('tag', '-m', 'release', `v${n}`));
  }
  const reset = `git -C ../origin.git for-each-ref --format='delete %(refname)' refs/tags | git -C ../origin.git update-ref --stdin
    git -C ../origin.git update-ref refs/heads/main ${start}; git fetch -q --no-tags; rm -rf .git/comunicate/cache/reviews`;
  const side = (...flags) => ({
    before: () => ok(repo.run('sh', ['-ec', reset])),
    run: () => ok(repo.git('push', '-q', ...flags, 'origin', 'main')),
  });
  const { alone, tagged } = await interleaved({ alone: side(), tagged: side('--tags') }, 3);
  const work = 'A push of 100 commits with 20 tags, against the branch alone';
  return { work, figure: `${ms(tagged)} against ${ms(alone)}`, ratio: tagged / alone, limit: 1.5 };
}

export default async function () {
  const fresh = teamRepository().as('agent-0');
  return [...(await manyFiles()), ...(await longRecord(fresh)), rebase(fresh), await manyTags()];
}
