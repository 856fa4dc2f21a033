// May this actor make this commit? The commit hook, `can-edit` and `handoff` all ask `judgeCommit`.
// A rule about single paths belongs in `editRule`, which the client guard also asks before a tool writes.

import { askPerson, type CallerShell, pathWords, remedy } from '../answers/remedy.js';
import { VIOLATIONS_SHOWN, type Violation } from '../answers/violation.js';
import { withLockfiles } from '../paths/lockfiles.js';
import { approvalRequest } from '../person/requests.js';
import type { Actor } from '../team/identity.js';
import { type EditFacts, editRule, judgeCommitter } from './edit-rule.js';
import { judgeOperation } from './operations.js';

export interface CommitInMaking {
  operation: 'commit' | 'merge' | 'rebase' | 'cherry-pick';
  /** What to measure added lines from: for a merge or pick, the tree that git made by itself. Absent for the first commit. */
  base?: string;
  /** Files that git marked as conflicted. They are not among the committer's own paths. */
  resolved: string[];
  /** The commits that it carries over though they are not trusted. Their paths count as the committer's own. */
  untrusted?: string[];
}

export interface CommitDecision {
  /** False if the actor may commit nothing at all. The one violation then says why, and no review is worth running. */
  mayCommit: boolean;
  violations: Violation[];
}

export function judgeCommit(
  actor: Actor,
  { operation, paths }: { operation: CommitInMaking['operation']; paths: string[] },
  facts: EditFacts,
): CommitDecision {
  const { policy, shell } = facts;
  const actorViolation =
    judgeCommitter(actor, shell) ??
    judgeOperation(actor, ['git', operation], policy, shell) ??
    judgeOperation(actor, ['git', 'commit'], policy, shell);
  if (actorViolation) return { mayCommit: false, violations: [actorViolation] };
  const judge = editRule(actor, facts);
  return {
    mayCommit: true,
    violations: withOneClaim(
      paths.flatMap((path) => judge(path) ?? []),
      facts,
    ),
  };
}

const PATHS_TO_LEAVE_OUT = 5;

/** Gives all unclaimed files one remedy, and lists them last. In a shared worktree they may be a teammate's staged work. */
function withOneClaim(violations: Violation[], { shell, leaveOut, isStaged }: EditFacts): Violation[] {
  const unclaimed = violations.filter(({ rule }) => rule === 'unclaimed-file');
  if (unclaimed.length === 0) return violations;
  const paths = unclaimed.slice(0, VIOLATIONS_SHOWN).flatMap(({ path }) => path ?? []);
  const which = isStaged && paths.length > 1 ? '--staged' : pathWords(shell, paths);
  const command = leaveOut?.(...paths.slice(0, PATHS_TO_LEAVE_OUT));
  const what = paths.length > PATHS_TO_LEAVE_OUT ? 'what is not yours, as in' : 'what is not yours';
  const note =
    command &&
    (paths.length > 1 ? `or leave out ${what}: ${command}` : `or, if it is not yours, leave it out: ${command}`);
  const way = remedy(shell, `claim ${which} --reason "<why>"`, { tool: 'claim_file', note });
  return [
    ...violations.filter(({ rule }) => rule !== 'unclaimed-file'),
    ...unclaimed.map((one) => ({ ...one, remedy: way })),
  ];
}

/**
 * The command that takes refused paths out of the commit, each manifest together with its lockfile. A conflict, or part
 * of an untrusted commit, cannot go alone.
 */
export function leaveOut(
  commit: CommitInMaking & { paths: string[] },
  shell: CallerShell,
): (...paths: string[]) => string {
  const { operation, base, resolved, untrusted = [] } = commit;
  const source = operation === 'commit' ? '' : `${base?.slice(0, 12)} `;
  let withPartners: ((paths: string[]) => string[]) | undefined;
  return (...refused) => {
    withPartners ??= withLockfiles([...commit.paths, ...resolved]);
    const paths = withPartners(refused);
    if (untrusted.length > 0 || paths.some((path) => resolved.includes(path))) return `git ${operation} --abort`;
    const literal = paths.some((path) => /[*?[\\]/.test(path)) ? '--literal-pathspecs ' : '';
    // Unlike `git restore --staged`, this works before the first commit.
    return `git ${literal}reset -q ${source}-- ${pathWords(shell, paths)}`;
  };
}

/** Why paths that the agent never touched are held against it. */
export function untrustedNotice({ operation, untrusted = [] }: CommitInMaking): string | undefined {
  const [first] = untrusted;
  if (!first) return undefined;
  const more = untrusted.length > 1 ? ` and ${untrusted.length - 1} more` : '';
  // Git puts a refused step of a rebase back on its list, so that going on would apply it twice.
  const then = operation === 'rebase' ? '; then run `git rebase --abort`, and start again' : '';
  const ask = askPerson(`${approvalRequest(first)}${more}, or run apply if it comes from a new remote`);
  return `commit ${first.slice(0, 12)}${more} did not pass through the guard, so its changes count as yours. Claim them, or ask a person to approve it: \`comunicate ${ask}\`${then}`;
}
