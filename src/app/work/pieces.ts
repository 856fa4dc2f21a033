// A piece of work, and reading one: a worktree's, or a handoff's.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { undecided } from '../../core/answers/failure.js';
import type { Handoff } from '../../core/handoff/handoff.js';
import { readBinding } from '../../system/binding.js';
import type { Base } from '../../system/git/base.js';
import { unpackBundle } from '../../system/git/bundles.js';
import { isWorktreeOf, type Repository } from '../../system/git/repository.js';
import { type GitPlace, resolveName } from '../../system/git/run.js';
import { type BaseComparison, compareWithBase } from '../../system/git/standing.js';
import type { WorktreeStatus } from '../../system/git/uncommitted.js';
import { lastingEnvironment, linkedWorktrees, type Worktree } from '../../system/git/worktrees.js';
import { receiptFinder } from '../../system/receipts.js';
import { lastAgentIn, workNotes } from '../../system/work/notes.js';
import type { Workspace } from '../workspace.js';

export interface UnlandedBranch {
  /** For a detached HEAD, the start of its commit's id. */
  branch: string;
  agentId?: string;
  worktree?: Worktree;
  handoff?: Handoff;
  comparison: BaseComparison;
  /** Its uncommitted paths. None are counted during a rebase or merge, when the files are half git's. */
  dirty: string[];
  /** Of its commits and its uncommitted files together. */
  footprint: string[];
  status?: WorktreeStatus;
  /** Its task was cancelled, so it will not land, and nobody is told to build on it. */
  isCancelled?: boolean;
}

/** A partial clone would fetch the blobs that it lacks. */
const OFFLINE = { GIT_ALLOW_PROTOCOL: 'none' };

export function offline({ root, env }: GitPlace): GitPlace {
  return { root, env: { ...env, ...OFFLINE } };
}

/** Every worktree that git lists, whether or not it can be read. */
export function listedWorktrees(repository: Repository): Worktree[] {
  const { root, gitDir, commonDir, mainRoot } = repository;
  const env = { ...lastingEnvironment(repository.env), ...OFFLINE };
  const main =
    gitDir === commonDir || existsSync(path.join(mainRoot, '.git')) ? [{ root: mainRoot, gitDir: commonDir }] : [];
  return [...main, ...linkedWorktrees(repository)].map((one) => ({
    ...one,
    ...(one.gitDir === gitDir && { root }),
    env: { ...env, GIT_DIR: one.gitDir, GIT_WORK_TREE: one.gitDir === gitDir ? root : one.root },
  }));
}

export function checkReadable(repository: Repository, { root, gitDir }: Worktree): void {
  if (gitDir === repository.gitDir || isWorktreeOf(repository, root)) return;
  throw undecided('its folder is gone or has moved: see `git worktree prune` and `git worktree repair`');
}

/** What its notes are kept under. Git gives each linked worktree's git dir a name of its own. */
export function idOf(source: { gitDir: string } | Handoff): string {
  return 'gitDir' in source ? path.basename(source.gitDir) : source.commit;
}

/** Working it out takes several git calls, so the last one is kept for each worktree and handoff. */
export function cachedComparison({ repository }: Workspace, id: string, head: string, base: Base): BaseComparison {
  const notes = workNotes(repository);
  const known = notes.get<BaseComparison>(`standing-${id}`);
  if (known?.head === head && known.base === base.commit && known.squashed) return known;
  const comparison = compareWithBase(offline(repository), head, base.commit, known);
  notes.set(`standing-${id}`, comparison);
  return comparison;
}

/** Whose work a worktree holds: its binding says, else who last worked there, else who made its newest commit. */
function agentIn(repository: Repository, { gitDir }: Worktree, { head, ahead }: BaseComparison): string | undefined {
  const committer = (): string | undefined => (ahead > 0 ? receiptFinder(repository)(head)[0]?.actor : undefined);
  const found = readBinding(gitDir) ?? lastAgentIn(gitDir) ?? committer();
  return found?.startsWith('(') ? undefined : found;
}

export function branchInWorktree(
  workspace: Workspace,
  worktree: Worktree,
  status: WorktreeStatus,
  base: Base,
): UnlandedBranch {
  const { head, operation, vacated } = status;
  if (!head) throw undecided('it has no commit yet');
  const comparison = cachedComparison(workspace, idOf(worktree), head, base);
  const dirty = operation ? [] : status.dirty;
  const footprint = [...new Set([...comparison.paths, ...dirty, ...(operation ? [] : vacated)])];
  const agentId = agentIn(workspace.repository, worktree, comparison);
  return { branch: status.branch ?? head.slice(0, 12), agentId, worktree, comparison, dirty, footprint, status };
}

/** A handoff from another clone is unpacked from the store. */
export async function branchOfHandoff(workspace: Workspace, handoff: Handoff, base: Base): Promise<UnlandedBranch> {
  const { repository, store } = workspace;
  const { id, branch, agentId, commit, hasBundle } = handoff;
  const isHere = (): boolean => resolveName(offline(repository), `${commit}^{commit}`) !== undefined;
  if (!isHere()) {
    const bundle = hasBundle ? await store.bundles.get(id) : undefined;
    if (bundle) unpackBundle({ ...offline(repository), commonDir: repository.commonDir }, bundle);
    if (!isHere()) throw undecided('this clone lacks some of its commits: run `git fetch`');
  }
  const comparison = cachedComparison(workspace, commit, commit, base);
  return { branch, agentId, handoff, comparison, dirty: [], footprint: comparison.paths };
}
