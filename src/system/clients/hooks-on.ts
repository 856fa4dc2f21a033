import path from 'node:path';
import type { Repository } from '../git/repository.js';
import { HOOKS_ON_FILE } from '../places.js';
import { withSlashes } from '../program.js';
import { replaceFiles } from '../replace-file.js';

/**
 * Writes a config file that sets `core.hooksPath` in this repository alone, and gives its path. Git hands a `-c` down
 * to all that a hook starts, so the plain setting would make the fixtures of a project's tests run the project's hooks.
 */
export function writeHooksOn({ gitDir, commonDir }: Repository, hooksFolder: string): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const file = path.join(gitDir, HOOKS_ON_FILE);
  const common = withSlashes(commonDir).replace(/[*?[\\]/g, '\\$&');
  const include = (pattern: string): string =>
    `[includeIf ${quoted(`gitdir/i:${pattern}`)}]\n\tpath = ${HOOKS_ON_FILE}-path\n`;
  replaceFiles([`${file}-path`], `[core]\n\thooksPath = ${quoted(withSlashes(hooksFolder))}\n`);
  replaceFiles([file], include(common) + include(`${common}/worktrees/*`));
  return withSlashes(file);
}
