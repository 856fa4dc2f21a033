// A handoff carries only its own commits. `handoff`, `land` and `ship` all ask here what else it holds.
import { askPerson, type CallerShell, remedy, shellWord, VIOLATIONS_SHOWN, type Violation } from '../base/refusal.js';
import { approvalRequest } from '../mail/mail-rules.js';
import type { Borrowed, Handoff } from '../records/handoffs.js';
import { type Landed, landingsIn, type Task } from '../records/tasks.js';
import { type ForeignCause, foreignText } from './ownership-rules.js';

/** Another piece of work that this one builds on. */
export type Parent = Omit<Borrowed, 'commit'>;

/** The handoff that will bring a commit, if there is one yet. With `asCopy` it was rebased, and brings the same patch. */
export interface Awaited {
  handoff?: Handoff;
  asCopy?: boolean;
}

export type StaleCause = 'rewritten' | 'withdrawn' | 'cancelled' | 'reverted';

export interface Carried {
  foreign: { commit: string; cause: ForeignCause; taskId?: string }[];
  /** Work of which the branch holds a version that will not land. `redo` is a command that restores reverted work. */
  stale: (Parent & { cause: StaleCause; redo?: string })[];
  /** Work that must land first. */
  parents: (Parent & Awaited)[];
}

export interface CarriedFacts {
  tasks: Task[];
  /** The handoffs that are still expected in the base. */
  open: Handoff[];
  /** Whether the base has this commit, or its change under another id. */
  hasLanded(commit: string): boolean;
  isReverted(commit: string): boolean;
  /** Whether the commit was handed off by its own task, and `tip` has a copy of it. */
  hasCopy(tip: string, commit: string): boolean;
  reaches(tip: string, commit: string): boolean;
  /** Undefined for a branch that this clone lacks. If the store is shared, that may be another clone's. */
  tipOf(branch: string): string | undefined;
  isShared: boolean;
}

/** What has become of a commit that was borrowed at the time `since`. */
export function fateOf(
  { commit, branch, taskId }: Borrowed,
  since: string | undefined,
  facts: CarriedFacts,
): 'landed' | StaleCause | Awaited {
  const task = facts.tasks.find(({ id }) => id === taskId);
  if (facts.isReverted(commit)) return 'reverted';
  if (facts.hasLanded(commit)) return 'landed';
  if (task?.status === 'cancelled') return 'cancelled';
  const offered = facts.open.filter((one) => one.taskId === taskId || one.branch === branch);
  const handoff = offered.find((one) => one.own?.includes(commit) ?? facts.reaches(one.commit, commit));
  if (handoff) return { handoff };
  const rebased = offered.find((one) => facts.hasCopy(one.commit, commit));
  if (rebased) return { handoff: rebased, asCopy: true };
  const withdrawn = task?.stage === 'working' && task.history.findLast(({ event }) => event === 'withdrawn');
  if (withdrawn && since && Date.parse(withdrawn.at) > Date.parse(since)) return 'withdrawn';
  const tip = facts.tipOf(task?.branch ?? branch);
  if (tip) return facts.reaches(tip, commit) ? {} : facts.hasCopy(tip, commit) ? { asCopy: true } : 'rewritten';
  const hasMovedOn = offered.length > 0 || (task !== undefined && task.stage !== 'working');
  return facts.isShared && !hasMovedOn ? {} : 'rewritten';
}

export function judgeBorrowed(
  borrowed: Borrowed[],
  since: string | undefined,
  facts: CarriedFacts,
): Omit<Carried, 'foreign'> {
  const [stale, parents] = [new Map<string, Carried['stale'][number]>(), new Map<string, Carried['parents'][number]>()];
  for (const one of borrowed) {
    const { branch, taskId } = one;
    const fate = fateOf(one, since, facts);
    if (typeof fate !== 'string')
      parents.set(`${fate.handoff?.id ?? branch} ${fate.asCopy}`, { branch, taskId, ...fate });
    else if (fate !== 'landed') stale.set(branch, { branch, taskId, cause: fate });
  }
  return { stale: [...stale.values()], parents: [...parents.values()] };
}

/**
 * The reverted landings that bear on a piece of work: its task's, its branch's, and those that it was stacked on.
 * To other work a revert is one more change of the base.
 */
export function revertedFor(work: Parent, borrowed: Borrowed[], tasks: Task[]): Landed[] {
  const ids = new Set([work, ...borrowed].map(({ taskId }) => taskId));
  return landingsIn({ tasks }).filter(
    ({ reverted, taskId, branch }) => reverted && (ids.has(taskId) || branch === work.branch),
  );
}

export const parentName = ({ branch, taskId }: Parent): string => `\`${branch}\`${taskId ? ` (${taskId})` : ''}`;

/** Continues the words "it builds on". */
export function parentText({ handoff, ...parent }: Carried['parents'][number]): string {
  const state = !handoff
    ? 'has to be handed off and land first'
    : handoff.stage === 'shipped'
      ? 'is shipped, and not merged yet'
      : 'has to land first';
  return `\`${parent.branch}\`, which ${state}`;
}

const STALE: Record<StaleCause, string> = {
  rewritten: 'that its author has rewritten since',
  withdrawn: 'that its author has withdrawn since',
  cancelled: 'that were cancelled since',
  reverted: 'that the base has reverted since, so the base would not get what this branch shows',
};

function staleViolation(one: Carried['stale'][number], base: string, shell: CallerShell): Violation {
  const sync = one.cause === 'withdrawn' ? `sync --on ${shellWord(base)}` : 'sync';
  const note = {
    rewritten: 'replays only your commits, on what that work is now',
    withdrawn: 'leaves them out; skip this to wait for that work',
    cancelled: 'leaves them out',
    reverted: 'leaves that change out, and replays only your new commits',
  }[one.cause];
  const leaveOut = remedy(shell, sync, { tool: 'sync_branch', note });
  return {
    rule: 'built-on-withdrawn',
    reason: `builds on commits of ${parentName(one)} ${STALE[one.cause]}`,
    remedy: one.redo ? `${one.redo}  # redoes it with your new commits; if they are other work: ${leaveOut}` : leaveOut,
  };
}

/** Each reason follows the branch's name. `describe` gives a commit's short id and subject. */
export function carriedViolations(
  { foreign, stale }: Pick<Carried, 'foreign' | 'stale'>,
  words: { base: string; shell: CallerShell; describe(commit: string): string },
): Violation[] {
  const { base, shell, describe } = words;
  const ask = `${shell.program} ${askPerson(`${approvalRequest(foreign[0]?.commit ?? '')}: <why it should land>`)}`;
  const note = `leaves out what is foreign; or ask for it to be approved: ${ask}`;
  return [
    ...foreign.map(
      (one, at): Violation => ({
        rule: 'foreign-commit',
        reason: `has the commit ${at < VIOLATIONS_SHOWN ? describe(one.commit) : one.commit.slice(0, 12)}, which ${foreignText(one)}`,
        remedy: remedy(shell, 'sync', { tool: 'sync_branch', note }),
      }),
    ),
    ...stale.map((one) => staleViolation(one, base, shell)),
  ];
}
