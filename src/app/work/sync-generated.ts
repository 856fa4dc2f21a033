// The part of `sync` that settles a conflict in generated files.
import { MINUTE } from '../../core/answers/duration.js';
import { generatedBy, landSettings } from '../../core/land/settings.js';
import type { Controls } from '../../system/git/client.js';
import { conflictSnapshot, continueOperation, type Operation } from '../../system/git/stopped.js';
import { regenerate, rulesFor } from '../../system/land/regenerate.js';
import { asCaller } from '../team/caller.js';
import type { Workspace } from '../workspace.js';

/** Goes on for as long as only generated files conflict. Gives whether git has finished; if not, it is in its usual state. */
export async function settleGenerated(
  workspace: Workspace,
  operation: Operation,
  firstConflicts: string[],
  notices: string[],
  { isResumed, ...controls }: Controls & { isResumed?: boolean },
): Promise<boolean> {
  const { repository, policy } = workspace;
  const settings = landSettings(policy);
  for (let conflicted = firstConflicts; conflicted.length > 0; ) {
    const rules = rulesFor(settings.regenerate, conflicted, repository.ignoreCase);
    if (rules.length === 0) return false;
    const stop = conflictSnapshot(repository, operation, conflicted);
    const deadline = AbortSignal.timeout(settings.timeoutMinutes * MINUTE);
    const job = { rules, blobs: stop.blobs, takeSide: stop.takeSide };
    const breakage = await regenerate({ repository, checkout: repository }, job, { ...controls, deadline });
    if (breakage) {
      stop.putBack();
      notices.push(`${breakage.summary}, so the conflict is left to you${breakage.log ? `: see ${breakage.log}` : ''}`);
      return false;
    }
    stop.stageOnly(generatedBy(rules, repository.ignoreCase));
    notices.push(`settled a conflict by generating ${conflicted.join(', ')} again`);
    // Aborting would lose what the caller has resolved by hand.
    conflicted = await continueOperation(asCaller(workspace), operation, !isResumed);
  }
  return true;
}
