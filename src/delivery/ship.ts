// Pushes a handoff, and opens its pull request. Each step is recorded, so a second run does what is left.

import { undecided, usage } from '../base/failure.js';
import {
  askPersonRemedy,
  askRemedy,
  type Outcome,
  type RuleId,
  refuse,
  remedy,
  shellWord,
  type Violation,
} from '../base/refusal.js';
import { contentsOfHandoff, destinationOf, violationsOf } from '../branches/carried.js';
import { type Carried, parentName } from '../branches/carried-rules.js';
import { deepenFor, receive, rewriteNotice } from '../branches/receive.js';
import { freshBase } from '../commits/fetch-base.js';
import { guardPush, mainBranchesOf } from '../gates/push.js';
import { type Base, findBase } from '../git/base.js';
import { compareWithBase } from '../git/comparison.js';
import { listRemotes, pushRemote } from '../git/remotes.js';
import { requireGit } from '../git/repository.js';
import { currentBranch } from '../git/run.js';
import { GitHubFailure } from '../github/gh.js';
import { type Handoff, handoffNamed, isWaiting, nameAmong, waitingNames } from '../records/handoffs.js';
import { changeHandoff, followEvents, whilePushing } from '../tasks/events.js';
import { readHandoffs } from '../tasks/handoffs.js';
import { audit, whoIsActing } from '../team/caller.js';
import type { Actor } from '../team/identity-rules.js';
import { judgeOperation, judgePusher } from '../team/role-rules.js';
import type { Workspace } from '../team/workspace.js';
import { holdSummary } from './hold-rules.js';
import { holdsAhead } from './holds.js';
import { followForShip } from './land.js';
import type { LandReport } from './landing.js';
import { isSettledByApproval } from './message-rules.js';
import { beforePush, openPullRequest, type Pushed, pushBranch, recordShipped, remoteBranch } from './pull-request.js';
import { headsOf } from './request-rules.js';

interface ShipOptions {
  /** By default the only one that waits, or else the one that is checked out. */
  branch?: string;
  remote?: string;
  pullRequest?: boolean;
  draft?: boolean;
  /** Replaces what the remote's branch holds, even commits that this work did not put in a pull request. */
  force?: boolean;
  onProgress?: (step: string) => void;
}

/** `did` lists the steps of this run. `notices` is what the push's own guard had to say. */
export type Shipped = {
  handoff: Handoff;
  did: ('push' | 'pull-request' | 'close')[];
  notices: string[];
  warnings: Violation[];
  /** With nothing to ship, what has become of the open pull requests. */
  requests?: LandReport;
};

async function chooseHandoff(workspace: Workspace, branch: string | undefined): Promise<Handoff> {
  const { repository } = workspace;
  const handoffs = await readHandoffs(workspace);
  if (branch !== undefined) return handoffNamed(handoffs, branch);
  const waiting = handoffs.filter(isWaiting);
  const meant = waiting.length > 1 ? waiting.filter((one) => one.branch === currentBranch(repository)) : waiting;
  const [chosen = waiting.length > 0 ? undefined : handoffs.at(-1), other] = meant;
  if (chosen && !other) return chosen;
  if (waiting.length > 0)
    throw usage(`several branches wait: ${waitingNames(handoffs)}`, 'name one: `comunicate ship <branch>`');
  throw usage('nothing was handed off', 'the author of a branch does that with `comunicate handoff`');
}

/** What to do about commits on the remote's branch. Never offers to replace the base's, or another author's. */
async function pushRejectedHelp(
  workspace: Workspace,
  { id, branch }: Handoff,
  remote: string,
  again: string,
): Promise<string> {
  if (mainBranchesOf(workspace, remote).includes(branch))
    return 'ask its author to run `comunicate sync` and hand off again';
  const handoffs = await readHandoffs(workspace);
  return handoffs.some((one) => one.id !== id && one.branch === branch && one.pushedTo === remote)
    ? "they are another author's: ask this one to withdraw the handoff, rename the branch and hand off again"
    : `ask its author to merge them and hand off again, or replace them: \`${again} --force\``;
}

async function push(
  workspace: Workspace,
  handoff: Handoff,
  { remote, force, again, onProgress }: ShipOptions & { remote: string; again: string },
): Promise<Pushed> {
  const { from, isOurs } = await remoteBranch(workspace, handoff, remote);
  if (from && headsOf(handoff).includes(from)) return { ok: true, notices: [], warnings: [] };
  if (isOurs || force) return pushBranch(workspace, handoff, { remote, from, onProgress });
  // A rule against replacing them comes before any advice on how to.
  const { branch, commit } = handoff;
  const { allowed, violations } = await guardPush(workspace, remote, [
    { ref: `refs/heads/${branch}`, to: commit, from },
  ]);
  if (!allowed) return { ok: false, violations };
  throw undecided(
    `\`${remote}\` has commits on \`${branch}\` that the handoff lacks`,
    await pushRejectedHelp(workspace, handoff, remote, again),
  );
}

/** What stands against publishing the handoff. A commit that went around the guard is for the push's own rule. */
async function judgeHandoff(
  workspace: Workspace,
  handoff: Handoff,
  { onProgress }: ShipOptions,
): Promise<{ violations: Violation[]; base: Base; parents: Carried['parents'] }> {
  const { repository, shell } = workspace;
  const { branch, commit, taskId, agentId = '*' } = handoff;
  const problem = await receive(workspace, handoff, { onProgress });
  if (problem)
    throw undecided(`\`${branch}\` cannot be shipped: ${problem}`, 'ask its author to run `comunicate handoff` again');
  const { base: usual } = await freshBase(workspace, { onProgress }).catch((error) => {
    const base = handoff.baseBranch && findBase(repository, { given: handoff.baseBranch });
    return base ? { base } : Promise.reject(error);
  });
  const base = await destinationOf(workspace, handoff.baseBranch, usual);
  await deepenFor(workspace, commit, base, { onProgress });
  const contents = await contentsOfHandoff(workspace, handoff, base, compareWithBase(repository, commit, base.commit));
  const ask = askRemedy(shell, agentId, `ask it to run sync on ${branch}, and to hand off again`);
  const violations = violationsOf(workspace, contents, base).map((one) => ({
    ...one,
    reason: `\`${branch}\` ${one.reason}`,
    remedy: ask,
  }));
  for (const parent of contents.parents.filter((one) => one.handoff?.stage !== 'shipped')) {
    const first = parent.handoff ? `ship ${shellWord(parent.branch)}` : 'status';
    const reason = `\`${branch}\` builds on ${parentName(parent)}, which has to be shipped or land first`;
    violations.push({ rule: 'task-blocked', reason, remedy: remedy(shell, first) });
  }
  // In a pull request a person sees it anyway.
  const holds = handoff.held || branch === base.branch ? await holdsAhead(workspace, handoff, base.commit) : [];
  if (holds.length > 0) {
    const fix = askPersonRemedy(shell, `Please approve ${taskId}`);
    violations.push({
      rule: 'task-blocked',
      reason: `\`${branch}\` ${holdSummary(holds)}, so a person must approve it`,
      remedy: fix,
    });
  }
  // Handing the same commit off again gives `land` another try, and does not make it pass.
  const history = (await workspace.store.tasks.read()).tasks.find(({ id }) => id === taskId)?.history ?? [];
  const isOfCommit = (handoffId?: string): boolean =>
    history.some((one) => one.event === 'handed-off' && one.handoffId === handoffId && one.commit === commit);
  const returned =
    handoff.returned ?? history.findLast((one) => one.reason === 'checks-failed' && isOfCommit(one.handoffId));
  if (returned && !isSettledByApproval(returned) && violations.length === 0) {
    const fix = handoff.returned
      ? remedy(shell, `task show ${taskId}`, { note: 'its author has been told, and hands it off again' })
      : remedy(shell, `land ${shellWord(branch)}`, { note: 'it is the same commit, so it has to pass the checks' });
    violations.push({
      rule: returned.reason as RuleId,
      reason: `\`${branch}\` was returned: it ${returned.summary}`,
      remedy: fix,
    });
  }
  return { violations, base, parents: contents.parents };
}

async function shipAs(workspace: Workspace, actor: Actor, options: ShipOptions): Promise<Outcome<Shipped>> {
  const { policy, shell } = workspace;
  const usual = pushRemote(workspace.repository);
  const { remote = usual, pullRequest = true, draft = false, force = false, onProgress } = options;
  const pusherViolation = judgePusher(actor, policy, shell);
  if (pusherViolation) return refuse(pusherViolation);
  await followEvents(workspace);
  let handoff = await chooseHandoff(workspace, options.branch);
  const shipped: Omit<Shipped, 'handoff'> = { did: [], notices: [], warnings: [] };
  if (!isWaiting(handoff)) {
    const requests = await followForShip(workspace, actor, { onProgress });
    const { id } = handoff;
    handoff = (await readHandoffs(workspace)).find((one) => one.id === id) ?? handoff;
    return { ok: true, handoff, ...shipped, requests };
  }
  const wantsPullRequest = pullRequest && handoff.branch !== handoff.baseBranch;
  const lacking =
    wantsPullRequest && judgeOperation(actor, ['gh', 'pr', 'create', ...(draft ? ['--draft'] : [])], policy, shell);
  if (lacking) return refuse(lacking);

  if (!listRemotes(workspace.repository).includes(remote))
    throw usage(`there is no remote \`${remote}\``, 'name one with `--remote`');

  const flags = [
    ...(remote === usual ? [] : ['--remote', remote]),
    ...(pullRequest ? [] : ['--no-pr']),
    ...(draft ? ['--draft'] : []),
  ];
  const name = nameAmong(await readHandoffs(workspace), handoff);
  const again = ['comunicate', 'ship', name, ...flags].map(shellWord).join(' ');
  const { violations, base, parents } = await judgeHandoff(workspace, handoff, options);
  shipped.warnings = violations;
  if (shipped.warnings.length > 0 && actor.kind !== 'person') return refuse(...shipped.warnings);

  const route = { remote, base, onProgress };
  const explain =
    (done: string) =>
    (error: unknown): never => {
      if (!(error instanceof GitHubFailure)) throw error;
      const without = `without a pull request: \`${again} --no-pr\``;
      throw undecided(
        `\`${handoff.branch}\` ${done}${error.message}`,
        `mend that and run \`${again}\` again, or finish ${without}`,
      );
    };
  const steps = async (): Promise<Outcome<object>> => {
    if (handoff.pushedTo !== remote || force) {
      onProgress?.(`pushing ${handoff.branch}`);
      if (wantsPullRequest) await beforePush(workspace, handoff, route).catch(explain('is not pushed: '));
      const pushed = await push(workspace, handoff, { remote, force, again, onProgress });
      if (!pushed.ok) return pushed;
      shipped.notices = [rewriteNotice(workspace, handoff) ?? [], pushed.notices].flat();
      shipped.warnings.push(...pushed.warnings);
      await changeHandoff(workspace, handoff.id, { pushedTo: remote });
      handoff = { ...handoff, pushedTo: remote };
      shipped.did.push('push');
    }
    if (wantsPullRequest) {
      onProgress?.('opening the pull request');
      const opening = { ...route, parents, checks: [], byLand: false, draft };
      handoff = {
        ...handoff,
        pullRequest: await openPullRequest(workspace, handoff, opening).catch(explain('is pushed, but ')),
      };
      shipped.did.push('pull-request');
    }
    handoff = { ...handoff, shippedAt: await recordShipped(workspace, handoff, actor), hasBundle: false, receipts: [] };
    shipped.did.push('close');
    return { ok: true };
  };
  const outcome = await whilePushing(workspace, [handoff], steps);
  if (!outcome)
    throw usage(`\`${handoff.branch}\` was withdrawn, returned or replaced just now, so nothing was pushed`);
  await followEvents(workspace);
  return outcome.ok
    ? { ok: true, handoff: { ...handoff, stage: 'shipped', returned: undefined, held: undefined }, ...shipped }
    : outcome;
}

export async function ship(workspace: Workspace, options: ShipOptions): Promise<Outcome<Shipped>> {
  requireGit(workspace.repository);
  const actor = await whoIsActing(workspace);
  const outcome = await shipAs(workspace, actor, options);
  const event = outcome.ok
    ? { subjects: [outcome.handoff.branch, outcome.handoff.commit] }
    : { violations: outcome.violations };
  await audit(workspace, actor, { action: 'ship', ...event });
  return outcome;
}
