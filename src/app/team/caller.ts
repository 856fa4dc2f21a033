// Who is acting, and whether they may act as an agent or an admin.

import { type Outcome, refuse } from '../../core/answers/violation.js';
import { isPersonInCharge, judgeAdmin } from '../../core/team/admin.js';
import { type Agent, team } from '../../core/team/agents.js';
import { type Actor, identify, identityViolation, isPerson } from '../../core/team/identity.js';
import { hashToken, settingValue } from '../../core/team/tokens.js';
import type { GitPlace } from '../../system/git/run.js';
import { audit } from '../audit.js';
import type { Workspace } from '../workspace.js';

export type AgentActor = Extract<Actor, { kind: 'agent' }>;

export async function listTeam({ policy, store }: Workspace): Promise<Agent[]> {
  return team(policy, await store.agents.read());
}

/** Also an agent's heartbeat. */
export async function whoIsActing({ evidence, policy, store }: Workspace): Promise<Actor> {
  if (isPerson(evidence)) return { kind: 'person' };
  const actor = identify(evidence, policy, await store.agents.read(), await store.now());
  // A heartbeat that cannot be written must not fail a read.
  if (actor.kind === 'agent') await store.presence.touch(actor.agent.id).catch(() => {});
  return actor;
}

/** Runs `work` for a known agent, and refuses anyone else. `action` completes "cannot …". */
export async function asAgent<T>(
  workspace: Workspace,
  action: string,
  work: (actor: AgentActor) => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  const actor = await whoIsActing(workspace);
  if (actor.kind === 'agent') return work(actor);
  const violation = identityViolation(actor, action, workspace.shell);
  await audit(workspace, actor, { action, violations: [violation] });
  return refuse(violation);
}

/** The admin token from `init`, and a server's own, as hashes. */
export async function adminTokenHashes(
  { store, repository }: Workspace,
  { ofServer }: { ofServer: boolean },
): Promise<(string | undefined)[]> {
  const own = ofServer ? settingValue(repository.env.COMUNICATE_ADMIN_TOKEN) : undefined;
  return [(await store.agents.read()).adminTokenHash, own && hashToken(own)];
}

/** Runs `work` for a person or the holder of the admin token, and puts either answer in the audit log. */
export async function asAdmin<T>(
  workspace: Workspace,
  { action, subjects }: { action: string; subjects?: string[] },
  work: () => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  const { evidence, door, shell } = workspace;
  const inCharge = isPersonInCharge(evidence);
  // Only a server has an admin token of its own. Elsewhere the variable is the caller's claim, not the truth.
  const hashes = inCharge ? [] : await adminTokenHashes(workspace, { ofServer: door === 'mcp' });
  const violation = judgeAdmin(evidence, hashes, action, shell);
  const actor: Actor = inCharge ? { kind: 'person' } : await whoIsActing(workspace);
  const outcome = violation ? refuse(violation) : await work();
  await audit(workspace, actor, { action, subjects, violations: outcome.ok ? [] : outcome.violations });
  return outcome;
}

/** For git commands that run hooks. Over MCP the token may have come as an argument, and a hook reads only its environment. */
export function asCaller({ repository: { root, env, mayPrompt }, evidence: { token } }: Workspace): GitPlace {
  return { root, mayPrompt, env: { ...env, ...(token && { COMUNICATE_TOKEN: token }) } };
}
