// From what a use case gives to what a client gets.
import { stripVTControlCharacters } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { asFailure, Failure } from '../../base/failure.js';
import { firstPage, jsonBytes } from '../../base/limits.js';
import type { CallerShell } from '../../base/refusal.js';
import { type Outcome, VIOLATIONS_SHOWN } from '../../base/refusal.js';
import { withProgram } from '../../base/terminal.js';
import { clipped } from '../../base/text.js';
import { failureText, refusalText } from '../../team/wording.js';
import { PAGE_BYTES, REPLY_BYTES } from './paging.js';

const LONGEST_FAILURE = 8000;
const ENVELOPE_BYTES = 1024;
const SHORTEST_SECRET = 8;

export interface Wording {
  shell: CallerShell;
  /** Tokens that the call or the server holds. A caller may have put one where a name belongs. */
  secrets: (string | undefined)[];
  /** What rides on the result, such as the line on unread mail. */
  notice?: string;
}

function hiding(text: string, { secrets }: Wording): string {
  const long = secrets.filter((secret): secret is string => (secret?.length ?? 0) >= SHORTEST_SECRET);
  return long.reduce((rest, secret) => rest.replaceAll(secret, '<token>'), text);
}

function errorResult(text: string, fields: object, wording: Wording): CallToolResult {
  const { notice } = wording;
  const hide = (_key: string, value: unknown): unknown => (typeof value === 'string' ? hiding(value, wording) : value);
  return {
    isError: true,
    content: [{ type: 'text', text: hiding(stripVTControlCharacters(text) + (notice ? `\n${notice}` : ''), wording) }],
    structuredContent: JSON.parse(JSON.stringify({ ...fields, notice }, hide)),
  };
}

/** With no stack, and nothing that has the form of a token. */
export function plainFailure(error: unknown, shell: CallerShell): Failure {
  const { kind, message, help } = asFailure(error);
  const plain = (text: string): string => clipped(text, LONGEST_FAILURE).replace(/\b[0-9a-f]{32}\b/gi, '<token>');
  return new Failure(kind, plain(message), help && plain(withProgram(help, shell)));
}

export function failureResult(error: unknown, wording: Wording): CallToolResult {
  const failure = plainFailure(error, wording.shell);
  const { kind, message, help } = failure;
  return errorResult(failureText(failure), { error: { kind, message, help } }, wording);
}

function resultOf(tool: string, outcome: Outcome<object>, wording: Wording): CallToolResult {
  const { ok: _, ...fields } = outcome;
  if (outcome.ok) {
    const structuredContent = wording.notice ? { ...fields, notice: wording.notice } : fields;
    return { content: [{ type: 'text', text: JSON.stringify(structuredContent) }], structuredContent };
  }
  const { violations: all, ok: __, ...rest } = outcome;
  const violations = firstPage(all, { limit: VIOLATIONS_SHOWN, maxBytes: PAGE_BYTES / 2 });
  const more = all.length > violations.length ? { moreViolations: all.length - violations.length } : {};
  const extra = JSON.stringify({ ...rest, ...more });
  const text = refusalText(`${tool} was refused`, violations) + (extra === '{}' ? '' : `\n${extra}`);
  return errorResult(text, { violations, ...rest, ...more }, wording);
}

export function toolResult(tool: string, outcome: Outcome<object>, wording: Wording): CallToolResult {
  const result = resultOf(tool, outcome, wording);
  if (jsonBytes(result) <= REPLY_BYTES - ENVELOPE_BYTES) return result;
  const message = `${tool} ${outcome.ok ? 'ran' : 'was refused'}, but its reply is over the limit of 1 MiB`;
  return failureResult(new Failure('usage', message, 'ask for less, or use the command line'), wording);
}
