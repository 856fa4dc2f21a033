import { isPersonInCharge } from '../core/admin.js';
import { driftNotice } from './drift.js';
import { haltNotices } from './review-gates.js';
import type { Workspace } from './workspace.js';

/** What a command or a hook mentions, whatever it was asked. */
export async function standingNotices(workspace: Workspace): Promise<string[]> {
  const drift = driftNotice(workspace);
  // Damage is for the command itself, or `doctor`, to report.
  const halts = isPersonInCharge(workspace.evidence) ? await haltNotices(workspace).catch(() => []) : [];
  return [...(drift ? [drift] : []), ...halts];
}
