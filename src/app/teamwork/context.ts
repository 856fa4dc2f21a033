import { checkChoice } from '../../core/answers/arguments.js';
import type { Outcome } from '../../core/answers/violation.js';
import { CONTEXT_SECTIONS, type ContextEntry, type ContextSection } from '../../core/teamwork/context.js';
import { type ContextOutcome, type ContextWrite, contextKey, writeEntry } from '../../core/teamwork/context-rules.js';
import { audit } from '../audit.js';
import { asMember } from '../team/member.js';
import type { Workspace } from '../workspace.js';

export interface ListedEntry extends ContextEntry {
  section: ContextSection;
}

export interface ContextFilter {
  section?: ContextSection;
  key?: string;
}

/** With no check on the caller. */
export async function findContext({ store }: Workspace, filter: ContextFilter = {}): Promise<ListedEntry[]> {
  if (filter.section !== undefined) checkChoice('section', filter.section, CONTEXT_SECTIONS);
  const key = filter.key && contextKey(filter.key);
  const found: ListedEntry[] = [];
  for (const section of filter.section ? [filter.section] : CONTEXT_SECTIONS) {
    const { entries } = await store.context[section].read();
    for (const entry of entries) if (entry.value && (!key || entry.key === key)) found.push({ section, ...entry });
  }
  return found;
}

export function getContext(workspace: Workspace, filter?: ContextFilter): Promise<Outcome<{ entries: ListedEntry[] }>> {
  return asMember(workspace, 'read the context', async () => ({
    ok: true,
    entries: await findContext(workspace, filter),
  }));
}

/** A write that is based on an old version is refused, with the `current` entry. */
export async function setContext(workspace: Workspace, write: ContextWrite): Promise<ContextOutcome> {
  const { store, shell } = workspace;
  checkChoice('section', write.section, CONTEXT_SECTIONS);
  return asMember(workspace, 'set the context', async ({ name, actor }) => {
    const outcome = await store.context[write.section].update((state, now) =>
      writeEntry(state, write, { author: name, now, shell }),
    );
    if (outcome.ok) await audit(workspace, actor, { action: 'set the context', subjects: [write.section] });
    return outcome;
  });
}
