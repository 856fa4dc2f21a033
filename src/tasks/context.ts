// Reads and writes the shared context, archived entries too.
import type { Outcome } from '../base/refusal.js';
import { mayHaveArchive, withArchived } from '../records/archive.js';
import { CONTEXT_SECTIONS, type ContextEntry, type ContextSection } from '../records/tasks.js';
import { archived } from '../store/archive.js';
import type { StoreData } from '../store/store.js';
import { audit, type Member } from '../team/caller.js';
import { actorName } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { type ContextOutcome, type ContextWrite, contextKey, writeEntry } from './context-rules.js';

export interface ListedEntry extends ContextEntry {
  section: ContextSection;
}

interface ContextFilter {
  section?: ContextSection;
  key?: string;
}

const keyOf = ({ key }: ContextEntry): string => key;

/** A section's entries, with its archive's entry for `key`, or else with all of them. */
async function entriesIn(store: StoreData, section: ContextSection, key?: string): Promise<ContextEntry[]> {
  const { entries } = await store.context[section].read();
  if (!mayHaveArchive(entries) || entries.some((entry) => entry.key === key)) return entries;
  return withArchived(entries, await archived(store, `context/${section}`, key ? [key] : undefined), keyOf);
}

/** The archive is searched only for a `key`, or with `whole`. */
export async function findContext(
  { store }: Workspace,
  filter: ContextFilter = {},
  whole = false,
): Promise<ListedEntry[]> {
  const key = filter.key && contextKey(filter.key);
  const found: ListedEntry[] = [];
  for (const section of filter.section ? [filter.section] : CONTEXT_SECTIONS) {
    const entries = key || whole ? await entriesIn(store, section, key) : (await store.context[section].read()).entries;
    for (const entry of entries) if (entry.value && (!key || entry.key === key)) found.push({ section, ...entry });
  }
  return found;
}

export async function getContext(
  workspace: Workspace,
  filter?: ContextFilter,
): Promise<Outcome<{ entries: ListedEntry[] }>> {
  return { ok: true, entries: await findContext(workspace, filter, true) };
}

/** A write that is based on an old version is refused, with the `current` entry. */
export async function setContext(workspace: Workspace, actor: Member, write: ContextWrite): Promise<ContextOutcome> {
  const { store, shell } = workspace;
  const key = contextKey(write.key);
  const known = key ? (await entriesIn(store, write.section, key)).filter((entry) => entry.key === key) : [];
  const outcome = await store.context[write.section].update(({ entries }, now) =>
    writeEntry({ entries: withArchived(entries, known, keyOf) }, write, { author: actorName(actor), now, shell }),
  );
  if (outcome.ok) await audit(workspace, actor, { action: 'set the context', subjects: [write.section] });
  return outcome;
}
