import { existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { undecided, usage } from '../../core/answers/failure.js';
import { shellWord } from '../../core/answers/remedy.js';
import { readBinding } from '../binding.js';
import { isFolder } from '../disk.js';
import { slowGit } from '../git/client.js';
import { findRepository, gitDirAt, isWorktreeOf, type Repository } from '../git/repository.js';
import { type GitPlace, git, gitReason, resolveName } from '../git/run.js';
import { completeWorktree, isUnfinished, MAKING } from '../git/unfinished-worktree.js';
import { lastingEnvironment, linkedWorktrees } from '../git/worktrees.js';

/** Whether the worktree's `.git` file names a git dir that does not exist. */
function hasLostItsRepository(root: string): boolean {
  const gitDir = gitDirAt(root);
  return gitDir !== undefined && !isFolder(gitDir);
}

/** Where a listed worktree is now, if it or the repository has moved. Often both have, with the folder above them. */
export function movedTo({ mainRoot }: Repository, listedRoot: string): string | undefined {
  return [listedRoot, path.join(path.dirname(mainRoot), path.basename(listedRoot))].find(hasLostItsRepository);
}

export function repairCommand({ mainRoot }: Repository, root: string): string {
  return `git -C ${shellWord(mainRoot)} worktree repair ${shellWord(root)}`;
}

function knownRoot(place: GitPlace, beside: string, branch: string): string | undefined {
  // worktree /path NUL HEAD 1234… NUL branch refs/heads/main NUL NUL
  return git(place, ['worktree', 'list', '--porcelain', '-z'])
    .split('\0\0')
    .slice(1)
    .map((record) => record.split('\0'))
    .map(([first = '', ...fields]) => ({ root: path.resolve(first.slice('worktree '.length)), fields }))
    .find(({ root, fields }) => root === beside || fields.includes(`branch refs/heads/${branch}`))?.root;
}

/**
 * The agent's own worktree beside the main one, `<project>-<agent>`, on the branch `agent/<agent>`. A later run finds it
 * again, also on another branch or under an earlier name of the project.
 */
export async function agentWorktree(
  repository: Repository,
  agentId: string,
  { notify, startingPoint }: { notify(notice: string): void; startingPoint(): Promise<string> },
): Promise<Repository> {
  const env = lastingEnvironment(repository.env);
  const place = { root: repository.root, env };
  const [beside, branch] = [`${repository.mainRoot}-${agentId}`, `agent/${agentId}`];
  const linked = linkedWorktrees(repository);
  const known =
    linked.find(({ root, gitDir }) => root.endsWith(`-${agentId}`) && readBinding(gitDir) === agentId)?.root ??
    knownRoot(place, beside, branch);
  const moved = known && movedTo(repository, known);
  if (moved) {
    const help = `run \`git worktree repair\` with its path: ${repairCommand(repository, moved)}`;
    throw undecided(`the repository has moved, and the worktree \`${moved}\` has lost its link to it`, help);
  }
  const gitDir = linked.find(({ root }) => root === known)?.gitDir;
  if (known && gitDir && existsSync(known)) {
    const isEmpty = readdirSync(known).every((name) => name === '.git');
    // Killed before git had written HEAD, or the link to its git dir.
    if (isEmpty && isUnfinished(gitDir) && !(gitDirAt(known) && resolveName({ root: known, env }, 'HEAD^{commit}'))) {
      for (const folder of [known, gitDir]) rmSync(folder, { recursive: true });
    } else if (!isWorktreeOf(repository, known)) {
      const help = `if this repository is a copy, forget the original's worktree by deleting ${shellWord(gitDir)}; else run \`git worktree repair\``;
      throw undecided(`\`${known}\` is listed as a worktree, but is not this repository's`, help);
    } else {
      const own = findRepository(known, env);
      if (isUnfinished(gitDir)) {
        notify(`completing ${known}, whose making was cut short`);
        await completeWorktree(own);
      }
      return own;
    }
  } else if (known && gitDir) {
    // Git still lists a worktree whose folder was deleted by hand. A lock of the person's keeps it listed.
    git(place, ['worktree', 'remove', '--force', ...(isUnfinished(gitDir) ? ['--force'] : []), known]);
  }

  if (!resolveName(place, 'HEAD')) throw usage('a worktree needs a commit to start from', 'make the first commit');
  notify(`making the worktree ${beside}`);
  const start = resolveName(place, `refs/heads/${branch}`)
    ? [beside, branch]
    : ['--no-track', '-b', branch, beside, await startingPoint()];
  const { status, stderr } = await slowGit(place, [
    'worktree',
    'add',
    '--quiet',
    '--lock',
    '--reason',
    MAKING,
    ...start,
  ]);
  if (status !== 0) throw usage(`git could not make the worktree: ${gitReason(stderr)}`);
  git(place, ['worktree', 'unlock', beside]);
  return findRepository(beside, env);
}
