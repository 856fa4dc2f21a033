import { clipped } from '../answers/arguments.js';

export const STATUSES = ['proposed', 'accepted', 'rejected', 'deprecated', 'superseded', 'unknown'] as const;
export type DecisionStatus = (typeof STATUSES)[number];

export type RelationType = 'supersedes' | 'superseded-by' | 'amends' | 'amended-by' | 'depends-on';

/** What a record says of another. `target` is a path from the root when `by` is `link`, and an id otherwise. */
export interface Relation {
  type: RelationType;
  by: 'link' | 'id';
  target: string;
}

export interface ForbidRule {
  text: string;
  message: string;
}

/** What a fault keeps us from knowing. `record` is all of it, its status included. */
export type FaultPart = 'record' | 'governs' | 'forbid' | 'other';

export interface RecordFault {
  part: FaultPart;
  message: string;
}

/** One decision record. All of its text comes from the repository, and is untrusted. */
export interface Decision {
  id: string;
  /** The id was given in front matter, so it must be unique across subfolders too. */
  declaredId: boolean;
  path: string;
  /** Names the file's content, as a git object id does. */
  version: string;
  title: string;
  status: DecisionStatus;
  rawStatus: string;
  excerpt: string;
  governs: string[];
  forbid: ForbidRule[];
  relations: Relation[];
  /** Local link targets, as paths from the root. One that leaves the repository starts with `..`. */
  links: { target: string; line: number }[];
  faults: RecordFault[];
}

export interface Problem {
  code: string;
  severity: 'error' | 'warning';
  path: string;
  line?: number;
  message: string;
}

export interface DecisionSet {
  /** Undefined when the repository keeps no records. */
  directory?: string;
  decisions: Decision[];
  /** What is wrong with the folder, or with the files that name it or map it to code. */
  problems: Problem[];
}

export type DecisionSummary = Pick<Decision, 'id' | 'title' | 'status' | 'rawStatus' | 'path'>;

export function summarize({ id, title, status, rawStatus, path }: Decision): DecisionSummary {
  return { id, title, status, rawStatus, path };
}

export function faultIn(decision: Decision, ...parts: FaultPart[]): RecordFault | undefined {
  return decision.faults.find(({ part }) => parts.includes(part));
}

/** One line of at most `most` characters. */
export function clip(text: string, most: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length <= most ? line : clipped(line, most - 1);
}
