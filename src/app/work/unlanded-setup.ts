// Nobody may have pushed the commit of `setup` yet. A branch without it would take the client's hooks out of the worktree.
import { GUARDING_FILES, SETUP_FILES } from '../../core/setup/own-files.js';
import type { Base } from '../../system/git/base.js';
import { type Commit, commitsBeyond, commitsChanging, commitsLostBy, pathsOfCommit } from '../../system/git/history.js';
import { replayOnto } from '../../system/git/replay.js';
import type { Repository } from '../../system/git/repository.js';
import { resolveName } from '../../system/git/run.js';
import { MARKS, receiptFinder, recordReceipts } from '../../system/receipts.js';
import { untrustedCommits } from '../gates/trust.js';
import type { Workspace } from '../workspace.js';

/** Whether a commit holds only comunicate's own files. `setup` marks its own, which may follow a link to another file. */
export function isSetupCommit(repository: Repository, commit: Commit, forms = [commit.id]): boolean {
  const receiptsOf = receiptFinder(repository);
  if (forms.flatMap(receiptsOf).some(({ actor }) => actor === MARKS.setup)) return true;
  return commit.parents.length < 2 && pathsOfCommit(repository, commit).every((path) => SETUP_FILES.includes(path));
}

/** If the base has since changed each of its guarding files, it has landed as a copy or was overtaken. */
function isWanted(repository: Repository, commit: Commit, base: Base): boolean {
  const isUntouched = (path: string): boolean =>
    commitsChanging(repository, [base.commit], commit.id, [path]).length === 0;
  const guarding = pathsOfCommit(repository, commit).filter((path) => GUARDING_FILES.includes(path));
  return isSetupCommit(repository, commit) && guarding.some(isUntouched);
}

/**
 * The base, with those of the person's commits that change only comunicate's own files. They then land with the first
 * work that does. The person's other commits stay theirs to publish.
 */
export function withUnlandedSetup(workspace: Workspace, base: Base): string {
  const { repository, origin } = workspace;
  const tips = [origin?.branch, base.branch].flatMap(
    (branch) => (branch && resolveName(repository, `refs/heads/${branch}`)) || [],
  );
  if (tips.length === 0) return base.commit;
  const touching = commitsChanging(repository, tips, base.commit, GUARDING_FILES);
  if (touching.length === 0) return base.commit;
  const untrusted = untrustedCommits(workspace, { tips: touching, tipsOnly: true }).map(({ id }) => id);
  const lost = base.ref ? commitsLostBy(repository, base.ref) : new Set<string>();
  const commits = commitsBeyond(repository, tips, [base.commit], [])
    .filter(({ id }) => !lost.has(id))
    .filter(({ id, parents }) => parents.length < 2 && touching.includes(id) && !untrusted.includes(id))
    .filter((commit) => isWanted(repository, commit, base));

  let tip = base.commit;
  for (const commit of commits.reverse()) {
    // The commit itself where it fits, so that the person's next pull only moves their branch forward.
    if (commit.parents[0] === tip) {
      tip = commit.id;
      continue;
    }
    // The copy is dropped if the base has the change. At a conflict, the base has a later form of these files.
    const replayed = replayOnto(repository, [commit], tip);
    const [copy] = Array.isArray(replayed) ? [] : replayed.made;
    if (copy) recordReceipts(repository, [{ commit: copy.commit, actor: '(person)', head: tip, original: commit.id }]);
    tip = copy?.commit ?? tip;
  }
  return tip;
}
