// The branch that is handed off, and what stands between it and the base.
import { counted } from '../../core/answers/duration.js';
import { usage } from '../../core/answers/failure.js';
import { remedy } from '../../core/answers/remedy.js';
import type { Violation } from '../../core/answers/violation.js';
import type { Actor } from '../../core/team/identity.js';
import { buildOn } from '../../core/work/conflict-rule.js';
import type { Base } from '../../system/git/base.js';
import { commitsOnBase } from '../../system/git/branches.js';
import { inProgress } from '../../system/git/in-progress.js';
import { conflictsBetween } from '../../system/git/merges.js';
import { requireGit } from '../../system/git/repository.js';
import { currentBranch, resolveName } from '../../system/git/run.js';
import { worktreeStatus } from '../../system/git/uncommitted.js';
import { uncommittedPaths } from '../../system/git/working-files.js';
import { untrustedCommits } from '../gates/trust.js';
import { askApproval } from '../person/ask-approval.js';
import { baseOf } from '../work/base.js';
import { unfinishedOperation } from '../work/target.js';
import type { Workspace } from '../workspace.js';
import { shippers } from './shippers.js';

interface Branch {
  branch: string;
  head: string;
  base: Base;
  bases: string[];
  commits: string[];
}

export async function branchToHandOff(workspace: Workspace, given: string | undefined): Promise<Branch> {
  const { repository } = workspace;
  requireGit(repository);
  const branch = currentBranch(repository);
  const head = resolveName(repository, 'HEAD');
  if (inProgress(repository)) throw usage('a merge or pick is not finished', 'see what is left: `git status`');
  const operation = !branch && worktreeStatus(repository).operation;
  if (operation) throw unfinishedOperation(operation);
  if (!branch) throw usage('HEAD is on no branch', 'make one: `git switch -c <name>`');
  if (!head) throw usage(`\`${branch}\` has no commit to hand off`);
  const base = await baseOf(workspace, given);
  if (!base || base.name === branch)
    throw usage(`there is no base to compare \`${branch}\` with`, 'name one: `comunicate handoff --base <branch>`');
  const range = commitsOnBase(repository, head, base);
  if (range.commits.length === 0)
    throw usage(`\`${branch}\` has no commit that \`${base.name}\` lacks`, 'commit your work first');
  return { branch, head, base, ...range };
}

export function syncFor(givenBase: string | undefined): string {
  return buildOn({ branch: givenBase ?? '', isBase: givenBase === undefined });
}

export function baseConflicts(
  { repository, policy, shell }: Workspace,
  head: string,
  base: Base,
  sync: string,
): Violation[] {
  const paths = policy.conflicts === 'off' ? [] : conflictsBetween(repository, head, base.commit);
  const way = remedy(shell, sync, { tool: 'sync_branch', note: 'then hand off again' });
  return paths.map((path) => ({
    rule: 'merge-conflict',
    path,
    reason: `conflicts with \`${base.name}\``,
    remedy: way,
  }));
}

/** What the author had better hear now than from whoever ships it. */
export async function obstacles(workspace: Workspace, actor: Actor, branch: string, commit: string): Promise<string[]> {
  const unguarded = untrustedCommits(workspace, { tips: [commit] }).map(({ id }) => id);
  if (actor.kind === 'agent') await askApproval(workspace, { agentId: actor.agent.id, branch, commits: unguarded });
  return [
    uncommittedPaths(workspace.repository).length > 0 && 'uncommitted changes are not part of the handoff',
    unguarded.length > 0 &&
      `${counted(unguarded.length, 'commit')} did not pass through the guard (the newest is ${unguarded[0]?.slice(0, 12)}): a person must approve or ship this${actor.kind === 'agent' ? ', and has been told' : ''}`,
    (await shippers(workspace)).length === 0 &&
      `no agent may push, so a person must run \`comunicate ${workspace.policy.land ? 'land' : 'ship'}\``,
  ].filter((notice) => notice !== false);
}
