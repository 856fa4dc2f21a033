// The facts for the edit rule, and what follows a refusal by it.

import { logIgnored } from '../base/debug.js';
import { pathKey } from '../base/paths.js';
import type { Violation } from '../base/refusal.js';
import { pathList, timestamp } from '../base/text.js';
import { markOnce } from '../commits/marks.js';
import { conflictedPaths } from '../commits/own-change.js';
import { currentBranch } from '../git/run.js';
import { tell, withdraw } from '../mail/tell.js';
import { type Allowance, type Claim, ClaimIndex, type ClaimState, type RefusedPath } from '../records/claims.js';
import { taskDomains } from '../tasks/current.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import type { ClaimFacts } from './claim-rules.js';
import { type CommitDecision, type EditFacts, judgeCommit } from './edit-rules.js';
import { freedPaths } from './wait-rules.js';

/** A server is asked again and again about the same claims, so their index is cached. */
const indexes = new WeakMap<ClaimState, ClaimIndex>();

const REFUSALS_PER_AGENT = 50;
const FREE_PATHS_TOPIC = 'free paths';

/** Damaged allowances block only the paths that they would have opened, and `doctor` reports it. */
async function readAllowances({ store }: Workspace): Promise<Allowance[]> {
  return (await store.allowances.read().catch(logIgnored))?.allowances ?? [];
}

/** All that the rules on claims need, but for the claims and the time. */
export async function claimFacts(workspace: Workspace, { allowances = true } = {}): Promise<Omit<ClaimFacts, 'now'>> {
  const { policy, store, repository, shell } = workspace;
  const facts = { policy, shell, ignoreCase: repository.ignoreCase, lastSeen: await store.presence.read() };
  return allowances ? { ...facts, allowances: await readAllowances(workspace) } : facts;
}

/** For `editRule` and `judgeCommit`. Allowances and tasks can only lift a refusal, so `wanted` may leave them unread. */
export async function editFacts(
  workspace: Workspace,
  wanted: { allowances: boolean; tasks?: boolean } = { allowances: true, tasks: true },
): Promise<EditFacts> {
  const state = await workspace.store.claims.read();
  const facts = await claimFacts(workspace, wanted);
  const claims = indexes.get(state) ?? new ClaimIndex(state.claims, facts.ignoreCase);
  indexes.set(state, claims);
  const key = (path: string): string => pathKey(path, facts.ignoreCase);
  let conflicted: Set<string> | undefined;
  const isConflicted = (path: string): boolean => {
    conflicted ??= new Set(conflictedPaths(workspace).map(key));
    return conflicted.has(key(path));
  };
  const taskDomain = wanted.tasks ? await taskDomains(workspace) : undefined;
  return { ...facts, claims, isConflicted, taskDomain, now: await workspace.store.now() };
}

/** `judgeCommit` for the hot paths: what could only lift a refusal is read only once there is one. */
export async function judgeEdits(
  workspace: Workspace,
  actor: Actor,
  change: Parameters<typeof judgeCommit>[1],
  more?: Partial<EditFacts>,
): Promise<CommitDecision> {
  const judge = async (allowances: boolean, tasks: boolean): Promise<CommitDecision> =>
    judgeCommit(actor, change, { ...(await editFacts(workspace, { allowances, tasks })), ...more });
  const first = await judge(false, false);
  const has = (rule: Violation['rule']): boolean => first.violations.some((one) => one.rule === rule);
  // A domain's owner may commit what it had edited before another's claim.
  const mayBeOfTask = actor.kind === 'agent' && (has('unclaimed-file') || has('claimed-by-other'));
  return has('protected-path') || mayBeOfTask ? judge(has('protected-path'), mayBeOfTask) : first;
}

export const isHeldByOther = ({ rule }: Violation): boolean => rule === 'claimed-by-other';

/** Records the refused paths, so that the agent is told when they are free. Never throws: the refusal stands anyway. */
export async function rememberRefusal({ store }: Workspace, actor: Actor, violations: Violation[]): Promise<void> {
  const held = new Set(violations.filter(isHeldByOther).flatMap(({ path }) => path ?? []));
  if (actor.kind !== 'agent' || held.size === 0) return;
  const [agentId, paths] = [actor.agent.id, [...held].slice(0, REFUSALS_PER_AGENT)];
  const isSame = (one: RefusedPath): boolean => one.agentId === agentId && paths.includes(one.path);
  await store.waits
    .update((state, now) => {
      if (state.refusedPaths.filter((one) => isSame(one) && !one.toldAt).length === paths.length)
        return { result: undefined };
      const added = paths.map((path) => ({ agentId, path, at: timestamp(now) }));
      const all = [...state.refusedPaths.filter((one) => !isSame(one)), ...added];
      const tooOld = new Set(all.filter((one) => one.agentId === agentId).slice(0, -REFUSALS_PER_AGENT));
      return { state: { ...state, refusedPaths: all.filter((one) => !tooOld.has(one)) }, result: undefined };
    })
    .catch(logIgnored);
}

/** Tells each agent once of refused paths that are free now. How the claims ended does not matter. */
export async function tellOfFreePaths(workspace: Workspace): Promise<void> {
  const { waits } = workspace.store;
  const { refusedPaths, turns } = await waits.read();
  if (refusedPaths.length === 0) return;
  const facts = await editFacts(workspace, { allowances: false });
  if (freedPaths(refusedPaths, { ...facts, turns }).refusedPaths === refusedPaths) return;
  const freeByAgent = await waits.update((state) => {
    const freed = freedPaths(state.refusedPaths, { ...facts, turns: state.turns });
    return { state: { ...state, refusedPaths: freed.refusedPaths }, result: [...freed.news] };
  });
  const text = (paths: string[]): string =>
    `${pathList(paths)}, which you were refused, ${paths.length > 1 ? 'are' : 'is'} free now.`;
  const drafts = freeByAgent.flatMap(([to, paths]) =>
    paths.length > 0 ? { to, text: text(paths), topic: FREE_PATHS_TOPIC, priority: 'high' as const } : [],
  );
  const stale = freeByAgent.flatMap(([to, paths]) => (paths.length === 0 ? { to, topic: FREE_PATHS_TOPIC } : []));
  await Promise.all([tell(workspace, drafts), withdraw(workspace, stale)]);
}

/**
 * No claim stops a person, so its holder is told of the commit. `tree` is what the person commits, and those in `told`
 * know already. Returns a warning for each holder that could not be told.
 */
export async function tellHolders(
  workspace: Workspace,
  violations: Violation[],
  tree: string,
  told: string[],
): Promise<string[]> {
  const { repository } = workspace;
  const paths = violations.filter(isHeldByOther).flatMap(({ path }) => path ?? []);
  // Two hooks may judge one commit, and a person may try it again with another message.
  if (paths.length === 0 || !markOnce(repository, ['commit of a person', tree, paths])) return [];
  const { claims, now } = await editFacts(workspace, { allowances: false });
  const held = paths.flatMap((path) => claims.covering(path, now).map((claim): [string, Claim] => [path, claim]));
  const branch = currentBranch(repository);
  const drafts = [...new Set(held.map(([, { agentId }]) => agentId))]
    .filter((id) => !told.includes(id))
    .map((to) => {
      const theirs = [...new Set(held.flatMap(([path, { agentId }]) => (agentId === to ? path : [])))];
      const where = branch ? `on \`${branch}\`` : `in ${repository.root}`;
      const text = `A person is committing a change to ${pathList(theirs)} ${where}, under your claim. Take it in before you go on there.`;
      return { to, text, priority: 'high' as const, topic: `person's commit ${where} ${theirs}` };
    });
  return (await tell(workspace, drafts)).warnings ?? [];
}
