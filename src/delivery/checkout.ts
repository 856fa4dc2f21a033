// Where `land` runs the checks. The checkout looks like a fresh clone to them: it keeps what the setup made, and loses
// whatever else a candidate left.

import {
  existsSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isFile } from '../base/disk.js';
import { asFailure, undecided } from '../base/failure.js';
import { type FileLock, openLock } from '../base/file-lock.js';
import { maskAddresses } from '../base/masking-rules.js';
import { isWithin, matcher, patternFor } from '../base/paths.js';
import type { CheckedOut } from '../git/kept-checkout.js';
import { checkoutKind, checkoutSettings, KeptCheckout, settingsMatching } from '../git/kept-checkout.js';
import { networkGit } from '../git/network.js';
import { writeOwnRepository } from '../git/own-repository.js';
import { cloneState } from '../git/places.js';
import { type Repository, repositoryAt } from '../git/repository.js';
import { git, resolveName, splitNul, tryGit } from '../git/run.js';
import { type Edit, PLAIN_INDEX } from '../git/trees.js';
import { lastingEnvironment, linkGitCryptKeys } from '../git/worktrees.js';
import { setupCommands, type WorktreeSettings } from '../policy/land-settings.js';
import type { Breakage, CommandControls, CommandSite } from '../toolchain/commands.js';
import { environmentAt, needsSetup, prepareCheckout, SETUP_STAMP } from '../toolchain/commands.js';
import { installedTree } from '../toolchain/install-rules.js';
import { pythonLeadingOut } from '../toolchain/isolation.js';
import { lastLines } from '../toolchain/logs.js';
import { buildsSources, copiedPackages } from '../toolchain/setup-rules.js';
import { filesOfCommit } from './holds.js';

const MARKER = 'comunicate-land';
const SETTING = 'comunicate.landCheckout';

/** What a partial clone needs to fetch the objects that it lacks. */
const FOR_FETCHING =
  '^(remote\\..*\\.(promisor|partialclonefilter)|credential\\..*|http\\..*|url\\..*|core\\.sshcommand)$';

/** Caches whose tools notice by themselves when an entry is out of date. */
const CACHES = new Set(['.cache', '.vite', '.vite-temp', '.vitest', '.tmp', '__pycache__']);
/** In the checkout's git dir, our own files and the submodules' outlast a candidate. */
const LASTING = /^(comunicate-[a-z]+|modules)$/;

interface BaseRef {
  ref?: string;
  remote?: string;
  branch?: string;
  commit: string;
}

/** What the last setup made, and the folders of sources that went into it, with their trees. */
interface SetupOutput {
  paths: string[];
  sources: string[];
  trees: string;
}

const usualFolder = ({ mainRoot }: Repository): string => `${mainRoot}.land`;

function chosenFolder(repository: Repository): string {
  const chosen = tryGit(repository, ['config', '--type=path', SETTING]).stdout.trim();
  return chosen ? resolve(repository.mainRoot, chosen) : usualFolder(repository);
}

/** Deletes the checkout, which holds copies of files such as `.env`. Returns a line for each folder that stays. */
export function removeLandCheckout(repository: Repository): string[] {
  // The usual folder may be left from before another was chosen.
  const roots = [...new Set([chosenFolder(repository), usualFolder(repository)])];
  const remove = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  return roots.flatMap((root) => {
    if (!existsSync(join(root, '.git', MARKER))) return [];
    let lock: FileLock | undefined;
    try {
      lock = openLock(cloneState(repository, 'land.lock'));
      if (!lock.take()) throw undecided('a `land` is using it');
      // The marker goes last, so that a half-removed folder is still recognised as ours.
      for (const name of readdirSync(root)) if (name !== '.git') remove(join(root, name));
      for (const path of [join(root, '.git'), root]) remove(path);
      return [];
    } catch (error) {
      return `${root} stays, with its copies of your files: ${asFailure(error).message}. Delete it, or run this again`;
    } finally {
      lock?.close();
    }
  });
}

/**
 * The checkout is beside the project: inside, Node and others would find the project's own `node_modules` and settings
 * by looking upwards. A folder that holds anything else is never taken over.
 */
function claimFolder(repository: Repository): string {
  const root = chosenFolder(repository);
  const gitDir = join(root, '.git');
  const help = `name another folder: \`git config ${SETTING} <folder>\``;
  const holds = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
  try {
    if (existsSync(join(gitDir, MARKER))) return realpathSync.native(root);
    if (holds(root).some((name) => name !== '.git') || holds(gitDir).length > 0) throw undecided('it is not empty');
    mkdirSync(gitDir, { recursive: true });
    writeFileSync(join(gitDir, MARKER), 'This checkout belongs to `comunicate land`, and may be deleted.\n');
    return realpathSync.native(root);
  } catch (error) {
    throw undecided(`\`${root}\` cannot be the checkout for the checks: ${asFailure(error).message}`, help);
  }
}

/** The base's remote, and each that holds objects which this clone lacks. With no remote, the project stands for one. */
function remoteSettings(repository: Repository, { remote }: BaseRef): [string, string][] {
  const { mainRoot } = repository;
  const own = [...settingsMatching(repository, FOR_FETCHING, ['--local'])];
  const promisors = own.flatMap(([key]) => /^remote\.(.*)\.promisor$/.exec(key)?.[1] ?? []);
  const addressOf = (name?: string): string => {
    const url = (name && tryGit(repository, ['remote', 'get-url', '--', name]).stdout.trim()) || mainRoot;
    return url.startsWith('.') ? resolve(mainRoot, url) : url;
  };
  // A submodule's address may be relative to that of `origin`.
  const urls = new Map([['origin', remote], ...promisors.map((name) => [name, name] as const)]);
  return [
    ...[...urls].map(([name, real]): [string, string] => [`remote.${name}.url`, addressOf(real)]),
    ...(promisors.length > 0 ? own : []),
  ];
}

/** Builds take their version from the tags, and tools that test only what changed compare with the base. */
function cloneFiles(repository: Repository, head: string, { ref, branch, commit }: BaseRef): Record<string, string> {
  const shallow = join(repository.commonDir, 'shallow');
  const names = [ref ?? [], branch ? [`refs/heads/${branch}`, `refs/remotes/origin/${branch}`] : []].flat();
  return {
    HEAD: `${head}\n`,
    'packed-refs': git(repository, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']),
    ...Object.fromEntries(names.map((name) => [name, `${commit}\n`])),
    ...(branch && { 'refs/remotes/origin/HEAD': `ref: refs/remotes/origin/${branch}\n` }),
    ...(existsSync(shallow) && { shallow: readFileSync(shallow, 'utf8') }),
  };
}

export class LandCheckout implements CommandSite {
  readonly checkout: Repository;
  readonly env: NodeJS.ProcessEnv;
  private readonly files: KeptCheckout;
  private readonly gitSettings: Map<string, string>;
  private remotes?: [string, string][];
  /** Records which tree is checked out. The file is absent while the checkout changes. */
  private readonly stateFile: string;
  private readonly madeFile: string;

  constructor(
    readonly repository: Repository,
    private readonly settings: WorktreeSettings & { keep: string[] },
  ) {
    const root = claimFolder(repository);
    const [gitDir, env] = [join(root, '.git'), lastingEnvironment(repository.env)];
    this.checkout = repositoryAt({ root, env: { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: root } }, gitDir);
    this.env = { CI: repository.env.CI || 'true' };
    this.stateFile = join(gitDir, 'comunicate-state');
    this.madeFile = join(gitDir, 'comunicate-made');
    this.gitSettings = checkoutSettings(repository);
    const index = join(gitDir, 'comunicate-index');
    // Only one `land` runs in a clone, so any lock was left by a killed one.
    rmSync(`${index}.lock`, { force: true });
    this.files = new KeptCheckout(repository, this.gitSettings, { root, index, isWhole: true }, this.lastState());
  }

  /** Puts HEAD and the tracked files as the commit has them. Other files stay. */
  restore(commit: string, base: BaseRef): void {
    const { repository, files, gitSettings } = this;
    rmSync(this.stateFile, { force: true });
    files.moveTo(commit);
    this.remotes ??= remoteSettings(repository, base);
    writeOwnRepository(repository, files, {
      settings: [...[...gitSettings].filter(([key]) => !key.startsWith('remote.')), ...this.remotes],
      files: cloneFiles(repository, commit, base),
      kept: LASTING,
    });
    linkGitCryptKeys(repository, this.checkout.gitDir);
    writeFileSync(this.stateFile, JSON.stringify([checkoutKind(repository, gitSettings), files.state]));
  }

  /** Leaves the commit's files, the copies, what the setup made, and nothing else but what the config keeps. */
  async prepare(commit: string, base: BaseRef, controls: CommandControls): Promise<Breakage | undefined> {
    this.restore(commit, base);
    const made = this.reusableSetup(commit);
    if (!made) this.forgetSetup();
    this.files.clean([...(made ?? []).map(patternFor), ...this.settings.keep.map((path) => `/${path}`)]);
    const broken = await this.fillSubmodules(controls);
    if (broken) return broken;

    const { copied, didSetUp, breakage } = await prepareCheckout(this, this.settings, controls);
    if (!didSetUp) return breakage;
    this.restore(commit, base);
    const untracked = this.untracked('--directory').map((path) => path.replace(/\/$/, ''));
    // A folder that holds only copies would pass for build output, and make every candidate install.
    const isCopy = (path: string): boolean =>
      copied.includes(path) ||
      (copied.some((file) => isWithin(file, path)) &&
        readdirSync(join(this.checkout.root, path)).every((name) => isCopy(`${path}/${name}`)));
    this.recordSetup(
      commit,
      untracked.filter((path) => !isCopy(path)),
    );
    return undefined;
  }

  /** Returns an error if the checks would test another checkout's code. */
  isolationError(): Breakage | undefined {
    const python = pythonLeadingOut(this.repository, this.checkout.root, environmentAt(this));
    if (!python) return undefined;
    const summary = `no check ran, since \`${python}\` imports the project from another checkout: let \`worktrees.setup\` make a \`.venv\` and install the project there`;
    return { reason: 'checks-failed', summary, isInconclusive: true };
  }

  /** The edits to the matching files since the checkout was restored. */
  editsOf(isTaken: (path: string) => boolean): Edit[] {
    rmSync(this.stateFile, { force: true });
    return this.files.takeIn([...this.files.modified(), ...this.untracked('--exclude-standard')].filter(isTaken));
  }

  private lastState(): CheckedOut | undefined {
    // A kill can leave the file empty.
    const [kind, state] = JSON.parse((isFile(this.stateFile) && readFileSync(this.stateFile, 'utf8')) || '[]');
    return kind === checkoutKind(this.repository, this.gitSettings) ? state : undefined;
  }

  private untracked(flag: string): string[] {
    return splitNul(git(this.files.place, [...PLAIN_INDEX, 'ls-files', '-z', '--others', flag]));
  }

  private treesAt(commit: string, folders: string[]): string {
    return folders.map((folder) => resolveName(this.repository, `${commit}:${folder === '.' ? '' : folder}`)).join();
  }

  private recordSetup(commit: string, paths: string[]): void {
    const [tree, setup] = [filesOfCommit(this.repository, commit), setupCommands(this.settings)];
    const isKept = matcher(this.settings.keep, false);
    const isBuild = buildsSources(
      installedTree(tree, setup) ?? tree,
      setup,
      paths.filter((path) => !isKept(path)),
    );
    const sources = isBuild ? ['.'] : copiedPackages(tree, setup);
    const made: SetupOutput = { paths, sources, trees: this.treesAt(commit, sources) };
    writeFileSync(this.madeFile, JSON.stringify(made));
  }

  private forgetSetup(): void {
    const { root, gitDir } = this.checkout;
    for (const file of [this.madeFile, join(gitDir, SETUP_STAMP)]) rmSync(file, { force: true });
    if (!this.settings.setup) return;
    // uv takes a local package from its cache for as long as that package's manifest has the same time.
    const manifests = ['pyproject.toml', 'setup.py'].map((name) => `:(glob)**/${name}`);
    const now = new Date();
    for (const path of splitNul(git(this.files.place, [...PLAIN_INDEX, 'ls-files', '-z', '--', ...manifests])))
      lutimesSync(join(root, path), now, now);
  }

  /** What the last setup made, if that still holds for this commit and no check has written to it since. */
  private reusableSetup(commit: string): string[] | undefined {
    if (!this.settings.setup || !existsSync(this.madeFile) || needsSetup(this.checkout, this.settings))
      return undefined;
    // A kill can leave the file empty.
    const {
      paths,
      sources = [],
      trees,
    }: Partial<SetupOutput> = JSON.parse(readFileSync(this.madeFile, 'utf8') || '{}');
    if (trees !== this.treesAt(commit, sources)) return undefined;
    const [since, isKept] = [statSync(this.madeFile).mtimeMs, matcher(this.settings.keep, false)];
    const isModified = (path: string): boolean => {
      if (CACHES.has(basename(path)) || isKept(path)) return false;
      const file = join(this.checkout.root, path);
      const stats = lstatSync(file, { throwIfNoEntry: false });
      if (!stats?.isDirectory()) return !stats || stats.mtimeMs > since;
      return readdirSync(file).some((name) => isModified(`${path}/${name}`));
    };
    return paths?.some(isModified) ? undefined : paths;
  }

  private async fillSubmodules(controls: CommandControls): Promise<Breakage | undefined> {
    const { root } = this.checkout;
    if (!existsSync(join(root, '.gitmodules'))) return undefined;
    const place = { root, env: lastingEnvironment(this.repository.env), mayPrompt: this.repository.mayPrompt };
    const command = ['git', 'submodule', 'update', '--init', '--recursive'];
    controls.onProgress?.('fetching the submodules');
    const args = [...command.slice(1), '--force', '--checkout', '--progress'];
    const { status, stderr } = await networkGit(place, args, { signal: controls.signal });
    const output = lastLines(maskAddresses(stderr));
    if (status !== 0) return { reason: 'checks-failed', summary: '`git submodule update` failed', command, output };
    git(place, ['submodule', 'foreach', '--recursive', 'git clean -ffdxq']);
    return undefined;
  }
}
