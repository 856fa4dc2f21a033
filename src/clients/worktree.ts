// Makes an agent's worktree, gets it ready for work, and tells `doctor` what is wrong with a worktree.

import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { isFolder } from '../base/disk.js';
import { undecided, usage } from '../base/failure.js';
import { shellWord } from '../base/refusal.js';
import { shortList } from '../base/text.js';
import { excludeCopies } from '../git/copied-files.js';
import { findRepository, gitDirAt, homeOf, isWorktreeOf, type Repository } from '../git/repository.js';
import { type GitPlace, git, gitReason, resolveName, tryGit } from '../git/run.js';
import { slowGit } from '../git/simple-git.js';
import { checkOutSubmodules, submodulePaths } from '../git/submodules.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { completeWorktree, isUnfinished, MAKING } from '../git/unfinished-worktree.js';
import { lastingEnvironment, linkedWorktrees, linkGitCryptKeys, readBinding } from '../git/worktrees.js';
import { silentHooksFolder } from '../hooks/probe.js';
import { interruptibly } from '../process/process-tree.js';
import { withLock } from '../store/files/format.js';
import type { StoreFault } from '../store/store.js';
import type { Workspace } from '../team/workspace.js';
import { borrowedTools } from '../toolchain/borrowed-tools.js';
import { prepareCheckout } from '../toolchain/commands.js';
import { unlandedCount } from './worktree-removal.js';

const STILL_RUNNING_SECONDS = 10;
/** What `register` adds to the name that git gave a git dir. */
const UNIQUE_END = /\.[0-9a-f]{12}$/;

/** Git cannot list the worktrees while another git adds or removes one: it dies on the half-written git dir. */
function exclusively<T>(repository: Repository, work: () => T): Promise<T> {
  return withLock(join(homeOf(repository), 'locks', 'worktrees.lock'), work);
}

/** Whether the worktree's `.git` file names a git dir that does not exist. */
function hasLostItsRepository(root: string): boolean {
  const gitDir = gitDirAt(root);
  return gitDir !== undefined && !isFolder(gitDir);
}

/** The folders in this one. Any may be another user's, or go while we look. */
function foldersIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []));
  } catch (error) {
    logIgnored(error);
    return [];
  }
}

function namesGitDir(folder: string, gitDir: string): boolean {
  try {
    return gitDirAt(folder) === gitDir;
  } catch (error) {
    logIgnored(error);
    return false;
  }
}

/**
 * Where a listed worktree is now, if it or the repository has moved. Often both have, with the folder above them. One
 * that has moved alone is looked for beside its old place, and one level down.
 */
function movedTo({ mainRoot }: Repository, listedRoot: string, gitDir?: string): string | undefined {
  const unlinked = [listedRoot, join(dirname(mainRoot), basename(listedRoot))].find(hasLostItsRepository);
  if (unlinked || !gitDir || existsSync(listedRoot)) return unlinked;
  const beside = foldersIn(dirname(listedRoot));
  const isIt = (folder: string): boolean => namesGitDir(folder, gitDir);
  return beside.find(isIt) ?? beside.flatMap(foldersIn).find(isIt);
}

/** Without a root, the command has a placeholder for it. */
function repairCommand({ mainRoot }: Repository, root?: string): string {
  return `git -C ${shellWord(mainRoot)} worktree repair ${root ? shellWord(root) : '<its new path>'}`;
}

/**
 * Frees the path and the branch of a worktree whose folder is gone, and returns a notice. The folder may only have moved,
 * so its git dir stays, with the index.
 */
function forgetMissing(repository: Repository, root: string, gitDir: string): string {
  const place = { root: gitDir, env: { ...lastingEnvironment(repository.env), GIT_DIR: gitDir } };
  const lock = join(gitDir, 'locked');
  const ifMoved = `if it was moved: ${repairCommand(repository)}`;
  if (existsSync(lock)) {
    const remove = `git -C ${shellWord(repository.mainRoot)} worktree remove -f -f ${shellWord(root)}`;
    throw undecided(`the worktree \`${root}\` is gone, and is locked`, `${ifMoved}; if it was deleted: ${remove}`);
  }
  // `git gc` prunes a git dir that names no folder, unless it is locked.
  if (tryGit(place, ['diff-index', '--cached', '--quiet', 'HEAD', '--']).status !== 0)
    writeFileSync(lock, 'its folder went missing with staged changes\n');
  git(place, ['update-ref', '--no-deref', 'HEAD', 'HEAD']);
  rmSync(join(gitDir, 'gitdir'));
  return `the worktree ${root} is gone, and a new one takes its place; ${ifMoved}`;
}

/**
 * Adds a worktree with no files yet. Its git dir gets a name that never comes again: git reuses the name of one that it
 * has pruned, and a folder that had only moved would then share its index with this one.
 */
function register(place: GitPlace, root: string, start: string[]): void {
  const flags = ['--quiet', '--no-checkout', '--lock', '--reason', MAKING];
  const { status, stderr } = tryGit(place, ['worktree', 'add', ...flags, ...start]);
  const gitDir = status === 0 && gitDirAt(root);
  if (!gitDir) throw usage(`git could not make the worktree: ${gitReason(stderr)}`);
  const [link, end] = [join(root, '.git'), `.${randomBytes(6).toString('hex')}`];
  renameSync(gitDir, gitDir + end);
  // Windows hides this file, and then lets nobody create it anew.
  writeFileSync(link, `${readFileSync(link, 'utf8').trimEnd()}${end}\n`, { flag: 'r+' });
}

/** Locked until it is whole, so that a later run can tell if this one was killed. */
async function addWorktree(repository: Repository, root: string, start: string[]): Promise<Repository> {
  const env = lastingEnvironment(repository.env);
  await exclusively(repository, () => register({ root: repository.root, env }, root, start));
  const own = findRepository(root, env);
  // git-crypt can write no file until the new git dir has its keys.
  linkGitCryptKeys(repository, own.gitDir);
  const head = git(own, ['rev-parse', 'HEAD']).trim();
  // The rest of what `git worktree add` does.
  for (const args of [
    ['reset', '--quiet', '--hard', '--no-recurse-submodules'],
    ['hook', 'run', '--ignore-missing', 'post-checkout', '--', '0'.repeat(head.length), head, '1'],
  ]) {
    const { status, stderr } = await slowGit(own, args);
    if (status !== 0) throw usage(`git could not make the worktree: ${gitReason(stderr)}`);
  }
  rmSync(join(own.gitDir, 'locked'), { force: true });
  return own;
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

/** Whether a run was killed in `register`, which ends by writing the link. */
function isHalfRegistered(root: string, gitDir: string): boolean {
  const isEmpty = existsSync(root) && readdirSync(root).every((name) => name === '.git');
  return isEmpty && isUnfinished(gitDir) && !UNIQUE_END.test(gitDirAt(root) ?? '');
}

/** The root of the agent's worktree. If it has none, clears away what is left of an earlier one. */
function existingRoot(
  repository: Repository,
  { agentId, beside, branch }: { agentId: string; beside: string; branch: string },
  notify: (notice: string) => void,
): string | undefined {
  const place = { root: repository.root, env: lastingEnvironment(repository.env) };
  const linked = linkedWorktrees(repository);
  // A git dir keeps the first name of its folder, with a number if that was taken.
  const wasMadeForIt = (name: string): boolean =>
    [name, name.replace(/\d$/, '')].some((one) => one.endsWith(`-${agentId}`));
  const its = linked.filter(
    ({ root, gitDir }) => [root, gitDir.replace(UNIQUE_END, '')].some(wasMadeForIt) && readBinding(gitDir) === agentId,
  );
  const known = (its.find(({ root }) => root === beside) ?? its[0])?.root ?? knownRoot(place, beside, branch);
  const gitDir = linked.find(({ root }) => root === known)?.gitDir;
  if (known && gitDir && isHalfRegistered(known, gitDir)) {
    for (const folder of [known, gitDir]) rmSync(folder, { recursive: true });
    return undefined;
  }
  const moved = known && movedTo(repository, known, gitDir);
  if (moved) {
    const help = `run \`git worktree repair\` with its path: ${repairCommand(repository, moved)}`;
    throw undecided(`the worktree \`${moved}\` has lost its link to the repository, since one of them has moved`, help);
  }
  if (!known || !gitDir) return undefined;
  if (isWorktreeOf(repository, known)) return known;
  if (existsSync(known)) {
    const help = `if this repository is a copy, forget the original's worktree by deleting ${shellWord(gitDir)}; else run \`git worktree repair\``;
    throw undecided(`\`${known}\` is listed as a worktree, but is not this repository's`, help);
  }
  if (isUnfinished(gitDir)) git(place, ['worktree', 'remove', '--force', '--force', known]);
  else notify(forgetMissing(repository, known, gitDir));
  return undefined;
}

/**
 * The agent's own worktree beside the main one, `<project>-<agent>`, on the branch `agent/<agent>`. A later run finds it
 * again, also on another branch or under an earlier name of the project. Calls for different agents may run at once.
 */
export async function agentWorktree(
  repository: Repository,
  agentId: string,
  { notify, startingPoint }: { notify(notice: string): void; startingPoint(): Promise<string> },
): Promise<Repository> {
  const env = lastingEnvironment(repository.env);
  const place = { root: repository.root, env };
  const [beside, branch] = [`${repository.mainRoot}-${agentId}`, `agent/${agentId}`];
  const known = await exclusively(repository, () => existingRoot(repository, { agentId, beside, branch }, notify));
  if (known) {
    const own = findRepository(known, env);
    if (isUnfinished(own.gitDir)) {
      notify(`completing ${known}, whose making was cut short`);
      await completeWorktree(own);
    }
    return own;
  }

  if (!resolveName(place, 'HEAD')) throw usage('a worktree needs a commit to start from', 'make the first commit');
  notify(`making the worktree ${beside}`);
  const start = resolveName(place, `refs/heads/${branch}`)
    ? [beside, branch]
    : ['--no-track', '-b', branch, beside, await startingPoint()];
  return addWorktree(repository, beside, start);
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

/** All worktrees share the config that this writes, and git fails if another git is writing it. The checkout reports a fault. */
async function registerSubmodules(own: Repository): Promise<void> {
  if (!existsSync(join(own.root, '.gitmodules'))) return;
  const paths = submodulePaths(own).filter((path) => isFolder(join(own.root, path)) && !gitDirAt(join(own.root, path)));
  if (paths.length > 0)
    await exclusively(own, () => tryGit(own, ['--literal-pathspecs', 'submodule', 'init', '--', ...paths]));
}

export async function makeReady(
  workspace: Workspace,
  own: Repository,
  notify: (notice: string) => void,
  deadline?: AbortSignal,
): Promise<void> {
  const { repository, policy } = workspace;
  await registerSubmodules(own);
  for (const fault of await checkOutSubmodules({ ...own, mayPrompt: repository.mayPrompt }, { onProgress: notify }))
    notify(fault);
  const started = Date.now();
  const seconds = (): number => Math.round((Date.now() - started) / 1000);
  const ticker = setInterval(
    () => notify(`still setting up, after ${seconds()} seconds`),
    STILL_RUNNING_SECONDS * 1000,
  );
  const { copied, didSetUp, breakage } = await interruptibly((signal) =>
    prepareCheckout({ repository, checkout: own }, policy.worktrees, {
      signal: AbortSignal.any([signal, deadline ?? []].flat()),
      onProgress: notify,
    }),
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
    const moved = movedTo(repository, root, gitDir);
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
