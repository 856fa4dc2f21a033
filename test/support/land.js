// A team whose handoffs are landed. Work is handed off through the library, which saves a process each time.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { openWorkspace } from '../../dist/index.js';
import { guarded, ok } from './sandbox.js';

/** Fails on the word BAD, and on two files of `ports` that are the same. */
export const CHECK = '! grep -r BAD src && ! cat src/ports/* | sort | uniq -d | sed "s/^/taken twice: /" | grep .';
const FILES = { 'src/ports/first': '1\n', 'src/list.txt': 'one\n', '.gitignore': 'out\nnode_modules\n.env\n' };
const AGENTS = { ann: {}, bob: {}, cy: {}, devops: {} };

/** Calls the library as this shell's caller. */
export async function through(shell, call) {
  const workspace = await openWorkspace({ cwd: shell.cwd, env: shell.env });
  return call(workspace).finally(() => workspace.close());
}

export async function handOff(shell, options) {
  const outcome = await through(shell, (workspace) => workspace.handoff(options));
  assert.ok(outcome.ok, JSON.stringify(outcome));
  return outcome.handoff;
}

export async function mail(shell) {
  return (await through(shell, (workspace) => workspace.inbox({ limit: 200 }))).messages.map(({ content }) => content);
}

export const branches = (list) => list.map(({ branch }) => branch);

/** `check` is a line of shell, which can write to `$NOTES`, a folder outside every checkout. */
export function landingTeam({ check = CHECK, land, config, files, remote = true, ...rest } = {}) {
  const command = ['sh', '-c', `NOTES="$HOME/notes"; git rev-parse HEAD >> "$NOTES/runs"; ${check}`];
  const repo = guarded({
    config: { open: ['.'], conflicts: 'off', land: { checks: [{ name: 'tests', command }], ...land }, ...config },
    files: { ...FILES, ...files },
    agents: AGENTS,
    remote,
    ...rest,
  });
  const notes = path.join(repo.env.HOME, 'notes');
  mkdirSync(notes);
  const devops = repo.as('devops');
  const base = remote ? repo.in('../origin.git') : repo;
  const lines = (name) =>
    existsSync(path.join(notes, name)) ? readFileSync(path.join(notes, name), 'utf8').trim().split('\n') : [];
  return {
    repo,
    devops,
    notes,
    lines,
    /** The commits that the check has run on. */
    runs: () => lines('runs'),
    tip: () => base.out('rev-parse', 'main'),
    inBase: (file) => base.git('show', `main:${file}`).stdout,
    /** Commits the files on a new branch in a worktree of its own, and hands it off. Gives the author's shell. */
    async work(agentId, branch, files, from = remote ? 'origin/main' : 'main') {
      const shell = repo.worktree(branch, '--no-track', from).as(agentId);
      ok(shell.commit(files));
      await handOff(shell);
      return shell;
    },
    /** Gives the report, with the exit code. */
    land(...args) {
      return landAs(devops, ...args);
    },
    /** Somebody's clone without comunicate. */
    colleague() {
      ok(repo.git('clone', '-q', '../origin.git', '../colleague'));
      return repo.in('../colleague');
    },
  };
}

export function landAs(shell, ...args) {
  const { code, stdout, all } = shell.cli('land', '--json', ...args);
  const report = JSON.parse(stdout);
  assert.ok(report.landed, all);
  return { code, ...report };
}
