// Turns an outcome or a failure into a reply that fits the size limit and shows no token.

import { stripVTControlCharacters } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { asFailure, Failure } from '../../base/failure.js';
import { firstPage, jsonBytes } from '../../base/limits.js';
import { type CallerShell, type Outcome, VIOLATIONS_SHOWN } from '../../base/refusal.js';
import { withProgram } from '../../base/terminal.js';
import { clipped } from '../../base/text.js';
import { failureText, refusalText } from '../../team/wording.js';

const LONGEST_FAILURE = 8000;
const ENVELOPE_BYTES = 1024;
const SHORTEST_SECRET = 8;
const REPLY_BYTES = 1024 * 1024;
/** A result is sent twice, as data and as JSON text, where escaping can double it. */
export const PAGE_BYTES = 300 * 1024;

export const offset = z.int().min(0).default(0).describe('nextOffset of the last page');

interface ResultContext {
  shell: CallerShell;
  /** Tokens that the call or the server holds. A caller may have put one where a name belongs. */
  secrets: (string | undefined)[];
  /** What rides on the result, such as the line on unread mail. */
  notice?: string;
}

/** A page of a list under `name`, with the `total`, and a `nextOffset` while there is more. */
export function paged<T>(name: string, items: T[], from = 0, limit = Infinity): Record<string, unknown> {
  const page = firstPage(items.slice(from), { limit, maxBytes: PAGE_BYTES });
  const next = from + page.length;
  return { [name]: page, total: items.length, ...(next < items.length && { nextOffset: next }) };
}

/** Returns a function that cuts a list to one of so many `parts` of a page. */
export function partOfPage(parts: number, limit = Infinity): <T>(items: T[]) => T[] {
  return (items) => firstPage(items, { limit, maxBytes: PAGE_BYTES / parts });
}

function hiding(text: string, { secrets }: ResultContext): string {
  const long = secrets.filter((secret): secret is string => (secret?.length ?? 0) >= SHORTEST_SECRET);
  return long.reduce((rest, secret) => rest.replaceAll(secret, '<token>'), text);
}

function errorResult(text: string, fields: object, wording: ResultContext): CallToolResult {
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

export function failureResult(error: unknown, wording: ResultContext): CallToolResult {
  const failure = plainFailure(error, wording.shell);
  const { kind, message, help } = failure;
  return errorResult(failureText(failure), { error: { kind, message, help } }, wording);
}

function resultOf(tool: string, outcome: Outcome<object>, wording: ResultContext): CallToolResult {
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

export function toolResult(tool: string, outcome: Outcome<object>, wording: ResultContext): CallToolResult {
  const result = resultOf(tool, outcome, wording);
  if (jsonBytes(result) <= REPLY_BYTES - ENVELOPE_BYTES) return result;
  const message = `${tool} ${outcome.ok ? 'ran' : 'was refused'}, but its reply is over the limit of 1 MiB`;
  return failureResult(new Failure('usage', message, 'ask for less, or use the command line'), wording);
}
