// Everything that a store holds, as plain lists, and how two such compare.

import type { Claim } from '../claims/claim-index.js';
import type { Handoff } from '../handoff/handoff.js';
import type { Message } from '../mail/messages.js';
import type { Attempts, Waiver } from '../review/attempts.js';
import type { AgentRecord } from '../team/agents.js';
import type { ContextEntry, ContextSection } from '../teamwork/context.js';
import type { Task } from '../teamwork/tasks.js';
import type { AuditEntry } from './audit.js';

export interface Items {
  agents: AgentRecord;
  claims: Claim;
  tasks: Task;
  context: ContextEntry & { section: ContextSection };
  messages: Message;
  attempts: Attempts;
  waivers: Waiver;
  handoffs: Handoff;
  heartbeats: { agentId: string; at: string };
  audit: AuditEntry;
}

export type ListName = keyof Items;
export type Lists = { [Name in ListName]: Items[Name][] };

export interface Contents extends Lists {
  adminTokenHash?: string;
  claimSequence: number;
  /** By the id of their handoff. */
  bundles: Map<string, Uint8Array>;
}

/** The lists that are the team's work. Heartbeats and the audit log only ever gain from an import. */
export type WorkName = Exclude<ListName, 'heartbeats' | 'audit'>;

/** What no two items of a list share. */
export const KEYS: { [Name in WorkName]: (item: Items[Name]) => string } = {
  agents: ({ id }) => id,
  claims: ({ sequence }) => String(sequence),
  tasks: ({ id }) => id,
  context: ({ section, key }) => `${section} ${key}`,
  messages: ({ recipientId, id }) => `${recipientId} ${id}`,
  attempts: ({ agentId, branch }) => `${agentId} ${branch}`,
  waivers: ({ finding }) => finding.id,
  handoffs: ({ id }) => id,
};

const WORK = Object.keys(KEYS) as WorkName[];

/** The same for equal values, whichever store put their fields in which order. */
function fingerprint(item: unknown): string {
  return JSON.stringify(item, (_key, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

/** The items that `others` has no equal of. An equal one counts once, since a log may say the same thing twice. */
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

export type Counts = Partial<Record<ListName | 'bundles', number>>;

/** How much of the work in `held` would be gone or changed if `incoming` took its place. Empty lists are left out. */
export function losses(held: Partial<Lists>, incoming: Partial<Lists>): Counts {
  const lost = WORK.map((name) => [name, lackingFrom<unknown>(incoming[name] ?? [], held[name] ?? []).length]);
  return Object.fromEntries(lost.filter(([, count]) => count !== 0));
}

export function countsOf(contents: Contents): Counts {
  const lists = [...WORK, 'audit' as const].map((name) => [name, contents[name].length]);
  return { ...Object.fromEntries(lists), bundles: contents.bundles.size };
}

const NOUNS: Record<string, [one: string, many: string]> = {
  context: ['context entry', 'context entries'],
  attempts: ['failed review', 'failed reviews'],
  audit: ['audit entry', 'audit entries'],
};

/** Such as `3 agents, 1 claim`. */
export function countsText(counts: Counts): string {
  const parts = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${count} ${(NOUNS[name] ?? [name.slice(0, -1), name])[count === 1 ? 0 : 1]}`);
  return parts.join(', ') || 'nothing';
}
