// From a path as a caller typed it to the path that git would commit.
import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { ownStatsOf } from '../base/disk.js';
import { usage } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import { withSlashes } from './program.js';
import { isWorktreeOf, type Repository } from './repository.js';
import { tryGit } from './run.js';

const MOST_LINKS = 40;

/** Follows every link on the way, also to what does not exist yet. */
function follow(file: string, links = 0): string {
  const stats = ownStatsOf(file);
  if (stats && !stats.isSymbolicLink()) return realpathSync.native(file);
  if (file === dirname(file)) return file;
  const folder = follow(dirname(file), links);
  if (!stats) return join(folder, basename(file));
  if (links > MOST_LINKS) throw usage(`\`${file}\` is a loop of links`);
  return follow(resolve(folder, readlinkSync(file)), links + 1);
}

/** A worktree may lie inside another, so the nearest root counts. */
function fromRoot(repository: Repository, file: string): string | undefined {
  for (let folder = file; ; folder = dirname(folder)) {
    if (folder === repository.root || (repository.isGit && isWorktreeOf(repository, folder)))
      return withSlashes(relative(folder, file)).normalize('NFC') || '.';
    // Git's own folder may be kept away from every worktree.
    if (repository.isGit && folder === repository.commonDir) return withSlashes(join('.git', relative(folder, file)));
    if (folder === dirname(folder)) return undefined;
  }
}

function absolute(cwd: string, typed: string): string {
  if (typed === '' || typed.includes('\0')) throw usage('a path is empty, or holds a NUL');
  checkLimit('pathBytes', Buffer.byteLength(typed), 'a path');
  const literal = resolve(cwd, typed);
  // A backslash separates, as on Windows, unless a file really has one in its name.
  if (!typed.includes('\\') || ownStatsOf(literal)) return literal;
  return resolve(cwd, typed.replaceAll('\\', '/'));
}

/** The file that an edit of this path would change, from its worktree's root. Nothing if that is outside them all. */
export function editedPath(repository: Repository, cwd: string, typed: string): string | undefined {
  return fromRoot(repository, follow(absolute(cwd, typed)));
}

/** The path from its worktree's root. A link at its end stands for itself, as it does to git. */
export function repositoryPath(repository: Repository, cwd: string, typed: string): string {
  const given = absolute(cwd, typed);
  const isLink = ownStatsOf(given)?.isSymbolicLink();
  const foreign = /^[a-z]:[\\/]/i.test(typed) && !isAbsolute(typed);
  const found = fromRoot(repository, isLink ? join(follow(dirname(given)), basename(given)) : follow(given));
  // A file that is being deleted is no longer on disk to show its backslash, or that a link has replaced its folder.
  const literal = withSlashes(relative(repository.root, resolve(cwd, typed)));
  const mayBeLiteral =
    repository.isGit && found !== literal.normalize('NFC') && literal !== '' && !literal.startsWith('../');
  if (mayBeLiteral && tryGit(repository, ['cat-file', '-e', `HEAD:${literal}`]).status === 0)
    return literal.normalize('NFC');
  const isTracked = (file: string): boolean =>
    tryGit(repository, ['--literal-pathspecs', 'ls-files', '--error-unmatch', '--', file]).status === 0;
  if (!found || foreign || (isLink && !fromRoot(repository, follow(given)) && !isTracked(found))) {
    throw usage(`\`${typed}\` is outside the repository`);
  }
  if (found === '.') throw usage(`\`${typed}\` is the whole repository`, 'name a file or folder in it');
  return found;
}
