// Submodules: checking them out, moving them with their worktree, and pushing them on demand.
import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isFolder } from '../base/disk.js';
import { undecided } from '../base/failure.js';
import { type Controls, networkGit } from './network.js';
import { withSlashes } from './program.js';
import { pushRemote } from './remotes.js';
import { gitDirAt } from './repository.js';
import { type GitPlace, git, gitReason, resolveName, splitLines, splitNul, tryGit } from './run.js';
import { lastingEnvironment } from './worktrees.js';

/** The paths that the index has as submodules. */
export function submodulePaths(place: GitPlace): string[] {
  // 160000 1a2b… 0 TAB lib
  return splitNul(git(place, ['ls-files', '-z', '--stage'])).flatMap(
    (row) => /^160000 .*?\t(.*)/s.exec(row)?.[1] ?? [],
  );
}

/** A submodule and its git dir name each other by relative paths, which `git worktree repair` leaves as they were. */
function relinkIfMoved(place: GitPlace, inner: GitPlace, path: string): void {
  const gitDir = gitDirAt(inner.root);
  if (!gitDir || tryGit(inner, ['rev-parse', '--git-dir']).status === 0) return;
  const back = ['config', '--file', join(gitDir, 'config'), 'core.worktree', withSlashes(relative(gitDir, inner.root))];
  tryGit(place, isFolder(gitDir) ? back : ['--literal-pathspecs', 'submodule', 'absorbgitdirs', '--', path]);
}

/**
 * Checks out each submodule whose folder is empty, at any depth. The others may hold work, and stay as they are. Returns
 * a line for each that failed.
 */
export async function checkOutSubmodules(place: GitPlace, controls: Controls): Promise<string[]> {
  if (!existsSync(join(place.root, '.gitmodules'))) return [];
  const faults: string[] = [];
  // A sparse checkout has no folder for those that it leaves out.
  for (const path of submodulePaths(place).filter((one) => isFolder(join(place.root, one)))) {
    const inner = { root: join(place.root, path), env: lastingEnvironment(place.env), mayPrompt: place.mayPrompt };
    relinkIfMoved(place, inner, path);
    // A checkout that was cut short leaves only `.git`, and git mends that only by force.
    if (readdirSync(inner.root).every((name) => name === '.git')) {
      controls.onProgress?.(`checking out the submodule \`${path}\``);
      const update = ['--literal-pathspecs', 'submodule', 'update', '--init', '--force', '--progress', '--', path];
      const { status, stderr } = await networkGit(place, update, controls);
      if (status !== 0)
        faults.push(
          `the submodule \`${path}\` is not checked out, and the next \`sync\` tries again: ${gitReason(stderr)}`,
        );
    }
    if (existsSync(join(inner.root, '.git'))) faults.push(...(await checkOutSubmodules(inner, controls)));
  }
  return faults;
}

/** Of the two settings, the last one counts. */
export function pushesSubmodules(place: GitPlace): boolean {
  const keys = '^(submodule\\.recurse|push\\.recursesubmodules)$';
  const last = splitLines(tryGit(place, ['config', '--type=bool-or-str', '--get-regexp', keys]).stdout).at(-1);
  return / (true|on-demand|only)$/.test(last ?? '');
}

/**
 * Where the settings ask for it, pushes each submodule's unpublished commit to a branch of the same name. Git would
 * hand our refspec on to each submodule, and it names a commit, not a ref.
 */
export async function pushSubmodules(
  place: GitPlace,
  commit: string,
  branch: string,
  controls: Controls,
): Promise<void> {
  if (!pushesSubmodules(place)) return;
  // 160000 commit 1a2b… TAB lib
  for (const row of splitNul(git(place, ['ls-tree', '-r', '-d', '-z', commit]))) {
    const [, id, path = ''] = /^160000 commit (\w+)\t(.*)$/s.exec(row) ?? [];
    const inner = { root: join(place.root, path), env: lastingEnvironment(place.env), mayPrompt: place.mayPrompt };
    if (!id || !existsSync(join(inner.root, '.git'))) continue;
    if (!tryGit(inner, ['rev-list', '--max-count=1', id, '--not', '--remotes', '--']).stdout) continue;
    await pushSubmodules(inner, id, branch, controls);
    const args = [
      'push',
      '--progress',
      '--recurse-submodules=check',
      '--',
      pushRemote(inner),
      `${id}:refs/heads/${branch}`,
    ];
    const { status, stderr } = await networkGit(inner, args, controls);
    if (status !== 0) throw undecided(`the submodule \`${path}\` could not be pushed: ${gitReason(stderr)}`);
  }
}

/**
 * After the worktree has moved on from the commit `before`, moves each submodule that is still where that commit had
 * it. Left there, the next `commit -a` would put its pointer back. Returns a line for each that could not be moved.
 */
export async function followSubmodules(place: GitPlace, before: string | undefined): Promise<string[]> {
  if (!before || !existsSync(join(place.root, '.gitmodules'))) return [];
  const faults: string[] = [];
  // :160000 160000 <old commit> <new commit> M NUL lib NUL
  const listing = git(place, ['diff-index', '--cached', '-z', '--raw', '--ignore-submodules=none', before, '--']);
  for (const [, old, path = ''] of listing.matchAll(/:160000 160000 (\w+) \w+ M\0([^\0]*)\0/g)) {
    const inner = { root: join(place.root, path), env: lastingEnvironment(place.env) };
    if (!existsSync(join(inner.root, '.git')) || resolveName(inner, 'HEAD') !== old) continue;
    const update = [
      '--literal-pathspecs',
      'submodule',
      'update',
      '--progress',
      '--checkout',
      '--recursive',
      '--',
      path,
    ];
    const { status, stderr } = await networkGit(place, update);
    if (status !== 0)
      faults.push(`the submodule \`${path}\` could not be moved to its new commit: ${gitReason(stderr)}`);
  }
  return faults;
}

/** Moves each submodule that git's own commands have left at a commit which the branch has moved on from. */
export async function catchUpSubmodules(place: GitPlace): Promise<string[]> {
  if (!existsSync(join(place.root, '.gitmodules'))) return [];
  const faults: string[] = [];
  const listing = git(place, ['diff-files', '-z', '--raw', '--ignore-submodules=dirty']);
  for (const [, path = ''] of listing.matchAll(/:160000 160000 \w+ \w+ M\0([^\0]*)\0/g)) {
    const at = resolveName({ root: join(place.root, path), env: lastingEnvironment(place.env) }, 'HEAD');
    const search = [
      'log',
      '-1',
      '--first-parent',
      '--format=%H',
      '--no-patch',
      '--no-show-signature',
      `--find-object=${at}`,
    ];
    const mover = at && tryGit(place, ['--literal-pathspecs', ...search, '--', path]).stdout.trim();
    if (mover) faults.push(...(await followSubmodules(place, `${mover}^`)));
  }
  return faults;
}
