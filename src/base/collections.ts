// Helpers for plain objects, lists and graphs.

/** A parsed JSON object, YAML map or TOML table. */
export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Anything but an object has no fields. */
export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

export function groupBy<T, Key = string>(items: readonly T[], keysOf: (item: T) => Key[]): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}

/** The commits that `tip` reaches within a graph from each commit to its parents. */
export function reachedFrom(parentsOf: ReadonlyMap<string, string[]>, tip: string): Set<string> {
  const reached = new Set(parentsOf.has(tip) ? [tip] : []);
  for (const commit of reached) {
    for (const parent of parentsOf.get(commit) ?? []) if (parentsOf.has(parent)) reached.add(parent);
  }
  return reached;
}

/** Own keys only: `constructor` is a valid id. */
export function entry<T>(table: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}
