// What is said about others' unlanded work, and when it stops a commit.

import { type CallerShell, remedy, shellWord, type Violation } from '../base/refusal.js';
import { MINUTE } from '../base/text.js';

/** Work that has stood still for this long stops nobody, and a refusal is forgotten. */
export const ABANDONED_AFTER = 24 * 60 * MINUTE;
const RANGES_NAMED = 6;

/** One side's change to one file. */
export interface UnlandedEdit {
  path: string;
  branch: string;
  /** For the base, git's author if no agent made the change. */
  agentId?: string;
  /** The side is the base, so the change has landed and the reader's branch lacks it. */
  isBase?: boolean;
  /** Such as `lines 3-5, 9`, numbered as before the change, or `deleted`. */
  where: string;
  /** Only what is committed can be built on. */
  committed: boolean;
  /** The change is a person's, and not handed off. A branch that built on it would hold a foreign commit. */
  isPrivate?: boolean;
}

/** What decides whether a conflict with a side stops a commit under `conflicts: deny`. */
export interface Precedence {
  /** When the side last committed or handed off. */
  activeAt: number;
  /** The side's agent has been removed from the team. */
  isOrphaned: boolean;
  /** A commit of the side was refused because of the committer's work, directly or through others. */
  waitsForUs: boolean;
}

export function stopsCommit({ activeAt, isOrphaned, waitsForUs }: Precedence, now: number): boolean {
  return !waitsForUs && !isOrphaned && now - activeAt < ABANDONED_AFTER;
}

/** `waitsFor` gives the branches because of which a branch was refused. */
export function waitsThrough(from: string, to: string, waitsFor: (branch: string) => string[]): boolean {
  const reached = new Set(waitsFor(from));
  for (const branch of reached) for (const next of waitsFor(branch)) reached.add(next);
  return reached.has(to);
}

export function changeText({ branch, agentId, isBase, where, committed }: UnlandedEdit): string {
  const by = agentId ? ` by \`${agentId}\`` : '';
  if (isBase) return `a change${by} in \`${branch}\` that this branch lacks (${where})`;
  const kind = committed ? 'an unlanded change' : 'an uncommitted change';
  return `${kind}${by} on \`${branch}\` (${where})`;
}

/** Our command that brings the change into the reader's branch. */
export function buildOn({ branch, isBase }: Pick<UnlandedEdit, 'branch' | 'isBase'>): string {
  return isBase ? 'sync' : `sync --on ${shellWord(branch)}`;
}

export function nextStepText(change: UnlandedEdit): string {
  if (change.isPrivate) return 'Once it is in the base, to build on it: `comunicate sync`';
  return `${change.committed ? 'To' : 'Once it is committed, to'} build on it: \`comunicate ${buildOn(change)}\``;
}

/** For whoever is about to edit the file. */
export function adviceText(change: UnlandedEdit): string {
  return `\`${change.path}\` has ${changeText(change)}. ${nextStepText(change)}`;
}

export function conflictViolation(change: UnlandedEdit, shell: CallerShell): Violation {
  const note = 'builds on that work, and marks the conflict for you to resolve; then commit again';
  return {
    rule: 'conflicts-with-unlanded',
    path: change.path,
    reason: `conflicts with ${changeText(change)}`,
    remedy: remedy(shell, buildOn(change), { tool: 'sync_branch', note }),
  };
}

/** Where a patch without context changes its file. */
export function whereText(patch: string): string {
  if (/^deleted file/m.test(patch)) return 'deleted or moved';
  if (/^new file/m.test(patch)) return 'a new file';
  // @@ -3,2 +4,5 @@, where a count of 1 is left out. With a count of 0, lines were added after that line.
  const ranges = [...patch.matchAll(/^@@ -(\d+)(?:,(\d+))? /gm)].map(([, first, count = 1]) =>
    Number(count) > 1 ? `${first}-${Number(first) + Number(count) - 1}` : `${Math.max(1, Number(first))}`,
  );
  if (ranges.length === 0) return 'the whole file';
  const listed = ranges.slice(0, RANGES_NAMED).join(', ') + (ranges.length > RANGES_NAMED ? ' and more' : '');
  return `${/\D/.test(listed) ? 'lines' : 'line'} ${listed}`;
}
