// No claim stops a person, so its holder has to hear of the change.
import { pathList } from '../../core/answers/arguments.js';
import type { Violation } from '../../core/answers/violation.js';
import type { Claim } from '../../core/claims/claim-index.js';
import { currentBranch } from '../../system/git/run.js';
import { markOnce } from '../../system/work/notes.js';
import { tell } from '../mail/messages.js';
import type { Workspace } from '../workspace.js';
import { editFacts } from './edits.js';
import { isHeldByOther } from './refused-paths.js';

/** `tree` is what the person commits, and those `told` have heard of it already. Gives a warning for each holder that could not be told. */
export async function tellHolders(
  workspace: Workspace,
  violations: Violation[],
  tree: string,
  told: string[],
): Promise<string[]> {
  const { repository } = workspace;
  const paths = violations.filter(isHeldByOther).flatMap(({ path }) => path ?? []);
  // Two hooks may judge one commit, and a person may try it again with another message.
  if (paths.length === 0 || !markOnce(repository, ['commit of a person', tree, paths])) return [];
  const { claims, now } = await editFacts(workspace, { allowances: false });
  const held = paths.flatMap((path) => claims.covering(path, now).map((claim): [string, Claim] => [path, claim]));
  const branch = currentBranch(repository);
  const notes = [...new Set(held.map(([, { agentId }]) => agentId))]
    .filter((id) => !told.includes(id))
    .map((to) => {
      const theirs = [...new Set(held.flatMap(([path, { agentId }]) => (agentId === to ? path : [])))];
      const where = branch ? `on \`${branch}\`` : `in ${repository.root}`;
      const text = `A person is committing a change to ${pathList(theirs)} ${where}, under your claim. Take it in before you go on there.`;
      return { to, text, priority: 'high' as const, topic: `person's commit ${where} ${theirs}` };
    });
  return (await tell(workspace, notes)).warnings ?? [];
}
