// Finds this clone's unlanded work, in each worktree and each handoff: all of it, or only what may touch some paths.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { asFailure, undecided } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import { meets } from '../base/paths.js';
import { workNotes } from '../commits/marks.js';
import { receiptFinder } from '../commits/receipts.js';
import type { Base } from '../git/base.js';
import { unpackBundle } from '../git/bundles.js';
import { type BaseComparison, compareWithBase } from '../git/comparison.js';
import { isStillAt, readHead } from '../git/history.js';
import { isWorktreeOf, type Repository } from '../git/repository.js';
import { offline, resolveName } from '../git/run.js';
import { isTouchedSince, type WorktreeStatus, worktreeStatus } from '../git/uncommitted.js';
import { agentIn, listedWorktrees, readBinding, type Worktree } from '../git/worktrees.js';
import type { Handoff } from '../records/handoffs.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import type { Workspace } from '../team/workspace.js';
import { isCancelledWork } from './ownership-rules.js';

/** Some file systems keep times only to two seconds. */
const CLOCK_SLACK = 2000;
/** Past this many paths, git checks the files faster than we do. */
const MOST_PATHS_CHECKED = 2000;

export interface UnlandedBranch {
  /** For a detached HEAD, the start of its commit's id. */
  branch: string;
  agentId?: string;
  worktree?: Worktree;
  handoff?: Handoff;
  comparison: BaseComparison;
  /** The uncommitted paths. Empty during a rebase or merge, when git has written some of the files. */
  dirty: string[];
  /** The paths that the commits and the uncommitted files change. */
  footprint: string[];
  status?: WorktreeStatus;
  /** The branch's task was cancelled, so it will not land, and nobody is told to build on it. */
  isCancelled?: boolean;
}

/** Work that could not be read or compared. It is never taken for clean. */
export interface Unknown {
  branch: string;
  path?: string;
  agentId?: string;
  reason: string;
}

export interface Survey {
  unlanded: UnlandedBranch[];
  unknown: Unknown[];
}

/**
 * A worktree or handoff as last read. Whatever changes a path in a worktree, a commit or a checkout too, writes
 * that file. So a path outside `footprint` whose file is older than `at` is still unchanged, and git need not be asked.
 */
interface WorktreeSnapshot {
  at: number;
  footprint: string[];
}

export function checkReadable(repository: Repository, { root, gitDir }: Worktree): void {
  if (gitDir === repository.gitDir || isWorktreeOf(repository, root)) return;
  throw undecided('its folder is gone or has moved: see `git worktree prune` and `git worktree repair`');
}

/** The cache key of a worktree or handoff. Git gives each linked worktree's git dir a name of its own. */
export function idOf(source: { gitDir: string } | Handoff): string {
  return 'gitDir' in source ? basename(source.gitDir) : source.commit;
}

/** A comparison takes several git calls, so the last one is cached for each worktree and handoff. */
export function cachedComparison({ repository }: Workspace, id: string, head: string, base: Base): BaseComparison {
  const notes = workNotes(repository);
  const known = notes.get<BaseComparison>(`standing-${id}`);
  if (known?.head === head && known.base === base.commit && known.squashed) return known;
  const comparison = compareWithBase(offline(repository), head, base.commit, known);
  notes.set(`standing-${id}`, comparison);
  return comparison;
}

/** Whose work a worktree holds: its binding says, else who last worked there, else who made its newest commit. */
function authorIn(repository: Repository, { gitDir }: Worktree, { head, ahead }: BaseComparison): string | undefined {
  const committer = (): string | undefined => (ahead > 0 ? receiptFinder(repository)(head)[0]?.actor : undefined);
  const found = agentIn(gitDir) ?? committer();
  return found?.startsWith('(') ? undefined : found;
}

function branchInWorktree(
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
  const agentId = authorIn(workspace.repository, worktree, comparison);
  return { branch: status.branch ?? head.slice(0, 12), agentId, worktree, comparison, dirty, footprint, status };
}

/** A handoff from another clone is unpacked from the store. */
async function branchOfHandoff(workspace: Workspace, handoff: Handoff, base: Base): Promise<UnlandedBranch> {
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

function unknownWorktree({ root, gitDir }: Worktree, error: unknown): Unknown {
  const branch = readHead(gitDir).replace('refs/heads/', '');
  return { branch, path: root, agentId: readBinding(gitDir), reason: asFailure(error).message };
}

/**
 * With `paths`, returns only the branches whose footprints overlap them, and mostly starts no git for the rest.
 * `others` leaves out the caller's own worktree, and `everyHandoff` keeps handoffs whatever their paths.
 */
export async function survey(
  workspace: Workspace,
  base: Base,
  { paths, others, everyHandoff }: { paths?: string[]; others?: boolean; everyHandoff?: boolean } = {},
): Promise<Survey> {
  const { repository } = workspace;
  const worktrees = listedWorktrees(repository);
  checkLimit('worktrees', worktrees.length, 'the number of worktrees');
  const handoffs = await handoffsOnTheirWay(workspace);
  const found: Survey = { unlanded: [], unknown: [] };
  if (others && worktrees.length < 2 && handoffs.length === 0) return found;

  const notes = workNotes(repository);
  const snapshots = new Map(notes.get<[string, WorktreeSnapshot][]>('looks'));
  const isAsked = paths && meets(paths);
  let hasRead = false;
  const keep = (id: string, at: number, work: UnlandedBranch): void => {
    snapshots.set(id, { at, footprint: work.footprint });
    hasRead = true;
    if (!isAsked || work.footprint.some(isAsked) || (everyHandoff && work.handoff)) found.unlanded.push(work);
  };

  for (const worktree of worktrees.filter(({ gitDir }) => !others || gitDir !== repository.gitDir)) {
    const id = idOf(worktree);
    const snapshot = snapshots.get(id);
    const isCurrent =
      snapshot &&
      paths &&
      paths.length <= MOST_PATHS_CHECKED &&
      !paths.some((one) => isTouchedSince(worktree.root, one, snapshot.at));
    if (isAsked && (isCurrent ? !snapshot.footprint.some(isAsked) : !existsSync(worktree.root))) continue;
    try {
      checkReadable(repository, worktree);
      const last = isCurrent ? notes.get<WorktreeStatus>(`status-${id}`) : undefined;
      const holds = snapshot && last && isStillAt(repository, worktree.gitDir, last);
      const [at, status] = holds ? [snapshot.at, last] : [Date.now() - CLOCK_SLACK, worktreeStatus(worktree)];
      if (!holds) notes.set(`status-${id}`, status);
      // A rebase or merge goes on to write files, and until then its own are not counted.
      keep(id, status.operation ? 0 : at, branchInWorktree(workspace, worktree, status, base));
    } catch (error) {
      found.unknown.push(unknownWorktree(worktree, error));
    }
  }

  for (const handoff of handoffs) {
    if (isAsked && !everyHandoff && snapshots.get(idOf(handoff))?.footprint.some(isAsked) === false) continue;
    const { branch, agentId } = handoff;
    await branchOfHandoff(workspace, handoff, base).then(
      (work) => keep(idOf(handoff), 0, work),
      (error) => found.unknown.push({ branch, agentId, reason: asFailure(error).message }),
    );
  }
  if (found.unlanded.some(({ worktree }) => worktree)) {
    const { tasks } = await workspace.store.tasks.read();
    for (const work of found.unlanded)
      work.isCancelled = !work.handoff && isCancelledWork(tasks, work.branch, work.comparison.head);
  }
  const ids = new Set([...worktrees, ...handoffs].map(idOf));
  if (hasRead)
    notes.set(
      'looks',
      [...snapshots].filter(([id]) => ids.has(id)),
    );
  return found;
}
