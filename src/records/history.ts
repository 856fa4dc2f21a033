// What is stored of a task's work: its stage, and the events that led there.
import { oneOf, optional, type RecordOf, text, texts, time } from './shape.js';

export const STAGES = ['working', 'handed-off', 'held', 'returned', 'shipped', 'landed', 'reverted'] as const;
export type Stage = (typeof STAGES)[number];

export const EVENTS = [
  'started',
  'attempted',
  'handed-off',
  'withdrawn',
  'returned',
  'flaked',
  'held',
  'approved',
  'shipped',
  'landed',
  'rewritten',
  'reverted',
  'cancelled',
  'closed',
] as const;

export interface TaskEvent extends RecordOf<typeof TASK_EVENT> {}
export const TASK_EVENT = {
  at: time,
  event: oneOf(EVENTS),
  /** An agent's id, or `(person)`. Absent for what was seen in the base. */
  by: optional(text),
  branch: optional(text),
  /**
   * `started`: where a new branch began. `handed-off`, `approved` and `cancelled`: the branch's tip.
   * `landed` and `reverted`: the commit of the base that did it. A landing that was forced out has none.
   * `rewritten`: the commit that has the landed change after a forced push.
   */
  commit: optional(text),
  /** The handoff that the event is about. */
  handoffId: optional(text),
  /** `returned`: a rule id, and a line such as "conflicts with `paging` in src/a.ts". */
  reason: optional(text),
  /** Also `held`: what it changes, and `flaked`: what failed before it passed. */
  summary: optional(text),
  /** `handed-off`: the paths that its author was allowed to change. */
  allowed: optional(texts),
  /** `approved`: a hash of the change for which a hold was ended. A rebase keeps it. */
  change: optional(text),
};

/** The message that an event owes to the work's author. It is stored with the event, so a killed command still owes it. */
export interface OwedMessage extends RecordOf<typeof OWED_MESSAGE> {}
export const OWED_MESSAGE = { to: text, text, priority: oneOf(['normal', 'high']), from: optional(text) };

/** Set while `land` or `ship` pushes the work. The pusher renews it, so the mark of one that was killed expires. */
export const PUSHING = { id: text, until: time };

/** A handoff that reached the base. */
export interface PastLanding {
  handoffId: string;
  branch: string;
  /** The commit that was handed off. */
  tip: string;
  /** The commit of the base that landed it. Version 1 of the store did not record that. */
  commit?: string;
  /** Set while the base lacks the change again. */
  reverted?: TaskEvent;
}

/** Whether work at this stage has a handoff that is still expected in the base. */
export function hasOpenHandoff(stage: Stage | undefined): boolean {
  return isQueued(stage) || stage === 'returned';
}

/** Whether work at this stage needs nothing more from its author to land. */
export function isQueued(stage: Stage | undefined): boolean {
  return stage === 'handed-off' || stage === 'held' || stage === 'shipped';
}

/** The task's newest handoff, unless a new branch was started since. */
export function latestHandoffId(history: TaskEvent[]): string | undefined {
  return history.findLast(({ event, commit }) => event === 'handed-off' || (event === 'started' && commit))?.handoffId;
}

export function landingsOf(history: TaskEvent[]): PastLanding[] {
  return history.flatMap(({ event, handoffId, branch, commit: tip }) => {
    if (event !== 'handed-off' || !handoffId || !branch || !tip) return [];
    const own = history.filter((one) => one.handoffId === handoffId);
    const landed = own.findLastIndex((one) => one.event === 'landed');
    const reverted = own.slice(landed).find((one) => one.event === 'reverted');
    return landed < 0
      ? []
      : {
          handoffId,
          branch,
          tip,
          commit: (own.slice(landed).findLast((one) => one.event === 'rewritten') ?? own[landed])?.commit,
          reverted,
        };
  });
}
