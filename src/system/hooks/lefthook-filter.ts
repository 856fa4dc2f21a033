// After `git clean -x`, lefthook reads only its tracked config, and the hooks that it then writes would lack the guard.
// So a git filter keeps our `rc` line in each checkout's copy of that config. hooks/lefthook-filter.sh edits the text.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { lefthookConfigs } from '../../core/rules/protected.js';
import { addLines, removeLines } from '../added-lines.js';
import type { Repository } from '../git/repository.js';
import { type GitPlace, git, IN_SHELL, splitNul, tryGit } from '../git/run.js';
import { withSlashes } from '../program.js';
import { textOf } from './hook-files.js';
import { hookLayout } from './layout.js';

export const LEFTHOOK_FILTER = 'comunicate-lefthook';
/** JSON has no comments to mark the line with. */
const CONFIGS = lefthookConfigs().filter((name) => !/\.jsonc?$/.test(name));
const ATTRIBUTES = `# added by comunicate\n${CONFIGS.map((name) => `/${name} filter=${LEFTHOOK_FILTER}\n`).join('')}`;
const OUR_LINE = /^rc.*\)"\/comunicate-hooks\/.*/m;

const attributesFile = ({ commonDir }: Repository): string => path.join(commonDir, 'info', 'attributes');
const configsIn = ({ root }: GitPlace): string[] => CONFIGS.filter((name) => existsSync(path.join(root, name)));

/** The config in this checkout that holds the filter's line. */
export function filteredConfig(worktree: GitPlace): string | undefined {
  return configsIn(worktree).find((name) => OUR_LINE.test(textOf(path.join(worktree.root, name))));
}

/** A config as far as its `rc` goes, without the filter's doing. */
export function ownRcLine(text: string): string {
  return /^# Sourced by comunicate: (.*)/m.exec(text)?.[1] ?? text.replace(OUR_LINE, '');
}

/** A file has one filter, so ours would switch off one that encrypts it, say. */
function hasOtherFilter(worktree: GitPlace): boolean {
  // lefthook.yml NUL filter NUL unspecified NUL
  const fields = splitNul(git(worktree, ['check-attr', '-z', 'filter', '--', ...CONFIGS]));
  return fields.some((value, at) => at % 3 === 2 && !['unspecified', 'unset', LEFTHOOK_FILTER].includes(value));
}

function rewrite(repository: Repository, worktrees: GitPlace[], how: 'add' | 'remove'): void {
  const script = withSlashes(path.join(hookLayout(repository).home, 'lefthook-filter.sh'));
  if (!existsSync(script)) return;
  // A line that could not be added is the user's to add, and the installer says so. One that stays would be a change.
  const run = how === 'add' ? tryGit : git;
  for (const worktree of worktrees) {
    for (const name of configsIn(worktree)) run(worktree, [...IN_SHELL, 'sh', script, how, name]);
  }
}

export function startFilter(repository: Repository, worktrees: GitPlace[]): void {
  if (worktrees.some(hasOtherFilter)) return;
  addLines(attributesFile(repository), ATTRIBUTES);
  rewrite(repository, worktrees, 'add');
}

export function stopFilter(repository: Repository, worktrees: GitPlace[]): void {
  if (!textOf(attributesFile(repository)).includes(LEFTHOOK_FILTER)) return;
  rewrite(repository, worktrees, 'remove');
  removeLines(attributesFile(repository), ATTRIBUTES);
}
