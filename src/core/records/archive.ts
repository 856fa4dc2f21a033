// What a list has finished with goes to its archive: pages that are read only when someone asks for an old item.

export interface Dated {
  updatedAt: string;
}

/** Declared with a list of the catalogue. */
export interface Archiving<Item = Dated> {
  /** The items to move now. Usually none, and then many at once. */
  due(items: Item[]): Item[];
  /** The page that holds the item with this key, if any does. */
  pageOf(key: string): number;
  /** The order of a listing that has both kinds. By default the archived come first. */
  order?(a: Item, b: Item): number;
}

/** All but the `kept` that changed last. */
export function leastRecent<Item extends Dated>(items: Item[], kept: number): Item[] {
  const oldestFirst = [...items].sort((a, b) => Date.parse(a.updatedAt) - Date.parse(b.updatedAt));
  return oldestFirst.slice(0, Math.max(0, items.length - kept));
}

/** A page with these items too. A writer that was held up must not put an older copy over a newer one. */
export function pageWith<Item extends Dated>(page: Item[], items: Item[], keyOf: (item: Item) => string): Item[] {
  const byKey = new Map(page.map((item) => [keyOf(item), item]));
  for (const item of items) {
    const held = byKey.get(keyOf(item));
    if (!held || Date.parse(held.updatedAt) <= Date.parse(item.updatedAt)) byKey.set(keyOf(item), item);
  }
  return [...byKey.values()];
}

/** An item can be in both, and then the list's is the one that counts. */
export function withArchived<Item>(
  items: Item[],
  archived: Item[],
  keyOf: (item: Item) => string,
  order?: (a: Item, b: Item) => number,
): Item[] {
  if (archived.length === 0) return items;
  const keys = new Set(items.map(keyOf));
  const all = [...archived.filter((item) => !keys.has(keyOf(item))), ...items];
  return order ? all.sort(order) : all;
}
