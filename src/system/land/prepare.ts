// Makes a checkout ready to build: `worktrees.copy`, `.worktreeinclude` and `worktrees.setup`.
import { createHash } from 'node:crypto';
import { constants, cpSync, existsSync, lstatSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Breakage } from '../../core/land/returns.js';
import type { WorktreeSettings } from '../../core/land/settings.js';
import { setupCommands } from '../../core/land/settings.js';
import { tidyPath } from '../../core/paths/paths.js';
import { matcher } from '../../core/paths/patterns.js';
import { STORE_LINK } from '../../core/rules/protected.js';
import { noteCopies } from '../copied-files.js';
import { textIfPresent } from '../disk.js';
import { gitDirAt, type Repository } from '../git/repository.js';
import { git, splitNul } from '../git/run.js';
import { lastingEnvironment } from '../git/worktrees.js';
import { isBehindLink } from '../review/lending.js';
import { type CommandControls, runCommand, type Site } from './command.js';

const INCLUDE_FILE = '.worktreeinclude';
/** Lockfiles, and the manifests that they follow. */
const DEPENDENCY_FILE =
  /(\.lockb?|[.-]lock\.(json|ya?ml)|\.lockfile)$|(^|\/)(package\.json|npm-shrinkwrap\.json|go\.(mod|sum|work)|(pyproject|Cargo|uv|poetry|bunfig)\.toml|requirements([^/]*|\/[^/]*)\.txt|setup\.(py|cfg)|\.python-version|pnpm-workspace\.yaml|\.(npmrc|yarnrc(\.yml)?)|[^/]*\.(patch|prisma)|Gemfile|Pipfile|composer\.json|pom\.xml|\.gitmodules)$/;

/** The main working tree's ignored files that the config or `.worktreeinclude` names. */
function filesToCopy(repository: Repository, copy: string[]): string[] {
  const main = { root: repository.mainRoot, env: lastingEnvironment(repository.env) };
  const include = join(main.root, INCLUDE_FILE);
  const included = textIfPresent(include) ?? '';
  if ((copy.length === 0 && !included) || !gitDirAt(main.root)) return [];
  // Packages have a `.env` of their own now and then, and are the setup's to install.
  const within = [included, ...copy].join().includes('node_modules') ? [] : [':(exclude,glob)**/node_modules/**'];
  const matching = (rules: string): string[] =>
    splitNul(git(main, ['ls-files', '-z', '--others', '--ignored', rules, '--', ...within]));
  const [isListed, isIncluded] = [
    matcher(copy, repository.ignoreCase),
    new Set(included ? matching(`--exclude-from=${include}`) : []),
  ];
  // A name that ends in a slash is another repository.
  return matching('--exclude-standard').filter(
    (path) => (isListed(path) || isIncluded.has(path)) && path !== STORE_LINK && !path.endsWith('/'),
  );
}

/** A file that is there already is left as it is. Gives the paths that it copied. */
function copyIn({ repository, checkout }: Site, copy: string[]): string[] {
  const isFree = (path: string): boolean =>
    !isBehindLink(checkout.root, path) && !lstatSync(join(checkout.root, path), { throwIfNoEntry: false });
  const named = filesToCopy(repository, copy);
  // Noted first, so that a run that is killed leaves no copy which could be committed.
  noteCopies(checkout, named);
  const paths = named.filter(isFree);
  for (const path of paths) {
    cpSync(join(repository.mainRoot, path), join(checkout.root, path), { mode: constants.COPYFILE_FICLONE });
  }
  return paths;
}

/** In the checkout's git dir. It holds what the last setup that succeeded was run for. */
export const SETUP_STAMP = 'comunicate-setup';

/** Changes with the command, a script that it names, and every lockfile. */
function setupKey(checkout: Repository, setup: string[][]): string {
  const named = new Set(setup.flat().map(tidyPath));
  // 100644 5716ca5… 0 TAB package-lock.json
  const rows = splitNul(git(checkout, ['ls-files', '-z', '--stage'])).filter((row) => {
    const path = row.slice(row.indexOf('\t') + 1);
    return DEPENDENCY_FILE.test(path) || named.has(path);
  });
  return createHash('sha256')
    .update(JSON.stringify([setup, rows]))
    .digest('hex');
}

export function needsSetup(checkout: Repository, settings: WorktreeSettings): boolean {
  const [stamp, setup] = [join(checkout.gitDir, SETUP_STAMP), setupCommands(settings)];
  return setup.length > 0 && textIfPresent(stamp) !== setupKey(checkout, setup);
}

export interface Prepared {
  copied: string[];
  /** The setup ran, and succeeded. */
  didSetUp: boolean;
  /** Why the setup failed. The next call runs it again. */
  breakage?: Breakage;
}

/** Prepares any checkout of the project. The setup runs only the first time, and after a lockfile changes. */
export async function prepareCheckout(
  site: Site,
  settings: WorktreeSettings = {},
  controls: CommandControls = {},
): Promise<Prepared> {
  const { checkout } = site;
  const setup = setupCommands(settings);
  const copied = copyIn(site, settings.copy ?? []);
  if (!needsSetup(checkout, settings)) return { copied, didSetUp: false };
  const [stamp, key] = [join(checkout.gitDir, SETUP_STAMP), setupKey(checkout, setup)];
  rmSync(stamp, { force: true });
  for (const command of setup) {
    const breakage = await runCommand(site, { name: `the setup \`${command.join(' ')}\``, command }, controls);
    ignoreVirtualEnvironment(checkout);
    if (breakage) return { copied, didSetUp: false, breakage };
  }
  writeFileSync(stamp, key);
  return { copied, didSetUp: true };
}

/** Python does this itself only from 3.13 on, and an agent's `git add -A` would commit it. */
function ignoreVirtualEnvironment({ root }: Repository): void {
  const [marker, rules] = [join(root, '.venv', 'pyvenv.cfg'), join(root, '.venv', '.gitignore')];
  if (existsSync(marker) && !existsSync(rules)) writeFileSync(rules, '*\n');
}
