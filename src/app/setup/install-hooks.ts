// `install-hooks` and `uninstall-hooks`.
import path from 'node:path';
import { asFailure, type Failure, undecided } from '../../core/answers/failure.js';
import type { Outcome } from '../../core/answers/violation.js';
import { isPersonInCharge } from '../../core/team/admin.js';
import { withLock } from '../../store/files/lock.js';
import { homeOf, type Repository, requireGit } from '../../system/git/repository.js';
import type { GitPlace } from '../../system/git/run.js';
import { worktreesOf } from '../../system/git/worktrees.js';
import { HOOK_EVENTS } from '../../system/hook-scripts.js';
import {
  type HookInstall,
  type HookUninstall,
  installHooks,
  planHooks,
  uninstallHooks,
} from '../../system/hooks/install.js';
import { hookLayout } from '../../system/hooks/layout.js';
import { lefthookGap, lefthookProjectStep } from '../../system/hooks/lefthook.js';
import { filteredConfig } from '../../system/hooks/lefthook-filter.js';
import { type HookProbe, hookProber } from '../../system/hooks/probe.js';
import { manualLine } from '../../system/hooks/reach.js';
import { audit } from '../audit.js';
import { asAdmin } from '../team/caller.js';
import { type Visit, within } from '../workspace.js';
import { prepareForHooks } from './setup.js';

export interface Installed extends HookInstall {
  /** The roots of those in which git was shown to reach the guard: all of them. */
  worktrees: string[];
}

/** `npm install` may run in many worktrees at once, and two installers must not both move the same hook. */
function exclusively<T>(repository: Repository, work: () => T): Promise<T> {
  return withLock(path.join(homeOf(repository), 'locks', 'hooks.lock'), work);
}

export function lefthookAdvice(beside: readonly string[], worktrees: GitPlace[]): string[] {
  const gaps = beside.includes('lefthook') ? worktrees.flatMap((worktree) => lefthookGap(worktree) ?? []) : [];
  return gaps.map((gap) => `lefthook would drop the guard when it next writes its hooks: ${gap}`);
}

/** How the guard outlasts `git clean -x` and a `lefthook install` right after it, or what a person can commit for that. */
export function lefthookTip({ repository }: Visit, { beside }: Installed): string | undefined {
  if (!beside.includes('lefthook')) return undefined;
  const filtered = filteredConfig(repository);
  if (filtered)
    return `To keep the guard in lefthook's hooks, \`${filtered}\` has an \`rc\` line that git does not see.`;
  const step = lefthookProjectStep(repository);
  return step && `To keep pushes guarded right after \`git clean -x\` with git before 2.54, ${step}, and commit it.`;
}

function cannotGetIn(unreached: HookProbe[], cause: Failure | undefined): Failure {
  const [first] = unreached;
  const events = HOOK_EVENTS.filter((event) => unreached.some((probe) => probe.event === event));
  const why = cause?.message ?? first?.output ?? `\`${first?.file}\` is ${first?.state}`;
  return undecided(
    `the guard is not in ${events.join(', ')}: ${why}`,
    `remove the cause and run \`comunicate install-hooks\` again, or put this line first in each of those hooks in \`${path.dirname(first?.file ?? '')}\`, with the hook's name for <hook>: ${manualLine('<hook>')}`,
  );
}

/** What counts is whether git reaches the guard afterwards, which it may through lines that the user has added. */
function installAndProve(repository: Repository): Installed {
  let installed: HookInstall;
  let cause: Failure | undefined;
  try {
    installed = installHooks(repository);
  } catch (error) {
    cause = asFailure(error);
    const { route, beside } = planHooks(repository);
    installed = { route, beside, kept: [], notices: [`the hooks could not be brought up to date: ${cause.message}`] };
  }
  const worktrees = worktreesOf(repository);
  const unreached = worktrees.flatMap(hookProber(hookLayout(repository))).filter(({ state }) => state !== 'ok');
  if (unreached.length > 0) throw cannotGetIn(unreached, cause);
  const roots = worktrees.map(({ root }) => root);
  const advice = lefthookAdvice(installed.beside, worktrees);
  return { ...installed, worktrees: roots, notices: [...new Set([...installed.notices, ...advice])] };
}

export async function installGuard(visit: Visit): Promise<Installed> {
  requireGit(visit.repository);
  await prepareForHooks(visit);
  return exclusively(visit.repository, () => installAndProve(visit.repository));
}

export async function uninstallGuard(visit: Visit): Promise<Outcome<HookUninstall>> {
  const { repository } = visit;
  const entry = { action: 'uninstall-hooks' };
  requireGit(repository);
  const remove = async (): Promise<Outcome<HookUninstall>> => ({
    ok: true,
    ...(await exclusively(repository, () => uninstallHooks(repository))),
  });
  if (!isPersonInCharge(visit.evidence)) return within(visit, (workspace) => asAdmin(workspace, entry, remove));
  const outcome = await remove();
  // A person must be able to get out even when the policy or the store is damaged.
  await within(visit, (workspace) => audit(workspace, { kind: 'person' }, entry)).catch(() => {});
  return outcome;
}
