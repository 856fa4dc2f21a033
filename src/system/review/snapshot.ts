// A temporary checkout of a git tree, where reviewers and fixers run. Nothing that they do there, and nothing that
// another agent does meanwhile in the real working tree, can touch the other.
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import type { Repository } from '../git/repository.js';
import { type GitPlace, git, splitLines, splitNul, tryGit } from '../git/run.js';
import { type Edit, editsBetween, PLAIN_INDEX } from '../git/trees.js';
import { lendTools, untrackedFiles } from './lending.js';

/** In the snapshot's own repository, the change is staged on top of this branch. */
export const BASE_BRANCH = 'base';

const REFUSAL =
  '#!/bin/sh\necho "comunicate: a reviewer or fixer cannot commit or push [operation-not-allowed]" >&2\nexit 1\n';
const IDENTITY = ['-c', 'user.name=comunicate', '-c', 'user.email=comunicate@localhost'];

export class Snapshot {
  /** Holds `root`, and files that a fixer reads but must not find in the project. */
  readonly folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'comunicate-review-')));
  readonly root = join(this.folder, 'tree');
  /** The snapshot's files under the real repository's settings and filters, with an index of our own. */
  private readonly files: GitPlace;
  private readonly index = join(this.folder, 'index');
  private tree = '';

  constructor(private readonly place: Repository) {
    const GIT_DIR = git(place, ['rev-parse', '--absolute-git-dir']).trim();
    const env = { ...place.env, GIT_DIR, GIT_WORK_TREE: this.root, GIT_INDEX_FILE: this.index };
    this.files = { root: this.root, env };
  }

  /** `words` are those of the commands that will run, and `env` is theirs. */
  fill(change: { base: string; tree: string }, words: string[], env: NodeJS.ProcessEnv): void {
    mkdirSync(this.root);
    this.git(['read-tree', change.tree]);
    this.git(['checkout-index', '--all', '--index', '--force']);
    this.tree = change.tree;
    const submodules = splitNul(this.git(['ls-files', '-z', '--stage']))
      .filter((row) => row.startsWith('160000'))
      .map((row) => row.slice(row.indexOf('\t') + 1));
    this.makeRepository({ root: this.root, env }, change.base, lendTools(this.place, this.root, submodules, words));
  }

  /** Puts the tracked files back as `tree` has them, whatever was done to them. */
  moveTo(tree: string): void {
    this.git(['read-tree', '--reset', '-u', '--no-recurse-submodules', tree]);
    this.tree = tree;
    this.shareIndex();
  }

  /** The tracked files that differ from the tree. */
  modified(): string[] {
    this.git(['update-index', '-q', '--ignore-submodules', '--refresh']);
    return splitNul(this.git(['diff-files', '-z', '--name-only', '--ignore-submodules']));
  }

  /** What `work` does to the files. Those that were lent, or that reviewers left behind, are not its doing. */
  async editsBy(work: () => Promise<void>): Promise<Edit[]> {
    this.moveTo(this.tree);
    const before = new Set(untrackedFiles(this.files));
    await work();
    const paths = [...this.modified(), ...untrackedFiles(this.files).filter((path) => !before.has(path))];
    this.git(
      ['update-index', '-z', '--add', '--remove', '--replace', '--stdin'],
      paths.map((path) => `${path}\0`).join(''),
    );
    return editsBetween(this.place, this.tree, this.git(['write-tree']).trim());
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  private git(args: string[], input?: string): string {
    return git(this.files, [...PLAIN_INDEX, ...args], { input });
  }

  private shareIndex(): void {
    copyFileSync(this.index, join(this.root, '.git', 'index'));
  }

  /** Some tools ask git for the change, and some refuse to run outside a repository. */
  private makeRepository(own: GitPlace, base: string, lent: string[]): void {
    const [format = '', objects = ''] = splitLines(
      git(this.place, ['rev-parse', '--show-object-format', '--git-path', 'objects']),
    );
    git(own, ['init', '--quiet', '--template=', `--object-format=${format}`, '--initial-branch=review']);
    const write = (name: string, text: string): void => {
      mkdirSync(join(this.root, '.git', name, '..'), { recursive: true });
      writeFileSync(join(this.root, '.git', name), text, { mode: name.startsWith('hooks') ? 0o755 : 0o644 });
    };
    // A relative path also holds for a git that runs in WSL.
    const shared = relative(join(this.root, '.git', 'objects'), realpathSync.native(resolve(this.place.root, objects)));
    write('objects/info/alternates', `${shared.replaceAll('\\', '/')}\n`);
    write('info/exclude', lent.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/\n/g, '?')}\n`).join(''));
    write('hooks/prepare-commit-msg', REFUSAL);
    write('hooks/pre-push', REFUSAL);

    const commit = git(own, [
      ...IDENTITY,
      'commit-tree',
      '--no-gpg-sign',
      '-m',
      'Before the change',
      `${base}^{tree}`,
    ]).trim();
    const input = ['review', BASE_BRANCH].map((branch) => `update refs/heads/${branch} ${commit}\n`).join('');
    git(own, ['update-ref', '--stdin'], { input });
    // CodeRabbit tells the organisation by the remote.
    const origin = tryGit(this.place, ['config', 'remote.origin.url']).stdout.trim();
    if (origin) {
      git(own, ['config', 'remote.origin.url', origin]);
      git(own, ['config', 'remote.origin.pushurl', join(this.folder, 'nowhere')]);
    }
    this.shareIndex();
  }
}
