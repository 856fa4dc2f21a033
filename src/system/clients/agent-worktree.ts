import { existsSync } from 'node:fs';
import path from 'node:path';
import { usage } from '../../core/answers/failure.js';
import { slowGit } from '../git/client.js';
import { findRepository, type Repository } from '../git/repository.js';
import { git, gitReason, resolveName } from '../git/run.js';
import { lastingEnvironment } from '../git/worktrees.js';

/** The agent's own worktree beside the main one, `<project>-<agent>`, on the branch `agent/<agent>`. A later run finds both again. */
export async function agentWorktree(repository: Repository, agentId: string): Promise<Repository> {
  const env = lastingEnvironment(repository.env);
  const place = { root: repository.root, env };
  const branch = `agent/${agentId}`;
  // worktree /path NUL HEAD 1234… NUL branch refs/heads/main NUL NUL
  const listed = git(place, ['worktree', 'list', '--porcelain', '-z'])
    .split('\0\0')
    .map((record) => record.split('\0'));
  const beside = `${repository.mainRoot}-${agentId}`;
  const rootOf = ([first = '']: string[]): string => path.resolve(first.slice('worktree '.length));
  const known = listed
    .slice(1)
    .find((fields) => rootOf(fields) === beside || fields.includes(`branch refs/heads/${branch}`));
  if (known && existsSync(rootOf(known))) return findRepository(rootOf(known), env);

  if (!resolveName(place, 'HEAD')) throw usage('a worktree needs a commit to start from', 'make the first commit');
  // Git still lists a worktree whose folder was deleted by hand.
  if (known) git(place, ['worktree', 'remove', '--force', rootOf(known)]);
  const start = resolveName(place, `refs/heads/${branch}`) ? [beside, branch] : ['-b', branch, beside];
  const { status, stderr } = await slowGit(place, ['worktree', 'add', '--quiet', ...start]);
  if (status !== 0) throw usage(`git could not make the worktree: ${gitReason(stderr)}`);
  return findRepository(beside, env);
}
