// Reads all that a store holds, and puts it into another.
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { STORE_LINK } from '../base/paths.js';
import { homeOf, type Repository } from '../git/repository.js';
import type { Policy } from '../policy/policy-rules.js';
import { type Dated, withArchived } from '../records/archive.js';
import { type CollectionSpec, collectionSpecs } from '../records/catalogue.js';
import { type Contents, type Lists, lackingFrom } from '../records/contents.js';
import { upgradedTask } from '../records/version-1.js';
import { Archive } from './archive.js';
import { storeFolder } from './open.js';
import { type AnyState, collectionIn, type StoreData } from './store.js';

interface Writing {
  /** What the store held a moment ago. */
  held: Contents;
  /** Called with each list under its lock, just before it is replaced, and throws to stop the import. */
  admit(current: Lists): void;
  clearMail: boolean;
}

/** What a file store holds. The registry is copied last, since with it the store counts as made. */
const PARTS = [
  'messages',
  'context',
  'review',
  'collections',
  'archive',
  'audit',
  'presence',
  '.gitignore',
  'registry',
];

/** A collection's lists as an export holds them. */
function listsOf({ lists, section }: CollectionSpec, state: AnyState, now: number): Lists {
  const items = (name: string): object[] =>
    (state[name] as object[]).filter((item) => lists[name]?.isLive?.(item, now) ?? true);
  if (section) return { context: items('entries').map((entry) => ({ section, ...entry })) };
  return Object.fromEntries(Object.keys(lists).map((name) => [name, items(name)]));
}

function stateFrom({ lists, section }: CollectionSpec, work: Lists): Lists {
  if (!section) return Object.fromEntries(Object.keys(lists).map((name) => [name, work[name] ?? []]));
  const entries = (work.context as AnyState[]).filter((entry) => entry.section === section);
  return { entries: entries.map(({ section: _, ...entry }) => entry) };
}

export async function readWork(store: StoreData): Promise<Contents['work']> {
  const [work, now] = [{} as Contents['work'], await store.now()];
  for (const spec of collectionSpecs()) {
    // The archive is read second, since an item is in it before it leaves the list.
    const [state, archive] = [{ ...(await collectionIn(store, spec).read()) }, Archive.of(store, spec)];
    if (archive) {
      const { name, keyOf, rules } = archive;
      state[name] = withArchived(state[name] as Dated[], await archive.read(), keyOf, rules.order);
    }
    const lists = listsOf(spec, state, now);
    for (const [name, items] of Object.entries(lists)) work[name] = [...(work[name] ?? []), ...items];
  }
  // The archive keeps each task as the version that put it there wrote it.
  return Object.assign(work, { tasks: work.tasks.map(upgradedTask), messages: await store.mail.everything() });
}

/** `declared` are the config's agents, which can have a heartbeat and no record. */
export async function readContents(store: StoreData, declared: string[]): Promise<Contents> {
  const [work, lastSeen] = [await readWork(store), await store.presence.read()];
  const bundles: Contents['bundles'] = new Map();
  for (const { id } of work.handoffs) {
    const bundle = await store.bundles.get(id);
    if (bundle) bundles.set(id, bundle);
  }
  const heartbeats = [...new Set([...work.agents.map(({ id }) => id), ...declared])].flatMap((agentId) => {
    const at = lastSeen(agentId);
    return at ? [{ agentId, at }] : [];
  });
  const [{ adminTokenHash }, { sequence }] = [await store.agents.read(), await store.claims.read()];
  const activity = { heartbeats, audit: await store.audit.recent(Infinity) };
  return { adminTokenHash, claimSequence: Math.max(0, Math.ceil(sequence)), work, activity, bundles };
}

/** A second run finishes an interrupted import. The agents go last, so that none works on half of the data. */
export async function writeContents(store: StoreData, contents: Contents, writing: Writing): Promise<void> {
  const { held, admit, clearMail } = writing;
  const { work, activity, bundles } = contents;
  await store.audit.load(lackingFrom(held.activity.audit, activity.audit));
  if (clearMail) await store.mail.clear();
  await store.mail.load(work.messages);
  for (const [id, bundle] of bundles) await store.bundles.put(id, bundle);
  const lastSeen = await store.presence.read();
  for (const { agentId, at } of activity.heartbeats) {
    if (at > (lastSeen(agentId) ?? '')) await store.presence.touch(agentId, at);
  }
  const highest = work.claims.reduce((most, { sequence }) => Math.max(most, sequence), contents.claimSequence);
  for (const spec of collectionSpecs().reverse()) {
    const [lists, archive] = [stateFrom(spec, work), Archive.of(store, spec)];
    if (archive) lists[archive.name] = await archive.replace(lists[archive.name] as Dated[]);
    await collectionIn(store, spec).update((before, now) => {
      admit(listsOf(spec, before, now));
      const state: AnyState = { ...before, ...lists };
      if (spec.name === 'claims') state.sequence = Math.max(before.sequence as number, highest);
      if (spec.name === 'agents') state.adminTokenHash ??= contents.adminTokenHash;
      return { state, result: undefined };
    });
  }
  for (const id of held.bundles.keys()) if (!bundles.has(id)) await store.bundles.remove(id);
}

/**
 * Agents, claims and mail can be stored before a policy says where, and even before `git init`. Copies such a store to
 * where the first policy keeps its files, unless one is there already. Returns what to tell the user.
 */
export function adoptEarlyStore(repository: Repository, settings: Policy['store']): string[] {
  const isStore = (folder: string): boolean => existsSync(join(folder, 'registry'));
  const early = [homeOf(repository), join(repository.mainRoot, STORE_LINK)].find(isStore);
  const target = storeFolder(repository, settings);
  if (!early) return [];
  if (settings.postgres) return [`the agents and claims in ${early} are not in the database`];
  if (isStore(target)) return [];
  for (const part of PARTS.filter((name) => existsSync(join(early, name)))) {
    cpSync(join(early, part), join(target, part), { recursive: true });
  }
  return [`the store that was in use is copied from ${early} to ${target}`];
}
