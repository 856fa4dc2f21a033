// What a clone remembers about unlanded work: what it last saw, and what it has said once.
import { join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { hashOfJson } from '../base/hash.js';
import type { Marks, Values } from '../base/private-files.js';
import { marksIn, valuesIn } from '../base/private-files.js';
import { MINUTE } from '../base/text.js';
import { cloneCache, cloneState } from '../git/places.js';
import type { Repository } from '../git/repository.js';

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
  return marksIn(join(cloneState(repository, 'conversations'), subject), '-');
}

function factMarks(repository: Repository): Marks {
  return marksIn(cloneState(repository, 'marks'), 'mark-');
}

export function isMarked(repository: Repository, fact: unknown[]): boolean {
  return factMarks(repository).has(hashOfJson(fact));
}

/** Returns true for the first caller alone, also among processes. Where nothing can be written, it always does. */
export function markOnce(repository: Repository, fact: unknown[]): boolean {
  const [marks, hash] = [factMarks(repository), hashOfJson(fact)];
  try {
    if (!marks.add(hash)) return false;
    // Delete old marks on about 1 call in 256.
    if (hash.endsWith('00')) marks.removeOlderThan(MARKS_KEPT_MS);
  } catch (error) {
    // Saying something twice is better than never saying it.
    logIgnored(error);
  }
  return true;
}
