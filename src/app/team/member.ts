import { type Outcome, refuse } from '../../core/answers/violation.js';
import type { Actor } from '../../core/team/identity.js';
import { identityViolation } from '../../core/team/identity.js';
import { audit } from '../audit.js';
import type { Workspace } from '../workspace.js';
import { whoIsActing } from './caller.js';

/** A known agent or a person: whoever may write messages, tasks and shared context. */
export type Member = Extract<Actor, { kind: 'agent' | 'person' }>;

/** Like `asAgent`, but lets a person in too. Any refusal goes in the audit log. */
export async function asMember<Answer extends Outcome<object>>(
  workspace: Workspace,
  action: string,
  work: (actor: Member) => Promise<Answer>,
): Promise<Answer | Extract<Outcome<object>, { ok: false }>> {
  const actor = await whoIsActing(workspace);
  const outcome =
    actor.kind === 'agent' || actor.kind === 'person'
      ? await work(actor)
      : refuse(identityViolation(actor, action, workspace.shell));
  if (!outcome.ok) await audit(workspace, actor, { action, violations: outcome.violations });
  return outcome;
}
