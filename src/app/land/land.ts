// `land`: takes the waiting handoffs to the base, and lets the base become only what has passed the checks.
import { asFailure, undecided, usage } from '../../core/answers/failure.js';
import { type Outcome, refuse } from '../../core/answers/violation.js';
import { handoffNamed } from '../../core/handoff/handoff.js';
import { judgePush, judgePusher } from '../../core/rules/push-rule.js';
import type { Actor } from '../../core/team/identity.js';
import { hasOpenHandoff } from '../../core/work/history.js';
import type { Base } from '../../system/git/base.js';
import { requireGit } from '../../system/git/repository.js';
import { resolveName } from '../../system/git/run.js';
import { fetchBranch } from '../../system/git/transfer.js';
import { inTurn } from '../../system/land/turn.js';
import { audit } from '../audit.js';
import { handoffsOnTheirWay, readHandoffs } from '../handoff/open-handoffs.js';
import { followEvents } from '../handoff/records.js';
import { whoIsActing } from '../team/caller.js';
import { baseOf } from '../work/base.js';
import { watchBase } from '../work/base-watch.js';
import { requireBase } from '../work/known-base.js';
import { watchReverts } from '../work/reverts.js';
import type { Workspace } from '../workspace.js';
import { landBatch } from './batch.js';
import { gather, type Ready } from './gather.js';
import { Landing, type LandOptions, type LandReport, Stopped } from './landing.js';
import { NO_REMOTE } from './publish.js';
import { recordStop, showRun } from './state.js';
import { rehearse } from './trial.js';

const MOST_REBUILDS = 20;

async function fetchBase({ workspace: { repository }, base, options }: Landing): Promise<Base> {
  const { remote, branch = '', ref = '' } = base;
  if (remote) {
    await fetchBranch(repository, remote, branch, { signal: options.signal }).catch((error) => {
      throw new Stopped({ kind: 'cannot-push', summary: asFailure(error).message });
    });
  }
  const commit = resolveName(repository, ref);
  if (!commit) throw undecided(`the base \`${base.name}\` is gone`);
  return { ...base, commit };
}

async function landQueue(landing: Landing): Promise<void> {
  const { workspace, options, report, decided } = landing;
  const handoffs = await readHandoffs(workspace);
  if (options.branches?.length) {
    const chosen = options.branches.map((name) => handoffNamed(handoffs, name));
    for (const { branch, stage } of chosen.filter((one) => !hasOpenHandoff(one.stage)))
      landing.notice(`\`${branch}\` has landed already${stage === 'reverted' ? ', and was reverted' : ''}`);
    landing.chosen = new Set(chosen.map(({ id }) => id));
  }
  const ids = new Set((await handoffsOnTheirWay(workspace)).map(({ id }) => id));
  if (ids.size === 0 && !options.dryRun) return;
  const [last] = (await workspace.store.landing.read()).stops;
  let ready: Ready[] | undefined;
  try {
    for (let round = 0, rebuilds = 0; ; round++) {
      if (round === 0 || !options.dryRun) landing.base = await fetchBase(landing);
      // A revert bears on the work that was stacked on it.
      if (!options.dryRun) await watchReverts(workspace, landing.base);
      ready = await gather(landing, ids);
      const isRehearsal = options.dryRun && round === 0 && ready.length === 0 && !landing.chosen;
      if (ready.length === 0 && !isRehearsal) return;
      if (report.checks.length === 0) landing.notice('no checks ran, since `land.checks` names none');
      if (isRehearsal) return await rehearse(landing);
      const doubtsBase = last?.commit === landing.base.commit && last.kind !== 'cannot-push';
      rebuilds = (await landBatch(landing, ready, doubtsBase)) === 'moved' ? rebuilds + 1 : 0;
      if (rebuilds === MOST_REBUILDS) {
        throw new Stopped({ kind: 'cannot-push', summary: `it moved during the checks, ${rebuilds} times in a row` });
      }
      if (report.waiting.length === 0 && ready.every(({ handoff }) => decided.has(handoff.id))) return;
    }
  } catch (error) {
    options.signal?.throwIfAborted();
    // What has been done must still be reported.
    if (!(error instanceof Stopped) && decided.size === 0) throw error;
    const { kind, summary, output, log } = error instanceof Stopped ? error.stop : stopFor(error);
    report.stopped = { kind, summary, output, log };
    // If the first fetch failed, the queue has not been read against the base.
    const left = ready?.map(({ handoff }) => handoff) ?? handoffs.filter(({ stage }) => stage === 'handed-off');
    for (const handoff of left) if (!decided.has(handoff.id)) landing.wait(handoff, 'the queue has stopped');
  }
}

function stopFor(error: unknown): Stopped['stop'] {
  const { message, help } = asFailure(error);
  return { kind: 'no-verdict', summary: help ? `${message}; ${help}` : message };
}

async function landAs(
  workspace: Workspace,
  actor: Actor,
  options: LandOptions,
  failedTrees: Set<string>,
): Promise<Outcome<LandReport>> {
  const { repository, policy, shell } = workspace;
  const pusherViolation = judgePusher(actor, policy, shell);
  if (pusherViolation) return refuse(pusherViolation);
  const base = requireBase(await baseOf(workspace));
  if (!base.branch) throw usage(`the base \`${base.name}\` is no branch`);
  // Asked now, so that a grant for other branches does not fail only after the checks.
  const updates = [{ ref: `refs/heads/${base.branch}`, kind: 'fast-forward' as const }];
  const push = { remote: base.remote ?? NO_REMOTE, updates, untrusted: () => [], mainBranches: () => [] };
  const violations = judgePush(actor, push, policy, shell);
  if (violations.length > 0) return refuse(...violations);

  const landing = new Landing(workspace, actor, base, options, failedTrees);
  await inTurn(repository, options, async () => {
    if (options.dryRun) return landQueue(landing);
    await followEvents(workspace);
    const endRun = showRun(landing);
    await landQueue(landing).finally(endRun);
    await recordStop(landing);
    await watchBase(workspace);
  });
  return { ok: true, ...landing.report };
}

/** One pass over the queue. A watch gives each pass the same `failedTrees`. */
export async function landOnce(
  workspace: Workspace,
  options: LandOptions,
  failedTrees: Set<string>,
): Promise<Outcome<LandReport>> {
  requireGit(workspace.repository);
  const actor = await whoIsActing(workspace);
  const outcome = await landAs(workspace, actor, options, failedTrees);
  if (!outcome.ok) await audit(workspace, actor, { action: 'land', violations: outcome.violations });
  else if (outcome.landed.length > 0 && !outcome.dryRun) {
    await audit(workspace, actor, { action: 'land', subjects: outcome.landed.map(({ branch }) => branch) });
  }
  return outcome;
}

/** A handoff that goes back to its author is in the report, and does not refuse the caller. */
export function land(workspace: Workspace, options: LandOptions = {}): Promise<Outcome<LandReport>> {
  return landOnce(workspace, options, new Set());
}
