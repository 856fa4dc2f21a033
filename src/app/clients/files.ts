// Judges what a tool call would do to files, command by command.
import { undecided } from '../../core/answers/failure.js';
import type { Violation } from '../../core/answers/violation.js';
import type { Effect } from '../../core/rules/effects.js';
import type { Actor } from '../../core/team/identity.js';
import { editedPath } from '../../system/typed-path.js';
import type { Workspace } from '../workspace.js';
import { discardRule, unstashRule } from './discards.js';
import { fileFacts } from './file-facts.js';
import { writeRule } from './writes.js';

/** A client lets the call through when its hook takes 30 seconds. */
const JUDGING_MS = 12_000;
const ABOUT_FILES = new Set(['write', 'discard', 'unstash', 'checkout']);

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
