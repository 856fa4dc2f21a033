// How records refer to each other, and what is wrong with their chains of successors.
import { posix } from 'node:path';
import { groupBy } from '../base/collections.js';
import { pathKey, tidyPath } from '../base/paths.js';
import { type Decision, idFromPath, idKey, type RecordProblem, type Relation, type RelationType } from './decision.js';

const INVERSE: Record<RelationType, Relationship['type']> = {
  supersedes: 'superseded-by',
  'superseded-by': 'supersedes',
  amends: 'amended-by',
  'amended-by': 'amends',
  'depends-on': 'needed-by',
};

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

/** `declaredBy` is whichever of the two says so. */
interface Succession {
  old: Decision;
  next: Decision;
  declaredBy: Decision;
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

function successionsIn(edges: readonly Edge[]): Succession[] {
  return edges.flatMap((edge) => {
    const { from, relation } = edge;
    const other = resolved(edge);
    if (other && relation.type === 'supersedes') return [{ old: other, next: from, declaredBy: from }];
    if (other && relation.type === 'superseded-by') return [{ old: from, next: other, declaredBy: from }];
    return [];
  });
}

function leadsBack(start: Decision, byOld: Map<string, Succession[]>): boolean {
  const reached = new Set([start]);
  for (const decision of reached) {
    for (const { next } of byOld.get(decision.path) ?? []) {
      if (next === start && decision !== start) return true;
      reached.add(next);
    }
  }
  return false;
}

function faultsOf(old: Decision, successions: readonly Succession[], namesSuccessor: boolean): RecordProblem[] {
  const problems: RecordProblem[] = [];
  const report = (severity: RecordProblem['severity'], code: string, message: string, path = old.path): void => {
    problems.push({ code, severity, path, message });
  };
  if (old.status === 'superseded' && !namesSuccessor && successions.length === 0) {
    report('error', 'missing-successor', 'it is superseded, but names no record that replaces it');
  }
  for (const next of new Set(successions.map((succession) => succession.next))) {
    const says = (who: Decision): boolean => successions.some((one) => one.next === next && one.declaredBy === who);
    if (next === old) {
      report('error', 'self-supersession', 'it supersedes itself');
    } else if (old.status !== 'superseded') {
      // A proposal may say what it would replace.
      if (says(old) || next.status === 'accepted' || next.status === 'superseded') {
        report('error', 'supersession-mismatch', `${next.id} supersedes it, but its status is ${old.status}`);
      }
    } else if (!says(old)) {
      if (!namesSuccessor) report('warning', 'one-way-supersession', `it does not say that ${next.id} supersedes it`);
      else if (next.status === 'accepted') {
        report('error', 'supersession-mismatch', `${next.id} supersedes it, but it names another successor`);
      }
    } else if (next.status === 'proposed' || next.status === 'rejected') {
      report('warning', 'inactive-successor', `its successor ${next.id} is ${next.status}, so neither is in force`);
    } else if (!says(next)) {
      report('warning', 'one-way-supersession', `it does not say that it supersedes ${old.id}`, next.path);
    }
  }
  return problems;
}

export function supersessionProblems(decisions: readonly Decision[], edges: readonly Edge[]): RecordProblem[] {
  const byOld = groupBy(successionsIn(edges), ({ old }) => [old.path]);
  return decisions.flatMap((decision) => {
    const namesSuccessor = decision.relations.some(({ type }) => type === 'superseded-by');
    const problems = faultsOf(decision, byOld.get(decision.path) ?? [], namesSuccessor);
    if (leadsBack(decision, byOld)) {
      const message = 'its chain of successors leads back to it';
      problems.push({ code: 'supersession-cycle', severity: 'error', path: decision.path, message });
    }
    return problems;
  });
}
