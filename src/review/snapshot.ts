// A checkout of a git tree, where reviewers and fixers run. Nothing that they do there, and nothing that another agent
// does meanwhile in the real working tree, can touch the other. The checkout is kept, and the next review moves it.
import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { patternFor } from '../base/paths.js';
import { type CheckedOut, checkoutKind, checkoutSettings, KeptCheckout } from '../git/kept-checkout.js';
import { copyIndex, writeAllButIndex, writeGitFiles } from '../git/own-repository.js';
import type { Repository } from '../git/repository.js';
import { allFinished, git } from '../git/run.js';
import type { Edit } from '../git/trees.js';
import {
  isBehindLink,
  type LooseFiles,
  linkIgnoredFiles,
  looseFiles,
  untrackedFiles,
} from '../toolchain/borrowed-tools.js';
import { KeptFolder } from './kept-folders.js';

/** The change is staged on top of this branch. */
export const BASE_BRANCH = 'base';

/** These outrank the user's own settings. A tool that parses `git diff`, as gitleaks does, reads nothing in another form. */
const PLAIN_DIFFS = {
  'core.bigFileThreshold': '512m',
  'color.ui': 'never',
  'color.diff': 'never',
  'diff.noprefix': 'false',
  'diff.mnemonicPrefix': 'false',
  'diff.srcPrefix': 'a/',
  'diff.dstPrefix': 'b/',
};

/** What a snapshot shows: `tree`, staged on top of `base`. */
export interface View {
  tree: string;
  base: string;
  /** The files under review. */
  files: string[];
}

/** What the programs that will run need. `words` are those of their commands. */
export interface Tools {
  words: string[];
  /** Untracked settings at the root, which cached answers depend on. */
  settingsFiles: string[];
  env: NodeJS.ProcessEnv;
  /** Whether any reviewer takes this file. A partial clone may have to download the file. */
  isWanted: (path: string) => boolean;
}

export class Snapshot {
  private readonly settings: Map<string, string>;
  private held?: { folder: KeptFolder<CheckedOut>; checkout: KeptCheckout };
  private loose?: Promise<LooseFiles>;
  private linked: string[] = [];
  private stamps = new Map<string, string>();

  /** With `isBare` it holds the tree alone, and none of the working tree's ignored files. */
  constructor(
    private readonly repository: Repository,
    private readonly tools: Tools,
    private readonly isBare = false,
  ) {
    this.settings = checkoutSettings(repository);
  }

  get root(): string {
    return this.hold().checkout.place.root;
  }

  /** The parent of `root`, for files that a fixer reads but must not find in the project. */
  get folder(): string {
    return this.hold().folder.path;
  }

  /** Makes the snapshot hold exactly this view. Nothing stays of what earlier programs wrote. */
  async show(view: View): Promise<void> {
    // Git walks the working tree while the folder is locked. `fill` reports a failure, if it gets that far.
    this.loose ??= looseFiles(this.repository);
    this.loose.catch(logIgnored);
    const isReused = this.hold().checkout.state !== undefined;
    try {
      await this.fill(view, this.loose);
    } catch (error) {
      if (!isReused) throw error;
      // A tool, or whatever tidies the temporary folder, may have left the snapshot beyond repair.
      this.close({ keep: false });
      this.hold({ fresh: true });
      await this.fill(view, this.loose);
    }
  }

  /** The files under review that a program has changed. */
  altered(): string[] {
    const written = [...this.stamps].filter(([path, stamp]) => stamp !== this.stampOf(path)).map(([path]) => path);
    const modified = new Set(written.length > 0 ? this.hold().checkout.modified() : []);
    return written.filter((path) => modified.has(path));
  }

  /** Returns the edits that `work` makes to the view, leaving out the files that were linked or copied in. */
  async editsBy(view: View, work: () => Promise<void>): Promise<Edit[]> {
    await this.show(view);
    const { checkout } = this.hold();
    const before = new Set(untrackedFiles(checkout.place));
    await work();
    const added = untrackedFiles(checkout.place).filter((path) => !before.has(path));
    return checkout.takeIn([...checkout.modified(), ...added]);
  }

  close({ keep }: { keep: boolean }): void {
    if (!this.held) return;
    const { folder, checkout } = this.held;
    this.held = undefined;
    try {
      // A copy of `.env` should not outlast the review.
      this.removeLinked(checkout);
    } catch (error) {
      logIgnored(error);
      checkout.state = undefined;
    }
    if (keep && checkout.state) folder.keep(checkout.state);
    else folder.remove();
  }

  private hold({ fresh = false } = {}): { folder: KeptFolder<CheckedOut>; checkout: KeptCheckout } {
    if (this.held) return this.held;
    const { repository, settings } = this;
    const kind = checkoutKind(repository, settings);
    const kept = fresh ? undefined : KeptFolder.reuse<CheckedOut>(repository, kind);
    const folder = kept ?? KeptFolder.make<CheckedOut>(repository, kind);
    const place = { root: join(folder.path, 'tree'), index: join(folder.path, 'index') };
    this.held = { folder, checkout: new KeptCheckout(repository, settings, place, folder.label?.left) };
    return this.held;
  }

  private removeLinked({ place: { root } }: KeptCheckout): void {
    for (const path of this.linked.splice(0)) {
      if (!isBehindLink(root, path)) rmSync(join(root, path), { recursive: true, force: true });
    }
  }

  private async fill(view: View, walk: Promise<LooseFiles>): Promise<void> {
    const { repository, tools, root } = this;
    const { checkout } = this.hold();
    this.removeLinked(checkout);
    const reset = checkout.resetTo(view.tree, view.files.filter(tools.isWanted));
    const [submodules, loose] = await allFinished([reset, walk, this.writeRepository(view)]);
    if (!this.isBare) this.linked = linkIgnoredFiles(repository, root, { ...loose, submodules, words: tools.words });
    writeGitFiles(checkout, { 'info/exclude': this.linked.map((path) => `${patternFor(path)}\n`).join('') });
    copyIndex(checkout);
    this.stamps = new Map(view.files.map((path) => [path, this.stampOf(path)]));
  }

  /** Some tools ask git for the change, and some refuse to run outside a repository. `base` is a tree or a commit. */
  private async writeRepository({ tree, base }: View): Promise<void> {
    const { repository, settings, tools, root } = this;
    const { checkout } = this.hold();
    writeAllButIndex(repository, checkout, tree, {
      // CodeRabbit tells the organisation by the remote.
      settings: [...[...settings].filter(([key]) => !key.startsWith('filter.')), ...Object.entries(PLAIN_DIFFS)],
      files: {
        HEAD: 'ref: refs/heads/review\n',
        // No `-diff`, `binary` or diff driver of the project hides a text file from such a tool.
        'info/attributes': '* !diff\n',
      },
    });
    const identity = ['-c', 'user.name=comunicate', '-c', 'user.email=comunicate@localhost'];
    const args = [...identity, 'commit-tree', '--no-gpg-sign', '-m', 'Before the change', `${base}^{tree}`];
    const commit = git({ root, env: tools.env }, args, { env: { GIT_DIR: join(root, '.git') } });
    writeGitFiles(checkout, { 'refs/heads/review': commit, [`refs/heads/${BASE_BRANCH}`]: commit });
  }

  private stampOf(path: string): string {
    const stats = lstatSync(join(this.root, path), { bigint: true, throwIfNoEntry: false });
    return `${stats?.ino} ${stats?.ctimeNs} ${stats?.mtimeNs}`;
  }
}
