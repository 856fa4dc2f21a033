// Moves the base to a candidate that has passed the checks.

import { fallBackTo } from '../base/debug.js';
import { asFailure, undecided } from '../base/failure.js';
import { recordLanded } from '../branches/landed.js';
import { pushWhatItNeeds } from '../branches/receive.js';
import { recordReceipts } from '../commits/receipts.js';
import { guardPush } from '../gates/push.js';
import { moveBranch, rebasedBranch } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { currentBranch, gitReason, resolveName, tryGit } from '../git/run.js';
import { followSubmodules } from '../git/submodules.js';
import { pushCommit, remoteTip } from '../git/transfer.js';
import { worktreesOf } from '../git/worktrees.js';
import { followEvents, whilePushing } from '../tasks/events.js';
import { asCaller } from '../team/caller.js';
import { actorName } from '../team/identity-rules.js';
import type { Link } from './build.js';
import { type Landing, named, Stopped } from './landing.js';

/** Git's name for the repository itself, as a remote. */
export const NO_REMOTE = '.';

/** `moved` says that the base or the queue changed meanwhile, so the batch has to be built again. */
export type PublishResult = 'made' | 'moved';

/**
 * Moves a base that has no remote, and any checkout of it. If an edit there is in the way, nothing moves: a checkout
 * that stayed behind its branch would undo the landing with its next commit. Returns a line for each submodule that
 * could not follow.
 */
async function advanceLocalBase(
  repository: Repository,
  branch: string,
  move: { from: string; to: string },
): Promise<string[]> {
  const worktrees = worktreesOf(repository);
  const rebasing = worktrees.find((one) => rebasedBranch(one.gitDir) === branch);
  if (rebasing) throw undecided(`\`${branch}\` is being rebased in ${rebasing.root}`, 'finish or abort that');
  const checkout = worktrees.find((one) => currentBranch(one) === branch);
  if (checkout) {
    const flags = ['--ff-only', '--quiet', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
    // `branch.<name>.mergeOptions` may hold `--squash`.
    const { status, stderr } = tryGit(checkout, ['-c', `branch.${branch}.mergeOptions=`, 'merge', ...flags, move.to]);
    if (status === 0) return followSubmodules(checkout, move.from);
    const reason = gitReason(stderr.replace(/^(Please |Aborting).*/gm, ''));
    throw undecided(
      `\`${branch}\` is checked out in ${checkout.root}, which cannot follow it: ${reason}`,
      'commit those edits, or switch that checkout to another branch',
    );
  }
  moveBranch(repository, branch, { ...move, why: 'comunicate land' });
  return [];
}

async function hasBaseMoved({ workspace: { repository }, base }: Landing): Promise<boolean> {
  const ref = `refs/heads/${base.branch}`;
  return (base.remote ? await remoteTip(repository, base.remote, ref) : resolveName(repository, ref)) !== base.commit;
}

async function moveBase(landing: Landing, links: Link[], to: string): Promise<PublishResult> {
  const { workspace, actor, base } = landing;
  const { remote, branch = '', commit: from } = base;
  const ref = `refs/heads/${branch}`;
  if (await hasBaseMoved(landing)) return 'moved';

  // An agent's receipt goes to the author, so that `sync` names them for the other side of a conflict.
  const receipts = links.map(({ commit, entry }) => ({
    commit,
    actor: entry.handoff.agentId ?? actorName(actor),
    head: 'none',
  }));
  recordReceipts(
    workspace.repository,
    receipts.filter(({ commit }) => commit !== from),
  );
  // The hook asks the same, but this clone may have none, and a local move runs none.
  const { allowed, violations } = await guardPush(landing.atBase, remote ?? NO_REMOTE, [{ ref, to, from }]);
  const reasons = violations.map(({ path, reason, rule }) => `${path ? `${path}: ` : ''}${reason} [${rule}]`);
  if (!allowed) throw new Stopped({ kind: 'cannot-push', summary: `the push is refused: ${reasons[0]}` });
  for (const reason of reasons) landing.notice(`warning: ${reason}`);

  const pushAndRecord = async (): Promise<PublishResult> => {
    if ((await pushBase(landing, links, to)) === 'moved') return 'moved';
    for (const { entry, commit } of links) await recordLanded(workspace, entry.handoff, base, commit);
    return 'made';
  };
  // While the checks ran, one may have been withdrawn, replaced or shipped, or returned from another clone.
  const progress = await whilePushing(
    workspace,
    links.map(({ entry }) => entry.handoff),
    pushAndRecord,
  );
  await followEvents(workspace);
  return progress ?? 'moved';
}

async function pushBase(landing: Landing, links: Link[], to: string): Promise<PublishResult> {
  const { workspace, base, options } = landing;
  const { remote, branch = '', commit: from } = base;
  const ref = `refs/heads/${branch}`;
  options.onProgress?.(`${remote ? 'pushing to' : 'moving'} ${base.name}`);
  try {
    if (remote) for (const { entry } of links) await pushWhatItNeeds(workspace, entry.handoff, remote, options);
    if (!remote)
      for (const line of await advanceLocalBase(workspace.repository, branch, { from, to })) landing.notice(line);
    else if ((await pushCommit(asCaller(workspace), { remote, ref, commit: to }, options)) === 'behind') return 'moved';
    return 'made';
  } catch (error) {
    options.signal?.throwIfAborted();
    // Of two pushes at once, the server refuses one for a lock that it cannot get.
    if (await hasBaseMoved(landing).catch(fallBackTo(false))) return 'moved';
    const { message, help } = asFailure(error);
    const nextStep = help ?? 'if the server takes only pull requests, set `land.via: pull-request` in the config';
    throw new Stopped({ kind: 'cannot-push', summary: `${message}; ${nextStep}` });
  }
}

export async function publish(landing: Landing, links: Link[]): Promise<PublishResult> {
  const { options, report, decided } = landing;
  const commit = links.at(-1)?.commit ?? landing.base.commit;
  if (!options.dryRun && (await moveBase(landing, links, commit)) === 'moved') return 'moved';
  landing.base = { ...landing.base, commit };
  for (const {
    entry: { handoff },
    regenerated,
  } of links) {
    if (regenerated.length > 0)
      landing.notice(`settled a conflict of \`${handoff.branch}\` by generating ${regenerated.join(', ')} again`);
    report.landed.push(named(handoff));
    decided.set(handoff.id, 'landed');
  }
  return 'made';
}
