// What is wrong with a set of records, and the verdict on a change.
import { posix } from 'node:path';
import { groupBy } from '../base/collections.js';
import { counted } from '../base/text.js';
import { type Decision, type DecisionSet, type FaultPart, faultIn, idKey, type RecordProblem } from './decision.js';
import { type Edge, edgesOf, resolved, supersessionProblems } from './relation-rules.js';

const FAULT_CODES: Record<FaultPart, string> = {
  record: 'unreadable-record',
  governs: 'bad-rule',
  forbid: 'bad-rule',
  other: 'malformed-record',
};

interface ValidationFacts {
  /** Whether a path is there, in the repository. */
  exists: (path: string) => boolean;
  matchesSomeFile: (pattern: string) => boolean;
}

export interface VerifyVerdict {
  outcome: VerifyOutcome;
  reason: string;
}

export function faultProblems({ path, faults }: Decision): RecordProblem[] {
  return faults.map(({ part, message }) => ({ code: FAULT_CODES[part], severity: 'error', path, message }));
}

function ownProblems(decision: Decision, facts: ValidationFacts): RecordProblem[] {
  const { path, status, rawStatus } = decision;
  const problems = faultProblems(decision);
  if (faultIn(decision, 'record')) return problems;
  const warn = (code: string, message: string): void => {
    problems.push({ code, severity: 'warning', path, message });
  };
  if (status === 'unknown' && rawStatus) warn('unknown-status', `the status \`${rawStatus}\` is not one that is known`);
  else if (status === 'unknown' && decision.forbid.length > 0) {
    warn('unknown-status', 'it has no status, so its `forbid` rules are not enforced');
  }
  for (const pattern of status === 'accepted' ? decision.governs : []) {
    if (!facts.matchesSomeFile(pattern)) warn('unmatched-pattern', `\`${pattern}\` matches no file`);
  }
  for (const { target, line } of decision.links) {
    const outside = target.split('/')[0] === '..';
    if (!outside && facts.exists(target)) continue;
    const message = `it links to \`${target}\`, which ${outside ? 'is outside the repository' : 'does not exist'}`;
    problems.push({ code: 'broken-link', severity: 'error', path, line, message });
  }
  return problems;
}

function duplicates(decisions: readonly Decision[]): RecordProblem[] {
  // Subfolders may each number from 1.
  const groups = groupBy(decisions, ({ id, declaredId, path }) => [
    `${posix.dirname(path)}\0${idKey(id)}`,
    ...(declaredId ? [idKey(id)] : []),
  ]);
  const twins = new Map<Decision, Decision | undefined>();
  for (const group of groups.values()) {
    if (group.length > 1) for (const one of group) twins.set(one, group[one === group[0] ? 1 : 0]);
  }
  return [...twins].map(([{ id, path }, twin]) => ({
    code: 'duplicate-number',
    severity: 'error',
    path,
    message: `${id} is also \`${twin?.path}\``,
  }));
}

function edgeProblems(edge: Edge, facts: ValidationFacts): RecordProblem[] {
  const { from, relation, to } = edge;
  const { type, by, target } = relation;
  const other = resolved(edge);
  if (other) {
    const inactive = ['superseded', 'deprecated', 'rejected'].includes(other.status);
    if (type !== 'depends-on' || from.status !== 'accepted' || !inactive) return [];
    const message = `it depends on ${other.id}, which is ${other.status}`;
    return [{ code: 'inactive-dependency', severity: 'warning', path: from.path, message }];
  }
  // A link to nothing is reported with the record's other links.
  if (by === 'link' && from.links.some((link) => link.target === target) && !facts.exists(target)) return [];
  const message = `\`${type}\` names \`${target}\`, which ${to.length > 0 ? 'several records go by' : 'is no record'}`;
  return [{ code: 'broken-link', severity: 'error', path: from.path, message }];
}

/** Every problem of a set of records, by path. */
export function validateDecisions({ decisions, problems }: DecisionSet, facts: ValidationFacts): RecordProblem[] {
  const edges = edgesOf(decisions);
  return [
    ...problems,
    ...decisions.flatMap((decision) => ownProblems(decision, facts)),
    ...duplicates(decisions),
    ...edges.flatMap((edge) => edgeProblems(edge, facts)),
    ...supersessionProblems(decisions, edges),
  ].sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
}

/** The worst first. */
export const OUTCOMES = ['violation', 'unknown', 'pass', 'not-applicable'] as const;
export type VerifyOutcome = (typeof OUTCOMES)[number];

/** A pass takes a rule that was read and a file that it was applied to. */
export function verdictOf(decision: Decision, files: number, violations: number): VerifyVerdict {
  const { status, forbid } = decision;
  if (violations > 0) return { outcome: 'violation', reason: `forbidden text in ${counted(violations, 'line')}` };
  const mayHold = status === 'accepted' || status === 'unknown';
  const fault = faultIn(decision, 'record') ?? (mayHold ? faultIn(decision, 'forbid', 'governs') : undefined);
  if (fault) return { outcome: 'unknown', reason: fault.message };
  if (!mayHold) return { outcome: 'not-applicable', reason: `it is ${status}` };
  if (forbid.length === 0) return { outcome: 'not-applicable', reason: 'it has no `forbid` rule' };
  if (status === 'unknown') return { outcome: 'unknown', reason: 'it has rules, and its status is not known' };
  if (files === 0) return { outcome: 'not-applicable', reason: 'it governs none of the files' };
  return { outcome: 'pass', reason: `${counted(files, 'file')} checked` };
}

export function overallOutcome(outcomes: readonly VerifyOutcome[]): VerifyOutcome {
  return OUTCOMES.find((outcome) => outcomes.includes(outcome)) ?? 'not-applicable';
}
