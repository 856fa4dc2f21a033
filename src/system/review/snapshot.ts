// A checkout of a git tree, where reviewers and fixers run. Nothing that they do there, and nothing that another agent
// does meanwhile in the real working tree, can touch the other. It is kept, and the next review moves it to its own tree.
import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { patternFor } from '../../core/paths/paths.js';
import { type CheckedOut, checkoutKind, checkoutSettings, KeptCheckout } from '../git/kept-checkout.js';
import { writeGitFiles, writeOwnRepository } from '../git/own-repository.js';
import type { Repository } from '../git/repository.js';
import { git } from '../git/run.js';
import type { Edit } from '../git/trees.js';
import { KeptFolder } from './kept-folders.js';
import { isBehindLink, type LooseFiles, lendTools, untrackedFiles } from './lending.js';

/** The change is staged on top of this branch. */
export const BASE_BRANCH = 'base';

/** They outrank the user's own settings. A tool that parses `git diff`, as gitleaks does, reads nothing in another form. */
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
export interface Tools extends LooseFiles {
  words: string[];
  env: NodeJS.ProcessEnv;
  /** Whether any reviewer takes this file. A partial clone may have to download it. */
  isWanted: (path: string) => boolean;
}

export class Snapshot {
  private readonly settings: Map<string, string>;
  private held?: { folder: KeptFolder<CheckedOut>; checkout: KeptCheckout };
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

  /** Nothing stays of what earlier programs wrote. */
  show(view: View): void {
    const isUsed = this.hold().checkout.state !== undefined;
    try {
      this.fill(view);
    } catch (error) {
      if (!isUsed) throw error;
      // A tool, or whatever tidies the temporary folder, may have left it beyond repair.
      this.close({ keep: false });
      this.hold({ fresh: true });
      this.fill(view);
    }
  }

  /** The files under review that a program has changed. */
  altered(): string[] {
    const written = [...this.stamps].filter(([path, stamp]) => stamp !== this.stampOf(path)).map(([path]) => path);
    const modified = new Set(written.length > 0 ? this.hold().checkout.modified() : []);
    return written.filter((path) => modified.has(path));
  }

  /** What `work` does to the files of the view. Those that were lent are not its doing. */
  async editsBy(view: View, work: () => Promise<void>): Promise<Edit[]> {
    this.show(view);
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
    const { root } = checkout.place;
    try {
      // A copy of `.env` should not outlast the review.
      for (const path of this.lent.splice(0)) {
        if (!isBehindLink(root, path)) rmSync(join(root, path), { recursive: true, force: true });
      }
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

  private fill({ tree, base, files }: View): void {
    const { repository, tools, root } = this;
    const { checkout } = this.hold();
    const submodules = checkout.moveTo(tree, { needed: files.filter(tools.isWanted) });
    this.lent = lendTools(repository, root, { ...tools, submodules });
    this.stageOn(base);
    this.stamps = new Map(files.map((path) => [path, this.stampOf(path)]));
  }

  /** Some tools ask git for the change, and some refuse to run outside a repository. `base` is a tree or a commit. */
  private stageOn(base: string): void {
    const { repository, settings, tools, root, lent } = this;
    const { checkout } = this.hold();
    writeOwnRepository(repository, checkout, {
      // CodeRabbit tells the organisation by the remote.
      settings: [...[...settings].filter(([key]) => !key.startsWith('filter.')), ...Object.entries(PLAIN_DIFFS)],
      files: {
        HEAD: 'ref: refs/heads/review\n',
        'info/exclude': lent.map((path) => `${patternFor(path)}\n`).join(''),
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
