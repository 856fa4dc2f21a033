import type { Outcome } from '../../core/answers/violation.js';
import { type Claim, isLive } from '../../core/claims/claim-index.js';
import { newsForOwners } from '../../core/claims/claim-news.js';
import { grantClaims } from '../../core/claims/claims.js';
import { editRule } from '../../core/rules/edit-rule.js';
import { noteRunClaims } from '../../system/clients/runs.js';
import { requireGit } from '../../system/git/repository.js';
import { changedPaths, emptyTree, resolveName } from '../../system/git/run.js';
import { stagedTree } from '../../system/git/trees.js';
import { audit } from '../audit.js';
import { ownChange } from '../gates/change.js';
import { tell } from '../mail/messages.js';
import { type AgentActor, listTeam } from '../team/caller.js';
import { notePriorEdits } from '../work/prior-edits.js';
import type { Workspace } from '../workspace.js';
import { claimFacts, editFacts, resolvePaths } from './edits.js';
import { waitInTurn } from './in-turn.js';
import { isHeldByOther, rememberRefusal, tellOfFreePaths } from './refused-paths.js';

export interface ClaimOptions {
  minutes?: number;
  reason?: string;
  /** Also claim each staged file that a commit would be refused for as unclaimed. */
  staged?: boolean;
  /** While others hold a path, wait this long, behind those that began to wait earlier. */
  waitSeconds?: number;
  /** Once it is aborted, waiting ends and nothing is claimed. */
  signal?: AbortSignal;
}

async function unclaimedStaged(workspace: Workspace, actor: AgentActor): Promise<string[]> {
  const { repository } = workspace;
  requireGit(repository);
  const [head, tree] = [resolveName(repository, 'HEAD'), stagedTree(repository)];
  const headTree = head && resolveName(repository, 'HEAD^{tree}');
  const paths = changedPaths(repository, headTree || emptyTree(repository), tree);
  const judge = editRule(actor, await editFacts(workspace));
  const own = ownChange(workspace, { head, headTree, tree, paths }).paths;
  return own.filter((path) => judge(path)?.rule === 'unclaimed-file');
}

/** `held` is what the agent had before. */
type Attempt = Outcome<{ claims: Claim[]; added: Claim[]; held: Claim[] }>;

async function attempt(workspace: Workspace, request: Parameters<typeof grantClaims>[1]): Promise<Attempt> {
  const { claims, waits } = workspace.store;
  // Damage to the queue costs the waiters their order, and stops no claim.
  const [facts, queue] = await Promise.all([claimFacts(workspace), waits.read().catch(() => undefined)]);
  return claims.update<Attempt>((before, now) => {
    const { state, result } = grantClaims(before, request, { ...facts, turns: queue?.turns, now });
    if (!result.ok) return { result };
    const added = result.claims.filter(({ sequence }) => sequence > before.sequence);
    const held = before.claims.filter((claim) => claim.agentId === request.agentId && isLive(claim, now));
    return { state, result: { ...result, added, held } };
  });
}

async function attemptInTurn(workspace: Workspace, agentId: string, paths: string[], options: ClaimOptions) {
  const { minutes, reason = '', waitSeconds: seconds = 0, signal } = options;
  const request = { agentId, paths, minutes, reason };
  let outcome = await attempt(workspace, request);
  const isFinal = (): boolean => outcome.ok || !outcome.violations.every(isHeldByOther);
  if (seconds === 0 || isFinal()) return outcome;
  await waitInTurn(workspace, { agentId, paths, seconds, signal }, async () => {
    if (!signal?.aborted) outcome = await attempt(workspace, request);
    return isFinal();
  });
  return outcome;
}

/** The owner of a domain gets one notice for all that an agent holds in it. */
export async function takeClaims(
  workspace: Workspace,
  actor: AgentActor,
  typed: string[],
  options: ClaimOptions = {},
): Promise<Outcome<{ claims: Claim[]; warnings: string[] }>> {
  const { repository } = workspace;
  const named = resolvePaths(workspace, typed);
  const wanted = options.staged ? [...named, ...(await unclaimedStaged(workspace, actor))] : named;
  const outcome = await attemptInTurn(workspace, actor.agent.id, wanted, options);
  if (!outcome.ok) {
    await audit(workspace, actor, { action: 'claim', subjects: wanted, violations: outcome.violations });
    await rememberRefusal(workspace, actor, outcome.violations);
    return outcome;
  }
  const { claims, added, held } = outcome;
  const [paths, agents] = [claims.map(({ path }) => path), await listTeam(workspace)];
  const sequences = added.map(({ sequence }) => sequence);
  noteRunClaims(repository, actor.agent.id, sequences);
  await audit(workspace, actor, { action: 'claim', subjects: paths });
  const [told] = await Promise.all([
    tell(workspace, newsForOwners(added, held, agents, repository.ignoreCase)),
    // Whoever was told that these paths are free must not go on reading so.
    tellOfFreePaths(workspace).catch(() => {}),
  ]);
  return { ok: true, claims, warnings: [...notePriorEdits(workspace, added, agents), ...(told.warnings ?? [])] };
}
