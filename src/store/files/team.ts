import { CONTEXT_SECTIONS, type ContextSection, type ContextState } from '../../core/teamwork/context.js';
import { TASK_STATUSES, type TaskState } from '../../core/teamwork/tasks.js';
import type { StoreFault } from '../store.js';
import type { TeamStore } from '../team.js';
import type { Documents } from './documents.js';
import { type DocumentSpec, isNumber, isText, isTime, listOf, optional, shaped } from './format.js';
import { oneOf } from './mail/format.js';
import { mailFiles } from './mail/index.js';
import { inspectMail } from './mail/repair.js';
import { inspectDocument } from './repair.js';
import { watchFiles } from './watch.js';

export const TASKS: DocumentSpec<TaskState> = {
  file: 'registry/tasks.json',
  empty: { tasks: [] },
  isValid: shaped({
    tasks: listOf(
      shaped({
        id: isText,
        title: isText,
        description: isText,
        status: oneOf(TASK_STATUSES),
        assignee: optional(isText),
        dependencies: listOf(isText),
        createdBy: isText,
      }),
    ),
  }),
};

function contextSpec(section: ContextSection): DocumentSpec<ContextState> {
  return {
    file: `context/${section}.json`,
    empty: { entries: [] },
    isValid: shaped({
      entries: listOf(shaped({ key: isText, value: isText, author: isText, version: isNumber, updatedAt: isTime })),
    }),
  };
}

export function teamFiles(documents: Documents): TeamStore {
  return {
    mail: mailFiles(documents),
    tasks: documents.collection(TASKS),
    context: {
      'api-contracts': documents.collection(contextSpec('api-contracts')),
      decisions: documents.collection(contextSpec('decisions')),
      progress: documents.collection(contextSpec('progress')),
    },
    watch: async (topic, listener) => watchFiles(documents.folder, topic, listener),
  };
}

/** Faults in the files outside `registry/`. */
export function inspectTeamFiles(documents: Documents): StoreFault[] {
  const context = CONTEXT_SECTIONS.flatMap((section) => inspectDocument(documents, contextSpec(section)));
  return [...context, ...inspectMail(documents)];
}
