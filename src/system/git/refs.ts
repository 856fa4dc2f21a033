// Reads refs from git's files, for callers that cannot afford to start git.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { isFile, textIfPresent } from '../disk.js';
import type { Repository } from './repository.js';
import { resolveName } from './run.js';

/** The commit of a branch or tracking branch, given in full. */
export function readRef(repository: Repository, ref: string): string | undefined {
  const [loose, packed] = [path.join(repository.commonDir, ref), path.join(repository.commonDir, 'packed-refs')];
  if (isFile(loose)) return /^[0-9a-f]{40,64}/.exec(readFileSync(loose, 'utf8'))?.[0] ?? resolveName(repository, ref);
  const text = textIfPresent(packed) ?? '';
  const end = text.indexOf(` ${ref}\n`);
  // With reftable, no ref is in a file of these kinds.
  return end < 0 ? resolveName(repository, ref) : text.slice(text.lastIndexOf('\n', end) + 1, end);
}

/** What a worktree has checked out: a branch's full name, or a commit. With reftable the file names no real branch. */
export function readHead(gitDir: string): string {
  return readFileSync(path.join(gitDir, 'HEAD'), 'utf8').replace('ref: ', '').trim();
}

/** The branch that a worktree is rebasing, if any. For a detached HEAD git writes `detached HEAD` there. */
export function rebasedBranch(gitDir: string): string | undefined {
  const [name] = ['rebase-merge', 'rebase-apply'].flatMap(
    (folder) => textIfPresent(path.join(gitDir, folder, 'head-name')) ?? [],
  );
  return /^refs\/heads\/(.+)/.exec(name ?? '')?.[1];
}

/** Whether a worktree has this branch checked out, at this commit. */
export function isStillAt(
  repository: Repository,
  gitDir: string,
  { branch, head }: { branch?: string; head?: string },
): boolean {
  const ref = `refs/heads/${branch}`;
  return readHead(gitDir) === ref && readRef(repository, ref) === head;
}
