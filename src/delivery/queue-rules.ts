// Which handoffs go into the next batch, and in what order.
import type { Carried } from '../branches/carried-rules.js';
import type { Handoff } from '../records/handoffs.js';

export interface QueueEntry {
  handoff: Handoff;
  /** The handoff's commits that have not landed. */
  commits: ReadonlySet<string>;
  /** The other work that it builds on. */
  parents: Carried['parents'];
  /** The handoff was returned, and a person has since approved what it was returned for. */
  isApproved?: boolean;
  /** For shipped work: the commit at which GitHub allows its pull request to be merged. */
  head?: string;
}

export interface OrderedQueue<Item extends QueueEntry> {
  /** Oldest first, but each after those that it builds on. `after` lists all of those, in order. */
  ready: (Item & { after: Handoff[] })[];
  /** Each builds on work that cannot land now. */
  waiting: { entry: Item; behind: Carried['parents'][number] }[];
}

interface QueueFacts {
  /** The ids of the handoffs that the caller named. Without any, all that wait are taken. */
  named?: ReadonlySet<string>;
  /** The ids of those that this run has returned. They stay out, and nothing carries them. */
  justReturned?: ReadonlySet<string>;
}

/** `entries` are all the handoffs for the base that have not landed, the returned and the shipped ones too. */
export function orderQueue<Item extends QueueEntry>(
  entries: Item[],
  { named, justReturned }: QueueFacts,
): OrderedQueue<Item> {
  const byAge = entries.toSorted((a, b) => Date.parse(a.handoff.createdAt) - Date.parse(b.handoff.createdAt));
  const byId = new Map(entries.map((entry) => [entry.handoff.id, entry]));
  const queue: OrderedQueue<Item> = { ready: [], waiting: [] };
  const isNamed = ({ handoff }: Item): boolean => named?.has(handoff.id) ?? false;
  const mayLand = (entry: Item): boolean =>
    !justReturned?.has(entry.handoff.id) &&
    (isNamed(entry) || entry.handoff.stage === 'handed-off' || entry.isApproved === true || entry.head !== undefined);
  /** For each entry that was visited, those that must land with it, itself last. Absent if it cannot land. */
  const groups = new Map<Item, Handoff[] | undefined>();

  function visit(entry: Item | undefined): Handoff[] | undefined {
    if (!entry || groups.has(entry) || !mayLand(entry)) return entry && groups.get(entry);
    groups.set(entry, undefined);
    const { handoff, commits, parents } = entry;
    // Git can tell a copy from new work only once the copy has landed.
    const groupOf = (one: Carried['parents'][number]): Handoff[] | undefined =>
      one.asCopy ? undefined : visit(byId.get(one.handoff?.id ?? ''));
    const behind = parents.find((one) => !groupOf(one));
    if (behind) {
      queue.waiting.push({ entry, behind });
      return undefined;
    }
    // On a shared branch an earlier handoff goes first if it can. If it cannot, this one may be the fix.
    const earlier = byAge.filter(
      (other) =>
        other.handoff.branch === handoff.branch &&
        other.handoff.commit !== handoff.commit &&
        commits.has(other.handoff.commit),
    );
    const after = [
      ...new Set([...parents.flatMap((one) => groupOf(one) ?? []), ...earlier.flatMap((other) => visit(other) ?? [])]),
    ];
    queue.ready.push({ ...entry, after });
    groups.set(entry, [...after, handoff]);
    return groups.get(entry);
  }

  for (const entry of byAge) if (!named || isNamed(entry)) visit(entry);
  return queue;
}

/** A request is opened on top of its parent's, and waits for the parent only to be merged. */
export function holdsUpRequest({ asCopy, handoff }: QueueEntry['parents'][number]): boolean {
  return asCopy === true || handoff?.stage !== 'shipped';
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
