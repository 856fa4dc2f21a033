// Makes an agent's worktree, gets it ready for work, and tells `doctor` what is wrong with a worktree.

import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isFolder } from '../base/disk.js';
import { undecided, usage } from '../base/failure.js';
import { shellWord } from '../base/refusal.js';
import { shortList } from '../base/text.js';
import { excludeCopies } from '../git/copied-files.js';
import { findRepository, gitDirAt, isWorktreeOf, type Repository } from '../git/repository.js';
import { type GitPlace, git, gitReason, resolveName } from '../git/run.js';
import { slowGit } from '../git/simple-git.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { completeWorktree, isUnfinished, MAKING } from '../git/unfinished-worktree.js';
import { lastingEnvironment, linkedWorktrees, readBinding } from '../git/worktrees.js';
import { silentHooksFolder } from '../hooks/probe.js';
import { interruptibly } from '../process/process-tree.js';
import type { StoreFault } from '../store/store.js';
import type { Workspace } from '../team/workspace.js';
import { borrowedTools } from '../toolchain/borrowed-tools.js';
import { prepareCheckout } from '../toolchain/commands.js';
import { unlandedCount } from './worktree-removal.js';

const STILL_RUNNING_SECONDS = 10;

/** Whether the worktree's `.git` file names a git dir that does not exist. */
function hasLostItsRepository(root: string): boolean {
  const gitDir = gitDirAt(root);
  return gitDir !== undefined && !isFolder(gitDir);
}

/** Where a listed worktree is now, if it or the repository has moved. Often both have, with the folder above them. */
function movedTo({ mainRoot }: Repository, listedRoot: string): string | undefined {
  return [listedRoot, join(dirname(mainRoot), basename(listedRoot))].find(hasLostItsRepository);
}

function repairCommand({ mainRoot }: Repository, root: string): string {
  return `git -C ${shellWord(mainRoot)} worktree repair ${shellWord(root)}`;
}

function knownRoot(place: GitPlace, beside: string, branch: string): string | undefined {
  // worktree /path NUL HEAD 1234… NUL branch refs/heads/main NUL NUL
  return git(place, ['worktree', 'list', '--porcelain', '-z'])
    .split('\0\0')
    .slice(1)
    .map((record) => record.split('\0'))
    .map(([first = '', ...fields]) => ({ root: resolve(first.slice('worktree '.length)), fields }))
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
  const args = ['worktree', 'add', '--quiet', '--lock', '--reason', MAKING, ...start];
  const { status, stderr } = await slowGit(place, args);
  if (status !== 0) throw usage(`git could not make the worktree: ${gitReason(stderr)}`);
  git(place, ['worktree', 'unlock', beside]);
  return findRepository(beside, env);
}

function hooksFault({ repository, policy }: Workspace, worktree: GitPlace): StoreFault | undefined {
  const folder = silentHooksFolder(repository, worktree);
  if (!folder) return undefined;
  return {
    problem: `the project's own hooks do not run in \`${worktree.root}\`, which lacks \`${folder}\``,
    help: policy.worktrees?.setup
      ? "run the hook manager's install there, such as `npx husky`, and see that `worktrees.setup` does"
      : "install the dependencies there, and name that command in the config's `worktrees.setup`",
  };
}

/** An agent whose own change broke the setup has to be started to fix it. */
function holdsWork(workspace: Workspace, own: Repository): boolean {
  const { dirty, untracked, head } = worktreeStatus(own);
  return dirty.length > untracked.length || (head !== undefined && unlandedCount(workspace, head) > 0);
}

export async function makeReady(
  workspace: Workspace,
  own: Repository,
  notify: (notice: string) => void,
): Promise<void> {
  const { repository, policy } = workspace;
  const started = Date.now();
  const seconds = (): number => Math.round((Date.now() - started) / 1000);
  const ticker = setInterval(
    () => notify(`still setting up, after ${seconds()} seconds`),
    STILL_RUNNING_SECONDS * 1000,
  );
  const { copied, didSetUp, breakage } = await interruptibly((signal) =>
    prepareCheckout({ repository, checkout: own }, policy.worktrees, { signal, onProgress: notify }),
  ).finally(() => clearInterval(ticker));
  excludeCopies(own);
  if (copied.length > 0) notify(`copied ${shortList(copied, 5)}`);
  if (didSetUp) notify(`set up in ${seconds()} s`);
  if (breakage) {
    for (const line of breakage.output ?? []) notify(`| ${line}`);
    const problem = `${breakage.summary} in \`${own.root}\`${breakage.log ? `; all its output is in ${breakage.log}` : ''}`;
    if (!holdsWork(workspace, own)) {
      throw undecided(
        problem,
        'remove the cause and run this again, or change `worktrees.setup` in the config and run `comunicate apply`',
      );
    }
    notify(`${problem}; the agent starts all the same, since its own changes may be the cause`);
  } else if (!policy.worktrees?.setup && borrowedTools(own).length > 0) {
    notify("that worktree has no dependencies installed: the config's `worktrees.setup` can name the command for that");
  }
  const fault = hooksFault(workspace, own);
  if (fault) notify(`${fault.problem}: ${fault.help}`);
}

export function worktreeFaults(workspace: Workspace): StoreFault[] {
  const { repository } = workspace;
  return (repository.isGit ? linkedWorktrees(repository) : []).flatMap(({ root, gitDir }) => {
    const moved = movedTo(repository, root);
    if (moved)
      return {
        problem: `the worktree \`${moved}\` has lost its link to the repository`,
        help: repairCommand(repository, moved),
      };
    if (!isWorktreeOf(repository, root)) return [];
    if (isUnfinished(gitDir)) {
      return {
        problem: `the making of \`${root}\` is not finished`,
        help: "for an agent's worktree, `comunicate run` with `--worktree` completes it",
      };
    }
    return hooksFault(workspace, { root, env: lastingEnvironment(repository.env) }) ?? [];
  });
}
