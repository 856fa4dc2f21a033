// On a branch from before our step, `lefthook install` would take the guard out of all worktrees' hooks. So there
// lefthook's untracked local config holds a stand-in for the step.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { addLines, removeLines } from '../base/disk.js';
import { editProjectFiles } from '../git/project-files.js';
import { excludeFile, findRepository, type Repository } from '../git/repository.js';
import { type GitPlace, git } from '../git/run.js';
import { LEFTHOOK_STAND_IN, lefthookConfigs } from '../policy/protected-rules.js';
import { configWithoutStep, rcOf } from './lefthook.js';
import { standInFor, withStandIn } from './lefthook-config.js';

const EXCLUSION = `# added by comunicate\n/${LEFTHOOK_STAND_IN}\n`;

function localConfigs(root: string): string[] {
  return lefthookConfigs('-local').filter((name) => existsSync(join(root, name)));
}

/** A config that is tracked, or cannot be edited, stays as it is. The installer and `doctor` warn of the missing step. */
function setStandIn(worktree: GitPlace, file: string, rc?: string): void {
  const edit = (text: string): string => {
    const edited = withStandIn(file, text, rc);
    return file === LEFTHOOK_STAND_IN && edited.trim() === '' ? '' : edited;
  };
  try {
    if (git(worktree, ['ls-files', '--', file])) return;
    editProjectFiles(findRepository(worktree.root, worktree.env), [{ file, edit }]);
  } catch (error) {
    logIgnored(error);
  }
}

/** Gives the worktree the stand-in if its config lacks the step, and otherwise takes it out. */
export function keepStandIn(worktree: GitPlace): void {
  const locals = localConfigs(worktree.root);
  const lacking = configWithoutStep(worktree.root);
  // lefthook reads only one local config, so a person's own must hold it.
  const own = locals.find((file) => file !== LEFTHOOK_STAND_IN);
  const holder = lacking && !locals.includes(lacking) ? (own ?? LEFTHOOK_STAND_IN) : undefined;
  for (const file of locals) if (file !== holder) setStandIn(worktree, file);
  if (lacking && holder) setStandIn(worktree, holder, standInFor(rcOf(worktree.root, lacking)));
}

export function placeStandIns(repository: Repository, worktrees: GitPlace[]): void {
  addLines(excludeFile(repository), EXCLUSION);
  for (const worktree of worktrees) keepStandIn(worktree);
}

export function removeStandIns(repository: Repository, worktrees: GitPlace[]): void {
  for (const worktree of worktrees) for (const file of localConfigs(worktree.root)) setStandIn(worktree, file);
  removeLines(excludeFile(repository), EXCLUSION);
}
