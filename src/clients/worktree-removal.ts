// Removes a worktree, but only if nothing in it would be lost.

import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { filesIn, isFile, isFolder, ownStatsOf } from '../base/disk.js';
import { asFailure } from '../base/failure.js';
import { shellWord } from '../base/refusal.js';
import { counted } from '../base/text.js';
import { isSetupCommit } from '../branches/own-commits.js';
import { checkReadable } from '../branches/survey.js';
import { localBase, requireBase } from '../commits/base.js';
import { receiptFinder } from '../commits/receipts.js';
import { compareWithBase, hasLanded } from '../git/comparison.js';
import { type Commit, commitsBeyond } from '../git/history.js';
import { ignoredFiles, uncommittedPaths } from '../git/index-files.js';
import { gitDirAt } from '../git/repository.js';
import { type GitPlace, git, isAncestor, joinNul, splitNul } from '../git/run.js';
import { submodulePaths } from '../git/submodules.js';
import { inScratchFolder, PLAIN_INDEX } from '../git/trees.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { deleteWorktree, lastingEnvironment, type Worktree } from '../git/worktrees.js';
import type { Workspace } from '../team/workspace.js';

/** What an install or a test run makes again. */
const MADE_BY_TOOLS = [
  ...['node_modules', '.venv', 'venv', '__pycache__', '*.egg-info', '.husky/_'],
  ...['.pytest_cache', '.ruff_cache', '.mypy_cache', '.yarn/cache', '.yarn/unplugged'],
];

/** `git worktree remove` deletes ignored files without a word, such as an edited `.env`. */
function onlyCopyIn(worktree: GitPlace, mainRoot: string): string | undefined {
  return ignoredFiles(worktree, MADE_BY_TOOLS).find((file) => {
    const [here, there] = [join(worktree.root, file), join(mainRoot, file)];
    return !isFile(here) || !isFile(there) || !readFileSync(here).equals(readFileSync(there));
  });
}

/** The edited files that `git status` is told to pass over, by `skip-worktree` or `assume-unchanged`. */
function hiddenEdits(place: GitPlace): string[] {
  // S 100644 5716ca5… 0 TAB config.json. The letter is in lower case for `assume-unchanged`.
  const rows = splitNul(git(place, ['ls-files', '-z', '-v', '--stage']))
    .filter((row) => /^[Ssh] 1[02]/.test(row) && ownStatsOf(join(place.root, row.slice(row.indexOf('\t') + 1))))
    .map((row) => row.slice(2));
  if (rows.length === 0) return [];
  return inScratchFolder((folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    const unmarked = (args: string[], input?: string): string =>
      git(place, [...PLAIN_INDEX, '-c', 'core.ignoreStat=false', ...args], { env, input });
    unmarked(['update-index', '-z', '--index-info'], joinNul(rows));
    unmarked(['update-index', '-q', '--refresh']);
    return splitNul(unmarked(['diff-files', '-z', '--name-only']));
  });
}

/** The git dirs of submodules, also of those that are no longer checked out. A submodule's name may hold slashes. */
function gitDirsUnder(folder: string): string[] {
  if (isFile(join(folder, 'HEAD'))) return [folder, ...gitDirsUnder(join(folder, 'modules'))];
  return filesIn(folder).filter(isFolder).flatMap(gitDirsUnder);
}

/** A worktree has its own clone of each submodule. The reflog stands in for the tags, most of which were fetched. */
function unpushedIn(gitDir: string, env: NodeJS.ProcessEnv): string | undefined {
  const place = { root: gitDir, env: { ...lastingEnvironment(env), GIT_DIR: gitDir, GIT_WORK_TREE: gitDir } };
  const own = ['--exclude=refs/tags/*', '--all', '--reflog', '--not', '--remotes'];
  const commit = git(place, ['rev-list', '--max-count=1', '--abbrev-commit', ...own]).trim();
  return commit ? `the commit ${commit}, which no remote has, in \`${gitDir}\`` : undefined;
}

/** What would be lost with the submodules of a checkout. `twin` is the same place in the main worktree. */
function workInSubmodules(place: GitPlace, twin: string): string | undefined {
  for (const path of submodulePaths(place)) {
    const inner = { root: join(place.root, path), env: lastingEnvironment(place.env) };
    const gitDir = gitDirAt(inner.root);
    const file = gitDir
      ? ([...uncommittedPaths(inner), ...hiddenEdits(inner)][0] ?? onlyCopyIn(inner, join(twin, path)))
      : filesIn(inner.root).map((one) => basename(one))[0];
    if (file) return `a file that is nowhere else, \`${join(inner.root, file)}\``;
    const found = gitDir && (unpushedIn(gitDir, place.env) ?? workInSubmodules(inner, join(twin, path)));
    if (found) return found;
  }
  return undefined;
}

/** Git removes a worktree with submodules only by force, and then checks nothing. */
function removeWithSubmodules({ repository }: Workspace, worktree: Worktree): string | undefined {
  const { mainRoot } = repository;
  const work =
    workInSubmodules(worktree, mainRoot) ??
    gitDirsUnder(join(worktree.gitDir, 'modules')).flatMap((gitDir) => unpushedIn(gitDir, worktree.env) ?? [])[0];
  const force = `git -C ${shellWord(mainRoot)} worktree remove --force ${shellWord(worktree.root)}`;
  if (work) return `a submodule has ${work}. Save what you need, and then run: ${force}`;
  const [nested] = uncommittedPaths(worktree);
  return nested ? `it has \`${nested}\`, which is not committed` : deleteWorktree(repository, worktree.root, true);
}

/** How many commits of a worktree the base lacks. Those that the main checkout has too, and copies of `setup`'s, are not its own. */
export function unlandedCount(workspace: Workspace, head: string, isMain = false): number {
  const { repository } = workspace;
  if (!isMain && isAncestor(repository, head, 'main-worktree/HEAD')) return 0;
  const base = requireBase(localBase(workspace));
  const comparison = compareWithBase(repository, head, base.commit);
  if (hasLanded(comparison)) return 0;
  const receiptsOf = receiptFinder(repository);
  const isCopyOfSetup = (commit: Commit): boolean =>
    receiptsOf(commit.id).some(
      ({ actor, original }) => actor === '(person)' && original && isSetupCommit(repository, commit, [original]),
    );
  return !isMain && commitsBeyond(repository, [head], [base.commit], []).every(isCopyOfSetup) ? 0 : comparison.ahead;
}

/** What a worktree holds that the base lacks, in words. */
export function unlandedIn(
  workspace: Workspace,
  worktree: Worktree,
  isOurEdit = (_file: string) => false,
): string | undefined {
  const { repository } = workspace;
  checkReadable(repository, worktree);
  const { head, operation, ...status } = worktreeStatus(worktree);
  if (operation) return `a ${operation} in progress`;
  const dirty = [...new Set([...status.dirty, ...hiddenEdits(worktree)])].filter((file) => !isOurEdit(file));
  const found = dirty.length > 0 ? [`${counted(dirty.length, 'uncommitted file')}, such as \`${dirty[0]}\``] : [];
  const count = head ? unlandedCount(workspace, head, worktree.gitDir === repository.commonDir) : 0;
  if (count > 0) found.push(`${counted(count, 'commit')} that \`${requireBase(localBase(workspace)).name}\` lacks`);
  return found.join(' and ') || undefined;
}

/** Returns the reason if the worktree is kept. Its branch is always kept. */
export function removeWorktree(workspace: Workspace, worktree: Worktree): string | undefined {
  const { repository } = workspace;
  if (worktree.gitDir === repository.commonDir) return 'it is the main one';
  if (worktree.gitDir === repository.gitDir) return 'you are in it';
  try {
    const unlanded = unlandedIn(workspace, worktree);
    if (unlanded) return `it has ${unlanded}`;
    const ignored = onlyCopyIn(worktree, repository.mainRoot);
    if (ignored) return `it has ignored files that are nowhere else, such as \`${ignored}\``;
    if (existsSync(join(worktree.gitDir, 'modules')) || submodulePaths(worktree).length > 0)
      return removeWithSubmodules(workspace, worktree);
  } catch (error) {
    return asFailure(error).message;
  }
  return deleteWorktree(repository, worktree.root);
}
