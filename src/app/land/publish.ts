// Moves the base to a candidate that has passed the checks.
import { asFailure } from '../../core/answers/failure.js';
import { actorName } from '../../core/team/identity.js';
import { resolveName } from '../../system/git/run.js';
import { pushCommit, remoteTip } from '../../system/git/transfer.js';
import { advanceLocalBase } from '../../system/land/local-base.js';
import { recordReceipts } from '../../system/receipts.js';
import { guardPush } from '../gates/push.js';
import { pushWhatItNeeds } from '../handoff/receive.js';
import { followEvents, whilePushing } from '../handoff/records.js';
import { asCaller } from '../team/caller.js';
import { recordLanded } from '../work/landed.js';
import type { Link } from './build.js';
import { type Landing, named, Stopped } from './landing.js';

/** `moved` says that the base or the queue changed meanwhile, so the batch has to be built again. */
export type Progress = 'made' | 'moved';

/** Git's name for the repository itself, as a remote. */
export const NO_REMOTE = '.';

async function hasBaseMoved({ workspace: { repository }, base }: Landing): Promise<boolean> {
  const ref = `refs/heads/${base.branch}`;
  return (base.remote ? await remoteTip(repository, base.remote, ref) : resolveName(repository, ref)) !== base.commit;
}

async function moveBase(landing: Landing, links: Link[], to: string): Promise<Progress> {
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

  const pushAndRecord = async (): Promise<Progress> => {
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

async function pushBase(landing: Landing, links: Link[], to: string): Promise<Progress> {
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
    if (await hasBaseMoved(landing).catch(() => false)) return 'moved';
    const { message, help } = asFailure(error);
    const way = help ?? 'if the server takes only pull requests, use `comunicate ship`';
    throw new Stopped({ kind: 'cannot-push', summary: `${message}; ${way}` });
  }
}

export async function publish(landing: Landing, links: Link[]): Promise<Progress> {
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
