// Notices that the base has moved. No hook runs when it does, as on a fetch, so `tick` and the commit gate ask here.

import { logIgnored } from '../base/debug.js';
import { rememberedBase } from '../commits/base.js';
import { workNotes } from '../commits/marks.js';
import { readHead } from '../git/history.js';
import type { Workspace } from '../team/workspace.js';

/** Never throws, since the call is about something else. `atCommit` skips a commit that itself moves the base. */
export async function watchBase(workspace: Workspace, { atCommit = false } = {}): Promise<void> {
  const { repository, origin } = workspace;
  try {
    const base = repository.isGit && origin && !workspace.evidence.reviewChild ? rememberedBase(workspace) : undefined;
    if (!base?.ref || (atCommit && readHead(repository.gitDir) === base.ref)) return;
    const notes = workNotes(repository);
    const followed = notes.get<Record<string, string>>('followed') ?? {};
    if (followed[base.ref] === base.commit) return;
    await (await import('./follow-base.js')).followBase(workspace, base, followed[base.ref]);
    notes.set('followed', { ...followed, [base.ref]: base.commit });
  } catch (error) {
    // `status` and `conflicts` say what is wrong.
    logIgnored(error);
  }
}
