import type { Violation } from '../../core/answers/violation.js';
import type { Actor } from '../../core/team/identity.js';
import { audit } from '../audit.js';
import type { Workspace } from '../workspace.js';

/** What a hook has to say. For a person the violations are only warnings. */
export interface Verdict {
  actor: Actor;
  allowed: boolean;
  violations: Violation[];
  /** Single lines to print whatever the answer. */
  notices: string[];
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
