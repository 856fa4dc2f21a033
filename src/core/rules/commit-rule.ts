// May this actor make this commit? The commit hook, `can-edit` and `handoff` all ask `judgeCommit`.
// A rule about single paths belongs in `editRule`, which the client guard also asks before a tool writes.
import { type CallerShell, pathWord } from '../answers/remedy.js';
import type { Violation } from '../answers/violation.js';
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
  return { mayCommit: true, violations: paths.flatMap((path) => judge(path) ?? []) };
}

/** The command that takes a refused path out of the commit. A conflict, or part of an untrusted commit, cannot go alone. */
export function leaveOut(commit: CommitInMaking, shell: CallerShell): (path: string) => string {
  const { operation, base, resolved, untrusted = [] } = commit;
  const source = operation === 'commit' ? '' : `${base?.slice(0, 12)} `;
  return (path) => {
    if (untrusted.length > 0 || resolved.includes(path)) return `git ${operation} --abort`;
    // Unlike `git restore --staged`, this works before the first commit.
    return `git ${/[*?[\\]/.test(path) ? '--literal-pathspecs ' : ''}reset -q ${source}-- ${pathWord(shell, path)}`;
  };
}

/** Why paths that the agent never touched are held against it. */
export function untrustedNotice({ operation, untrusted = [] }: CommitInMaking): string | undefined {
  const [first] = untrusted;
  if (!first) return undefined;
  const more = untrusted.length > 1 ? ` and ${untrusted.length - 1} more` : '';
  // Git puts a refused step of a rebase back on its list, so that going on would apply it twice.
  const then = operation === 'rebase' ? '; then run `git rebase --abort`, and start again' : '';
  return `commit ${first.slice(0, 12)}${more} did not pass through the guard, so its changes count as yours. Claim them, or ask a person for \`comunicate approve <range>\`, or for \`comunicate apply\` if it comes from a new remote${then}`;
}
