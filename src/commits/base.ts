// What a clone remembers outside the store: its choice of base, values about unlanded work, and marks.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import path from 'node:path';
import { logIgnored } from '../base/debug.js';
import { usage } from '../base/failure.js';
import { type Marks, marksIn, type Values, valuesIn } from '../base/private-files.js';
import { MINUTE } from '../base/text.js';
import { type Base, findBase } from '../git/base.js';
import { readRef } from '../git/history.js';
import { cloneCache, cloneState } from '../git/places.js';
import type { Repository } from '../git/repository.js';
import type { Workspace } from '../team/workspace.js';

const MARKS_KEPT_MS = 30 * 24 * 60 * MINUTE;
/** A worktree has three cached values, and a handoff one. */
const VALUES_CACHED = 1000;
const CHOICE_CACHED_MS = 10 * MINUTE;

/** Hooks ask for the base often, so the choice is cached. */
interface Choice {
  base?: Base;
  /** The settings that the choice depends on. Git's config changes with each new remote or tracked branch. */
  settings: string;
  at: number;
}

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
  } catch (error) {
    // Saying something twice is better than never saying it.
    logIgnored(error);
  }
  return true;
}

function choiceKey({ repository, policy }: Workspace): { name: string; settings: string } {
  const { mtimeMs } = statSync(path.join(repository.commonDir, 'config'));
  return { name: `base-${path.basename(repository.gitDir)}`, settings: `${policy.base} ${mtimeMs}` };
}

/** The base as this clone knows it, without asking a remote. Throws when the base is in doubt. */
export function localBase(workspace: Workspace): Base | undefined {
  const { name, settings } = choiceKey(workspace);
  const choice: Choice = { settings, at: Date.now() };
  try {
    choice.base = findBase(workspace.repository, { configured: workspace.policy.base });
    return choice.base;
  } finally {
    workNotes(workspace.repository).set(name, choice);
  }
}

export function requireBase(base: Base | undefined): Base {
  if (base) return base;
  throw usage(
    'no base was found',
    'a person can name it in the config, as `base: <branch>`, and run `comunicate apply`',
  );
}

/** Like `localBase`, but usually starts no git, and returns nothing for a base that was in doubt a moment ago. */
export function rememberedBase(workspace: Workspace): Base | undefined {
  const { name, settings } = choiceKey(workspace);
  const choice = workNotes(workspace.repository).get<Choice>(name);
  if (choice?.settings !== settings || Date.now() - choice.at > CHOICE_CACHED_MS) return localBase(workspace);
  if (!choice.base?.ref) return undefined;
  const commit = readRef(workspace.repository, choice.base.ref);
  return commit ? { ...choice.base, commit } : localBase(workspace);
}
