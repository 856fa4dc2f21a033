// The kept checkout as `land` uses it: with what the setup made, and emptied of whatever else a candidate left.
import {
  existsSync,
  lstatSync,
  lutimesSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { maskAddresses } from '../../core/answers/masking.js';
import type { Breakage } from '../../core/land/returns.js';
import type { WorktreeSettings } from '../../core/land/settings.js';
import { setupCommands } from '../../core/land/settings.js';
import { buildsSources, copiedPackages } from '../../core/land/setup-inputs.js';
import { patternFor } from '../../core/paths/paths.js';
import { matcher } from '../../core/paths/patterns.js';
import { isFile } from '../disk.js';
import { type CheckedOut, checkoutKind, checkoutSettings, KeptCheckout } from '../git/kept-checkout.js';
import { networkGit } from '../git/network.js';
import { writeOwnRepository } from '../git/own-repository.js';
import { type Repository, repositoryAt } from '../git/repository.js';
import { git, resolveName, splitNul } from '../git/run.js';
import type { Edit } from '../git/trees.js';
import { PLAIN_INDEX } from '../git/trees.js';
import { lastingEnvironment } from '../git/worktrees.js';
import { pythonLeadingOut } from '../programs/isolation.js';
import { lastLines } from '../programs/logs.js';
import type { CommandControls, Site } from './command.js';
import { environmentAt } from './command.js';
import { type BaseRef, claimFolder, cloneFiles, remoteSettings } from './like-a-clone.js';
import { needsSetup, prepareCheckout, SETUP_STAMP } from './prepare.js';
import { filesOfCommit } from './tree-files.js';

/** Caches whose tools notice by themselves when an entry is out of date. */
const CACHES = new Set(['.cache', '.vite', '.vite-temp', '.vitest', '.tmp', '__pycache__']);

/** What the last setup made, and the folders of sources that went into it, with their trees. */
interface Made {
  paths: string[];
  sources: string[];
  trees: string;
}

/** In its git dir, our own files and the submodules' outlast a candidate. */
const LASTING = /^(comunicate-[a-z]+|modules)$/;

export class LandCheckout implements Site {
  readonly checkout: Repository;
  readonly env: NodeJS.ProcessEnv;
  private readonly files: KeptCheckout;
  private readonly gitSettings: Map<string, string>;
  private remotes?: [string, string][];
  /** Says which tree the files are of. It is absent while they change. */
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
    writeFileSync(this.stateFile, JSON.stringify([checkoutKind(repository, gitSettings), files.state]));
  }

  /** Leaves the commit's files, the copies, what the setup made, and nothing else but what the config keeps. */
  async prepare(commit: string, base: BaseRef, controls: CommandControls): Promise<Breakage | undefined> {
    this.restore(commit, base);
    const made = this.soundSetup(commit);
    if (!made) this.forgetSetup();
    this.files.clean([...(made ?? []).map(patternFor), ...this.settings.keep.map((path) => `/${path}`)]);
    const broken = await this.fillSubmodules(controls);
    if (broken) return broken;

    const { copied, didSetUp, breakage } = await prepareCheckout(this, this.settings, controls);
    if (!didSetUp) return breakage;
    this.restore(commit, base);
    const untracked = this.untracked('--directory').map((path) => path.replace(/\/$/, ''));
    this.noteSetup(
      commit,
      untracked.filter((path) => !copied.includes(path)),
    );
    return undefined;
  }

  /** Why no check could be believed here, if that is so. */
  fault(): Breakage | undefined {
    const python = pythonLeadingOut(this.repository, this.checkout.root, environmentAt(this));
    if (!python) return undefined;
    const summary = `no check ran, since \`${python}\` imports the project from another checkout: let \`worktrees.setup\` make a \`.venv\` and install the project there`;
    return { reason: 'checks-failed', summary, isInconclusive: true };
  }

  /** What has been done to those of its files that match, since it was restored. */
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

  private noteSetup(commit: string, paths: string[]): void {
    const [tree, setup] = [filesOfCommit(this.repository, commit), setupCommands(this.settings)];
    const isKept = matcher(this.settings.keep, false);
    const isBuild = buildsSources(
      tree,
      setup,
      paths.filter((path) => !isKept(path)),
    );
    const sources = isBuild ? ['.'] : copiedPackages(tree, setup);
    const made: Made = { paths, sources, trees: this.treesAt(commit, sources) };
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
  private soundSetup(commit: string): string[] | undefined {
    if (!this.settings.setup || !existsSync(this.madeFile) || needsSetup(this.checkout, this.settings))
      return undefined;
    // A kill can leave the file empty.
    const { paths, sources = [], trees }: Partial<Made> = JSON.parse(readFileSync(this.madeFile, 'utf8') || '{}');
    if (trees !== this.treesAt(commit, sources)) return undefined;
    const [since, isKept] = [statSync(this.madeFile).mtimeMs, matcher(this.settings.keep, false)];
    const isSpoilt = (path: string): boolean => {
      if (CACHES.has(basename(path)) || isKept(path)) return false;
      const file = join(this.checkout.root, path);
      const stats = lstatSync(file, { throwIfNoEntry: false });
      if (!stats?.isDirectory()) return !stats || stats.mtimeMs > since;
      return readdirSync(file).some((name) => isSpoilt(`${path}/${name}`));
    };
    return paths?.some(isSpoilt) ? undefined : paths;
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
