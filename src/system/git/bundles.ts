// Carries commits between clones that share a store, but of which only one may push.

import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { usage } from '../../core/answers/failure.js';
import { pushRemote } from './remotes.js';
import { type GitPlace, git, gitReason, splitLines, tryGit } from './run.js';
import { inScratchFolder } from './trees.js';

const LARGEST_BUNDLE = 100 * 1024 * 1024;

/** What the other clone can fetch by itself. It may not know this clone's other remotes. */
const published = (place: GitPlace): string[] => ['--not', `--remotes=${pushRemote(place)}`];

export function unpublishedCommits(place: GitPlace, commit: string): string[] {
  return splitLines(git(place, ['rev-list', commit, ...published(place), '--']));
}

export function makeBundle(place: GitPlace, commit: string): Buffer {
  return inScratchFolder((folder) => {
    // A bundle is made from a ref, and the branch may move.
    const ref = `refs/comunicate/${basename(folder)}`;
    const file = join(folder, 'bundle');
    git(place, ['update-ref', ref, commit]);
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

/** Adds the bundle's objects, and moves no ref. */
export function unpackBundle(place: GitPlace, bundle: Uint8Array): { fault?: string } {
  return inScratchFolder((folder) => {
    writeFileSync(join(folder, 'bundle'), bundle);
    const { status, stderr } = tryGit(place, ['bundle', 'unbundle', join(folder, 'bundle')]);
    return status === 0 ? {} : { fault: gitReason(stderr) };
  });
}
