// What an agent asks before it edits: whether it may, or for a claim. Both answers say what the edit would meet.

import { logIgnored } from '../base/debug.js';
import type { Outcome, Violation } from '../base/refusal.js';
import { adviseOnEdit, mayHaveChanges, workAt } from '../branches/advice.js';
import type { Survey } from '../branches/survey.js';
import { draftsForOwners, ownersOf } from '../claims/claim-rules.js';
import { judgeEdits } from '../claims/edits.js';
import { notePriorEdits } from '../claims/prior-edits.js';
import { type ClaimOptions, takeClaims } from '../claims/take.js';
import { type GoverningDecision, governingDecisions } from '../decisions/governing.js';
import { recordEditViolations } from '../decisions/judge.js';
import { inProgress } from '../git/in-progress.js';
import { tell } from '../mail/tell.js';
import type { Claim } from '../records/claims.js';
import { listOwners } from '../tasks/current.js';
import { type AgentActor, whoIsActing } from '../team/caller.js';
import { type Actor, agentIdOf } from '../team/identity-rules.js';
import { resolvePaths, type Workspace } from '../team/workspace.js';

export interface EditAnswer {
  allowed: boolean;
  /** For a person these are warnings. */
  violations: Violation[];
  /** Others' changes to the paths that this branch lacks. Each is said once. */
  warnings?: string[];
}

export interface Granted {
  claims: Claim[];
  /** The decision records that govern the paths. */
  decisions: GoverningDecision[];
  /** Others' changes to the paths that this branch lacks, and who could not be told. */
  warnings?: string[];
}

/** What a commit of these paths would be told. `actor` asks on another's behalf. */
export async function canEdit(workspace: Workspace, typed: string[], actor?: Actor): Promise<EditAnswer> {
  const paths = resolvePaths(workspace, typed);
  const asker = actor ?? (await whoIsActing(workspace));
  const operation = (workspace.repository.isGit && inProgress(workspace.repository)?.operation) || 'commit';
  const { mayCommit, violations } = await judgeEdits(workspace, asker, { operation, paths });
  if (mayCommit) violations.push(...(await recordEditViolations(workspace, asker, paths)));
  const warnings = await adviseOnEdit(workspace, agentIdOf(asker), paths);
  return {
    allowed: violations.length === 0 || asker.kind === 'person',
    violations,
    ...(warnings.length > 0 && { warnings }),
  };
}

/** Tells the owners of the domains in which new claims lie, and returns warnings for the claimant, with the work that it found. */
async function tellOwners(
  workspace: Workspace,
  claims: { added: Claim[]; held: Claim[] },
): Promise<{ warnings: string[]; surveyed?: Survey }> {
  const { ignoreCase } = workspace.repository;
  const owners = ownersOf(claims.added, await listOwners(workspace), ignoreCase);
  if (owners.length === 0) return { warnings: [] };
  const paths = [...claims.added, ...claims.held].map(({ path }) => path);
  const surveyed = await workAt(workspace, paths).catch(logIgnored);
  const hasChanges = mayHaveChanges(workspace, surveyed);
  const { warnings = [] } = await tell(workspace, draftsForOwners(claims, owners, { ignoreCase, hasChanges }));
  return { warnings: [...notePriorEdits(workspace, claims.added, owners), ...warnings], surveyed };
}

export async function claimPaths(
  workspace: Workspace,
  actor: AgentActor,
  typed: string[],
  options?: ClaimOptions,
): Promise<Outcome<Granted>> {
  const outcome = await takeClaims(workspace, actor, typed, options);
  if (!outcome.ok) return outcome;
  const { claims } = outcome;
  const paths = claims.map(({ path }) => path);
  const { warnings, surveyed } = await tellOwners(workspace, outcome);
  warnings.push(...(await adviseOnEdit(workspace, actor.agent.id, paths, surveyed)));
  const decisions = await governingDecisions(workspace, paths);
  return { ok: true, claims, decisions, ...(warnings.length > 0 && { warnings }) };
}
