import { z } from 'zod';
import { firstPage } from '../../base/limits.js';

export const REPLY_BYTES = 1024 * 1024;
/** A result is sent twice, as data and as JSON text, where escaping can double it. */
export const PAGE_BYTES = 300 * 1024;

export const offset = z.int().min(0).default(0).describe('nextOffset of the last page');

/** One page of a list under `name`, with the `total`, and a `nextOffset` while there is more. */
export function paged<T>(name: string, items: T[], from = 0, limit = Infinity): Record<string, unknown> {
  const page = firstPage(items.slice(from), { limit, maxBytes: PAGE_BYTES });
  const next = from + page.length;
  return { [name]: page, total: items.length, ...(next < items.length && { nextOffset: next }) };
}

/** Gives a function that cuts a list to one of so many `parts` of a page. */
export function partOfPage(parts: number, limit = Infinity): <T>(items: T[]) => T[] {
  return (items) => firstPage(items, { limit, maxBytes: PAGE_BYTES / parts });
}
