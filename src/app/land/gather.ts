// Reads the queue as it stands against the base: what has landed, what must wait, and what is ready.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asFailure } from '../../core/answers/failure.js';
import { shellWord } from '../../core/answers/remedy.js';
import { type Handoff, isSameBranch, isWaiting } from '../../core/handoff/handoff.js';
import { type Entry, isFor, orderQueue, reachedFrom } from '../../core/land/queue.js';
import { strandedFault, unreadableFault } from '../../core/land/returns.js';
import { stageOf } from '../../core/work/stage.js';
import { commitsBeyond, mergeBase } from '../../system/git/history.js';
import { hasLanded, type Standing } from '../../system/git/standing.js';
import { fetchEverything } from '../../system/git/transfer.js';
import { baseCommits, hasCopyOf } from '../../system/land/commits.js';
import { untrustedCommits } from '../gates/trust.js';
import { receive, rewriteNotice } from '../handoff/receive.js';
import { settleLanded } from '../work/follow-base.js';
import { standingFor } from '../work/pieces.js';
import { handoffsOnTheirWay } from '../work/survey.js';
import type { Landing } from './landing.js';
import { sendBack } from './send-back.js';

export interface Queued extends Entry {
  standing: Standing;
  /** Its commits whose change the base has under another id, with all before them. */
  squashed: string[];
  /** Its commits that did not pass through the guard, newest first. */
  unguarded: string[];
}

export type Ready = Queued & { after: Handoff[] };

function isTaken({ chosen, decided }: Landing, handoff: Handoff): boolean {
  return !decided.has(handoff.id) && (chosen ? chosen.has(handoff.id) : stageOf(handoff) === 'handed-off');
}

/** Gives the cause, if the handoff cannot be read. A shallow clone is deepened when that is why. */
async function readStanding(landing: Landing, handoff: Handoff): Promise<Standing | string> {
  const { workspace, base, options } = landing;
  const { repository } = workspace;
  const fault = await receive(workspace, handoff, options);
  if (fault) return fault;
  if (
    base.remote &&
    existsSync(join(repository.commonDir, 'shallow')) &&
    !mergeBase(repository, handoff.commit, base.commit)
  ) {
    await fetchEverything(repository, base.remote, options);
  }
  try {
    return standingFor(workspace, handoff.commit, handoff.commit, base);
  } catch (error) {
    return asFailure(error).message;
  }
}

/** Gives nothing for one that has landed, or cannot be read. */
async function standingOfUnlanded(landing: Landing, handoff: Handoff): Promise<Standing | undefined> {
  const { workspace, base, options } = landing;
  const standing = await readStanding(landing, handoff);
  if (typeof standing === 'string') {
    if (isTaken(landing, handoff)) await sendBack(landing, handoff, unreadableFault(standing));
    return undefined;
  }
  if (!hasLanded(standing)) return standing;
  landing.notice(`\`${handoff.branch}\` is in \`${base.name}\` already`);
  landing.decided.set(handoff.id, 'landed');
  if (!options.dryRun) await settleLanded(workspace, handoff, base);
  return undefined;
}

/**
 * The commits that the base has under other ids. `from` is only one, and a branch that merged several others may have
 * more. `replaced` are earlier handoffs of branches that have landed since, with the commit that did.
 */
function squashedOf(
  landing: Landing,
  standing: Standing,
  reached: Set<string>,
  replaced: Map<string, string>,
): string[] {
  const { workspace, base, settings } = landing;
  const { repository } = workspace;
  const gained =
    settings.method === 'squash' && standing.behind > 0 ? baseCommits(repository, standing.fork, base.commit) : [];
  const rebased = [...replaced].flatMap(([old, tip]) =>
    reached.has(old) && hasCopyOf(repository, tip, old) ? old : [],
  );
  const all = [standing.from, ...gained.flatMap(({ landed }) => landed?.commit ?? []), ...rebased];
  return [...new Set(all)].filter((id) => reached.has(id));
}

function withCommits(
  landing: Landing,
  found: { handoff: Handoff; standing: Standing }[],
  replaced: Map<string, string>,
): Queued[] {
  const { workspace, base } = landing;
  const tips = found.map(({ handoff }) => handoff.commit);
  const graph = new Map(
    commitsBeyond(workspace.repository, tips, [base.commit], []).map((one) => [one.id, one.parents]),
  );
  const untrusted = untrustedCommits(workspace, { tips, not: [base.commit] }).map(({ id }) => id);
  return found.map(({ handoff, standing }) => {
    const reached = reachedFrom(graph, handoff.commit);
    const squashed = squashedOf(landing, standing, reached, replaced);
    const landed = new Set(squashed.flatMap((id) => [...reachedFrom(graph, id)]));
    const commits = new Set([...graph.keys()].filter((id) => reached.has(id) && !landed.has(id)));
    return { handoff, standing, commits, squashed, unguarded: untrusted.filter((id) => reached.has(id)) };
  });
}

/** A return for unguarded commits ends when a person approves them. */
function asItStands(entry: Queued): Queued {
  const { handoff, unguarded } = entry;
  const isApproved = handoff.returned?.reason === 'unguarded-commit' && unguarded.length === 0;
  return isApproved ? { ...entry, handoff: { ...handoff, returned: undefined } } : entry;
}

/** `ids` are the handoffs that this run began with: later ones are the next run's. */
export async function gather(landing: Landing, ids: ReadonlySet<string>): Promise<Ready[]> {
  const { workspace, base, report, decided, chosen } = landing;
  const all = (await workspace.store.handoffs.read()).handoffs;
  const found: { handoff: Handoff; standing: Standing }[] = [];
  report.waiting = [];
  for (const handoff of await handoffsOnTheirWay(workspace)) {
    if (decided.get(handoff.id) === 'landed') continue;
    if (isFor(base.branch, handoff, all)) {
      const standing = await standingOfUnlanded(landing, handoff);
      if (standing) found.push({ handoff, standing });
    } else if (isTaken(landing, handoff)) {
      landing.wait(handoff, `it is for \`${handoff.baseBranch}\`: \`comunicate ship ${shellWord(handoff.branch)}\``);
    }
  }
  if (found.length === 0) return [];

  const { dropped } = await workspace.store.landing.read();
  const landed = all.filter(({ id, landedAt }) => landedAt || decided.get(id) === 'landed');
  const replaced = new Map(
    dropped.flatMap((old) =>
      landed.filter((one) => isSameBranch(one, old)).map((one) => [old.commit, one.commit] as const),
    ),
  );
  const entries = withCommits(landing, found, replaced).map(asItStands);
  const { ready, held, stranded } = orderQueue(entries, {
    dropped,
    named: chosen,
    justReturned: new Set(decided.keys()),
  });
  for (const { entry, dropped } of stranded) await sendBack(landing, entry.handoff, strandedFault(base.name, dropped));
  for (const { entry, behind } of held) {
    const state = !isWaiting(behind) ? 'is shipped, and not merged yet' : 'has to land first';
    landing.wait(entry.handoff, `it builds on \`${behind.branch}\`, which ${state}`);
  }
  const taken = ready.filter(({ handoff, after }) => [handoff, ...after].every(({ id }) => ids.has(id)));
  for (const { handoff } of taken) {
    const notice = rewriteNotice(workspace, handoff);
    if (notice) landing.notice(notice);
  }
  return taken;
}
