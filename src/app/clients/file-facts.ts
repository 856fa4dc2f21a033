// What the rules on a tool call's files need to know.
import type { Violation } from '../../core/answers/violation.js';
import { isWithin, pathKey } from '../../core/paths/paths.js';
import { type EditFacts, editRule } from '../../core/rules/edit-rule.js';
import { type OwnerOf, ownersIn, sharedOwners } from '../../core/rules/work-rule.js';
import type { Actor } from '../../core/team/identity.js';
import { editFacts } from '../claims/edits.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { type Checkouts, checkoutsFor, type Place } from './checkouts.js';

export interface FileFacts {
  workspace: Workspace;
  actor: Actor;
  edits: EditFacts;
  checkouts: Checkouts;
  /** Both count the claims that earlier commands of the call have asked for. */
  judgeEdit(path: string): Violation | undefined;
  ownersIn(checkout: Place): OwnerOf;
}

/** The caller adds to `claimed` as it goes through the call's commands. */
export async function fileFacts(workspace: Workspace, actor: Actor, claimed: string[]): Promise<FileFacts> {
  const edits = await editFacts(workspace);
  const judge = editRule(actor, edits);
  const shared = sharedOwners(actor, await listTeam(workspace), edits);
  const key = (path: string): string => pathKey(path, edits.ignoreCase);
  // A claim on what is protected, or another's, would be refused.
  const willBeClaimed = (path: string): boolean =>
    claimed.some((claim) => isWithin(key(path), key(claim))) && judge(path)?.rule === 'unclaimed-file';
  return {
    workspace,
    actor,
    edits,
    checkouts: checkoutsFor(workspace, actor),
    judgeEdit: (path) => (willBeClaimed(path) ? undefined : judge(path)),
    ownersIn: (checkout) =>
      ownersIn(actor, checkout, (path, state) => (willBeClaimed(path) ? undefined : shared(path, state))),
  };
}
