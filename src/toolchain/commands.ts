// Runs the config's commands in a checkout, and prepares a checkout by `worktrees` and `.worktreeinclude`.
import { constants, cpSync, existsSync, lstatSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { textIfPresent } from '../base/disk.js';
import { asFailure } from '../base/failure.js';
import { hashOfJson } from '../base/hash.js';
import { matcher, STORE_LINK } from '../base/paths.js';
import type { RuleId } from '../base/refusal.js';
import { noteCopies } from '../git/copied-files.js';
import type { Controls } from '../git/network.js';
import { gitDirAt, type Repository } from '../git/repository.js';
import { git, splitNul } from '../git/run.js';
import { readBlobs } from '../git/trees.js';
import { lastingEnvironment } from '../git/worktrees.js';
import { setupCommands, type WorktreeSettings } from '../policy/land-settings.js';
import { runProgram } from '../process/run.js';
import { isBehindLink } from './borrowed-tools.js';
import { childEnvironment, located } from './environment.js';
import { isManifest, setupInputs } from './install-rules.js';
import { isolatedFrom } from './isolation.js';
import { keepLog, lastLines, withoutSecrets } from './logs.js';

const INCLUDE_FILE = '.worktreeinclude';

/** A file in the checkout's git dir, which holds the `setupKey` of the last setup, if that succeeded. */
export const SETUP_STAMP = 'comunicate-setup';
const UNFINISHED = 'unfinished';

export interface CommandControls extends Controls {
  /** Ends the command, which then counts as timed out. `signal` ends the whole call. */
  deadline?: AbortSignal;
}

export interface CommandSite {
  /** Where the command runs. */
  checkout: Repository;
  /** The project, whose folder of logs is used. */
  repository: Repository;
  /** Added to the environment. */
  env?: NodeJS.ProcessEnv;
}

export interface Prepared {
  copied: string[];
  /** The setup ran, and succeeded. */
  didSetUp: boolean;
  /** Why the setup failed. The next call runs it again. */
  breakage?: Breakage;
}

/** What went wrong with a candidate. `summary` is a whole clause, such as "the check `tests` failed". */
export interface Breakage {
  reason: RuleId;
  summary: string;
  paths?: string[];
  /** The end of what failed, and the file that holds all of it. */
  output?: string[];
  log?: string;
  /** The command that shows it. */
  command?: string[];
  /** The command could not start, was killed or timed out. On the base, that says nothing of the code. */
  isInconclusive?: boolean;
  /** The review found a secret, which a further commit cannot take back. */
  hasSecret?: boolean;
}

export function environmentAt({ checkout, repository, env }: CommandSite): NodeJS.ProcessEnv {
  const usual = childEnvironment(checkout);
  // In the caller's own worktree the environment is the caller's choice.
  return { ...(checkout === repository ? usual : isolatedFrom(repository, checkout.root, usual)), ...env };
}

/** Runs a command like a reviewer: with no shell, no identity, and no right to commit or push. `name` is for people. */
export async function runCommand(
  site: CommandSite,
  { name, command }: { name: string; command: string[] },
  { signal, deadline, onProgress }: CommandControls,
): Promise<Breakage | undefined> {
  onProgress?.(`running ${name}`);
  const { repository } = site;
  const [cwd, env] = [site.checkout.root, environmentAt(site)];
  const printed = { all: '' };
  const broken = async (how: string, isInconclusive: boolean): Promise<Breakage> => {
    const text = await withoutSecrets(printed.all, { root: cwd, env: repository.env });
    const output = text.trim() ? { output: lastLines(text), log: keepLog(repository, name, text) } : {};
    return { reason: 'checks-failed', summary: `${name} ${how}`, command, isInconclusive, ...output };
  };
  try {
    const ended = AbortSignal.any([signal ?? [], deadline ?? []].flat());
    const { status } = await runProgram(located(command, cwd, env), { cwd, env, signal: ended, tail: printed });
    return status === 0 ? undefined : broken(`failed with exit code ${status}`, false);
  } catch (error) {
    signal?.throwIfAborted();
    return broken(deadline?.aborted ? 'timed out' : `could not run: ${asFailure(error).message}`, true);
  }
}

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
function copyIn({ repository, checkout }: CommandSite, copy: string[]): string[] {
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

/** Changes with the commands, and with what they read of the files in the index. */
export function setupKey(checkout: Repository, setup: string[][]): string {
  // H 100644 5716ca5… 0 TAB package-lock.json. `S` is outside a sparse checkout, and a partial clone may lack its blob.
  const rows = [...git(checkout, ['ls-files', '-z', '-t', '--stage']).matchAll(/(\S) \d+ (\w+) \d\t([^\0]*)\0/g)];
  const blobs = new Map(rows.map(([, , blob = '', path = '']) => [path, blob]));
  const manifests = rows.flatMap(([, tag, blob = '', path = '']) => (tag !== 'S' && isManifest(path) ? blob : []));
  const texts = new Map([...readBlobs(checkout, manifests)].map(([blob, content]) => [blob, `${content}`]));
  const textOf = (blob = ''): string => texts.get(blob) ?? blob;
  const tree = { paths: new Set(blobs.keys()), read: (path: string) => textOf(blobs.get(path)) };
  const inputs = setupInputs(tree, setup).map(([path, part]) => [path, part ?? blobs.get(path)]);
  return hashOfJson([setup, inputs]);
}

/** Whether the last setup failed or was interrupted. */
export function isSetupUnfinished({ gitDir }: Repository): boolean {
  return textIfPresent(join(gitDir, SETUP_STAMP)) === UNFINISHED;
}

export function needsSetup(checkout: Repository, settings: WorktreeSettings): boolean {
  const [stamp, setup] = [join(checkout.gitDir, SETUP_STAMP), setupCommands(settings)];
  return setup.length > 0 && textIfPresent(stamp) !== setupKey(checkout, setup);
}

/** Prepares any checkout of the project. The setup runs until it has succeeded, and again when `setupKey` changes. */
export async function prepareCheckout(
  site: CommandSite,
  settings: WorktreeSettings = {},
  controls: CommandControls,
): Promise<Prepared> {
  const { checkout } = site;
  const setup = setupCommands(settings);
  const copied = copyIn(site, settings.copy ?? []);
  if (!needsSetup(checkout, settings)) return { copied, didSetUp: false };
  const [stamp, key] = [join(checkout.gitDir, SETUP_STAMP), setupKey(checkout, setup)];
  writeFileSync(stamp, UNFINISHED);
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
