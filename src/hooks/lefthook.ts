// lefthook rewrites its hooks whenever its config changes, even in the middle of a commit, and our shim is lost. So
// the project's config gets a step that leads each of those hooks to the guard.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { editProjectFiles, type FileChange } from '../git/project-files.js';
import type { Repository } from '../git/repository.js';
import type { GitPlace } from '../git/run.js';
import { lefthookConfigs } from '../policy/protected-rules.js';
import { type HookLayout, shippedScript, textOf, writeSettings } from './hook-files.js';
import { OUR_RC, rcIn, stepFor, withoutStep, withStep } from './lefthook-config.js';
import { LEFTHOOK_SCRIPT, leadsToUs } from './reach.js';

export const LEFTHOOK_SCRIPTS = ['lefthook-rc.sh', 'lefthook-upkeep.sh'];

function findConfig(root: string, suffix?: string): string | undefined {
  return lefthookConfigs(suffix).find((name) => existsSync(join(root, name)));
}

/** The config that takes the step, relative to `root`. A project may have only a local one. */
export function lefthookConfig(root: string): string | undefined {
  return findConfig(root) ?? findConfig(root, '-local');
}

export function rcOf(root: string, file: string): string | undefined {
  return rcIn(file, textOf(join(root, file)));
}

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

export function writeLefthookScripts({ home }: HookLayout): void {
  for (const name of LEFTHOOK_SCRIPTS) writeSettings(join(home, name), shippedScript(name));
}

export function removeLefthookScripts({ home }: HookLayout): void {
  for (const name of LEFTHOOK_SCRIPTS) rmSync(join(home, name), { force: true });
}
