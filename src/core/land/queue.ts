// Which handoffs go into the next batch, and in what order.
import { type Handoff, isSameBranch } from '../handoff/handoff.js';
import type { Dropped } from './records.js';

export interface Entry {
  handoff: Handoff;
  /** Its commits that have not landed. */
  commits: ReadonlySet<string>;
}

export interface Queue<Item extends Entry> {
  /** Oldest first, but each after those that it builds on. `after` lists all of those, in order. */
  ready: (Item & { after: Handoff[] })[];
  /** Each builds on a handoff that cannot land now. */
  held: { entry: Item; behind: Handoff }[];
  /** Each holds commits that their own author has taken back since. */
  stranded: { entry: Item; dropped: Dropped }[];
}

export interface QueueFacts {
  dropped: Dropped[];
  /** The ids of the handoffs that the caller named. Without any, all that wait are taken. */
  named?: ReadonlySet<string>;
  /** The ids of those that this run has returned. They stay out, and nothing carries them. */
  justReturned?: ReadonlySet<string>;
}

/** The commits that `tip` reaches within a graph from each commit to its parents. */
export function reachedFrom(parentsOf: ReadonlyMap<string, string[]>, tip: string): Set<string> {
  const reached = new Set(parentsOf.has(tip) ? [tip] : []);
  for (const commit of reached) {
    for (const parent of parentsOf.get(commit) ?? []) if (parentsOf.has(parent)) reached.add(parent);
  }
  return reached;
}

function buildsOn({ handoff, commits }: Entry, other: Entry): boolean {
  return other.handoff.commit !== handoff.commit && commits.has(other.handoff.commit);
}

/** An author who hands off a new branch on top of their returned one means it as the fix. */
function isFixOf({ agentId, createdAt }: Handoff, other: Handoff): boolean {
  return agentId === other.agentId && Date.parse(createdAt) > Date.parse(other.returned?.at ?? '');
}

/** `entries` are all the handoffs for the base that have not landed, the returned and the shipped ones too. */
export function orderQueue<Item extends Entry>(
  entries: Item[],
  { dropped, named, justReturned }: QueueFacts,
): Queue<Item> {
  const byAge = entries.toSorted((a, b) => Date.parse(a.handoff.createdAt) - Date.parse(b.handoff.createdAt));
  const queue: Queue<Item> = { ready: [], held: [], stranded: [] };
  const isNamed = ({ handoff }: Item): boolean => named?.has(handoff.id) ?? false;
  const isOut = ({ handoff }: Item): boolean => justReturned?.has(handoff.id) ?? false;
  const mayLand = (entry: Item): boolean =>
    !isOut(entry) && (isNamed(entry) || !(entry.handoff.returned || entry.handoff.shippedAt));
  /** For each entry that was visited, those that must land with it, itself last. Absent if it cannot land. */
  const groups = new Map<Item, Handoff[] | undefined>();

  function foundations(entry: Item): { on: Item[]; behind?: Handoff; dropped?: Dropped } {
    const { handoff, commits } = entry;
    const carries = (other: Item): boolean =>
      !mayLand(other) &&
      !isOut(other) &&
      other.handoff.returned !== undefined &&
      (isNamed(entry) || isFixOf(handoff, other.handoff));
    const on = byAge.filter((other) => buildsOn(entry, other) && !carries(other));
    for (const old of dropped.filter((one) => commits.has(one.commit) && !isSameBranch(one, handoff))) {
      const successor = byAge.find((other) => isSameBranch(other.handoff, old));
      if (successor?.commits.has(handoff.commit) || (successor && carries(successor))) continue;
      if (successor?.commits.has(old.commit)) on.push(successor);
      // Only once the rewritten branch has landed can git tell whether the old commits are in it.
      else if (successor) return { on, behind: successor.handoff };
      else if (Date.parse(handoff.createdAt) < Date.parse(old.at)) return { on, dropped: old };
    }
    return { on };
  }

  function visit(entry: Item): Handoff[] | undefined {
    if (groups.has(entry) || !mayLand(entry)) return groups.get(entry);
    groups.set(entry, []);
    const found = foundations(entry);
    const behind = found.on.find((other) => !visit(other))?.handoff ?? found.behind;
    const after = [...new Set(found.on.flatMap((other) => groups.get(other) ?? []))];
    if (behind) queue.held.push({ entry, behind });
    else if (found.dropped) queue.stranded.push({ entry, dropped: found.dropped });
    else queue.ready.push({ ...entry, after });
    groups.set(entry, behind || found.dropped ? undefined : [...after, entry.handoff]);
    return groups.get(entry);
  }

  for (const entry of byAge) if (!named || isNamed(entry)) visit(entry);
  return queue;
}

/** A handoff with `--base` of another handoff's branch is stacked on it, and is for wherever that one goes. */
export function isFor(base: string | undefined, handoff: Handoff, all: Handoff[]): boolean {
  const chain = new Set([handoff]);
  for (const { baseBranch } of chain) {
    if (baseBranch === undefined || baseBranch === base) return true;
    const below = all.findLast(({ branch }) => branch === baseBranch);
    if (below) chain.add(below);
  }
  return false;
}
