import { posix } from 'node:path';
import { pathKey, tidyPath } from '../paths/paths.js';
import type { Decision, Relation, RelationType } from './decision.js';
import { idFromPath, idKey } from './files.js';

/** A relation with the records that its target may mean: one when it resolves. */
export interface Edge {
  from: Decision;
  relation: Relation;
  to: Decision[];
}

export interface Relationship {
  type: RelationType | 'needed-by';
  /** The other record's id, or the target as written when it does not resolve. */
  id: string;
  path?: string;
  resolution: 'valid' | 'ambiguous' | 'unresolved';
}

const INVERSE: Record<RelationType, Relationship['type']> = {
  supersedes: 'superseded-by',
  'superseded-by': 'supersedes',
  amends: 'amended-by',
  'amended-by': 'amends',
  'depends-on': 'needed-by',
};

export function groupBy<T>(items: readonly T[], keysOf: (item: T) => string[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}

/** Finds records by id, number, path, path within the folder, or file name. */
export function decisionFinder(decisions: readonly Decision[], directory = '.'): (name: string) => Decision[] {
  const byId = groupBy(decisions, ({ id }) => [idKey(id)]);
  const byFileId = groupBy(decisions, ({ path }) => [idKey(idFromPath(path))]);
  const byPath = groupBy(decisions, ({ path }) =>
    [path, posix.relative(`/${directory}`, `/${path}`), posix.basename(path), posix.parse(path).name].map((name) =>
      pathKey(name, true),
    ),
  );
  return (name) =>
    byId.get(idKey(name)) ?? byPath.get(pathKey(tidyPath(name.trim()), true)) ?? byFileId.get(idKey(name)) ?? [];
}

export function edgesOf(decisions: readonly Decision[]): Edge[] {
  const find = decisionFinder(decisions);
  const byPath = groupBy(decisions, ({ path }) => [pathKey(path, false)]);
  return decisions.flatMap((from) =>
    from.relations.map((relation) => {
      if (relation.by === 'link') return { from, relation, to: byPath.get(relation.target) ?? [] };
      const named = find(relation.target);
      // Subfolders may each number from 1, and then a number means the record next door.
      const near = named.filter(({ path }) => posix.dirname(path) === posix.dirname(from.path));
      return { from, relation, to: near.length > 0 ? near : named };
    }),
  );
}

export function resolved({ to }: Edge): Decision | undefined {
  return to.length === 1 ? to[0] : undefined;
}

/** What a record says of others, and what they say of it. */
export function relationshipsOf(decision: Decision, decisions: readonly Decision[]): Relationship[] {
  const found = edgesOf(decisions).flatMap((edge): Relationship[] => {
    const { from, relation, to } = edge;
    const other = resolved(edge);
    if (from !== decision) {
      if (other !== decision) return [];
      return [{ type: INVERSE[relation.type], id: from.id, path: from.path, resolution: 'valid' }];
    }
    if (other) return [{ type: relation.type, id: other.id, path: other.path, resolution: 'valid' }];
    return [{ type: relation.type, id: relation.target, resolution: to.length > 0 ? 'ambiguous' : 'unresolved' }];
  });
  return [...new Map(found.map((one) => [`${one.type} ${one.path ?? one.id}`, one])).values()];
}
