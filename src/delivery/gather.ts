// Reads the queue as it stands against the base: what has landed, what must wait, and what is ready.
import { asFailure } from '../base/failure.js';
import { shellWord } from '../base/refusal.js';
import { contentsOfHandoff, violationsOf } from '../branches/carried.js';
import { parentText } from '../branches/carried-rules.js';
import { settleFromBase } from '../branches/landed.js';
import { UnlandedGraph } from '../branches/own-commits.js';
import { deepenFor, receive, rewriteNotice } from '../branches/receive.js';
import { cachedComparison } from '../branches/survey.js';
import { untrustedCommits } from '../commits/trust.js';
import type { BaseComparison } from '../git/comparison.js';
import { type Handoff, isReadyToMerge } from '../records/handoffs.js';
import { handoffsOnTheirWay, readHandoffs } from '../tasks/handoffs.js';
import { type Landing, sendBack } from './landing.js';
import { carriedFault, isSettledByApproval, unreadableFault } from './message-rules.js';
import { holdsUpRequest, isFor, orderQueue, type QueueEntry } from './queue-rules.js';
import { headsOf } from './request-rules.js';

export interface Queued extends QueueEntry {
  comparison: BaseComparison;
  /** The commits whose change, with that of all before them, the base has under another id. */
  squashed: string[];
  /** The commits that did not pass through the guard, newest first. */
  unguarded: string[];
  /** All the work that it builds on. With pull requests, `parents` leaves out what is shipped. */
  stackedOn: QueueEntry['parents'];
}

export type Ready = Queued & { after: Handoff[] };

/** The commit at which `land` may merge the handoff's pull request now. */
function mergeableHead({ usesRequests, options }: Landing, handoff: Handoff): string | undefined {
  return usesRequests && !options.dryRun && isReadyToMerge(handoff) ? headsOf(handoff).at(-1) : undefined;
}

function isTaken(landing: Landing, handoff: Handoff): boolean {
  const { chosen, decided } = landing;
  const isDue = handoff.stage === 'handed-off' || mergeableHead(landing, handoff) !== undefined;
  return !decided.has(handoff.id) && (chosen ? chosen.has(handoff.id) : isDue);
}

/** Returns the reason, if the handoff cannot be read. Deepens a shallow clone that lacks the history. */
async function readComparison(landing: Landing, handoff: Handoff): Promise<BaseComparison | string> {
  const { workspace, base, options } = landing;
  const problem = await receive(workspace, handoff, options);
  if (problem) return problem;
  await deepenFor(workspace, handoff.commit, base, options);
  try {
    return cachedComparison(workspace, handoff.commit, handoff.commit, base);
  } catch (error) {
    return asFailure(error).message;
  }
}

/** Returns undefined for a handoff that has landed, or cannot be read. */
async function compareIfUnlanded(landing: Landing, handoff: Handoff): Promise<BaseComparison | undefined> {
  const { workspace, base, options } = landing;
  const comparison = await readComparison(landing, handoff);
  if (typeof comparison === 'string') {
    if (isTaken(landing, handoff)) await sendBack(landing, handoff, unreadableFault(comparison));
    return undefined;
  }
  const stage = await settleFromBase(workspace, handoff, base, comparison, { dryRun: options.dryRun });
  if (!stage) return comparison;
  landing.decided.set(handoff.id, 'landed');
  landing.notice(
    `\`${handoff.branch}\` ${stage === 'reverted' ? `was in \`${base.name}\` already, and has been reverted there` : `is in \`${base.name}\` already`}`,
  );
  return undefined;
}

/** Makes the queue's entries. A handoff that holds commits which may not land with it goes back to its author. */
async function entriesOf(
  landing: Landing,
  found: { handoff: Handoff; comparison: BaseComparison }[],
): Promise<Queued[]> {
  const { workspace, actor, base, chosen, decided } = landing;
  const tips = found.map(({ handoff }) => handoff.commit);
  const graph = new UnlandedGraph(workspace, base.commit);
  graph.load(tips);
  const untrusted = untrustedCommits(workspace, { tips, not: [base.commit] }).map(({ id }) => id);
  const entries: Queued[] = [];
  for (const { handoff, comparison } of found) {
    const contents = await contentsOfHandoff(workspace, handoff, base, comparison, graph);
    const unguarded = untrusted.filter((id) => graph.reaches(handoff.commit, id));
    const [first, ...more] = violationsOf(workspace, contents, base);
    // A person overrules this only by naming the branch, even their own: the base may have changed since the handoff.
    if (first && actor.kind === 'person' && chosen?.has(handoff.id)) {
      for (const { reason, rule } of [first, ...more])
        landing.notice(`warning: \`${handoff.branch}\` ${reason} [${rule}]`);
    } else if (first) {
      const cause = carriedFault(
        [first, ...more],
        contents.stale.map(({ branch }) => branch),
      );
      if (isTaken(landing, handoff)) await sendBack(landing, handoff, cause);
      continue;
    }
    const isApproved =
      handoff.returned && isSettledByApproval(handoff.returned) && unguarded.length === 0 && !decided.has(handoff.id);
    const { squashed, parents: stackedOn, unlanded } = contents;
    const head = mergeableHead(landing, handoff);
    const parents = landing.usesRequests && !head ? stackedOn.filter(holdsUpRequest) : stackedOn;
    entries.push({
      handoff,
      comparison,
      commits: new Set(unlanded),
      squashed,
      parents,
      stackedOn,
      unguarded,
      isApproved,
      head,
    });
  }
  return entries;
}

/** `ids` are the handoffs that this run began with: later ones are the next run's. */
export async function gather(landing: Landing, ids: ReadonlySet<string>): Promise<Ready[]> {
  const { workspace, base, report, decided, chosen } = landing;
  const all = await readHandoffs(workspace);
  const found: { handoff: Handoff; comparison: BaseComparison }[] = [];
  // A dry run stores nothing, so its report is the only record of what it has decided.
  report.waiting = report.waiting.filter(
    ({ commit }) =>
      landing.options.dryRun &&
      all.some((one) => one.commit === commit && ['shipped', 'waiting'].includes(decided.get(one.id) ?? '')),
  );
  for (const handoff of await handoffsOnTheirWay(workspace)) {
    if (decided.get(handoff.id) === 'landed') continue;
    if (isFor(base.branch, handoff, all)) {
      const comparison = await compareIfUnlanded(landing, handoff);
      if (comparison) found.push({ handoff, comparison });
    } else if (isTaken(landing, handoff)) {
      landing.wait(handoff, `it is for \`${handoff.baseBranch}\`: \`comunicate ship ${shellWord(handoff.branch)}\``);
    }
  }
  if (found.length === 0) return [];

  const entries = await entriesOf(landing, found);
  const { ready, waiting } = orderQueue(entries, { named: chosen, justReturned: new Set(decided.keys()) });
  for (const { entry, behind } of waiting) landing.wait(entry.handoff, `it builds on ${parentText(behind)}`);
  for (const { handoff } of entries.filter((one) => one.handoff.held && !chosen && !decided.has(one.handoff.id)))
    landing.wait(handoff, `it ${handoff.held}, so a person must approve ${handoff.taskId}`);
  const isWithGitHub = ({ handoff: { stage, request }, head }: Ready): boolean =>
    landing.usesRequests && stage === 'shipped' && request?.byLand === true && !head;
  const taken = ready.filter((one) => !isWithGitHub(one) && [one.handoff, ...one.after].every(({ id }) => ids.has(id)));
  for (const { handoff } of taken) {
    const notice = rewriteNotice(workspace, handoff);
    if (notice) landing.notice(notice);
  }
  return taken;
}
