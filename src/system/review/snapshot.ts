// A checkout of a git tree, where reviewers and fixers run. Nothing that they do there, and nothing that another agent
// does meanwhile in the real working tree, can touch the other. The checkout is kept, and the next review moves it.
import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { patternFor } from '../../core/paths/paths.js';
import { allFinished } from '../git/background.js';
import { type CheckedOut, checkoutKind, checkoutSettings, KeptCheckout } from '../git/kept-checkout.js';
import { copyIndex, writeAllButIndex, writeGitFiles } from '../git/own-repository.js';
import type { Repository } from '../git/repository.js';
import { git } from '../git/run.js';
import type { Edit } from '../git/trees.js';
import { KeptFolder } from './kept-folders.js';
import { isBehindLink, type LooseFiles, lendTools, looseFiles, untrackedFiles } from './lending.js';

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
  /** Settings files that git does not track. */
  settings: string[];
  env: NodeJS.ProcessEnv;
  /** Whether any reviewer takes this file. A partial clone may have to download it. */
  isWanted: (path: string) => boolean;
}

export class Snapshot {
  private readonly settings: Map<string, string>;
  private held?: { folder: KeptFolder<CheckedOut>; checkout: KeptCheckout };
  private loose?: Promise<LooseFiles>;
  private lent: string[] = [];
  private stamps = new Map<string, string>();

  constructor(
    private readonly repository: Repository,
    private readonly tools: Tools,
  ) {
    this.settings = checkoutSettings(repository);
  }

  get root(): string {
    return this.hold().checkout.place.root;
  }

  /** Holds `root`, and files that a fixer reads but must not find in the project. */
  get folder(): string {
    return this.hold().folder.path;
  }

  /** Nothing stays of what earlier programs wrote. The working tree is searched for files to lend meanwhile. */
  async show(view: View): Promise<void> {
    this.loose ??= looseFiles(this.repository);
    const [loose, submodules] = await allFinished([this.loose, this.resetOrReplace(view)]);
    const { checkout } = this.hold();
    this.lent = lendTools(this.repository, this.root, { ...loose, submodules, words: this.tools.words });
    writeGitFiles(checkout, { 'info/exclude': this.lent.map((path) => `${patternFor(path)}\n`).join('') });
    copyIndex(checkout);
    this.stamps = new Map(view.files.map((path) => [path, this.stampOf(path)]));
  }

  /** The files under review that a program has changed. */
  altered(): string[] {
    const written = [...this.stamps].filter(([path, stamp]) => stamp !== this.stampOf(path)).map(([path]) => path);
    const modified = new Set(written.length > 0 ? this.hold().checkout.modified() : []);
    return written.filter((path) => modified.has(path));
  }

  /** What `work` does to the files of the view. Those that were lent are not its doing. */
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
      this.removeLent(checkout);
    } catch {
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

  private removeLent({ place: { root } }: KeptCheckout): void {
    for (const path of this.lent.splice(0)) {
      if (!isBehindLink(root, path)) rmSync(join(root, path), { recursive: true, force: true });
    }
  }

  private async resetOrReplace(view: View): Promise<string[]> {
    const isUsed = this.hold().checkout.state !== undefined;
    try {
      return await this.reset(view);
    } catch (error) {
      if (!isUsed) throw error;
      // A tool, or whatever tidies the temporary folder, may have left it beyond repair.
      this.close({ keep: false });
      this.hold({ fresh: true });
      return this.reset(view);
    }
  }

  /** Returns the submodules. The repository is written while git walks the files. */
  private async reset(view: View): Promise<string[]> {
    const { checkout } = this.hold();
    this.removeLent(checkout);
    const needed = view.files.filter(this.tools.isWanted);
    const [submodules] = await allFinished([checkout.resetTo(view.tree, needed), this.writeRepository(view)]);
    return submodules;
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
