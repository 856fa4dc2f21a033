import type { Decision, Problem } from './decision.js';
import { type Edge, groupBy, resolved } from './relations.js';

/** `declaredBy` is whichever of the two says so. */
interface Succession {
  old: Decision;
  next: Decision;
  declaredBy: Decision;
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

function faultsOf(old: Decision, successions: readonly Succession[], namesSuccessor: boolean): Problem[] {
  const problems: Problem[] = [];
  const report = (severity: Problem['severity'], code: string, message: string, path = old.path): void => {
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

export function supersessionProblems(decisions: readonly Decision[], edges: readonly Edge[]): Problem[] {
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
