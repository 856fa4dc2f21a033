// lefthook rewrites its hooks whenever its config changes, even in the middle of a commit, and our shim is lost. So
// the project's config gets a step that leads each of those hooks to the guard.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { addLines, removeLines } from '../base/disk.js';
import { withSlashes } from '../git/program.js';
import { editProjectFiles, type FileChange } from '../git/project-files.js';
import { excludeFile, type Repository } from '../git/repository.js';
import { type GitPlace, IN_SHELL, tryGit } from '../git/run.js';
import { LEFTHOOK_STAND_IN, lefthookConfigs } from '../policy/protected-rules.js';
import { hookLayout, shippedScript, textOf, writeSettings } from './hook-files.js';
import { OUR_RC, ownRcIn, rcIn, stepFor, withoutStep, withStep } from './lefthook-config.js';
import { LEFTHOOK_SCRIPT, leadsToUs } from './reach.js';

export const LEFTHOOK_SCRIPTS = ['lefthook-rc.sh', 'lefthook-stand-in.sh', 'lefthook-upkeep.sh'];

// hooks/lefthook-stand-in.sh looks for the same words.
const STAND_IN_MARK = '# Written by comunicate';
const EXCLUSION = `# added by comunicate\n/${LEFTHOOK_STAND_IN}\n`;

function findConfig(root: string, suffix?: string): string | undefined {
  return lefthookConfigs(suffix).find((name) => existsSync(join(root, name)));
}

/** The config that takes the step, relative to `root`. A project may have only a local one. */
export function lefthookConfig(root: string): string | undefined {
  return findConfig(root) ?? findConfig(root, '-local');
}

const rcOf = (root: string, file: string): string | undefined => rcIn(file, textOf(join(root, file)));

/** Returns the config's name if it lacks the step. */
export function configWithoutStep(root: string): string | undefined {
  const file = lefthookConfig(root);
  return file && !rcOf(root, file)?.includes(LEFTHOOK_SCRIPT) ? file : undefined;
}

export function addLefthookStep(repository: Repository): FileChange[] {
  const file = configWithoutStep(repository.root);
  return file ? editProjectFiles(repository, [{ file, edit: (text) => withStep(file, text) }]) : [];
}

export function removeLefthookStep(repository: Repository): FileChange[] {
  const file = lefthookConfig(repository.root);
  if (!file || configWithoutStep(repository.root)) return [];
  return editProjectFiles(repository, [{ file, edit: (text) => withoutStep(file, text) }]);
}

/** How to add the step by hand. */
export function manualStep(root: string): string {
  const file = lefthookConfig(root) ?? '';
  return `set \`rc\` to \`${stepFor(rcOf(root, file))}\`, quotes included, in \`${file}\``;
}

/** The `rc` of a local config outranks the step. Returns what its owner must add, unless it leads to the guard. */
export function localRcRemedy(worktree: GitPlace): string | undefined {
  const file = findConfig(worktree.root) && findConfig(worktree.root, '-local');
  const rc = file && rcOf(worktree.root, file);
  if (!rc || leadsToUs(worktree, rc)) return undefined;
  return `add the line \`if [ -f ${OUR_RC} ]; then . ${OUR_RC}; fi\` to \`${rc}\``;
}

export function writeLefthookScripts(repository: Repository): void {
  const { home } = hookLayout(repository);
  const file = lefthookConfig(repository.root);
  const step = stepFor(ownRcIn(file && rcOf(repository.root, file)));
  const heading = `${STAND_IN_MARK}, which removes this file once lefthook's config has its step.`;
  writeSettings(join(home, LEFTHOOK_STAND_IN), `${heading}\nrc = ${JSON.stringify(step)}\n`);
  addLines(excludeFile(repository), EXCLUSION);
  for (const name of LEFTHOOK_SCRIPTS) writeSettings(join(home, name), shippedScript(name));
}

/** Gives each worktree whose config lacks the step a local config that has it. From then on the hooks see to that. */
export function placeStandIns(repository: Repository, worktrees: GitPlace[]): void {
  const { home } = hookLayout(repository);
  if (!existsSync(join(home, LEFTHOOK_STAND_IN))) return;
  const script = 'comunicate_home=$0; . "$0/lefthook-stand-in.sh"';
  for (const worktree of worktrees) tryGit(worktree, [...IN_SHELL, 'sh', '-c', script, withSlashes(home)]);
}

export function removeLefthookScripts(repository: Repository, worktrees: GitPlace[]): void {
  const { home } = hookLayout(repository);
  for (const name of [...LEFTHOOK_SCRIPTS, LEFTHOOK_STAND_IN]) rmSync(join(home, name), { force: true });
  const standIns = worktrees.map(({ root }) => join(root, LEFTHOOK_STAND_IN));
  for (const file of standIns) if (textOf(file).startsWith(STAND_IN_MARK)) rmSync(file);
  removeLines(excludeFile(repository), EXCLUSION);
}
