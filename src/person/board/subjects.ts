// Keeps a dialog from acting on something other than what it showed.
import { usage } from '../../base/failure.js';
import { listClaims } from '../../claims/claims.js';
import { handoffsOnTheirWay } from '../../tasks/handoffs.js';
import { findTasks } from '../../tasks/tasks.js';
import type { Workspace } from '../../team/workspace.js';
import { listNeeds } from '../needs.js';
import { SUBJECT_CHANGED, subjectOf } from './subject-rules.js';

const CURRENT: Record<keyof typeof subjectOf, (workspace: Workspace, id: string) => Promise<string[]>> = {
  need: async (workspace) => (await listNeeds(workspace)).map(subjectOf.need),
  claim: async (workspace) => (await listClaims(workspace)).map(subjectOf.claim),
  handoff: async (workspace) => (await handoffsOnTheirWay(workspace)).map(subjectOf.handoff),
  task: async (workspace, id) => (await findTasks(workspace, { id })).map(subjectOf.task),
  work: async (workspace, id) => (await findTasks(workspace, { id })).map(subjectOf.work),
};

export async function checkSubject(workspace: Workspace, subject: string): Promise<void> {
  const [kind, id = ''] = subject.split(' ');
  const [, current] = Object.entries(CURRENT).find(([name]) => name === kind) ?? [];
  if (!(await current?.(workspace, id))?.includes(subject)) throw usage(SUBJECT_CHANGED, 'Close this, and look again.');
}
