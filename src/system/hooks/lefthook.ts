// lefthook rewrites its hooks whenever its config changes, even in the middle of a commit, and our shim is lost. Every
// hook it writes sources the file that its `rc` setting names, so we set that in its untracked local config.
// `lefthook-filter.ts` covers the time when that file is gone.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { lefthookConfigs } from '../../core/rules/protected.js';
import { addLines, removeLines } from '../added-lines.js';
import { excludeFile, type Repository } from '../git/repository.js';
import { type GitPlace, git } from '../git/run.js';
import { isLink, shippedScript, textOf, writeSettings } from './hook-files.js';
import { hookLayout } from './layout.js';
import { ownRcLine } from './lefthook-filter.js';
import { leadsToUs, LEFTHOOK_SCRIPT as SCRIPT } from './reach.js';

const LOCAL = 'lefthook-local.yml';
// lefthook pastes the value into a shell script as it is.
const RC = `"$(git rev-parse --git-common-dir)/${SCRIPT}"`;
const YAML_LINE = `rc: '${RC}' # added by comunicate\n`;
const TOML_LINE = `rc = '${RC}' # added by comunicate\n`;
const EXCLUSION = `# added by comunicate\n/${LOCAL}\n`;

function findConfig(root: string, suffix?: string): string | undefined {
  return lefthookConfigs(suffix)
    .map((name) => path.join(root, name))
    .find((file) => existsSync(file));
}

function rcIn(file: string, text = textOf(file)): string | undefined {
  const parse: (text: string) => unknown = file.endsWith('.toml')
    ? parseToml
    : /\.jsonc?$/.test(file)
      ? parseJson
      : parseYaml;
  try {
    const rc = (parse(text.replace(/^\uFEFF/, '')) as { rc?: unknown } | null | undefined)?.rc;
    return typeof rc === 'string' ? rc : undefined;
  } catch {
    // A config that does not parse is for lefthook to report.
    return undefined;
  }
}

export function hasOwnLocalConfig(root: string): boolean {
  const file = findConfig(root, '-local');
  return file !== undefined && textOf(file) !== YAML_LINE;
}

/** The local config with our line. There is none when it is tracked, has an `rc`, or would not take the line. */
function localConfigEdit(worktree: GitPlace): { file: string; text: string } | undefined {
  const file = findConfig(worktree.root, '-local');
  if (!file) return findConfig(worktree.root) ? { file: path.join(worktree.root, LOCAL), text: YAML_LINE } : undefined;
  const before = textOf(file);
  const isUtf8Text = Buffer.from(before).equals(readFileSync(file));
  if (rcIn(file) || /\.jsonc?$/.test(file) || !isUtf8Text || isLink(file)) return undefined;
  if (git(worktree, ['ls-files', '--', path.relative(worktree.root, file)]) !== '') return undefined;
  const atTop = before.replace(/^\uFEFF?/, (mark) => mark + (file.endsWith('.toml') ? TOML_LINE : YAML_LINE));
  // After a `---`, the top belongs to another document.
  const text = [atTop, before + YAML_LINE].find((edited) => rcIn(file, edited) === RC);
  return text ? { file, text } : undefined;
}

/** The file that an install would add our line to. */
export function lefthookLacksLine(worktree: GitPlace): string | undefined {
  return localConfigEdit(worktree)?.file;
}

const settingIn = (file: string): string => `set \`rc\` to \`${RC}\`, quotes included, in \`${file}\``;
const sourcingIn = (rc: string): string => `add the line \`if [ -f ${RC} ]; then . ${RC}; fi\` to \`${rc}\``;

/** What only the user can add, for the guard to outlast lefthook's next install in this worktree. */
export function lefthookGap(worktree: GitPlace): string | undefined {
  const file = findConfig(worktree.root, '-local');
  if (!file || localConfigEdit(worktree)) return undefined;
  const rc = rcIn(file);
  if (!rc) return settingIn(file);
  if (leadsToUs(worktree, rc)) return undefined;
  return sourcingIn(rc);
}

/** With our `rc` in the project's own config, the guard rests on no ignored file. Gives the step, if it is not there. */
export function lefthookProjectStep(worktree: GitPlace): string | undefined {
  const file = findConfig(worktree.root);
  const rc = file && rcIn(file);
  if (!file || (rc && leadsToUs(worktree, rc))) return undefined;
  if (rc) return sourcingIn(rc);
  const name = path.relative(worktree.root, file);
  if (/\.jsonc?$/.test(file)) return `add \`"rc": ${JSON.stringify(RC)}\` to \`${name}\``;
  const line = `rc${file.endsWith('.toml') ? ' =' : ':'} '${RC}'`;
  // YAML that is in braces, or indented as a whole, takes no line at its top.
  return rcIn(file, `${line}\n${textOf(file)}`) === RC
    ? `put the line \`${line}\` first in \`${name}\``
    : settingIn(name);
}

/** The project's `rc`, unless a local one of the user's takes its place. */
function hiddenRc(root: string): string | undefined {
  const [project, local] = [findConfig(root), findConfig(root, '-local')];
  if (!project || (local && (rcIn(local) ?? RC) !== RC)) return undefined;
  return rcIn(project, ownRcLine(textOf(project)));
}

/** What goes into our folder, by name. */
export function lefthookFiles(worktrees: GitPlace[]): [name: string, text: string][] {
  // Our `rc` hides the project's, so ours goes on to it.
  const hidden = worktrees.map(({ root }) => hiddenRc(root)).find(Boolean);
  const onward = hidden ? `if [ -f ${hidden} ]; then . ${hidden}; fi\n` : '';
  return [
    [LOCAL, YAML_LINE],
    ['lefthook-filter.sh', shippedScript('lefthook-filter.sh')],
    ['lefthook-upkeep.sh', shippedScript('lefthook-upkeep.sh')],
    ['lefthook-rc.sh', shippedScript('lefthook-rc.sh') + onward],
  ];
}

export function joinLefthook(repository: Repository, worktrees: GitPlace[]): void {
  addLines(excludeFile(repository), EXCLUSION);
  for (const { file, text } of worktrees.flatMap((worktree) => localConfigEdit(worktree) ?? [])) {
    writeFileSync(file, text);
  }
  const { home } = hookLayout(repository);
  for (const [name, text] of lefthookFiles(worktrees)) writeSettings(path.join(home, name), text);
}

export function leaveLefthook(repository: Repository, worktrees: GitPlace[]): void {
  if (!existsSync(path.join(repository.commonDir, SCRIPT))) return;
  rmSync(path.join(hookLayout(repository).home, LOCAL), { force: true });
  for (const { root } of worktrees) {
    const file = findConfig(root, '-local');
    if (file && textOf(file) === YAML_LINE) rmSync(file);
    else if (file) removeLines(file, file.endsWith('.toml') ? TOML_LINE : YAML_LINE);
  }
  removeLines(excludeFile(repository), EXCLUSION);
  rmSync(path.join(repository.commonDir, SCRIPT));
}
