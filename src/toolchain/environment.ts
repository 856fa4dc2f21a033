// Where a reviewer's or fixer's program is, and the environment that it gets.
import { delimiter, dirname, join } from 'node:path';
import { undecided } from '../base/failure.js';
import type { Repository } from '../git/repository.js';
import { git, splitLines } from '../git/run.js';
import { findProgram } from '../process/find-program.js';
import { MARKERS, NAME_VARIABLES, REVIEW_CHILD_VARIABLE, WEAK_MARKER } from '../team/identity-rules.js';
import { borrowedTools } from './borrowed-tools.js';

const WINDOWS = process.platform === 'win32';

/** Set by git for a hook, beside those that `--local-env-vars` lists. */
const HOOK_VARIABLES = /^(GIT_(AUTHOR_\w+|EDITOR|REFLOG_ACTION|NAMESPACE)|GITHEAD_\w+)$/;
/** A client that finds its own marker may take itself for a nested launch, and refuse. */
const CALLER_VARIABLES = [...MARKERS, WEAK_MARKER, ...NAME_VARIABLES];

function projectBins(repository: Repository): string[] {
  const { root, mainRoot } = repository;
  const borrowed = borrowedTools(repository);
  // The worktree's own folders are listed even while they do not exist, since a setup may make them.
  const installed = (name: string): string[] =>
    [root, ...(borrowed.includes(name) ? [mainRoot] : [])].map((folder) => join(folder, name));
  const above: string[] = [];
  for (let folder = root; dirname(folder) !== folder; folder = dirname(folder))
    above.push(join(dirname(folder), 'node_modules'));
  return [
    ...[...installed('node_modules'), ...above].map((folder) => join(folder, '.bin')),
    ...['.venv', 'venv'].flatMap(installed).map((folder) => join(folder, WINDOWS ? 'Scripts' : 'bin')),
  ];
}

/** The caller's environment without its repository, identity or secrets of ours, and with the project's tools first. */
export function childEnvironment(place: Repository): NodeJS.ProcessEnv {
  const dropped = new Set([...splitLines(git(place, ['rev-parse', '--local-env-vars'])), ...CALLER_VARIABLES, 'PWD']);
  const env: NodeJS.ProcessEnv = {};
  for (const [written, value] of Object.entries(place.env)) {
    const name = WINDOWS ? written.toUpperCase() : written;
    const ours = /^(COMUNICATE_|GIT_CONFIG_(KEY|VALUE)_)/.test(name);
    if (!ours && !dropped.has(name) && !HOOK_VARIABLES.test(name)) env[name] = value;
  }
  // An editor that runs the hook may have no `node` on its PATH.
  env.PATH = [...projectBins(place), env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);
  // `setup` proposes `sh` and `env`, which Git for Windows has but keeps off PATH.
  if (WINDOWS) env.PATH += delimiter + join(git(place, ['--exec-path']).trim(), '../../../usr/bin');
  if (WINDOWS) env.WSLENV = [env.WSLENV, REVIEW_CHILD_VARIABLE].filter(Boolean).join(':');
  return { ...env, [REVIEW_CHILD_VARIABLE]: '1', NO_COLOR: '1', FORCE_COLOR: undefined };
}

/**
 * The command with its program's full path. Left to cmd.exe, a missing program would only exit with 1, which is how a
 * reviewer says that it found something.
 */
export function located([program = '', ...args]: string[], cwd: string, env: NodeJS.ProcessEnv): string[] {
  const found = findProgram(program, cwd, env);
  if (found) return [found, ...args];
  const hint = program.includes(' ') ? ': write each word of `command` as an item of its own' : '';
  throw undecided(`the program \`${program}\` was not found${hint}`);
}
