// Writing an entry of the shared context, unless another writer got there first.
import { badArgument } from '../base/failure.js';
import { type CallerShell, type Refusal, remedy, shellWord } from '../base/refusal.js';
import { checkText, quoted, timestamp } from '../base/text.js';
import type { ContextEntry, ContextSection, ContextState } from '../records/tasks.js';

export interface ContextWrite {
  section: ContextSection;
  key: string;
  /** Empty removes the entry. */
  value: string;
  /** The version that the writer read. None, or 0, says that there is no such entry yet. */
  baseVersion?: number;
}

export type ContextOutcome = { ok: true; entry: ContextEntry } | (Refusal & { current?: ContextEntry });

export function contextKey(typed: string): string {
  return typed.trim().normalize('NFC');
}

export function writeEntry(
  { entries }: ContextState,
  { section, value, baseVersion = 0, ...write }: ContextWrite,
  { author, now, shell }: { author: string; now: number; shell: CallerShell },
): { state?: ContextState; result: ContextOutcome } {
  checkText('key', write.key, 'titleBytes');
  const key = contextKey(write.key);
  if (key === '') throw badArgument('key', 'is empty');
  checkText('value', value, 'textBytes');
  const stored = entries.find((entry) => entry.key === key);
  const current = stored?.value ? stored : undefined;
  if (baseVersion !== (current?.version ?? 0) && baseVersion !== stored?.version) {
    const is = current ? `is at version ${current.version}, by \`${current.author}\`` : 'does not exist';
    const based = baseVersion > 0 ? `is based on version ${baseVersion}` : 'names no version';
    const note = current ? `merge, then write with base version ${current.version}` : 'write with no base version';
    const command = `context get ${section}${current ? ` ${key.startsWith('-') ? '-- ' : ''}${shellWord(key)}` : ''}`;
    const violation = {
      rule: 'stale-version' as const,
      reason: `${quoted(key)} in ${section} ${is}, and this write ${based}`,
      remedy: remedy(shell, command, { tool: 'get_context', note }),
    };
    return { result: { ok: false, violations: [violation], current } };
  }
  if (value === '' && !current)
    throw badArgument('value', `is empty, and there is no ${quoted(key)} in ${section} to remove`);
  const entry = { key, value, author, version: (stored?.version ?? 0) + 1, updatedAt: timestamp(now) };
  const next = stored ? entries.map((each) => (each === stored ? entry : each)) : [...entries, entry];
  return { state: { entries: next }, result: { ok: true, entry } };
}
