// A person lets one agent change protected paths for a while, or paths for which its work would be held.
import { relative } from 'node:path';
import { badArgument, badValue } from '../base/failure.js';
import { type Outcome, pathWord, refuse, type Violation } from '../base/refusal.js';
import { duration, MINUTE, pathList, quoted, timestamp } from '../base/text.js';
import { covers } from '../claims/claims.js';
import { mayBeHeld } from '../delivery/hold-rules.js';
import { holdFacts } from '../delivery/holds.js';
import { listFiles } from '../git/index-files.js';
import { withSlashes } from '../git/program.js';
import { hooksFolder, resolveName } from '../git/run.js';
import { afterAllowing, inboxOf, isCut, PERSON } from '../mail/mail-rules.js';
import { settleRequests } from '../mail/send.js';
import { tell } from '../mail/tell.js';
import { allowablePaths, guardsOwnPaths } from '../policy/protected-rules.js';
import { type Allowance, lasts } from '../records/claims.js';
import type { Request } from '../records/needs.js';
import { findAgent } from '../team/agents.js';
import { listTeam } from '../team/caller.js';
import { resolvePaths, type Workspace } from '../team/workspace.js';

type AllowOutcome = Outcome<{ allowances: Allowance[]; warnings?: string[] }>;

function guardsOwnViolations(workspace: Workspace, paths: string[]): Violation[] {
  const { policy, repository, shell } = workspace;
  const isGuardsOwn = guardsOwnPaths(policy, repository.ignoreCase);
  // `core.hooksPath` can name any folder of the project.
  const hooks = repository.isGit ? [withSlashes(relative(repository.root, hooksFolder(repository)))] : [];
  const meetsHooks = (one: string): boolean => covers(workspace, hooks)(one) || hooks.some(covers(workspace, [one]));
  return paths
    .filter((one) => isGuardsOwn(one) || meetsHooks(one))
    .map((one) => ({
      rule: 'protected-path',
      path: one,
      reason: 'the guard itself rests on it, so no agent can be allowed to change it',
      remedy: `git --literal-pathspecs status --short -- ${pathWord(shell, one)}  # make the change yourself`,
    }));
}

/** A mistyped path must not look as if it had been allowed. */
async function checkProtected(workspace: Workspace, agentId: string, paths: string[]): Promise<void> {
  const { policy, repository } = workspace;
  const isProtected = allowablePaths(policy, repository.ignoreCase);
  const head = repository.isGit ? resolveName(repository, 'HEAD') : undefined;
  const facts = head && (await holdFacts(workspace, head));
  const isAllowable = (one: string): boolean =>
    isProtected(one) || (!!facts && (mayBeHeld(one, facts) || mayBeHeld(`${one}/*`, facts)));
  const holdsProtected = (folder: string): boolean =>
    policy.protected.some(covers(workspace, [folder])) ||
    (repository.isGit && listFiles(repository, [folder]).some((file) => isAllowable(file.path)));
  const glob = paths.find((one) => /[*?]/.test(one));
  if (glob) throw badValue('paths', `${quoted(glob)} is a pattern`, 'name files, or the folder that holds them');
  const open = paths.find((one) => !isAllowable(one) && !holdsProtected(one));
  if (open)
    throw badValue('paths', `${quoted(open)} is not protected`, `\`${agentId}\` needs only a claim to change it`);
}

/** Takes the paths off the agent's requests, and returns those that named any. */
async function grantRequests(
  workspace: Workspace,
  agentId: string,
  paths: string[],
  shownId?: string,
): Promise<Request[]> {
  const { needs, mail } = workspace.store;
  const isCovered = covers(workspace, paths);
  const isConcerned = (one: Request): boolean => one.senderId === agentId && one.paths.some(isCovered);
  const seen = new Set([shownId]);
  for (const { id } of (await needs.read()).requests.filter(isConcerned).filter(isCut))
    if ((await mail.search({ recipientId: inboxOf(PERSON), id, read: true }, 1)).length > 0) seen.add(id);
  return settleRequests(workspace, isConcerned, (one) => afterAllowing(one, isCovered, seen.has(one.id)));
}

/** Tells the agent, as a reply to its request. `requestId` names a request that the caller has read in full. */
export async function allowPaths(
  workspace: Workspace,
  agentId: string,
  typed: string[],
  minutes = workspace.policy.claims.defaultMinutes,
  requestId?: string,
): Promise<AllowOutcome> {
  const { store, policy } = workspace;
  const paths = [...new Set(resolvePaths(workspace, typed))];
  if (paths.length === 0) throw badArgument('paths', 'is empty');
  if (!(minutes > 0 && minutes <= policy.claims.maxMinutes))
    throw badArgument('minutes', `must be more than 0 and at most ${policy.claims.maxMinutes}, not ${minutes}`);
  findAgent(await listTeam(workspace), agentId, 'agentId');
  const violations = guardsOwnViolations(workspace, paths);
  if (violations.length > 0) return refuse(...violations);
  await checkProtected(workspace, agentId, paths);
  const allowances = await store.allowances.update((state, now) => {
    const [allowedAt, expiresAt] = [timestamp(now), timestamp(now + Math.ceil(minutes * MINUTE))];
    const result = paths.map((one) => ({ agentId, path: one, allowedAt, expiresAt }));
    const isReplaced = (one: Allowance): boolean => one.agentId === agentId && paths.includes(one.path);
    const others = state.allowances.filter((one) => lasts(one, now) && !isReplaced(one));
    return { state: { ...state, allowances: [...others, ...result] }, result };
  });
  const [answers] = await grantRequests(workspace, agentId, paths, requestId);
  const text = `You may change ${pathList(paths)} for ${duration(minutes * MINUTE)}. Commit the change in that time.`;
  const told = await tell(workspace, [{ to: agentId, from: PERSON, text, priority: 'high', answers }]);
  return { ok: true, allowances, ...told };
}

/** Ends an agent's allowances at or under these paths, or with no paths all of them. */
export async function revokeAllowances(workspace: Workspace, agentId: string, typed: string[]): Promise<AllowOutcome> {
  const paths = resolvePaths(workspace, typed);
  const isNamed = paths.length > 0 ? covers(workspace, paths) : () => true;
  findAgent(await listTeam(workspace), agentId, 'agentId');
  const allowances = await workspace.store.allowances.update((state, now) => {
    const live = state.allowances.filter((one) => lasts(one, now));
    const result = live.filter((one) => one.agentId === agentId && isNamed(one.path));
    const left = live.filter((one) => !result.includes(one));
    const above = left.find((one) => one.agentId === agentId && paths.some(covers(workspace, [one.path])));
    if (above) throw badValue('paths', `it is allowed through the folder ${quoted(above.path)}`, 'name that folder');
    return { state: { ...state, allowances: left }, result };
  });
  const text = `You may no longer change ${pathList(allowances.map((one) => one.path))}.`;
  const drafts = allowances.length > 0 ? [{ to: agentId, from: PERSON, text }] : [];
  return { ok: true, allowances, ...(await tell(workspace, drafts)) };
}
