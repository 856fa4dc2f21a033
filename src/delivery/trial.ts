// Tries a candidate: first the review that a push must pass, then the project's checks.
import { entryAt, treeOf } from '../git/trees.js';
import type { Handoff } from '../records/handoffs.js';
import { SQUASH } from '../records/reviews.js';
import { planFor, reviewersOn } from '../review/plan-rules.js';
import { reviewPush } from '../review/triggers.js';
import { recordEvent } from '../tasks/events.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import { type Breakage, runCommand } from '../toolchain/commands.js';
import { type Landing, Stopped } from './landing.js';
import { ON_THE_BASE } from './stops.js';

const FINDINGS_SHOWN = 20;

/** The push itself asks again, and the cache answers. Asking here lets the bisection find whose finding it is. */
export async function reviewCandidate(
  landing: Landing,
  commit: string,
  handoffs: Handoff[],
): Promise<Breakage | undefined> {
  const { workspace, actor, base, options } = landing;
  const plan = planFor(workspace.policy, actor);
  if (reviewersOn(plan, 'push').length === 0 || !handoffs.some((one) => landing.isHeldToRules(one))) return undefined;
  // As a person's, whose failed reviews are not counted: these findings are not the lander's to fix.
  const caller = { actor: { kind: 'person' as const }, plan, signal: options.signal };
  const refs = [{ ref: `refs/heads/${base.branch}`, to: commit, from: base.commit }];
  const { violations } = await reviewPush(landing.atBase, caller, refs);
  const [first] = violations;
  if (!first) return undefined;
  if (first.rule === 'review-inconclusive')
    throw new Stopped({ kind: 'no-verdict', summary: first.reason, output: first.output });
  return {
    reason: first.rule,
    summary: 'the review before a push failed',
    paths: [...new Set(violations.flatMap(({ path }) => path ?? []))],
    output: violations
      .slice(0, FINDINGS_SHOWN)
      .flatMap(({ path, reason, output = [] }) => [path ? `${path}: ${reason}` : reason, ...output]),
    log: first.log,
    hasSecret: violations.some(({ remedy }) => remedy.includes(SQUASH)),
  };
}

/** A tree that failed earlier in this run and passes now shows a flaky check. */
async function recordFlake(landing: Landing, commit: string, handoffs: Handoff[], breakage?: Breakage): Promise<void> {
  const { workspace, options, report, failures } = landing;
  const tree = treeOf(workspace.repository, commit);
  const earlier = failures.get(tree);
  if (breakage) failures.set(tree, breakage);
  if (breakage || !earlier) return;
  failures.delete(tree);
  const { summary, log } = earlier;
  report.flakes.push({ summary, log });
  const taskId = (handoffs.at(-1) ?? (await handoffsOnTheirWay(workspace))[0])?.taskId;
  if (taskId && !options.dryRun) await recordEvent(workspace, taskId, { event: 'flaked', summary });
}

/** `what` names the candidate for people, and `handoffs` are those in it. With no checks, it must still be fit to set up. */
export async function checkCandidate(
  landing: Landing,
  commit: string,
  what: string,
  handoffs: Handoff[],
): Promise<Breakage | undefined> {
  const { workspace, settings, base, options, report } = landing;
  const hasWork = settings.checks.length > 0 || workspace.policy.worktrees?.setup;
  if (!hasWork && !entryAt(workspace.repository, commit, '.gitmodules')) return undefined;
  const { checkout } = landing;
  const branches = handoffs.map(({ branch }) => branch);
  const onProgress = (step: string): void => {
    options.onProgress?.(`${what}: ${step}`);
    void landing.onStep?.(step, branches);
  };
  const controls = { ...landing.timedControls(), onProgress };
  report.runs++;
  options.onProgress?.(`${what}: checking out`);
  let breakage = await checkout.prepare(commit, base, controls);
  if (settings.checks.length > 0) breakage ??= checkout.isolationError();
  for (const [at, { command }] of settings.checks.entries()) {
    if (breakage) break;
    // An earlier check may have changed tracked files, as a formatter does, and what lands is the commit.
    if (at > 0) checkout.restore(commit, base);
    breakage = await runCommand(checkout, { name: `the check \`${report.checks[at]}\``, command }, controls);
  }
  await recordFlake(landing, commit, handoffs, breakage);
  if (!breakage && commit === base.commit) landing.passedBase = commit;
  return breakage;
}

/** Why nothing can land on a base that fails by itself. */
export function redBase(
  { workspace: { policy } }: Landing,
  { isInconclusive, summary, output, log }: Breakage,
): Stopped {
  const hint = policy.worktrees?.setup
    ? ''
    : ' (no `worktrees.setup` is configured, so nothing is installed in the checkout)';
  const kind = isInconclusive ? 'no-verdict' : 'red-base';
  return new Stopped({ kind, summary: `${ON_THE_BASE}, ${summary}${hint}`, output, log });
}

/** Runs the setup and the checks on the base, as they would run on a candidate. */
export async function rehearse(landing: Landing): Promise<void> {
  const { base, report } = landing;
  report.rehearsed = true;
  const check = (): Promise<Breakage | undefined> => checkCandidate(landing, base.commit, base.name, []);
  const breakage = (await check()) && (await check());
  if (breakage) throw redBase(landing, breakage);
}
