// The message to an agent whose work has come into conflict through somebody else's doing.
import { changeText, nextStepText } from '../../core/work/conflict-rule.js';
import { markOnce } from '../../system/work/notes.js';
import { tell } from '../mail/messages.js';
import type { Workspace } from '../workspace.js';
import type { SeenChange } from './compare.js';
import type { UnlandedBranch } from './pieces.js';

/**
 * `changes` are all of one side, the branch `side`. A state of a change is told once, so a person's commit on the base's
 * own branch is not told again when it becomes the base. Gives a warning if the message could not be sent.
 */
export async function tellOfConflict(
  workspace: Workspace,
  { agentId, branch }: UnlandedBranch,
  changes: SeenChange[],
  { side, isRefused }: { side?: string; isRefused?: boolean },
): Promise<string[]> {
  // index <old blob>..<new blob>
  const stateOf = ({ patch }: SeenChange): string | undefined => /^index \w+\.\.(\w+)/m.exec(patch)?.[1];
  const isNews = (one: SeenChange): boolean =>
    markOnce(workspace.repository, ['told', agentId, branch, side, one.path, stateOf(one)]);
  const news = agentId ? changes.filter(isNews) : [];
  if (!agentId || !news[0]) return [];
  const text = [
    `Your work on \`${branch}\` conflicts with ${news[0].isBase ? 'the base, which has moved' : "another's"}:`,
    ...news.map((change) => `\`${change.path}\`: ${changeText(change)}`),
    isRefused ? 'That commit was refused, so your work goes first: hand it off when you can.' : nextStepText(news[0]),
  ].join('\n');
  return (await tell(workspace, [{ to: agentId, text }])).warnings ?? [];
}
