// The base as this clone knows it, without asking a remote. Hooks ask often, so the choice is remembered.

import { statSync } from 'node:fs';
import path from 'node:path';
import { MINUTE } from '../../core/answers/duration.js';
import { usage } from '../../core/answers/failure.js';
import type { Policy } from '../../core/policy/policy.js';
import { type Base, findBase } from '../../system/git/base.js';
import { readRef } from '../../system/git/refs.js';
import { workNotes } from '../../system/work/notes.js';
import type { Workspace } from '../workspace.js';

interface Choice {
  base?: Base;
  /** What it was chosen under. Git's config changes with each new remote or tracked branch. */
  settings: string;
  at: number;
}

const REMEMBERED_FOR = 10 * MINUTE;

/** A server is asked many times a second, and reads its note once in each. */
const lately = new WeakMap<Policy, { choice: Choice; gitDir: string; until: number }>();

function noteOf({ repository, policy }: Workspace): { name: string; settings: string } {
  const { mtimeMs } = statSync(path.join(repository.commonDir, 'config'));
  return { name: `base-${path.basename(repository.gitDir)}`, settings: `${policy.base} ${mtimeMs}` };
}

/** Throws when the base is in doubt. */
export function localBase(workspace: Workspace): Base | undefined {
  const { name, settings } = noteOf(workspace);
  const choice: Choice = { settings, at: Date.now() };
  try {
    choice.base = findBase(workspace.repository, { configured: workspace.policy.base });
    return choice.base;
  } finally {
    workNotes(workspace.repository).set(name, choice);
    lately.delete(workspace.policy);
  }
}

export function requireBase(base: Base | undefined): Base {
  if (base) return base;
  throw usage(
    'no base was found',
    'a person can name it in the config, as `base: <branch>`, and run `comunicate apply`',
  );
}

function lastChoice(workspace: Workspace): Choice | undefined {
  const { repository, policy } = workspace;
  const known = lately.get(policy);
  if (known?.gitDir === repository.gitDir && Date.now() < known.until) return known.choice;
  const { name, settings } = noteOf(workspace);
  const choice = workNotes(repository).get<Choice>(name);
  if (choice?.settings !== settings || Date.now() - choice.at > REMEMBERED_FOR) return undefined;
  lately.set(policy, { choice, gitDir: repository.gitDir, until: Date.now() + 1000 });
  return choice;
}

/** As `localBase`, but it mostly starts no git, and gives nothing for a base that was in doubt a moment ago. */
export function rememberedBase(workspace: Workspace): Base | undefined {
  const choice = lastChoice(workspace);
  if (!choice) return localBase(workspace);
  if (!choice.base?.ref) return undefined;
  const commit = readRef(workspace.repository, choice.base.ref);
  return commit ? { ...choice.base, commit } : localBase(workspace);
}
