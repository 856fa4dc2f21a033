// Everything that a store holds, as plain lists, and how two such compare.
import { CATALOGUE, type List, list } from './catalogue.js';
import type { Claim } from './claims.js';
import { MESSAGE, type Message } from './messages.js';
import { Misfit, misfit, oneOf, part, record, type Shape, time } from './shape.js';
import { CONTEXT_ENTRY, CONTEXT_SECTIONS } from './tasks.js';
import { type AgentRecord, AUDIT_ENTRY, type AuditEntry, agentId } from './team.js';
import type { WorkRecords } from './version-1.js';

/** By their names in an export. */
export type Lists = Record<string, object[]>;

export interface Contents {
  adminTokenHash?: string;
  claimSequence: number;
  /** The team's work: the lists of the catalogue, shared context and mail. */
  work: Lists & { agents: AgentRecord[]; claims: Claim[]; messages: Message[] } & WorkRecords;
  /** These only ever gain from an import. */
  activity: { heartbeats: { agentId: string; at: string }[]; audit: AuditEntry[] };
  /** By the id of their handoff. */
  bundles: Map<string, Uint8Array>;
}

export type Counts = Record<string, number>;

/** Every list of an export. Those with a key are work, and the others activity. */
export function listKinds(): Map<string, Pick<List, 'shape'> & Partial<List>> {
  const context = { section: oneOf(CONTEXT_SECTIONS), ...CONTEXT_ENTRY };
  return new Map([
    ...Object.values(CATALOGUE).flatMap(({ lists }) => Object.entries<List>(lists)),
    ...Object.entries<Pick<List, 'shape'> & Partial<List>>({
      context: list(context, ({ section, key }) => `${section} ${key}`, {
        nouns: ['context entry', 'context entries'],
      }),
      messages: list(MESSAGE, ({ recipientId, id }) => `${recipientId} ${id}`),
      heartbeats: { shape: record({ agentId, at: time }) },
      audit: { shape: record(AUDIT_ENTRY), nouns: ['audit entry', 'audit entries'] },
    }),
  ]);
}

/** Returns a function that takes each record of one store in turn, and throws a `Misfit` if it cannot be imported. */
export function recordChecker(shapes: Record<string, Shape<object>> = {}): (name: string, value: unknown) => object {
  const [kinds, keys] = [listKinds(), new Set<string>()];
  return (name, value) => {
    const { shape, keyOf } = kinds.get(name) ?? misfit(`there is no kind of record \`${name.slice(0, 40)}\``);
    const item = part(name, shapes[name] ?? shape, value, true);
    const key = keyOf && `${name} ${keyOf(item)}`;
    if (key && keys.has(key)) misfit(`an earlier line has the same one of the \`${name}\``);
    if (key) keys.add(key);
    return item;
  };
}

/** What an import would say of the first of these records that it refuses. */
export function importProblem(lists: Lists): string | undefined {
  const check = recordChecker();
  for (const [name, items] of Object.entries(lists)) {
    for (const [at, item] of items.entries()) {
      try {
        check(name, item);
      } catch (error) {
        if (!(error instanceof Misfit)) throw error;
        return `an import would refuse record ${at + 1} of the store's \`${name}\`: ${error.message}`;
      }
    }
  }
  return undefined;
}

/** The same for equal values, whichever store put their fields in which order. */
function fingerprint(item: unknown): string {
  return JSON.stringify(item, (_key, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

/** The items that `others` lacks. Each of `others` matches only once, since a log may say the same thing twice. */
export function lackingFrom<Item>(others: Item[], items: Item[]): Item[] {
  if (others.length === 0 || items.length === 0) return items;
  const left = new Map<string, number>();
  for (const print of others.map(fingerprint)) left.set(print, (left.get(print) ?? 0) + 1);
  return items.filter((item) => {
    const print = fingerprint(item);
    const count = left.get(print) ?? 0;
    left.set(print, count - 1);
    return count <= 0;
  });
}

/** How much of the work in `held` would be gone or changed if `incoming` took its place. Empty lists are left out. */
export function losses(held: Lists, incoming: Lists): Counts {
  const lost = Object.entries(held).map(([name, items]) => [name, lackingFrom(incoming[name] ?? [], items).length]);
  return Object.fromEntries(lost.filter(([, count]) => count !== 0));
}

export function countsOf({ work, activity, bundles }: Contents): Counts {
  const lists = Object.entries(work).map(([name, items]) => [name, items.length]);
  return { ...Object.fromEntries(lists), audit: activity.audit.length, bundles: bundles.size };
}

/** Such as `3 agents, 1 claim`. */
export function countsText(counts: Counts): string {
  const nounsOf = (name: string): string[] => listKinds().get(name)?.nouns ?? [name.slice(0, -1), name];
  const parts = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${count} ${nounsOf(name)[count === 1 ? 0 : 1]}`);
  return parts.join(', ') || 'nothing';
}
