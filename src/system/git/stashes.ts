// The stash, which all worktrees share. Git does not record which of them made an entry, only on which branch.
import type { StashEntry } from '../../core/rules/stash-rule.js';
import { rebasedBranch } from './refs.js';
import type { Repository } from './repository.js';
import { currentBranch, type GitPlace, git, resolveName, splitLines, splitNul, tryGit } from './run.js';

function reflog(place: GitPlace, ref: string, format: string): string[] {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--date=unix', `--format=${format}`, ref, '--'];
  return splitLines(tryGit(place, args).stdout);
}

/** Each branch or detached commit that a worktree has been on, with the time at which it left. */
function pastCheckouts(worktree: Repository): { name: string; until: number }[] {
  const left = reflog(worktree, 'HEAD', '%gd %gs').flatMap((line) => {
    // HEAD@{1700000000} checkout: moving from topic to main
    const [, time, name] =
      /\{(\d+)\} (?:checkout: moving from |Branch: renamed refs\/heads\/)(\S+) to /.exec(line) ?? [];
    return name ? { name, until: Number(time) } : [];
  });
  const rebased = rebasedBranch(worktree.gitDir);
  const current = currentBranch(worktree) ?? resolveName(worktree, 'HEAD') ?? '';
  return [...left, ...[current, rebased ?? current].map((name) => ({ name, until: Infinity }))];
}

/** Newest first. A branch is checked out in one worktree at a time, which tells where an entry was made. */
export function stashEntries(worktree: Repository): StashEntry[] {
  const lines = reflog(worktree, 'refs/stash', '%H %ct %P%x00%s');
  const held = lines.length > 0 ? pastCheckouts(worktree) : [];
  return lines.map((line) => {
    const [ids = '', subject = ''] = line.split('\0');
    const [id = '', time, parent] = ids.split(' ');
    // `WIP on topic: 1a2b3c subject`, or `On (no branch): message`
    const branch = /^(?:WIP on|On) ([^: ]+):/.exec(subject)?.[1];
    const isFromHere = held.some(({ name, until }) => name === (branch ?? parent) && until >= Number(time));
    return { id, branch, isFromHere };
  });
}

export function stashedPaths(place: GitPlace, { id }: StashEntry): string[] {
  return splitNul(git(place, ['stash', 'show', '--include-untracked', '--name-only', '-z', '--no-renames', id]));
}
