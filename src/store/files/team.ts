import type { TaskState } from '../../core/tasks.js';
import type { StoreFault } from '../store.js';
import type { TeamStore } from '../team.js';
import type { Documents } from './documents.js';
import { type DocumentSpec, isText, listOf, shaped } from './format.js';

export const TASKS: DocumentSpec<TaskState> = {
  file: 'registry/tasks.json',
  empty: { tasks: [] },
  isValid: shaped({ tasks: listOf(shaped({ id: isText })) }),
};

export function teamFiles(documents: Documents): TeamStore {
  return { tasks: documents.collection(TASKS) };
}

/** Faults in the files outside `registry/`. */
export function inspectTeamFiles(_documents: Documents): StoreFault[] {
  return [];
}
