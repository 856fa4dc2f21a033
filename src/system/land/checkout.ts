// The checkout in which `land` runs the checks. It is kept between runs, and emptied of whatever a candidate left.
import {
  copyFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Breakage } from '../../core/land/returns.js';
import type { WorktreeSettings } from '../../core/land/settings.js';
import { matcher } from '../../core/paths/patterns.js';
import { type Repository, repositoryAt } from '../git/repository.js';
import { type GitPlace, git, splitNul, tryGit } from '../git/run.js';
import { PLAIN_INDEX } from '../git/trees.js';
import { lastingEnvironment } from '../git/worktrees.js';
import { type CommandControls, runCommand, type Site } from './command.js';
import { type BaseRef, claimFolder, resetRepository } from './own-repository.js';
import { needsSetup, prepareCheckout, SETUP_STAMP } from './prepare.js';

/** Caches whose tools notice by themselves when an entry is out of date. */
const CACHES = new Set(['.cache', '.vite', '.vite-temp', '.vitest', '.tmp', '__pycache__']);
/** A setup that makes one of these builds the sources, as an npm `prepare` script may. That holds for one candidate only. */
const BUILD_OUTPUT = new Set(['dist', 'build', 'out', 'lib', 'generated']);

export class Checkout implements Site {
  readonly checkout: Repository;
  /** Its files under the project's own settings and filters, with an index that no check can reach. */
  private readonly files: GitPlace;
  private readonly index: string;
  /** Lists what the last setup made. */
  private readonly madeFile: string;

  constructor(
    readonly repository: Repository,
    private readonly settings: WorktreeSettings & { keep: string[] },
  ) {
    const root = claimFolder(repository);
    const [gitDir, env] = [join(root, '.git'), lastingEnvironment(repository.env)];
    this.checkout = repositoryAt({ root, env: { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: root } }, gitDir);
    this.index = join(gitDir, 'comunicate-index');
    this.madeFile = join(gitDir, 'comunicate-made');
    this.files = {
      root,
      env: { ...env, GIT_DIR: repository.commonDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: this.index },
    };
  }

  /** Puts HEAD and the tracked files as the commit has them. Other files stay. */
  restore(commit: string, base: BaseRef): void {
    resetRepository(this.repository, this.checkout, commit, base);
    git(this.files, [
      ...PLAIN_INDEX,
      '-c',
      'checkout.workers=0',
      'read-tree',
      '--reset',
      '-u',
      '--no-recurse-submodules',
      commit,
    ]);
    copyFileSync(this.index, join(this.checkout.gitDir, 'index'));
  }

  /** Leaves the commit's files, the copies, what the setup made, and nothing else but what the config keeps. */
  async prepare(commit: string, base: BaseRef, controls: CommandControls): Promise<Breakage | undefined> {
    this.restore(commit, base);
    const made = this.soundSetup();
    if (!made)
      for (const file of [this.madeFile, join(this.checkout.gitDir, SETUP_STAMP)]) rmSync(file, { force: true });
    const kept = [...(made ?? []).map((path) => path.replace(/[\\*?[ ]/g, '\\$&')), ...this.settings.keep];
    git(this.checkout, ['clean', '-ffdxq', ...kept.map((path) => `--exclude=/${path}`)]);
    const broken = await this.fillSubmodules(base, controls);
    if (broken) return broken;

    const { copied, didSetUp, breakage } = await prepareCheckout(this, this.settings, controls);
    if (!didSetUp) return breakage;
    this.restore(commit, base);
    const untracked = this.untracked('--directory').map((path) => path.replace(/\/$/, ''));
    writeFileSync(this.madeFile, JSON.stringify(untracked.filter((path) => !copied.includes(path))));
    return undefined;
  }

  /** The tree of the commit that is checked out, with the files that match as they are now. */
  treeWith(isTaken: (path: string) => boolean): string {
    const changed = splitNul(git(this.files, [...PLAIN_INDEX, 'ls-files', '-z', '--modified']));
    const input = [...changed, ...this.untracked('--exclude-standard')].filter(isTaken).join('\0');
    git(this.files, [...PLAIN_INDEX, 'update-index', '-z', '--add', '--remove', '--replace', '--stdin'], { input });
    return git(this.files, [...PLAIN_INDEX, 'write-tree']).trim();
  }

  private untracked(flag: string): string[] {
    return splitNul(git(this.files, [...PLAIN_INDEX, 'ls-files', '-z', '--others', flag]));
  }

  /** What the last setup made, if that still holds for this commit and no check has written to it since. */
  private soundSetup(): string[] | undefined {
    if (!this.settings.setup || !existsSync(this.madeFile) || needsSetup(this.checkout, this.settings))
      return undefined;
    const made = readFileSync(this.madeFile, 'utf8');
    // A kill can leave the file empty.
    const paths: string[] | undefined = made ? JSON.parse(made) : undefined;
    const [since, isKept] = [statSync(this.madeFile).mtimeMs, matcher(this.settings.keep, false)];
    const isSpoilt = (path: string): boolean => {
      if (CACHES.has(basename(path)) || isKept(path)) return false;
      const file = join(this.checkout.root, path);
      const stats = lstatSync(file, { throwIfNoEntry: false });
      if (!stats?.isDirectory()) return !stats || stats.mtimeMs > since;
      return readdirSync(file).some((name) => isSpoilt(`${path}/${name}`));
    };
    return paths?.some((path) => (BUILD_OUTPUT.has(basename(path)) && !isKept(path)) || isSpoilt(path))
      ? undefined
      : paths;
  }

  private async fillSubmodules({ remote }: BaseRef, controls: CommandControls): Promise<Breakage | undefined> {
    if (!existsSync(join(this.checkout.root, '.gitmodules'))) return undefined;
    const { mainRoot } = this.repository;
    // A submodule's address may be relative to the remote's.
    const url = (remote && tryGit(this.repository, ['remote', 'get-url', '--', remote]).stdout.trim()) || mainRoot;
    const origin = `remote.origin.url=${url.startsWith('.') ? resolve(mainRoot, url) : url}`;
    for (const words of [
      ['-c', origin, 'submodule', 'update', '--init', '--recursive', '--force', '--checkout'],
      ['submodule', 'foreach', '--recursive', 'git clean -ffdxq'],
    ]) {
      const breakage = await runCommand(this, { name: '`git submodule update`', command: ['git', ...words] }, controls);
      // The address may hold a password.
      if (breakage) return { ...breakage, command: ['git', 'submodule', 'update', '--init', '--recursive'] };
    }
    return undefined;
  }
}
