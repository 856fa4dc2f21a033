// What a git hook decides about a commit or a push.
import type { Violation } from '../base/refusal.js';
import { audit } from '../team/caller.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';

export interface PushedRef {
  /** The full name on the remote. */
  ref: string;
  /** What it will point to. Absent for a deletion. */
  to?: string;
  /** What it points to now. Absent for a new ref. */
  from?: string;
}

export interface GateResult {
  violations: Violation[];
  /** Single lines to print whatever the answer. */
  notices: string[];
  /** The index's tree, if fixes were staged. */
  tree?: string;
}

/** What a hook has to say. For a person the violations are only warnings. */
export interface Verdict extends GateResult {
  actor: Actor;
  allowed: boolean;
}

/** Puts the decision in the audit log. */
export async function conclude(
  workspace: Workspace,
  { action, subjects }: { action: string; subjects: string[] },
  found: Omit<Verdict, 'allowed'>,
): Promise<Verdict> {
  const { actor, violations } = found;
  const warned = actor.kind === 'person' && violations.length > 0;
  await audit(workspace, actor, { action, subjects, violations, outcome: warned ? 'warned' : undefined });
  return { ...found, allowed: warned || violations.length === 0 };
}
