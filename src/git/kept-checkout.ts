// The checkout in which reviewers and checks run. It is kept between runs and moved from tree to tree, under the real
// repository's settings and filters, with an index of our own.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { isFile as isFileOnDisk, ownStatsOf } from '../base/disk.js';
import { selfAndFolders } from '../base/paths.js';
import { LargeFiles, pointerIdIn } from './large-files.js';
import type { Repository } from './repository.js';
import { allFinished, type GitPlace, git, gitInBackground, joinNul, splitNul, tryGit } from './run.js';
import { type Edit, editsBetween, indexInfo, PLAIN_INDEX } from './trees.js';

/** The names of files that tools read their settings from. */
export const SETTINGS = /(^|\/)\.|config[^/]*$|\.(jsonc?|toml|ya?ml|ini|cfg)$/;

const CORE_KEYS = 'autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode|longpaths|sparsecheckout|attributesfile';
/** Git must notice whatever a tool wrote, however the user has told it to save time. */
const NOTICE_EVERY_CHANGE = ['trustctime=true', 'checkStat=default', 'ignoreStat=false'].flatMap((one) => [
  '-c',
  `core.${one}`,
]);
const WHOLE_INDEX = ['-c', 'index.sparse=false', '-c', 'sparse.expectFilesOutsideOfPatterns=false'];
const OWN_SETTINGS = [...PLAIN_INDEX, ...NOTICE_EVERY_CHANGE, ...WHOLE_INDEX];
const SMUDGE = ['filter.lfs.process=git-lfs filter-process', 'lfs.fetchinclude=', 'lfs.fetchexclude='];

export interface CheckedOut {
  tree: string;
  submodules: string[];
}

interface CheckoutPlace {
  root: string;
  index: string;
  /** Holds all that a fresh clone would. By default a checkout is as sparse as the working tree, and downloads no large file. */
  isWhole?: boolean;
}

/** The settings that decide what a checkout looks like, and the remote. */
export function checkoutSettings(place: GitPlace): Map<string, string> {
  return settingsMatching(place, `^(core\\.(${CORE_KEYS})|filter\\..*|remote\\.origin\\.url)$`);
}

export function settingsMatching(place: GitPlace, keys: string, scope: string[] = []): Map<string, string> {
  // The key, a line break and the value. A key alone means true.
  const rows = splitNul(tryGit(place, ['config', ...scope, '-z', '--get-regexp', keys]).stdout).map((row) =>
    row.split('\n'),
  );
  return new Map(rows.map(([key = '', ...value]) => [key, value.length > 0 ? value.join('\n') : 'true']));
}

/** A key for all that decides a file's bytes besides its blob. A checkout is reused only under the same key. */
export function checkoutKind({ commonDir }: Repository, settings: Map<string, string>): string {
  const attributes = join(commonDir, 'info', 'attributes');
  const rules = isFileOnDisk(attributes) ? readFileSync(attributes, 'utf8') : '';
  return JSON.stringify([[...settings].filter(([key]) => !key.startsWith('remote.')), rules]);
}

const isAttributesFile = (path: string): boolean => posix.basename(path).toLowerCase() === '.gitattributes';
/** Git does not write a file again because its attributes changed. */
const changesAttributes = (edits: Edit[]): boolean => edits.some(({ path }) => isAttributesFile(path));

export class KeptCheckout {
  readonly place: GitPlace;
  readonly index: string;
  private readonly isWhole: boolean;

  constructor(
    private readonly repository: Repository,
    private readonly settings: Map<string, string>,
    { root, index, isWhole = false }: CheckoutPlace,
    public state?: CheckedOut,
  ) {
    this.index = index;
    this.isWhole = isWhole;
    const own = { GIT_DIR: repository.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: index };
    this.place = { root, env: { ...repository.env, ...own, GIT_LFS_SKIP_SMUDGE: isWhole ? undefined : '1' } };
  }

  /** Restores the tracked files to `tree`. Untracked files and submodules' contents stay, unless it must start afresh. */
  moveTo(tree: string): void {
    if (this.beginMove(tree)) this.readTree(tree);
    else this.checkOutAfresh(tree);
    this.finishMove(tree, []);
  }

  /**
   * Leaves exactly the files of `tree`, whatever was done to them, and writes only those that differ. `needed` files
   * are brought into a sparse checkout. Returns the submodules. The root exists as soon as this call returns its
   * promise.
   */
  async resetTo(tree: string, needed: string[]): Promise<string[]> {
    const move = this.beginMove(tree);
    // Git leaves alone what is in a submodule's folder.
    for (const path of move?.submodules ?? []) rmSync(join(this.place.root, path), { recursive: true, force: true });
    if (!move) {
      this.checkOutAfresh(tree);
    } else if (this.sparseSetting() === 'false') {
      await this.applyEdits(tree, move.edits);
    } else {
      // Only `read-tree` knows the sparse patterns, but it reads every tree, and takes twice as long.
      this.clean();
      this.readTree(tree);
    }
    return this.finishMove(tree, needed).submodules;
  }

  /** Removes the untracked files, but for those that these ignore patterns match. */
  clean(kept: string[] = []): void {
    this.git(['clean', '-ffdxq', ...kept.map((pattern) => `--exclude=${pattern}`)]);
  }

  /** The tracked files that differ from the tree. */
  modified(): string[] {
    this.git(['update-index', '-q', '--ignore-submodules', '--refresh']);
    return splitNul(this.git(['diff-files', '-z', '--name-only', '--ignore-submodules']));
  }

  /** Takes these paths into the index as they are on disk, and gives the edits that this makes. */
  takeIn(paths: string[]): Edit[] {
    const before = this.state;
    if (!before || paths.length === 0) return [];
    this.state = undefined;
    this.git(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], joinNul(paths));
    const tree = this.git(['write-tree', '--missing-ok']).trim();
    const edits = editsBetween(this.repository, before.tree, tree);
    if (!changesAttributes(edits)) this.state = { ...before, tree };
    return edits;
  }

  private git(args: string[], input?: string, env?: NodeJS.ProcessEnv): string {
    return git(this.place, [...OWN_SETTINGS, ...args], { input, env });
  }

  private sparseSetting(): string {
    return this.isWhole ? 'false' : (this.settings.get('core.sparsecheckout') ?? 'false');
  }

  /** Forgets the state until `finishMove`. Returns undefined if the files on disk cannot be reused. */
  private beginMove(tree: string): { edits: Edit[]; submodules: string[] } | undefined {
    const before = this.state;
    this.state = undefined;
    if (!before || !lstatSync(this.place.root).isDirectory()) return undefined;
    try {
      const edits = editsBetween(this.repository, before.tree, tree);
      return changesAttributes(edits) ? undefined : { edits, submodules: before.submodules };
    } catch (error) {
      // Git has pruned the last tree, which no ref held.
      return logIgnored(error);
    }
  }

  private finishMove(tree: string, needed: string[]): CheckedOut {
    const { root } = this.place;
    this.bringIn(needed.filter((path) => !existsSync(join(root, path))));
    if (!this.isWhole) this.fillLargeFiles();
    this.state = { tree, submodules: existsSync(join(root, '.gitmodules')) ? this.submodules() : [] };
    return this.state;
  }

  /**
   * One walk restores the tracked files while another lists the untracked ones. The second must only read: `git clean`
   * could remove a path just after `checkout-index` has written it.
   */
  private async applyEdits(tree: string, edits: Edit[]): Promise<void> {
    this.git(['update-index', '-z', '--index-info'], indexInfo(edits));
    const [, listing] = await allFinished([
      gitInBackground(this.place, [...OWN_SETTINGS, 'checkout-index', '--all', '--force', '--index']),
      gitInBackground(this.place, [...OWN_SETTINGS, 'ls-files', '-z', '--others', '--directory']),
    ]);
    const untracked = splitNul(listing);
    // `checkout-index` has obeyed an attributes file that a tool left.
    if (untracked.some(isAttributesFile)) this.checkOutAfresh(tree);
    else if (untracked.length > 0) this.clean();
  }

  private readTree(tree: string): void {
    const workers = this.isWhole ? ['-c', 'checkout.workers=0'] : [];
    const settings = ['-c', `core.sparseCheckout=${this.sparseSetting()}`, ...workers];
    this.git([...settings, 'read-tree', '--reset', '-u', '--no-recurse-submodules', tree]);
  }

  /** Removes everything but `.git`, then writes every file. */
  private checkOutAfresh(tree: string): void {
    const { root } = this.place;
    // A tool may have put a link in its place, which must not be followed.
    if (!ownStatsOf(root)?.isDirectory()) rmSync(root, { force: true });
    mkdirSync(root, { recursive: true });
    const files = readdirSync(root).flatMap((name) => (name === '.git' ? [] : join(root, name)));
    for (const path of [...files, this.index]) rmSync(path, { recursive: true, force: true });
    this.readTree(tree);
  }

  private submodules(): string[] {
    return splitNul(this.git(['ls-files', '-z', '--stage']))
      .filter((row) => row.startsWith('160000'))
      .map((row) => row.slice(row.indexOf('\t') + 1));
  }

  /** Checks out files from outside the sparse cone, with the settings files in the folders above them. */
  private bringIn(paths: string[]): void {
    if (paths.length === 0) return;
    const [wanted, folders] = [new Set(paths), new Set(paths.flatMap(selfAndFolders))];
    const isSettings = (path: string): boolean =>
      folders.has(posix.dirname(path)) && SETTINGS.test(posix.basename(path));
    // `S src/a.ts` is left out of the checkout.
    const skipped = splitNul(this.git(['ls-files', '-z', '-t'])).flatMap((row) => (row[0] === 'S' ? row.slice(2) : []));
    const chosen = skipped.filter((path) => wanted.has(path) || isSettings(path));
    this.git(['update-index', '-z', '--no-skip-worktree', '--stdin'], joinNul(chosen));
    this.git(['checkout-index', '-z', '--force', '--index', '--stdin'], joinNul(chosen));
  }

  /** Puts each object of Git LFS that the clone has in the place of its pointer. */
  private fillLargeFiles(): void {
    if (!this.settings.has('filter.lfs.clean') && !this.settings.has('filter.lfs.process')) return;
    const largeFiles = new LargeFiles(this.repository);
    if (!largeFiles.hasAny()) return;
    const available = splitNul(this.git(['ls-files', '-z', '--', ':(attr:filter=lfs)'])).filter((path) => {
      const id = pointerIdIn(join(this.place.root, path));
      return id && largeFiles.fileOf(id);
    });
    if (available.length === 0) return;
    for (const path of available) rmSync(join(this.place.root, path));
    const args = [...SMUDGE.flatMap((one) => ['-c', one]), 'checkout-index', '-z', '--force', '--index', '--stdin'];
    this.git(args, joinNul(available), { GIT_LFS_SKIP_SMUDGE: undefined });
  }
}
