// Notices that a command or a hook adds to its answer.

import { existsSync } from 'node:fs';
import { fallBackTo } from '../base/debug.js';
import { hookHome } from '../git/repository.js';
import { listHalts } from '../review/gates.js';
import { haltLine } from '../review/report-rules.js';
import { driftNotice } from '../team/drift.js';
import { isPersonInCharge } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';

/** What a command or a hook mentions, whatever it was asked. */
export async function standingNotices(workspace: Workspace): Promise<string[]> {
  const drift = driftNotice(workspace);
  // Damage is for the command itself, or `doctor`, to report.
  const halts = isPersonInCharge(workspace.evidence) ? await listHalts(workspace).catch(fallBackTo([])) : [];
  return [...(drift ? [drift] : []), ...halts.map((halt) => `${haltLine(halt)}: see \`comunicate status\``)];
}

/** For commands whose answer suggests that agents are guarded. `doctor` checks the hooks in full. */
export function hooksNotice({ repository }: Workspace): string | undefined {
  if (!repository.isGit || existsSync(hookHome(repository))) return undefined;
  return 'the git hooks are not installed, so no commit is guarded: run `comunicate install-hooks`';
}
