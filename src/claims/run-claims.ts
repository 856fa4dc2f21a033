// What becomes of the claims that were made under a `run`, once it has ended.

import { basename } from 'node:path';
import { timestamp } from '../base/text.js';
import { uncommittedPaths } from '../git/index-files.js';
import { agentIn, worktreesOf } from '../git/worktrees.js';
import type { Agent } from '../policy/policy-rules.js';
import { type Claim, ClaimIndex } from '../records/claims.js';
import type { AgentRun } from '../records/runs.js';
import { audit } from '../team/caller.js';
import type { Workspace } from '../team/workspace.js';
import { claimsStillNeeded, endClaims, listClaims } from './claims.js';

export interface RunClaims {
  released: string[];
  /** Claims that stay, since their files have uncommitted changes. */
  kept: string[];
}

async function claimsOverChanges({ repository, store }: Workspace, claims: Claim[]): Promise<Claim[]> {
  const [index, now] = [new ClaimIndex(claims, repository.ignoreCase), await store.now()];
  return uncommittedPaths(repository).flatMap((path) => index.covering(path, now));
}

/**
 * A claim stays while a worktree that is no other agent's has uncommitted changes that need it: the agent may have worked there.
 * After a kill, any change under it is enough, but only in the agent's own worktrees: in the minutes since, others may have
 * edited the same files in theirs. What stays is for the person.
 */
export async function endRunClaims(
  workspace: Workspace,
  agent: Agent,
  sequences: number[],
  killed?: AgentRun,
): Promise<RunClaims> {
  const { repository, store } = workspace;
  const ofRun = new Set(sequences);
  const own = (await listClaims(workspace)).filter((one) => one.agentId === agent.id && ofRun.has(one.sequence));
  if (own.length === 0) return { released: [], kept: [] };
  const isOwn = ({ gitDir }: { gitDir: string }): boolean =>
    agentIn(gitDir) === agent.id || (killed ? basename(gitDir) === killed.worktree : gitDir === repository.gitDir);
  // The agent's own come first, since the person's list names the first that has changes.
  const places = worktreesOf(repository)
    .filter((place) => isOwn(place) || (!killed && !agentIn(place.gitDir)))
    .sort((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
  const staying = await Promise.all(
    places.map((place) =>
      (killed ? claimsOverChanges : claimsStillNeeded)({ ...workspace, repository: { ...repository, ...place } }, own),
    ),
  );
  const kept = new Set(staying.flat());
  const clean = own.filter((claim) => !kept.has(claim));
  const released = clean.map(({ path }) => path);
  if (clean.length > 0) {
    const going = new Set(clean.map(({ sequence }) => sequence));
    await endClaims(workspace, ({ sequence }) => going.has(sequence));
    await audit(workspace, { kind: 'agent', agent, source: 'run' }, { action: 'release', subjects: released });
  }
  const worktree = places.find((_, at) => staying[at]?.length)?.root;
  if (worktree) {
    await store.needs.update((state, now) => {
      const record = { agentId: agent.id, sequences: [...kept].map(({ sequence }) => sequence), worktree };
      const others = state.keptClaims.filter(({ agentId }) => agentId !== agent.id);
      return { state: { ...state, keptClaims: [...others, { ...record, at: timestamp(now) }] }, result: undefined };
    });
  }
  return { released, kept: [...kept].map(({ path }) => path) };
}
