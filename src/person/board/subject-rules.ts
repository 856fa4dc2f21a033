// Names for what a dialog was opened about. Each changes with its subject, and an action under an outdated name is refused.
import type { Claim } from '../../records/claims.js';
import type { Task } from '../../records/tasks.js';
import type { Need } from '../needs-rules.js';

export const subjectOf = {
  /** An approval keeps its id while it gains or loses commits. */
  need: ({ id, since, range = '' }: Pick<Need, 'id' | 'since' | 'range'>): string =>
    `need ${id} ${since} ${range}`.trimEnd(),
  claim: ({ sequence }: Pick<Claim, 'sequence'>): string => `claim ${sequence}`,
  handoff: ({ id }: { id: string }): string => `handoff ${id}`,
  task: ({ id, updatedAt }: Pick<Task, 'id' | 'updatedAt'>): string => `task ${id} ${updatedAt}`,
  /** Unlike `task`, it outlasts a new title or note. */
  work: ({ id, history }: Pick<Task, 'id' | 'history'>): string => `work ${id} ${history.length}`,
};

export const SUBJECT_CHANGED = 'what this is about has changed since you opened it';
