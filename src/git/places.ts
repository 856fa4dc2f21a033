// Where a clone and its worktrees keep their private files: `comunicate/state/` and `comunicate/cache/` in a git dir.
// A file goes in the cache only if deleting it at any moment costs nothing but time. Everything else is state.
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { homeOf, type Repository } from './repository.js';

/** Outside `comunicate/`, so that deleting the store does not turn a worktree's agent into a person. */
export const BINDING_FILE = 'comunicate-agent';
/** Outside `comunicate/`, because agents type this path in their commands. */
export const HOOKS_ON_FILE = 'comunicate-hooks-on';

type CloneStateName =
  'conversations' | 'findings' | 'land.lock' | 'marks' | 'ports' | 'runs' | 'setup' | 'work' | 'work.lock';
/** hooks/guard.sh has the same path for `pending`, and keeps `lefthook` beside it. */
type WorktreeStateName = 'copied' | 'install.lock' | 'last-agent' | 'move' | 'pending' | 'picks';
type Cache = `decisions-${number}` | 'reviews' | 'work';

const checkedHomes = new Set<string>();

/** The main worktree's state shares a folder with the clone's, so no name may be in both lists. */
export function worktreeState(gitDir: string, name: WorktreeStateName): string {
  return join(gitDir, 'comunicate', 'state', name);
}

export function cloneState(repository: Repository, name: CloneStateName): string {
  moveOldState(repository);
  return join(homeOf(repository), 'state', name);
}

/** A clone has one cache, so a value about one worktree has that worktree's name in its key. */
export function cloneCache(repository: Repository, name: Cache): string {
  return join(homeOf(repository), 'cache', name);
}

/** Commit receipts and logs lie beside the store: guard.sh appends to receipts, and stored messages name logs. */
export function cloneRecords(repository: Repository, name: 'receipts' | 'logs' | 'attempts'): string {
  return join(homeOf(repository), name);
}

/** Where the first release kept what `moveOldState` cannot move: a running process may still use these paths. */
export function oldPlace(gitDir: string, name: 'last-agent' | 'pending'): string {
  return join(gitDir, `comunicate-${name}`);
}

/** Never overwrites. A failure is ignored: another process has moved it, or git's folder is read-only for now. */
export function moveIfPresent(from: string, to: string): void {
  if (!existsSync(from) || existsSync(to)) return;
  try {
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
  } catch (error) {
    // The next process tries again.
    logIgnored(error);
  }
}

/** Moves the first release's files into `state/`, before this process first uses that folder. */
function moveOldState(repository: Repository): void {
  const home = homeOf(repository);
  if (checkedHomes.has(home)) return;
  checkedHomes.add(home);
  const moves: [from: string, to: string][] = [
    ['work/waits.json', 'work/waits.json'],
    ['work/reverts.json', 'work/reverts.json'],
    // The cached values that this brings along expire like marks.
    ['work', 'marks'],
    ['review-cache', 'findings'],
    ['ports', 'ports'],
    // A kernel lock follows its file, so a `land` that is running keeps its turn.
    ['land.lock', 'land.lock'],
    [join(repository.commonDir, 'comunicate-conversations'), 'conversations'],
  ];
  for (const [from, to] of moves) moveIfPresent(resolve(home, from), join(home, 'state', to));
}
