// The scripts that git's hooks and the clients' hooks end in, and the settings that they read.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { isFile } from '../base/disk.js';
import { shellWord } from '../base/refusal.js';
import { replaceFiles } from '../base/replace-file.js';
import { moveOldPendingReceipts } from '../commits/receipts.js';
import { BINDING_FILE } from '../git/places.js';
import { packageFile, withSlashes } from '../git/program.js';
import { homeOf, hookHome, type Repository } from '../git/repository.js';
import type { Client } from '../policy/clients/client.js';
import { CLIENTS } from '../policy/clients/index.js';
import { MARKERS, NAME_VARIABLES, REVIEW_CHILD_VARIABLE, WEAK_MARKER } from '../team/identity-rules.js';

export const HOOK_EVENTS = [
  'pre-commit',
  'pre-applypatch',
  'prepare-commit-msg',
  'post-commit',
  'post-merge',
  'post-applypatch',
  'pre-push',
] as const;

/** Whether the client's settings call the guard. Nothing is parsed, so this is quick, and a broken file is no error. */
export function hasHooks(root: string, { id, hooks }: Client): boolean {
  const file = join(root, hooks.file);
  return isFile(file) && readFileSync(file, 'utf8').includes(` guard ${id}`);
}

export const CLONE_LAUNCHER = 'launcher.sh';

/** The script that starts the program for a client, with the answers that it gives when there is no program. */
export function launcherText(): string {
  const cases = (deny?: string): string[] =>
    CLIENTS.flatMap(({ id, answer }) => {
      const document = JSON.stringify(answer({ deny }, 'PreToolUse', 'before-tool'));
      return document ? `${id}) echo '${document.replaceAll('REASON', () => `'"$reason"'`)}' ;;` : [];
    });
  return readFileSync(packageFile('hooks', 'launcher.sh'), 'utf8')
    .replace('PASSES) ;;', () => cases().join(' '))
    .replace('DENIALS) ;;', () => cases('REASON').join('\n    '));
}

/** Tells the commands in clients' settings where this clone has the program, and how to start it. */
export function recordProgram(repository: Repository, program: string): void {
  replaceFiles([join(homeOf(repository), 'program')], `${program}\n`);
  replaceFiles([join(homeOf(repository), CLONE_LAUNCHER)], launcherText());
}

function isInside(file: string, folder: string): boolean {
  return file.startsWith(folder + sep);
}

/** A devDependency of a linked worktree goes away with it, so the main working tree's copy comes first. */
function lastingProgram({ root, mainRoot }: Repository): string {
  const running = packageFile('dist', 'hook.cjs');
  const inMain = join(mainRoot, relative(root, running));
  return isInside(running, root) && existsSync(inMain) ? inMain : running;
}

/**
 * The shell's test for an agent, for when the program is gone. It is generated from the lists in `identity-rules.ts`.
 */
function showsAgent(): string[] {
  const set = (name: string): string => `[ -n "\${${name}-}" ]`;
  return [
    ...['COMUNICATE_TOKEN', ...NAME_VARIABLES].map((name) => `comunicate_is_set "\${${name}-}"`),
    ...[REVIEW_CHILD_VARIABLE, ...MARKERS].map((marker) => {
      const [name = '', exactly] = marker.split('=');
      return exactly ? `[ "\${${name}-}" = ${exactly} ]` : set(name);
    }),
    `{ ${set(WEAK_MARKER)} && [ ! -t 2 ]; }`,
    `[ -e "$git_dir/${BINDING_FILE}" ]`,
  ];
}

function settings(repository: Repository): string {
  const program = lastingProgram(repository);
  // A relative path survives moving the repository.
  const recorded = isInside(program, repository.mainRoot)
    ? `"$comunicate_home"/${shellWord(withSlashes(relative(hookHome(repository), program)))}`
    : shellWord(withSlashes(program));
  return [
    '# Written by `comunicate install-hooks`.',
    `comunicate_node=${shellWord(withSlashes(process.execPath))}`,
    `comunicate_program=${recorded}`,
    `comunicate_shows_agent() {\n  ${showsAgent().join(' ||\n  ')}\n}\n`,
  ].join('\n');
}

export function writeHookScripts(repository: Repository): void {
  const home = hookHome(repository);
  replaceFiles([join(home, 'settings.sh')], settings(repository));
  replaceFiles([join(home, 'guard.sh')], readFileSync(packageFile('hooks', 'guard.sh')), { mode: 0o755 });
  moveOldPendingReceipts(repository);
  recordProgram(repository, join(dirname(lastingProgram(repository)), 'comunicate.cjs'));
}
