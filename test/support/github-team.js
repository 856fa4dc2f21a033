// A team that lands through pull requests on the fake GitHub.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { fakeGitHub } from './github.js';
import { landingTeam, through } from './land.js';
import { PROGRAM } from './sandbox.js';

/** A test that also fails if a packet was aimed off loopback. */
export function onGitHub(name, play) {
  if (!name.includes(process.env.ONLY ?? '')) return;
  test(name, async () => {
    await play();
    const [names, values] = readFileSync('/proc/net/snmp', 'utf8')
      .split('\n', 2)
      .map((line) => line.split(' '));
    assert.is(values[names.indexOf('OutNoRoutes')], '0');
  });
}

/** Starts the CLI while the fake goes on answering. The promise has the `child`. */
export function started({ cwd, env }, ...args) {
  const child = spawn(process.execPath, [PROGRAM, ...args], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 240_000,
  });
  let all = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (all += chunk));
  return Object.assign(
    once(child, 'close').then(([code]) => ({ code, all })),
    { child },
  );
}

/** Like `landingTeam`, but `land` gives a promise. `rules` are the base's on GitHub. */
export async function githubTeam({ rules, land, ...options } = {}) {
  const team = landingTeam({ land: { via: 'pull-request', ...land }, ...options });
  const github = await fakeGitHub(team.repo, rules);
  const [repo, devops] = [team.repo, team.devops].map((shell) => shell.with(github.env));
  return {
    ...team,
    github,
    repo,
    devops,
    work: async (...args) => (await team.work(...args)).with(github.env),
    async land(...branches) {
      const report = await through(devops, (workspace) => workspace.land({ branches }));
      assert.ok(report.ok, JSON.stringify(report));
      return report;
    },
    stages: async () =>
      (await through(repo, (workspace) => workspace.listTasks({ status: 'all' }))).tasks.map(({ stage }) => stage),
    needs: () => through(repo, (workspace) => workspace.needsYou()),
    /** Somebody else's commit on a branch of the server. */
    pushAs(branch, files) {
      const other = team.repo.worktree(`other-${Object.keys(files).join().replace(/\W/g, '')}`, '--no-track', 'main');
      other.out('fetch', '-q', '../origin.git', branch);
      other.out('reset', '-q', '--hard', 'FETCH_HEAD');
      const commit = other
        .stage(files)
        .out('commit-tree', '-p', 'HEAD', '-m', "A colleague's", other.out('write-tree'));
      const server = github.bare.team;
      server.out('fetch', '-q', other.cwd, `${commit}:refs/heads/${branch}`);
      team.repo.out('worktree', 'remove', '--force', other.cwd);
      return commit;
    },
  };
}
