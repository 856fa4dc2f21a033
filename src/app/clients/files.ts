// Judges what a tool call would do to files, command by command.
import { undecided } from '../../core/answers/failure.js';
import type { Violation } from '../../core/answers/violation.js';
import { isWithin, pathKey } from '../../core/paths/paths.js';
import { type EditFacts, editRule } from '../../core/rules/edit-rule.js';
import type { Effect } from '../../core/rules/effects.js';
import { type OwnerOf, ownersIn, sharedOwners } from '../../core/rules/work-rule.js';
import type { Actor } from '../../core/team/identity.js';
import { editedPath } from '../../system/typed-path.js';
import { editFacts } from '../claims/edits.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { type Checkouts, checkoutsFor, type Place } from './checkouts.js';
import { discardRule, unstashRule } from './discards.js';
import { writeRule } from './writes.js';

export interface FileFacts {
  workspace: Workspace;
  actor: Actor;
  edits: EditFacts;
  checkouts: Checkouts;
  /** Both count the claims that earlier commands of the call have asked for. */
  judgeEdit(path: string): Violation | undefined;
  ownersIn(checkout: Place): OwnerOf;
}

/** A client lets the call through when its hook takes 30 seconds. */
const JUDGING_MS = 12_000;
const ABOUT_FILES = new Set(['write', 'discard', 'unstash', 'checkout']);

async function fileFacts(workspace: Workspace, actor: Actor, claimed: string[]): Promise<FileFacts> {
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

/** It reads the claims and starts git only for a call that changes files. */
export async function judgeFiles(workspace: Workspace, actor: Actor, effects: Effect[]): Promise<Violation[]> {
  if (!effects.some(({ kind }) => ABOUT_FILES.has(kind))) return [];
  const deadline = Date.now() + JUDGING_MS;
  const claimed: string[] = [];
  const facts = await fileFacts(workspace, actor, claimed);
  const writes = writeRule(facts);
  const judgeDiscard = discardRule(facts);
  const judgeUnstash = unstashRule(facts, effects);
  const violations = effects.flatMap((effect): Violation | Violation[] => {
    if (Date.now() > deadline)
      throw undecided('the command changes too many files to judge in time', 'name a folder, or fewer files');
    switch (effect.kind) {
      case 'write':
        return writes.judge(effect);
      case 'discard':
        return judgeDiscard(effect);
      case 'unstash':
        return judgeUnstash(effect);
      case 'checkout': {
        const target = facts.checkouts.at(effect.folder);
        return (target && facts.checkouts.judge(target)) ?? [];
      }
      case 'claim':
        claimed.push(...effect.paths.flatMap((file) => editedPath(workspace.repository, workspace.cwd, file) ?? []));
        return [];
      default:
        return [];
    }
  });
  return [...writes.workAtStake(), ...violations];
}
