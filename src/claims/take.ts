// Taking claims, and waiting for paths that others hold.
import { randomUUID } from 'node:crypto';
import { logIgnored } from '../base/debug.js';
import type { Outcome } from '../base/refusal.js';
import { timestamp } from '../base/text.js';
import { ownChange } from '../commits/own-change.js';
import { requireGit } from '../git/repository.js';
import { changedPaths, emptyTree, resolveName } from '../git/run.js';
import { stagedTree } from '../git/trees.js';
import { type Claim, isLive, isWaiting, type Turn } from '../records/claims.js';
import { changesOf } from '../store/store.js';
import { type AgentActor, audit } from '../team/caller.js';
import { resolvePaths, type Workspace } from '../team/workspace.js';
import { grantClaims } from './claim-rules.js';
import { editRule } from './edit-rules.js';
import { claimFacts, editFacts, isHeldByOther, rememberRefusal, tellOfFreePaths } from './edits.js';
import { priorEditIn } from './prior-edits.js';
import { noteRunClaims } from './runs.js';

/** A waiter that was killed holds up those behind it for this long at most. */
const LEASE_MS = 6000;
const RENEW_EVERY_MS = 2000;
/** A claim that expires wakes no watcher, so the waiter also checks on a timer. */
const POLL_EVERY_MS = 500;

interface TurnRequest extends Pick<Turn, 'agentId' | 'paths'> {
  seconds: number;
  signal?: AbortSignal;
}

export interface ClaimOptions {
  minutes?: number;
  reason?: string;
  /** Also claim each staged file that a commit would be refused for as unclaimed or held. */
  staged?: boolean;
  /** While others hold a path, wait this long, behind those that began to wait earlier. */
  waitSeconds?: number;
  /** Once it is aborted, waiting ends and nothing is claimed. */
  signal?: AbortSignal;
}

/** `held` is what the agent had before. */
type ClaimAttempt = Outcome<{ claims: Claim[]; added: Claim[]; held: Claim[] }>;

/** Holds a place in the queue, and calls `attempt` at each change until that gives true or the time is up. */
async function waitInTurn(
  { store }: Workspace,
  { agentId, paths, seconds, signal }: TurnRequest,
  attempt: () => Promise<boolean>,
): Promise<void> {
  const [id, until] = [randomUUID(), Date.now() + seconds * 1000];
  const hold = (keep: boolean): Promise<void> =>
    store.waits.update((state, now) => {
      const own = keep ? [{ id, agentId, paths, until: timestamp(now + LEASE_MS) }] : [];
      const others = state.turns.flatMap((turn) => (turn.id === id ? own : isWaiting(turn, now) ? turn : []));
      const turns = state.turns.some((turn) => turn.id === id) ? others : [...others, ...own];
      return { state: { ...state, turns }, result: undefined };
    });
  let renewedAt = 0;
  try {
    for await (const _ of changesOf(store, 'claims', { signal, until, everyMs: POLL_EVERY_MS })) {
      if (Date.now() - renewedAt >= RENEW_EVERY_MS) {
        renewedAt = Date.now();
        await Promise.all([hold(true), store.presence.touch(agentId).catch(logIgnored)]);
      }
      if (await attempt()) return;
    }
  } finally {
    await hold(false).catch(logIgnored);
  }
}

/** Those that others hold too, since the commit needs them as well. */
async function unclaimedStaged(workspace: Workspace, actor: AgentActor): Promise<string[]> {
  const { repository } = workspace;
  requireGit(repository);
  const [head, tree] = [resolveName(repository, 'HEAD'), stagedTree(repository)];
  const paths = changedPaths(repository, head ?? emptyTree(repository), tree);
  const judge = editRule(actor, { ...(await editFacts(workspace)), isPriorEdit: priorEditIn(workspace, tree) });
  const own = ownChange(workspace, { head, tree, paths }).paths;
  return own.filter((path) => ['unclaimed-file', 'claimed-by-other'].includes(judge(path)?.rule ?? ''));
}

async function attempt(workspace: Workspace, request: Parameters<typeof grantClaims>[1]): Promise<ClaimAttempt> {
  const { claims, waits } = workspace.store;
  // Damage to the queue costs the waiters their order, and stops no claim.
  const [facts, queue] = await Promise.all([claimFacts(workspace), waits.read().catch(logIgnored)]);
  return claims.update<ClaimAttempt>((before, now) => {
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

export async function takeClaims(
  workspace: Workspace,
  actor: AgentActor,
  typed: string[],
  options: ClaimOptions = {},
): Promise<ClaimAttempt> {
  const named = resolvePaths(workspace, typed);
  const wanted = options.staged ? [...named, ...(await unclaimedStaged(workspace, actor))] : named;
  const outcome = await attemptInTurn(workspace, actor.agent.id, wanted, options);
  if (!outcome.ok) {
    await audit(workspace, actor, { action: 'claim', subjects: wanted, violations: outcome.violations });
    await rememberRefusal(workspace, actor, outcome.violations);
    return outcome;
  }
  const sequences = outcome.added.map(({ sequence }) => sequence);
  await noteRunClaims(workspace, actor.agent.id, sequences);
  await audit(workspace, actor, { action: 'claim', subjects: outcome.claims.map(({ path }) => path) });
  // Whoever was told that these paths are free must not go on reading so.
  await tellOfFreePaths(workspace).catch(logIgnored);
  return outcome;
}
