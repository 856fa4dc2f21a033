// `sync --squash`: makes one commit of a branch's own, so that what a later commit removed is in none of them.

import { counted } from '../../core/answers/duration.js';
import { usage } from '../../core/answers/failure.js';
import type { WorkSubject } from '../../core/work/ownership.js';
import type { Base } from '../../system/git/base.js';
import { commitTree, independentCommits } from '../../system/git/branches.js';
import { commitsBeyond, moveBranch } from '../../system/git/history.js';
import { listRemotes } from '../../system/git/remotes.js';
import { treeOf } from '../../system/git/trees.js';
import { asAuthor, authoredCommits } from '../../system/land/commits.js';
import { recordReceipts } from '../../system/receipts.js';
import { findSecrets } from '../../system/review/secrets.js';
import { untrustedCommits } from '../gates/trust.js';
import type { Workspace } from '../workspace.js';
import { sortBranch } from './own-commits.js';

/** The files stay as they are, and so do commits that are published or are another task's. Gives a notice. */
export async function squashOwn(workspace: Workspace, subject: WorkSubject, head: string, base: Base): Promise<string> {
  const { repository } = workspace;
  const { branch, agentId = '(person)', task } = subject;
  const unpublished = new Set(
    commitsBeyond(repository, [head], [base.commit], listRemotes(repository)).map(({ id }) => id),
  );
  const own = new Map<string, string[]>();
  const reached = new Set([head]);
  // Only the run of its own commits at the top: one below another's commit is that commit's parent for good.
  for (const { id, kind, parents } of await sortBranch(workspace, head, base, subject)) {
    if (!reached.has(id) || kind !== 'own' || !unpublished.has(id)) continue;
    own.set(id, parents);
    for (const parent of parents) reached.add(parent);
  }
  const below = [...reached].filter((id) => !own.has(id));
  if (own.size === 0 || below.length === 0) throw usage(`\`${branch}\` has no unpublished commit of its own to squash`);

  const commits = authoredCommits(repository, [...own.keys()]);
  const messages: string[] = [];
  for (const { message } of commits)
    if ((await findSecrets('message', message)).length === 0) messages.push(message.trim());
  const parents = independentCommits(repository, below);
  const text = [...new Set(messages)].join('\n\n') || (task?.title ?? `Work on ${branch}`);
  const commit = commitTree(asAuthor(repository, commits[0]?.author), treeOf(repository, head), parents, text);
  const isTrusted = !untrustedCommits(workspace, { tips: [head], not: below }).length;
  if (isTrusted) recordReceipts(repository, [{ commit, actor: agentId, head: 'none', branch }]);
  moveBranch(repository, branch, { from: head, to: commit, why: 'comunicate sync --squash' });
  return `made one commit of ${counted(own.size, 'commit')}`;
}
