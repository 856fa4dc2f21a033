// The synchronous functions name their agent, and show no token.
import { listTeam, whoIsActing } from '../app/team/caller.js';
import type { Workspace } from '../app/workspace.js';
import { quoted } from '../core/answers/arguments.js';
import { remedy } from '../core/answers/remedy.js';
import { type Outcome, refuse } from '../core/answers/violation.js';
import { identityViolation } from '../core/team/identity.js';

async function asNamed(workspace: Workspace, agentId: string): Promise<Outcome<{ workspace: Workspace }>> {
  if ((await listTeam(workspace)).some(({ id }) => id === agentId)) {
    return { ok: true, workspace: { ...workspace, evidence: { binding: agentId } } };
  }
  const reason = `there is no agent ${quoted(String(agentId))}`;
  return refuse({ rule: 'unidentified-agent', reason, remedy: remedy(workspace.shell, 'list-agents') });
}

/** The name is believed, unless the process is known to be somebody else: by a token, a binding, or as a fixer. */
export async function actingFor(workspace: Workspace, agentId: string): Promise<Outcome<{ workspace: Workspace }>> {
  const { shell, evidence } = workspace;
  const { token, binding, reviewChild } = evidence;
  const actor = await whoIsActing({ ...workspace, evidence: { token, binding, reviewChild } });
  const action = `act for ${quoted(String(agentId))}`;
  if (actor.kind === 'person' || (actor.kind === 'agent' && actor.agent.id === agentId)) {
    return asNamed(workspace, agentId);
  }
  if (actor.kind !== 'agent') return refuse(identityViolation(actor, action, shell));
  const reason = `this process is \`${actor.agent.id}\` (known by ${actor.source}), and cannot ${action}`;
  return refuse({ rule: 'operation-not-allowed', reason, remedy: remedy(shell, 'whoami') });
}
