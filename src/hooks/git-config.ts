// Our git settings, and the dispatcher: a hooks folder of ours, whose hooks call those that git would have run.
// The settings live in files of our own, which one `include.path` line at the end of the repository's config reads.
// There they outrank a `core.hooksPath` that husky sets again and again, and never change it.

import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { withSlashes } from '../git/program.js';
import type { Repository } from '../git/repository.js';
import { type GitPlace, git, splitNul, tryGit } from '../git/run.js';
import { lastingEnvironment } from '../git/worktrees.js';
import {
  authorOf,
  canRun,
  type HookLayout,
  hookLayout,
  namesIn,
  renderHook,
  rescueAppendedLines,
  setAside,
  textOf,
  writeScript,
  writeSettings,
} from './hook-files.js';
import { HOOK_EVENTS } from './scripts.js';

const INCLUDED = 'comunicate-hooks/gitconfig';
const PINNED = 'gitconfig-dispatch';

const ALWAYS_FORWARDED = [
  ...['applypatch-msg', 'pre-applypatch', 'post-applypatch', 'sendemail-validate'],
  ...['pre-commit', 'pre-merge-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'],
  ...['pre-rebase', 'post-rewrite', 'post-checkout', 'post-merge', 'pre-push', 'pre-auto-gc'],
  ...['pre-receive', 'update', 'post-receive', 'post-update'],
  ...['p4-changelist', 'p4-prepare-changelist', 'p4-post-changelist', 'p4-pre-submit'],
];

// The first two run many times in one command. The mere presence of the others changes what a push does.
const FORWARDED_IF_USED = ['reference-transaction', 'post-index-change', 'push-to-checkout', 'proc-receive'];

interface HooksPath {
  /** `system`, `global`, `local`, `worktree` or `command`. */
  scope: string;
  folder: string;
  ours: boolean;
}

/** Every value of `core.hooksPath`. The last is in force. */
export function hooksPaths(place: GitPlace): HooksPath[] {
  // local NUL .husky/_ NUL
  const { stdout } = tryGit(place, ['config', '-z', '--show-scope', '--type=path', '--get-all', 'core.hooksPath']);
  return [...stdout.matchAll(/([^\0]*)\0([^\0]*)\0/g)].map(([, scope = '', value = '']) => ({
    scope,
    folder: resolve(place.root, value),
    ours: withSlashes(value).endsWith('/comunicate-hooks/dispatch'),
  }));
}

/** The value that would be in force without ours. */
export function foreignHooksPath(place: GitPlace): HooksPath | undefined {
  return hooksPaths(place)
    .filter(({ ours }) => !ours)
    .at(-1);
}

function quoted(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/** Git 2.54 and later run these whatever happens to the hook files. Older ones ignore them. */
function configHook(event: string): string {
  // Git runs the command in sh with the hook's arguments appended. Only a linked worktree pays for asking git.
  const command = [
    'comunicate_route=config; export comunicate_route',
    'comunicate_home=${GIT_DIR:-.git}/comunicate-hooks',
    '[ -d "$comunicate_home" ] || comunicate_home=$(git rev-parse --git-common-dir)/comunicate-hooks',
    `set -- ${event} "$@"`,
    '. "$comunicate_home/guard.sh"',
    ':',
  ].join('; ');
  return `[hook "comunicate-${event}"]\n\tevent = ${event}\n\tcommand = ${quoted(command)}\n`;
}

function hooksPathSetting(folder: string): string {
  return `[core]\n\thooksPath = ${quoted(withSlashes(folder))}\n`;
}

/** Linked worktrees need an absolute path. A repository that was moved or copied needs a relative one. */
function dispatcherSettings({ commonDir, mainRoot }: Repository): string {
  if (commonDir !== join(mainRoot, '.git')) return `[include]\n\tpath = ${PINNED}\n`;
  const unmoved = withSlashes(commonDir).replace(/[*?[\\\n]/g, '?');
  const pinned = [unmoved, '**/.git/worktrees/*'].map(
    (pattern) => `[includeIf ${quoted(`gitdir:${pattern}`)}]\n\tpath = ${PINNED}\n`,
  );
  return hooksPathSetting('.git/comunicate-hooks/dispatch') + pinned.join('');
}

function removeInclude(place: GitPlace, file: string): void {
  const values = splitNul(tryGit(place, ['config', '-z', '--file', file, '--get-all', 'include.path']).stdout);
  for (const value of values.filter((candidate) => candidate.includes(INCLUDED))) {
    git(place, ['config', '--file', file, '--fixed-value', '--unset-all', 'include.path', value]);
  }
}

/** Also moves the line behind whatever was added after it. */
function appendInclude(place: GitPlace, file: string, value: string): void {
  removeInclude(place, file);
  git(place, ['config', '--file', file, '--add', 'include.path', value]);
}

function worktreeConfig(place: GitPlace): string {
  return resolve(place.root, git(place, ['rev-parse', '--git-path', 'config.worktree']).replace(/\n$/, ''));
}

function sharedConfig(repository: Repository): [GitPlace, string] {
  return [{ root: repository.root, env: lastingEnvironment(repository.env) }, join(repository.commonDir, 'config')];
}

export function includeSettings(repository: Repository, worktrees: GitPlace[], dispatcher: boolean): void {
  const { home, dispatch } = hookLayout(repository);
  const pinned = join(home, PINNED);
  if (dispatcher) writeSettings(pinned, hooksPathSetting(dispatch));
  const settings = [...HOOK_EVENTS.map(configHook), dispatcher ? dispatcherSettings(repository) : ''];
  writeSettings(join(repository.commonDir, INCLUDED), settings.join(''));
  const [place, file] = sharedConfig(repository);
  if (!textOf(file).includes(`path = ${INCLUDED}`)) appendInclude(place, file, INCLUDED);
  if (!dispatcher) {
    rmSync(pinned, { force: true });
    return;
  }
  for (const worktree of worktrees) {
    const inForce = hooksPaths(worktree).at(-1);
    if (inForce?.scope === 'worktree' && inForce.folder !== dispatch) {
      appendInclude(worktree, worktreeConfig(worktree), withSlashes(pinned));
    } else if (!inForce?.ours) appendInclude(place, file, INCLUDED);
  }
}

export function removeSettings(repository: Repository, worktrees: GitPlace[]): void {
  removeInclude(...sharedConfig(repository));
  for (const worktree of worktrees) removeInclude(worktree, worktreeConfig(worktree));
}

/** `folders` are those that the dispatcher goes on to, one for each worktree. */
export function forwardedHooks(folders: string[]): string[] {
  const isUsed = (name: string): boolean => folders.some((folder) => canRun(join(folder, name)));
  return [...ALWAYS_FORWARDED, ...FORWARDED_IF_USED.filter(isUsed)];
}

/** Tools that ask git for the hooks folder write into ours. */
function rescueForeignFiles({ dispatch, hooks }: HookLayout): string[] {
  return namesIn(dispatch).flatMap((name) => {
    const file = join(dispatch, name);
    if (authorOf(file) === 'comunicate') return rescueAppendedLines(file, hooks);
    return [`\`${name}\` was written into comunicate's own hooks folder; it is saved as \`${setAside(file, hooks)}\``];
  });
}

/** Returns notices for the user, as `removeDispatcher` does. */
export function placeDispatcher(layout: HookLayout, folders: string[]): string[] {
  const notices = rescueForeignFiles(layout);
  const names = forwardedHooks(folders);
  for (const name of names) writeScript(join(layout.dispatch, name), renderHook('dispatch.sh', name));
  for (const name of namesIn(layout.dispatch)) if (!names.includes(name)) rmSync(join(layout.dispatch, name));
  return notices;
}

export function removeDispatcher(layout: HookLayout): string[] {
  const notices = rescueForeignFiles(layout);
  rmSync(layout.dispatch, { recursive: true, force: true });
  return notices;
}
