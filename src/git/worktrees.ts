// The worktrees of a clone, and the agent that each is bound to.
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { filesIn, ownStatsOf, textIfPresent } from '../base/disk.js';
import { BINDING_FILE, oldPlace, worktreeState } from './places.js';
import { gitDirAt, isWorktreeOf, type Repository } from './repository.js';
import { type GitPlace, gitReason, OFFLINE, tryGit } from './run.js';

export interface Worktree extends GitPlace {
  gitDir: string;
}

// Settings that last for one command, and a hook's pointers to one worktree. GIT_CONFIG_GLOBAL and the like stay.
const PER_COMMAND =
  /^GIT_(CONFIG(_COUNT|_PARAMETERS|_KEY_\d+|_VALUE_\d+)?|DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/;

export function lastingEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !PER_COMMAND.test(name)));
}

/** The linked worktrees that git lists, also those whose folder is gone. Starts no git. */
export function linkedWorktrees({ commonDir }: Repository): { root: string; gitDir: string }[] {
  return filesIn(join(commonDir, 'worktrees'))
    .sort()
    .flatMap((gitDir) => {
      // /project-backend/.git
      const pointer = textIfPresent(join(gitDir, 'gitdir'));
      return pointer === undefined ? [] : { gitDir, root: resolve(gitDir, pointer.trim(), '..') };
    });
}

/** The usable worktrees, the current one first. Leaves out deleted ones, and in a copied repository the original's. */
export function worktreesOf(repository: Repository): Worktree[] {
  const { root, gitDir, commonDir, mainRoot } = repository;
  const env = lastingEnvironment(repository.env);
  const others = [{ root: mainRoot, gitDir: commonDir }, ...linkedWorktrees(repository)]
    .filter((other) => other.root !== root && isWorktreeOf(repository, other.root))
    .map((other) => ({ ...other, env }));
  // A working tree with no `.git` in it is known only by these variables.
  const pointers = gitDirAt(root) ? {} : { GIT_DIR: gitDir, GIT_WORK_TREE: root };
  return [{ root, gitDir, env: { ...env, ...pointers } }, ...others];
}

/** git-crypt looks for its keys in each checkout's own git dir. With a link, `git-crypt lock` still removes the only copy. */
export function linkGitCryptKeys({ commonDir }: Repository, gitDir: string): void {
  const link = join(gitDir, 'git-crypt');
  if (!existsSync(join(commonDir, 'git-crypt', 'keys')) || ownStatsOf(link)) return;
  symlinkSync(relative(gitDir, join(commonDir, 'git-crypt')), link, 'junction');
}

/** Returns git's reason if git refuses. With `force`, it refuses only a locked worktree. */
export function deleteWorktree({ root, env }: GitPlace, folder: string, force = false): string | undefined {
  const args = ['worktree', 'remove', ...(force ? ['--force'] : []), folder];
  const { status, stderr } = tryGit({ root, env: lastingEnvironment(env) }, args);
  return status === 0 ? undefined : gitReason(stderr);
}

export function readBinding(gitDir: string): string | undefined {
  const agentId = textIfPresent(join(gitDir, BINDING_FILE))?.trim();
  // An emptied file is still a binding, to nobody: it must not turn its agent into a person.
  return agentId === '' ? '(empty)' : agentId;
}

export function writeBinding(gitDir: string, agentId: string | undefined): void {
  const file = join(gitDir, BINDING_FILE);
  if (agentId) writeFileSync(file, `${agentId}\n`);
  else rmSync(file, { force: true });
}

/** The agent that last edited or committed in a linked worktree, for when the worktree is not bound. */
function lastAgentIn(gitDir: string): string | undefined {
  return textIfPresent(worktreeState(gitDir, 'last-agent')) ?? textIfPresent(oldPlace(gitDir, 'last-agent'));
}

/** Whose worktree this is: the agent that it is bound to, or else the last that worked there. */
export function agentIn(gitDir: string): string | undefined {
  return readBinding(gitDir) ?? lastAgentIn(gitDir);
}

export function noteAgent({ gitDir, commonDir }: Repository, agentId: string): void {
  try {
    if (gitDir === commonDir || lastAgentIn(gitDir) === agentId) return;
    const file = worktreeState(gitDir, 'last-agent');
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, agentId);
  } catch (error) {
    // In a sandbox git's folder may be read-only. The work is then named by its branch alone.
    logIgnored(error);
  }
}

/** Every worktree that git lists, whether or not it can be read. */
export function listedWorktrees(repository: Repository): Worktree[] {
  const { root, gitDir, commonDir, mainRoot } = repository;
  const env = { ...lastingEnvironment(repository.env), ...OFFLINE };
  const main =
    gitDir === commonDir || existsSync(join(mainRoot, '.git')) ? [{ root: mainRoot, gitDir: commonDir }] : [];
  return [...main, ...linkedWorktrees(repository)].map((one) => ({
    ...one,
    ...(one.gitDir === gitDir && { root }),
    env: { ...env, GIT_DIR: one.gitDir, GIT_WORK_TREE: one.gitDir === gitDir ? root : one.root },
  }));
}
