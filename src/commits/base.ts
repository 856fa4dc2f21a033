// The base as this clone knows it, without asking a remote. Hooks ask often, so the choice is cached.
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { usage } from '../base/failure.js';
import { MINUTE } from '../base/text.js';
import type { Base } from '../git/base.js';
import { findBase } from '../git/base.js';
import { readRef } from '../git/history.js';
import type { Workspace } from '../team/workspace.js';
import { workNotes } from './marks.js';

const CHOICE_CACHED_MS = 10 * MINUTE;

/** Hooks ask for the base often, so the choice is cached. */
interface Choice {
  base?: Base;
  /** The settings that the choice depends on. Git's config changes with each new remote or tracked branch. */
  settings: string;
  at: number;
}

function choiceKey({ repository, policy }: Workspace): { name: string; settings: string } {
  const { mtimeMs } = statSync(join(repository.commonDir, 'config'));
  return { name: `base-${basename(repository.gitDir)}`, settings: `${policy.base} ${mtimeMs}` };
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
