// Carries commits between clones that share a store, but of which only one may push.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { usage } from '../base/failure.js';
import { type Clone, LargeFiles, largeFilesOf, treeOfLargeFiles } from './large-files.js';
import { scaffold } from './merges.js';
import { pushRemote } from './remotes.js';
import { type GitPlace, git, gitReason, splitLines, tryGit } from './run.js';
import { inScratchFolder } from './trees.js';

const LARGEST_BUNDLE = 100 * 1024 * 1024;
const WITH_CONTENT = '-with-lfs';

/** What the other clone can fetch by itself. It may not know this clone's other remotes. */
const published = (place: GitPlace): string[] => ['--not', `--remotes=${pushRemote(place)}`];

export function unpublishedCommits(place: GitPlace, commit: string): string[] {
  return splitLines(git(place, ['rev-list', commit, ...published(place), '--']));
}

/** Git LFS content that fits goes along, in the tree of a commit on top. */
export function makeBundle(place: Clone, commit: string): Buffer {
  const stored = new LargeFiles(place);
  const files = largeFilesOf(place, commit, pushRemote(place)).flatMap((id) => stored.fileOf(id) ?? []);
  const carries = files.length > 0 && files.reduce((sum, file) => sum + statSync(file).size, 0) < LARGEST_BUNDLE * 0.8;
  return inScratchFolder((folder) => {
    // A bundle is made from a ref, and the branch may move.
    const ref = `refs/comunicate/${basename(folder)}${carries ? WITH_CONTENT : ''}`;
    const file = join(folder, 'bundle');
    git(place, ['update-ref', ref, carries ? scaffold(place, treeOfLargeFiles(place, files), [commit]) : commit]);
    try {
      git(place, ['bundle', 'create', '--quiet', file, ref, ...published(place)]);
    } finally {
      git(place, ['update-ref', '-d', ref]);
    }
    if (statSync(file).size > LARGEST_BUNDLE) {
      throw usage(
        'a handoff between clones may carry 100 MiB of commits',
        'if `origin` has some of them: `git fetch origin`',
      );
    }
    return readFileSync(file);
  });
}

/** Adds the bundle's objects and its Git LFS content, and moves no ref. */
export function unpackBundle(place: Clone, bundle: Uint8Array): { fault?: string } {
  return inScratchFolder((folder) => {
    writeFileSync(join(folder, 'bundle'), bundle);
    const { status, stdout, stderr } = tryGit(place, ['bundle', 'unbundle', join(folder, 'bundle')]);
    // 1a2b… refs/comunicate/comunicate-Xy12ab
    const [tip = '', ref] = stdout.trim().split(' ');
    if (ref?.endsWith(WITH_CONTENT)) new LargeFiles(place).store(tip);
    return status === 0 ? {} : { fault: gitReason(stderr) };
  });
}
