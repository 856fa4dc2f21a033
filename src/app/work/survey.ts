// Finds the unlanded work: all of it, or only what may touch some paths.
import { existsSync } from 'node:fs';
import { asFailure } from '../../core/answers/failure.js';
import { checkLimit } from '../../core/answers/limits.js';
import { meets } from '../../core/work/footprint.js';
import { isCancelledWork } from '../../core/work/ownership.js';
import { readBinding } from '../../system/binding.js';
import type { Base } from '../../system/git/base.js';
import { isStillAt, readHead } from '../../system/git/refs.js';
import { isTouchedSince, type WorktreeStatus, worktreeStatus } from '../../system/git/uncommitted.js';
import type { Worktree } from '../../system/git/worktrees.js';
import { workNotes } from '../../system/work/notes.js';
import { handoffsOnTheirWay } from '../handoff/open-handoffs.js';
import type { Workspace } from '../workspace.js';
import {
  branchInWorktree,
  branchOfHandoff,
  checkReadable,
  idOf,
  listedWorktrees,
  type UnlandedBranch,
} from './pieces.js';

/** Work that could not be read or compared. It is never taken for clean. */
export interface Unknown {
  branch: string;
  path?: string;
  agentId?: string;
  reason: string;
}

export interface Survey {
  pieces: UnlandedBranch[];
  unknown: Unknown[];
}

/**
 * The last look at a worktree or handoff. Whatever changes a path in a worktree, a commit or a checkout too, writes
 * that file. So a path outside `footprint` whose file is older than `at` is still unchanged, and git need not be asked.
 */
interface WorktreeSnapshot {
  at: number;
  footprint: string[];
}

/** Some file systems keep times only to two seconds. */
const CLOCK_SLACK = 2000;
/** Past this many paths, git looks at the files faster than we do. */
const MOST_PATHS_CHECKED = 2000;

function unknownWorktree({ root, gitDir }: Worktree, error: unknown): Unknown {
  const branch = readHead(gitDir).replace('refs/heads/', '');
  return { branch, path: root, agentId: readBinding(gitDir), reason: asFailure(error).message };
}

/**
 * With `paths`, it gives only the pieces whose footprints meet them, and for the others mostly starts no git.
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
  const found: Survey = { pieces: [], unknown: [] };
  if (others && worktrees.length < 2 && handoffs.length === 0) return found;

  const notes = workNotes(repository);
  const looks = new Map(notes.get<[string, WorktreeSnapshot][]>('looks'));
  const isAsked = paths && meets(paths);
  let hasLooked = false;
  const keep = (id: string, at: number, piece: UnlandedBranch): void => {
    looks.set(id, { at, footprint: piece.footprint });
    hasLooked = true;
    if (!isAsked || piece.footprint.some(isAsked) || (everyHandoff && piece.handoff)) found.pieces.push(piece);
  };

  for (const worktree of worktrees.filter(({ gitDir }) => !others || gitDir !== repository.gitDir)) {
    const id = idOf(worktree);
    const look = looks.get(id);
    const isCurrent =
      look &&
      paths &&
      paths.length <= MOST_PATHS_CHECKED &&
      !paths.some((one) => isTouchedSince(worktree.root, one, look.at));
    if (isAsked && (isCurrent ? !look.footprint.some(isAsked) : !existsSync(worktree.root))) continue;
    try {
      checkReadable(repository, worktree);
      const last = isCurrent ? notes.get<WorktreeStatus>(`status-${id}`) : undefined;
      const holds = look && last && isStillAt(repository, worktree.gitDir, last);
      const [at, status] = holds ? [look.at, last] : [Date.now() - CLOCK_SLACK, worktreeStatus(worktree)];
      if (!holds) notes.set(`status-${id}`, status);
      // A rebase or merge goes on to write files, and until then its own are not counted.
      keep(id, status.operation ? 0 : at, branchInWorktree(workspace, worktree, status, base));
    } catch (error) {
      found.unknown.push(unknownWorktree(worktree, error));
    }
  }

  for (const handoff of handoffs) {
    if (isAsked && !everyHandoff && looks.get(idOf(handoff))?.footprint.some(isAsked) === false) continue;
    const { branch, agentId } = handoff;
    await branchOfHandoff(workspace, handoff, base).then(
      (piece) => keep(idOf(handoff), 0, piece),
      (error) => found.unknown.push({ branch, agentId, reason: asFailure(error).message }),
    );
  }
  if (found.pieces.some(({ worktree }) => worktree)) {
    const { tasks } = await workspace.store.tasks.read();
    for (const piece of found.pieces)
      piece.isCancelled = !piece.handoff && isCancelledWork(tasks, piece.branch, piece.comparison.head);
  }
  const ids = new Set([...worktrees, ...handoffs].map(idOf));
  if (hasLooked)
    notes.set(
      'looks',
      [...looks].filter(([id]) => ids.has(id)),
    );
  return found;
}
