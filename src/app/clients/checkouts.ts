// The checkouts that a tool call reaches, and whose they are.
import path from 'node:path';
import type { CallerShell } from '../../core/answers/remedy.js';
import type { Violation } from '../../core/answers/violation.js';
import { CLIENTS } from '../../core/clients/index.js';
import { type Checkout, isOwnCheckout, otherCheckoutViolation } from '../../core/rules/work-rule.js';
import type { Actor } from '../../core/team/identity.js';
import { readBinding } from '../../system/binding.js';
import { repositoriesAround, worktreeAt } from '../../system/clients/surroundings.js';
import { isFolder } from '../../system/disk.js';
import type { Repository } from '../../system/git/repository.js';
import { worktreesOf } from '../../system/git/worktrees.js';
import { hookHome } from '../../system/hook-scripts.js';
import type { Workspace } from '../workspace.js';

export interface Place extends Checkout {
  repository: Repository;
  /** For the paths in a remedy. */
  shell: CallerShell;
}

export interface Checkouts {
  /** The one in which git would work from a folder. An unknown folder counts as the conversation's. */
  at(folder: string | undefined): Place | undefined;
  /** The one that holds a path, also from inside a submodule. */
  holding(file: string): Place | undefined;
  /** Those that lie in a folder, or are that folder. */
  inside(folder: string): Place[];
  /** Objects to a change, at this path from its root, in a checkout that is not for the actor to change. */
  judge(target: Place, file?: string): Violation | undefined;
}

/** A folder that does not exist may still become a worktree of ours, and a `cd` to it may fail. */
export function isUnrelatedRepository(repository: Repository, folder: string): boolean {
  const [nearest] = isFolder(folder) ? repositoriesAround(folder, repository.env) : [];
  return nearest !== undefined && nearest.commonDir !== repository.commonDir && !isFolder(hookHome(nearest));
}

export function checkoutsFor({ repository, shell }: Workspace, actor: Actor): Checkouts {
  const started = CLIENTS.flatMap(({ projectVariable = '' }) => repository.env[projectVariable] || []);
  const current = [repository, ...started.flatMap((folder) => worktreeAt(repository, folder) ?? [])];
  const places = new Map<string, Place>();
  function place(found: Repository): Place {
    const { root, gitDir, commonDir } = found;
    const known = places.get(root) ?? {
      root,
      repository: found,
      boundTo: readBinding(gitDir),
      isLinked: gitDir !== commonDir,
      isCurrent: current.some((other) => other.root === root),
      shell: root === repository.root ? shell : { program: shell.program, folder: '', root },
    };
    places.set(root, known);
    return known;
  }
  const home = current.map(place).find((checkout) => isOwnCheckout(actor, checkout));
  const at = (folder: string | undefined): Place | undefined => {
    const found = worktreeAt(repository, folder);
    return found && place(found);
  };
  let roots: string[] | undefined;
  return {
    at,
    holding(file) {
      for (const found of repositoriesAround(file, repository.env)) {
        if (found.commonDir === repository.commonDir) return place(found);
      }
      return undefined;
    },
    inside(folder) {
      roots ??= worktreesOf(repository).map(({ root }) => root);
      const start = path.join(folder, path.sep);
      return roots.filter((root) => (root + path.sep).startsWith(start)).flatMap((root) => at(root) ?? []);
    },
    judge: (target, file) => otherCheckoutViolation(actor, { target, home, path: file }, shell),
  };
}
