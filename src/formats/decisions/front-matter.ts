import { parseDocument } from 'yaml';
import { isFields } from '../fields.js';

export interface FrontMatter {
  /** By key, in lower case and without `-` or `_`. Every scalar is a string, so `0010` and `no` stay as typed. */
  fields: Map<string, unknown>;
  /** Why a key could not be read. */
  errors: Map<string, string>;
  /** The rest of the file, with blank lines in the front matter's place so that lines keep their numbers. */
  body: string;
}

function fieldKey(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, '');
}

/** Throws an error of one line. */
export function parseYaml(text: string): unknown {
  const document = parseDocument(text, { schema: 'failsafe', prettyErrors: false, logLevel: 'silent' });
  const [error] = document.errors;
  if (error) throw error;
  return document.toJS();
}

function readFields(yaml: string): Pick<FrontMatter, 'fields' | 'errors'> {
  const fields = new Map<string, unknown>();
  const errors = new Map<string, string>();
  const take = (text: string): void => {
    const table = parseYaml(text);
    for (const [key, value] of isFields(table) ? Object.entries(table) : []) {
      if (fields.has(fieldKey(key))) errors.set(fieldKey(key), 'the key is given twice');
      else fields.set(fieldKey(key), value);
    }
  };
  try {
    take(yaml);
  } catch {
    // Key by key, so that a stray colon in a title does not switch the record's rules off.
    for (const entry of yaml.split(/^(?=[\w-]+ *:)/m)) {
      try {
        take(entry);
      } catch (error) {
        errors.set(fieldKey(/^[\w-]*/.exec(entry)?.[0] ?? ''), (error as Error).message);
      }
    }
  }
  return { fields, errors };
}

/** `text` has `\n` line ends. */
export function splitFrontMatter(text: string): FrontMatter {
  const lines = text.split('\n');
  const first = lines.findIndex((line) => line.trim() !== '');
  const none = { fields: new Map(), errors: new Map(), body: text };
  if (lines[first]?.trim() !== '---') return none;
  const end = lines.findIndex((line, at) => at > first && ['---', '...'].includes(line.trimEnd()));
  if (end < 0) return none;
  const yaml = lines.slice(first + 1, end).join('\n');
  // Two rules with prose between them are no front matter.
  if (yaml.trim() && !/^[ \t"']*[\w-]+["' ]*:/m.test(yaml)) return none;
  return { ...readFields(yaml), body: '\n'.repeat(end + 1) + lines.slice(end + 1).join('\n') };
}
