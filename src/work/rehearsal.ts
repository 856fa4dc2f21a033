// What must be sound before any agent starts. The queue's process tries the base.
import { headlessFault } from '../clients/headless.js';
import { hooksNotice } from '../gates/notices.js';
import { brokenReviewers, missingPrograms } from '../review/health.js';
import type { Workspace } from '../team/workspace.js';
import type { Problem } from './queue.js';

export async function rehearse(workspace: Workspace, command: string[]): Promise<Problem | undefined> {
  const unhooked = hooksNotice(workspace);
  if (unhooked) return { kind: 'work-stopped', problem: unhooked };
  const fault =
    headlessFault(workspace, command) ??
    (await missingPrograms(workspace))[0] ??
    (await brokenReviewers(workspace, { asksModels: true }))[0];
  return fault && { kind: 'work-stopped', ...fault };
}
