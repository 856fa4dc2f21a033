// The branch that is handed off, and what stands between it and the base.

import { counted } from '../../core/answers/duration.js';
import { usage } from '../../core/answers/failure.js';
import { remedy } from '../../core/answers/remedy.js';
import type { Violation } from '../../core/answers/violation.js';
import { parentText } from '../../core/handoff/carried.js';
import { landSettings } from '../../core/land/settings.js';
import type { Actor } from '../../core/team/identity.js';
import { buildOn } from '../../core/work/conflict-rule.js';
import type { WorkSubject } from '../../core/work/ownership.js';
import type { Base } from '../../system/git/base.js';
import { commitsOnBase } from '../../system/git/branches.js';
import { inProgress } from '../../system/git/in-progress.js';
import { conflictsBetween, withSquashed } from '../../system/git/merges.js';
import { checkNoUnfinishedMove } from '../../system/git/move-journal.js';
import { requireGit } from '../../system/git/repository.js';
import { currentBranch, resolveName } from '../../system/git/run.js';
import { compareWithBase } from '../../system/git/standing.js';
import { worktreeStatus } from '../../system/git/uncommitted.js';
import { uncommittedPaths } from '../../system/git/working-files.js';
import { rulesFor } from '../../system/land/regenerate.js';
import { untrustedCommits } from '../gates/trust.js';
import { askApproval } from '../person/ask-approval.js';
import { baseOf, freshBase } from '../work/base.js';
import type { SortedCommit } from '../work/own-commits.js';
import { sortBranch, subjectOn } from '../work/own-commits.js';
import { unfinishedOperation } from '../work/target.js';
import type { Workspace } from '../workspace.js';
import type { Contents } from './carried.js';
import { contentsOf, destinationOf, foreignAmong, recordOf } from './carried.js';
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
  checkNoUnfinishedMove(repository);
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

/** A branch with what its commits are, against the branch that they go to in the end. */
export interface Examined {
  subject: WorkSubject;
  sorted: SortedCommit[];
  contents: Contents;
  destination: Base;
}

async function examine(
  workspace: Workspace,
  actor: Actor,
  { branch, head, base }: Branch,
  usual: Base,
): Promise<Examined> {
  const destination = await destinationOf(workspace, base.branch, usual);
  const subject = await subjectOn(workspace, branch, head, actor);
  const sorted = await sortBranch(workspace, head, destination, subject);
  const work = { branch, taskId: subject.task?.id, ...recordOf(sorted), foreign: foreignAmong(sorted) };
  const contents = await contentsOf(workspace, work, compareWithBase(workspace.repository, head, destination.commit));
  return { subject, sorted, contents, destination };
}

export async function examineBranch(
  workspace: Workspace,
  actor: Actor,
  found: Branch,
  given?: string,
): Promise<Examined> {
  const usual = given === undefined ? found.base : await baseOf(workspace).catch(() => undefined);
  let examined = await examine(workspace, actor, found, usual ?? found.base);
  // A commit that looks foreign may have been pushed since the last fetch.
  if (usual && examined.contents.foreign.length > 0)
    examined = await examine(workspace, actor, found, (await freshBase(workspace)).base);
  const { subject, sorted, contents, destination } = examined;
  const isWork = ({ kind }: SortedCommit): boolean =>
    kind !== 'borrowed' && (kind !== 'setup' || subject.isPersons === true);
  if (sorted.some(isWork) || contents.stale.length > 0) return examined;
  throw usage(
    `\`${found.branch}\` has no commit of its own that \`${destination.name}\` lacks`,
    'commit your work first',
  );
}

/** As `land` would find them: it leaves out what was squashed, and settles a conflict in generated files. */
export function baseConflicts(
  workspace: Workspace,
  head: string,
  { contents }: Examined,
  base: Base,
  sync: string,
): Violation[] {
  const { repository, policy, shell } = workspace;
  if (policy.conflicts === 'off') return [];
  const paths = conflictsBetween(
    repository,
    withSquashed(repository, base.commit, contents.squashed),
    head,
    base.commit,
  );
  if (rulesFor(landSettings(policy).regenerate, paths, repository.ignoreCase).length > 0) return [];
  const way = remedy(shell, sync, { tool: 'sync_branch', note: 'then hand off again' });
  return paths.map((path) => ({
    rule: 'merge-conflict',
    path,
    reason: `conflicts with \`${base.name}\``,
    remedy: way,
  }));
}

/** What the author had better hear now than from whoever ships it. */
export async function obstacles(
  workspace: Workspace,
  actor: Actor,
  { subject: { branch }, contents }: Examined,
  commit: string,
): Promise<string[]> {
  const unguarded = untrustedCommits(workspace, { tips: [commit] }).map(({ id }) => id);
  if (actor.kind === 'agent') await askApproval(workspace, { agentId: actor.agent.id, branch, commits: unguarded });
  return [
    ...contents.parents.map((one) => `\`${branch}\` waits: it builds on ${parentText(one)}`),
    uncommittedPaths(workspace.repository).length > 0 && 'uncommitted changes are not part of the handoff',
    unguarded.length > 0 &&
      `${counted(unguarded.length, 'commit')} did not pass through the guard (the newest is ${unguarded[0]?.slice(0, 12)}): a person must approve or ship this${actor.kind === 'agent' ? ', and has been told' : ''}`,
    (await shippers(workspace)).length === 0 &&
      `no agent may push, so a person must run \`comunicate ${workspace.policy.land ? 'land' : 'ship'}\``,
  ].filter((notice) => notice !== false);
}
