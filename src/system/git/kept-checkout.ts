// The checkout in which reviewers and checks run. It is kept between runs and moved from tree to tree, under the real
// repository's settings and filters, with an index of our own.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { selfAndFolders } from '../../core/paths/paths.js';
import { isFile as isFileOnDisk, ownStatsOf } from '../disk.js';
import { LargeFiles, pointerIdIn } from './large-files.js';
import type { Repository } from './repository.js';
import { type GitPlace, git, splitNul, tryGit } from './run.js';
import { type Edit, editsBetween, indexInfo, PLAIN_INDEX } from './trees.js';

/** The names of files that tools read their settings from. */
export const SETTINGS = /(^|\/)\.|config[^/]*$|\.(jsonc?|toml|ya?ml|ini|cfg)$/;

const CORE_KEYS = 'autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode|longpaths|sparsecheckout|attributesfile';
/** Git must notice whatever a tool wrote, however the user has told it to save time. */
const WATCHFUL = ['trustctime=true', 'checkStat=default', 'ignoreStat=false'].flatMap((one) => ['-c', `core.${one}`]);
const WHOLE_INDEX = ['-c', 'index.sparse=false', '-c', 'sparse.expectFilesOutsideOfPatterns=false'];
const SMUDGE = ['filter.lfs.process=git-lfs filter-process', 'lfs.fetchinclude=', 'lfs.fetchexclude='];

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

/** Files that were checked out under another kind may differ though their blobs do not. */
export function checkoutKind({ commonDir }: Repository, settings: Map<string, string>): string {
  const attributes = join(commonDir, 'info', 'attributes');
  const rules = isFileOnDisk(attributes) ? readFileSync(attributes, 'utf8') : '';
  return JSON.stringify([[...settings].filter(([key]) => !key.startsWith('remote.')), rules]);
}

const joinNul = (paths: string[]): string => paths.map((path) => `${path}\0`).join('');

/** Git does not write a file again because its attributes changed. */
const changesAttributes = (edits: Edit[]): boolean =>
  edits.some(({ path }) => posix.basename(path) === '.gitattributes');

export interface CheckedOut {
  tree: string;
  submodules: string[];
}

export interface CheckoutPlace {
  root: string;
  index: string;
  /** Holds all that a fresh clone would. Otherwise it is as sparse as the working tree, and downloads no large file. */
  isWhole?: boolean;
}

export interface MoveOptions {
  /** Files to bring into a sparse checkout. */
  needed?: string[];
  /** Leaves untracked files and what is in submodules, unless all has to be checked out anew. */
  keepsUntracked?: boolean;
}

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

  /** Leaves exactly the files of `tree`, whatever was done to them, and writes only those that differ. Gives its submodules. */
  moveTo(tree: string, { needed = [], keepsUntracked }: MoveOptions = {}): string[] {
    const { root } = this.place;
    const before = this.state;
    this.state = undefined;
    const edits = before && lstatSync(root).isDirectory() ? this.editsSince(before, tree) : undefined;
    const sparse = this.isWhole ? 'false' : (this.settings.get('core.sparsecheckout') ?? 'false');
    const settings = ['-c', `core.sparseCheckout=${sparse}`, ...(this.isWhole ? ['-c', 'checkout.workers=0'] : [])];
    const readTree = [...settings, 'read-tree', '--reset', '-u', '--no-recurse-submodules', tree];
    if (!before || !edits || changesAttributes(edits)) {
      this.empty();
      this.git(readTree);
    } else if (keepsUntracked) {
      this.git(readTree);
    } else {
      // Only `read-tree` knows the sparse patterns, but it reads every tree, and takes twice as long.
      const isSparse = sparse !== 'false';
      if (!isSparse && edits.length > 0) this.git(['update-index', '-z', '--index-info'], indexInfo(edits));
      this.clean();
      // Git leaves alone what is in a submodule's folder.
      for (const path of before.submodules) rmSync(join(root, path), { recursive: true, force: true });
      this.git(isSparse ? readTree : ['checkout-index', '--all', '--force', '--index']);
    }
    this.bringIn(needed.filter((path) => !existsSync(join(root, path))));
    if (!this.isWhole) this.fillLargeFiles();
    this.state = { tree, submodules: existsSync(join(root, '.gitmodules')) ? this.submodules() : [] };
    return this.state.submodules;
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
    return git(this.place, [...PLAIN_INDEX, ...WATCHFUL, ...WHOLE_INDEX, ...args], { input, env });
  }

  /** Nothing if git has pruned the last tree, which no ref held. */
  private editsSince(before: CheckedOut, tree: string): Edit[] | undefined {
    try {
      return before.tree === tree ? [] : editsBetween(this.repository, before.tree, tree);
    } catch {
      return undefined;
    }
  }

  /** Its `.git` stays, for whoever writes that. */
  private empty(): void {
    const { root } = this.place;
    // A tool may have put a link in its place, which must not be followed.
    if (!ownStatsOf(root)?.isDirectory()) rmSync(root, { force: true });
    mkdirSync(root, { recursive: true });
    const files = readdirSync(root).flatMap((name) => (name === '.git' ? [] : join(root, name)));
    for (const path of [...files, this.index]) rmSync(path, { recursive: true, force: true });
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
    const atHand = splitNul(this.git(['ls-files', '-z', '--', ':(attr:filter=lfs)'])).filter((path) => {
      const id = pointerIdIn(join(this.place.root, path));
      return id && largeFiles.fileOf(id);
    });
    if (atHand.length === 0) return;
    for (const path of atHand) rmSync(join(this.place.root, path));
    const args = [...SMUDGE.flatMap((one) => ['-c', one]), 'checkout-index', '-z', '--force', '--index', '--stdin'];
    this.git(args, joinNul(atHand), { GIT_LFS_SKIP_SMUDGE: undefined });
  }
}
