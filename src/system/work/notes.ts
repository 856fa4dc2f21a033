// What a clone keeps about unlanded work and conversations, outside the store.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { MINUTE } from '../../core/answers/duration.js';
import { textIfPresent } from '../disk.js';
import type { Repository } from '../git/repository.js';
import { cloneCache, cloneState, oldPlace, worktreeState } from '../places.js';
import { type Marks, marksIn, type Values, valuesIn } from '../private-files.js';

const MARKS_KEPT_MS = 30 * 24 * 60 * MINUTE;
/** A worktree has three cached values, and a handoff one. */
const VALUES_CACHED = 1000;

/** A cache of what git can tell again. A value that a decision depends on goes in `workState`. */
export function workNotes(repository: Repository): Values {
  return valuesIn(cloneCache(repository, 'work'), VALUES_CACHED);
}

export function workState(repository: Repository): Values {
  return valuesIn(cloneState(repository, 'work'));
}

/** What one call of a client's hook leaves for a later call. */
export function notesOn(repository: Repository, subject: string): Marks {
  return marksIn(path.join(cloneState(repository, 'conversations'), subject), '-');
}

function factMarks(repository: Repository): Marks {
  return marksIn(cloneState(repository, 'marks'), 'mark-');
}

function hashOf(fact: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(fact)).digest('hex');
}

export function isMarked(repository: Repository, fact: unknown[]): boolean {
  return factMarks(repository).has(hashOf(fact));
}

/** Returns true for the first caller alone, also among processes. Where nothing can be written, it always does. */
export function markOnce(repository: Repository, fact: unknown[]): boolean {
  const [marks, hash] = [factMarks(repository), hashOf(fact)];
  try {
    if (!marks.add(hash)) return false;
    // Delete old marks on about 1 call in 256.
    if (hash.endsWith('00')) marks.removeOlderThan(MARKS_KEPT_MS);
  } catch {
    // Saying something twice is better than never saying it.
  }
  return true;
}

/** The agent that last edited or committed in a linked worktree. It counts when the worktree is not bound. */
export function lastAgentIn(gitDir: string): string | undefined {
  return textIfPresent(worktreeState(gitDir, 'last-agent')) ?? textIfPresent(oldPlace(gitDir, 'last-agent'));
}

export function noteAgent({ gitDir, commonDir }: Repository, agentId: string): void {
  try {
    if (gitDir === commonDir || lastAgentIn(gitDir) === agentId) return;
    const file = worktreeState(gitDir, 'last-agent');
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, agentId);
  } catch {
    // In a sandbox git's folder may be read-only. The work is then named by its branch alone.
  }
}
