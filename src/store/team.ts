import type { TaskState } from '../core/tasks.js';
import type { Collection } from './collection.js';

/** What agents tell each other. */
export interface TeamStore {
  tasks: Collection<TaskState>;
}
