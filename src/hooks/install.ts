// Chooses how git gets to the guard in this repository, and makes the files agree with that choice.
import { accessSync, constants, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import type { Repository } from '../git/repository.js';
import type { GitPlace } from '../git/run.js';
import { worktreesOf } from '../git/worktrees.js';
import { lefthookConfigs, SIMPLE_GIT_HOOKS_CONFIGS } from '../policy/protected-rules.js';
import { foreignHooksPath, includeSettings, placeDispatcher, removeDispatcher, removeSettings } from './git-config.js';
import type { HookManager } from './hook-files.js';
import { authorOf, hookLayout, isLink, namesIn, shippedScript, textOf, writeScript } from './hook-files.js';
import { keptHooks } from './kept.js';
import { removeLefthookScripts, writeLefthookScripts } from './lefthook.js';
import { placeStandIns, removeStandIns } from './lefthook-stand-in.js';
import { removeHiddenLefthookLines } from './lefthook-upgrade.js';
import { writeHookScripts } from './scripts.js';
import { placeShims, removeShims, SHIM_EVENTS } from './shims.js';

export interface HookInstall {
  route: 'hooks-folder' | 'dispatcher';
  beside: HookManager[];
  /** The events whose earlier hook now runs through ours. */
  kept: string[];
  notices: string[];
}

export interface HookUninstall {
  /** False when there was nothing to remove. */
  removed: boolean;
  restored: string[];
  notices: string[];
}

export interface HookPlan extends Pick<HookInstall, 'route' | 'beside'> {
  worktrees: GitPlace[];
  /** The hooks folders that the worktrees would use without us. */
  folders: string[];
}

/** The hook managers that the project's files name, whether or not they have installed their hooks yet. */
function configuredIn(root: string): HookManager[] {
  const has = (...names: string[]): boolean => names.some((name) => existsSync(join(root, name)));
  const manifest = textOf(join(root, 'package.json'));
  const signs: [HookManager, boolean][] = [
    ['husky', /"husky"\s*:/.test(manifest) || namesIn(join(root, '.husky')).some((name) => /^[a-z]+-/.test(name))],
    ['lefthook', has(...lefthookConfigs(), ...lefthookConfigs('-local'))],
    ['pre-commit', has('.pre-commit-config.yaml')],
    ['simple-git-hooks', /"simple-git-hooks"\s*:/.test(manifest) || has(...SIMPLE_GIT_HOOKS_CONFIGS)],
  ];
  return signs.filter(([, found]) => found).map(([manager]) => manager);
}

/** The hook managers whose hooks are in these folders. */
function installedIn(hookFolders: string[]): HookManager[] {
  const authors = [...new Set(hookFolders)].flatMap((folder) =>
    namesIn(folder)
      .filter((name) => !name.includes('.'))
      .map((name) => authorOf(join(folder, name))),
  );
  return authors.filter((author) => author !== undefined && author !== 'comunicate' && author !== 'unknown');
}

/** A link leads to a folder that is tracked, or shared with other repositories. */
function isOursToWrite(folder: string): boolean {
  if (isLink(folder)) return false;
  try {
    if (existsSync(folder)) accessSync(folder, constants.W_OK);
    return true;
  } catch (error) {
    logIgnored(error);
    return false;
  }
}

export function planHooks(repository: Repository): HookPlan {
  const layout = hookLayout(repository);
  const worktrees = worktreesOf(repository);
  const folders = worktrees.map((worktree) => foreignHooksPath(worktree)?.folder ?? layout.hooks);
  const installed = installedIn([...folders, layout.kept]);
  const beside = [...new Set([...worktrees.flatMap(({ root }) => configuredIn(root)), ...installed])];
  // Shims would be switched off by husky and deleted by simple-git-hooks. But the other two refuse to install once
  // there is a `core.hooksPath`, so with them a trace of the first two is not enough.
  const needsHooksFolder = beside.includes('lefthook') || beside.includes('pre-commit');
  const losesShims = (needsHooksFolder ? installed : beside).some(
    (name) => name === 'husky' || name === 'simple-git-hooks',
  );
  const elsewhere = folders.some((folder) => folder !== layout.hooks) || !isOursToWrite(layout.hooks);
  return { route: losesShims || elsewhere ? 'dispatcher' : 'hooks-folder', beside, worktrees, folders };
}

/** Safe to repeat. The new route is in place before an old one goes, so that no commit slips between them. */
export function installHooks(repository: Repository): HookInstall {
  const layout = hookLayout(repository);
  writeHookScripts(repository);
  removeHiddenLefthookLines(repository, worktreesOf(repository));
  const { route, beside, worktrees, folders } = planHooks(repository);
  const withLefthook = beside.includes('lefthook');
  writeScript(join(layout.home, 'chain.sh'), shippedScript('chain.sh'));
  if (withLefthook) writeLefthookScripts(layout);
  const notices = route === 'dispatcher' ? placeDispatcher(layout, folders) : placeShims(layout, withLefthook);
  includeSettings(repository, worktrees, route === 'dispatcher');
  notices.push(...(route === 'dispatcher' ? removeShims(layout) : removeDispatcher(layout)));
  if (withLefthook) placeStandIns(repository, worktrees);
  else {
    removeLefthookScripts(layout);
    removeStandIns(repository, worktrees);
  }
  return { route, beside, kept: keptHooks(layout, SHIM_EVENTS), notices };
}

export function uninstallHooks(repository: Repository): HookUninstall {
  const layout = hookLayout(repository);
  const worktrees = worktreesOf(repository);
  const removed = existsSync(layout.home);
  const restored = keptHooks(layout, SHIM_EVENTS);
  removeHiddenLefthookLines(repository, worktrees);
  removeSettings(repository, worktrees);
  const notices = [...removeShims(layout), ...removeDispatcher(layout)];
  removeStandIns(repository, worktrees);
  rmSync(layout.home, { recursive: true, force: true });
  return { removed, restored, notices };
}
