// The keys of front matter that tie a record to code.
import { clip, type Decision, type ForbidRule, type RecordFault } from '../../core/decisions/decision.js';
import { tidyPath } from '../../core/paths/paths.js';
import { patternFault } from '../../core/paths/patterns.js';
import { isFields } from '../fields.js';
import type { FrontMatter } from './front-matter.js';

const MOST_ENTRIES = 1000;
const MOST_CHARACTERS = 1000;
const RULE_KEYS = { governs: 'governs', files: 'governs', affects: 'governs', forbid: 'forbid' } as const;
const NEAR_MISSES = { govern: 'governs', governed: 'governs', forbids: 'forbid', forbidden: 'forbid' } as const;

export function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null || value === '' ? [] : [value];
}

/** Why a value cannot say what a record governs, if it cannot. */
export function governsFault(value: unknown): string | undefined {
  if (typeof value !== 'string') return 'each entry must be a folder, file or glob, in quotes';
  if (value.length > MOST_CHARACTERS) return 'a pattern may hold 1,000 characters';
  // Each would be taken as part of a name, and the pattern would match nothing.
  const mistyped =
    (/^[“”‘’]/.test(value) && 'it is in curly quotes') ||
    (/, |\*,/.test(value.replace(/\{.*\}/, '')) && 'write several patterns as a list');
  const fault = patternFault(value) ?? mistyped;
  return fault ? `\`${clip(value, 80)}\` cannot be used: ${fault}` : undefined;
}

/** A rule, or why the value is none. */
function forbidRule(value: unknown): ForbidRule | string {
  const { text, message = '', ...others } = isFields(value) ? value : { text: value, message: '' };
  if (typeof text !== 'string' || text.trim() === '') return 'each entry needs a `text`, in quotes';
  if (typeof message !== 'string') return 'a `message` must be text';
  // In `{ text: x, message: Stop, think. }` YAML reads what follows the comma as a key with no value.
  const unknown = Object.keys(others).find((key) => others[key] || !message);
  if (unknown) return `\`${clip(unknown, 40)}\` is no key of a rule: use \`text\` and \`message\`, in quotes`;
  const line = text.replace(/\n$/, '');
  if (/[^\P{Cc}\t]/u.test(line)) return "a `text` must be one line: put one with a backslash in 'single quotes'";
  if (/^“.*”$/.test(line)) return 'a `text` is in curly quotes';
  if (line.length > MOST_CHARACTERS) return 'a `text` may hold 1,000 characters';
  return { text: line, message: clip([message, ...Object.keys(others)].join(', '), 300) };
}

/** adrkit's `affects` also lists packages, APIs and the like, which are no paths. */
function affectedPaths(entries: unknown[]): unknown[] {
  return entries.flatMap((entry) =>
    isFields(entry) && entry.type === 'path' && entry.negate !== 'true' ? [entry.pattern] : [],
  );
}

export function readRules({ fields, errors, body }: FrontMatter): Pick<Decision, 'governs' | 'forbid' | 'faults'> {
  const governs = new Set<string>();
  const forbid: ForbidRule[] = [];
  const faults: RecordFault[] = [];
  for (const [key, part] of Object.entries(RULE_KEYS)) {
    const report = (message: string): void => {
      faults.push({ part, message: `\`${key}\`: ${clip(message, 300)}` });
    };
    const error = errors.get(key);
    if (error) report(`not valid YAML: ${error}`);
    const entries = listOf(fields.get(key));
    if (entries.length > MOST_ENTRIES) report('it may hold 1,000 entries');
    for (const entry of (key === 'affects' ? affectedPaths(entries) : entries).slice(0, MOST_ENTRIES)) {
      const read = part === 'forbid' ? forbidRule(entry) : governsFault(entry);
      if (typeof read === 'string') report(read);
      else if (read) forbid.push(read);
      else governs.add(tidyPath(String(entry).trim()));
    }
  }
  for (const [typed, part] of Object.entries(NEAR_MISSES)) {
    if (fields.has(typed)) faults.push({ part, message: `\`${typed}\` is not read: write \`${part}\`` });
  }
  // Rules in a block that is not closed, or not at the top, would otherwise be taken for prose.
  const prose = body.split(/^ {0,3}(?:```|~~~)/m).filter((_, at) => at % 2 === 0);
  if (fields.size === 0 && prose.some((text) => /^---/m.test(text) && /^forbid:/m.test(text))) {
    faults.push({ part: 'record', message: 'its front matter must open the file, between two `---` lines' });
  }
  return { governs: [...governs], forbid, faults };
}
