// `install-hooks` and `uninstall-hooks`.
import { dirname, join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { asFailure, type Failure, undecided } from '../base/failure.js';
import type { Outcome } from '../base/refusal.js';
import { homeOf, type Repository, requireGit } from '../git/repository.js';
import type { GitPlace } from '../git/run.js';
import { worktreesOf } from '../git/worktrees.js';
import { withLock } from '../store/files/format.js';
import { asAdmin, audit } from '../team/caller.js';
import { isPerson, isPersonInCharge } from '../team/identity-rules.js';
import { prepareForHooks } from '../team/init.js';
import { type CallContext, within } from '../team/workspace.js';
import { hookLayout } from './hook-files.js';
import { type HookInstall, type HookUninstall, installHooks, planHooks, uninstallHooks } from './install.js';
import { addLefthookStep, configWithoutStep, localRcRemedy, manualStep, removeLefthookStep } from './lefthook.js';
import { keepStandIn } from './lefthook-stand-in.js';
import { type HookProbe, hookProber } from './probe.js';
import { manualLine } from './reach.js';
import { HOOK_EVENTS } from './scripts.js';

export interface Installed extends HookInstall {
  /** The roots of all the worktrees. In each, git was shown to reach the guard. */
  worktrees: string[];
}

/** `npm install` may run in many worktrees at once, and two installers must not both move the same hook. */
function exclusively<T>(repository: Repository, work: () => T): Promise<T> {
  return withLock(join(homeOf(repository), 'locks', 'hooks.lock'), work);
}

/** Warnings about the worktrees in which `lefthook install` may write hooks without the guard. */
export function lefthookWarnings(worktrees: GitPlace[]): string[] {
  const [first, ...others] = worktrees.filter(({ root }) => configWithoutStep(root)).map(({ root }) => root);
  const where = others.length > 0 ? `${first} and ${others.length} more` : first;
  const missingStep = `its config in ${where} lacks comunicate's step, which a person's \`comunicate install-hooks\` adds; commit that, and merge it into each worktree`;
  const causes = [...(first ? [missingStep] : []), ...worktrees.flatMap((worktree) => localRcRemedy(worktree) ?? [])];
  return [...new Set(causes)].map((cause) => `lefthook may drop the guard when it next writes its hooks: ${cause}`);
}

function notInstalledError(unreached: HookProbe[], cause: Failure | undefined): Failure {
  const [first] = unreached;
  const events = HOOK_EVENTS.filter((event) => unreached.some((probe) => probe.event === event));
  const why = cause?.message ?? first?.output ?? `\`${first?.file}\` is ${first?.state}`;
  return undecided(
    `the guard is not in ${events.join(', ')}: ${why}`,
    `remove the cause and run \`comunicate install-hooks\` again, or put this line first in each of those hooks in \`${dirname(first?.file ?? '')}\`, with the hook's name for <hook>: ${manualLine('<hook>')}`,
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
  if (unreached.length > 0) throw notInstalledError(unreached, cause);
  return { ...installed, worktrees: worktrees.map(({ root }) => root) };
}

/** `edited` lists lefthook's config if `addStep` changed it. A config that cannot be edited only gets a notice. */
export async function placeGuard(
  context: CallContext,
  { addStep = false } = {},
): Promise<Installed & { edited: string[] }> {
  const { repository } = context;
  requireGit(repository);
  await prepareForHooks(context);
  return exclusively(repository, () => {
    const installed = installAndProve(repository);
    const notices = [...installed.notices];
    let edited: string[] = [];
    try {
      if (addStep) edited = addLefthookStep(repository).map(({ file }) => file);
    } catch (error) {
      notices.push(`${asFailure(error).message}: ${manualStep(repository.root)}, and commit it`);
    }
    if (edited.length > 0) keepStandIn(repository);
    notices.push(...lefthookWarnings(worktreesOf(repository)));
    return { ...installed, notices: [...new Set(notices)], edited };
  });
}

export async function installGuard(context: CallContext): Promise<Installed> {
  // lefthook's config is protected, so an agent could neither commit the edit nor undo it. In CI nobody would commit it.
  const addStep = isPerson(context.evidence) && !context.repository.env.CI;
  const { edited, ...installed } = await placeGuard(context, { addStep });
  const added = edited.map(
    (file) =>
      `added a step (\`rc\`) to \`${file}\`, so that lefthook's hooks run the guard: commit it. It does nothing in a clone without comunicate`,
  );
  return { ...installed, notices: [...added, ...installed.notices] };
}

/** Takes the step out of this worktree's lefthook config, and returns the notices. A step that stays is harmless. */
export function takeOutStep(repository: Repository): string[] {
  try {
    return removeLefthookStep(repository).map(
      ({ file }) => `took comunicate's step out of \`${join(repository.root, file)}\`, and did not commit that`,
    );
  } catch (error) {
    return [`${asFailure(error).message}: take comunicate's step out of its \`rc\` by hand`];
  }
}

export async function uninstallGuard(context: CallContext): Promise<Outcome<HookUninstall>> {
  const { repository } = context;
  const entry = { action: 'uninstall-hooks' };
  requireGit(repository);
  const remove = (): Promise<Outcome<HookUninstall>> =>
    exclusively(repository, () => {
      const removed = uninstallHooks(repository);
      return { ok: true, ...removed, notices: [...removed.notices, ...takeOutStep(repository)] };
    });
  if (!isPersonInCharge(context.evidence)) return within(context, (workspace) => asAdmin(workspace, entry, remove));
  const outcome = await remove();
  // A person must be able to get out even when the policy or the store is damaged.
  await within(context, (workspace) => audit(workspace, { kind: 'person' }, entry)).catch(logIgnored);
  return outcome;
}
