// Version 0.1.0 hid its `rc` line: in an untracked `lefthook-local.yml`, and behind a git filter in the tracked config.
// This removes both. Each part is safe to repeat, and the filter's script is deleted last, so a failed run is retried.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { removeLines } from '../base/disk.js';
import { withSlashes } from '../git/program.js';
import { excludeFile, type Repository } from '../git/repository.js';
import { type GitPlace, git, IN_SHELL } from '../git/run.js';
import { lefthookConfigs } from '../policy/protected-rules.js';
import { authorOf, type HookLayout, hookLayout, namesIn, textOf, writeScript } from './hook-files.js';
import { OUR_RC, stepFor } from './lefthook-config.js';

const MARK = '# added by comunicate\n';
const LOCAL = 'lefthook-local.yml';
const FILTERED = lefthookConfigs().filter((name) => !/\.jsonc?$/.test(name));

function removeLocalLine(root: string): void {
  for (const file of lefthookConfigs('-local').map((name) => join(root, name))) {
    const line = `rc${file.endsWith('.toml') ? ' =' : ':'} '${OUR_RC}' ${MARK}`;
    if (textOf(file) === line) rmSync(file);
    else removeLines(file, line);
  }
}

/** The old script ended by sourcing the project's own `rc`. Now each hook that lefthook has written must name it. */
function restoreOwnRc({ home, hooks, kept }: HookLayout): void {
  const ownRc = /^if \[ -f (.+) \]; then \. .*; fi$/m.exec(textOf(join(home, 'lefthook-rc.sh')))?.[1];
  if (!ownRc) return;
  const oldLine = /^\[ -f "\$\(git rev-parse --git-common-dir\)"?\/comunicate-hooks\/.*/m;
  const newLine = `[ -f ${stepFor(ownRc)} ] && . ${stepFor(ownRc)}`;
  for (const file of [hooks, kept].flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))) {
    const text = textOf(file);
    if (authorOf(file) !== 'lefthook' || !oldLine.test(text)) continue;
    writeScript(
      file,
      text.replace(oldLine, () => newLine),
    );
  }
}

/** Call it while git's config still defines the filter. */
export function removeHiddenLefthookLines(repository: Repository, worktrees: GitPlace[]): void {
  const layout = hookLayout(repository);
  const script = join(layout.home, 'lefthook-filter.sh');
  if (!existsSync(script)) return;
  for (const worktree of worktrees) {
    for (const name of FILTERED.filter((file) => existsSync(join(worktree.root, file)))) {
      // The installed script takes its own lines out, and refreshes the index.
      git(worktree, [...IN_SHELL, 'sh', withSlashes(script), 'remove', name]);
    }
  }
  const attributes = FILTERED.map((name) => `/${name} filter=comunicate-lefthook\n`);
  removeLines(join(repository.commonDir, 'info', 'attributes'), MARK + attributes.join(''));
  rmSync(join(layout.home, LOCAL), { force: true });
  for (const { root } of worktrees) removeLocalLine(root);
  removeLines(excludeFile(repository), `${MARK}/${LOCAL}\n`);
  restoreOwnRc(layout);
  rmSync(script);
}
