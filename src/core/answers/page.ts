/** How much of a list one answer may hold. */
export interface PageSize {
  limit: number;
  /** Of the items as JSON. The first item is given whatever its size, so that a reader always gets on. */
  maxBytes?: number;
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** The first items that fit. It draws no more from `items` than it must. */
export function firstPage<T>(items: Iterable<T>, { limit, maxBytes = Infinity }: PageSize): T[] {
  const page: T[] = [];
  let bytes = 0;
  for (const item of limit > 0 ? items : []) {
    if (maxBytes < Infinity) bytes += jsonBytes(item);
    if (bytes > maxBytes && page.length > 0) break;
    if (page.push(item) >= limit) break;
  }
  return page;
}
