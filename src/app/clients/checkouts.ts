// The checkouts that a tool call reaches, and whose they are.
import { existsSync, realpathSync } from 'node:fs';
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
import { isLink } from '../../system/hooks/hook-files.js';
import { editedPath } from '../../system/typed-path.js';
import type { Workspace } from '../workspace.js';

export interface Place extends Checkout {
  repository: Repository;
  /** For the paths in a remedy. */
  shell: CallerShell;
}

/** Both are absent for a path outside every checkout. */
interface Located {
  file?: string;
  checkout?: Place;
}

export interface Checkouts {
  /** The one in which git would work from a folder. An unknown folder counts as the conversation's. */
  at(folder: string | undefined): Place | undefined;
  /** What a write to a path would reach. Removing a link leaves what it leads to. */
  locate(absolute: string, removes: boolean): Located;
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
  function follow(absolute: string): Located {
    const file = editedPath(repository, repository.root, absolute);
    const around = file === undefined ? [] : [...repositoriesAround(absolute, repository.env), repository];
    const found = around.find(({ commonDir }) => commonDir === repository.commonDir);
    return { file, checkout: found && place(found) };
  }
  const folders = new Map<string, Located>();
  let roots: string[] | undefined;
  return {
    at,
    locate(absolute, removes) {
      if (!removes && isLink(absolute) && existsSync(absolute)) return follow(realpathSync.native(absolute));
      if (isLink(absolute) ? !removes : isFolder(absolute)) return follow(absolute);
      // Only `editedPath` knows when a backslash separates folders.
      if (path.basename(absolute).includes('\\')) return follow(absolute);
      // A pattern can give thousands of files in a few folders.
      const folder = path.dirname(absolute);
      const { file, checkout } = folders.get(folder) ?? follow(folder);
      folders.set(folder, { file, checkout });
      return { file: file && path.posix.join(file, path.basename(absolute).normalize()), checkout };
    },
    inside(folder) {
      roots ??= worktreesOf(repository).map(({ root }) => root);
      const start = path.join(folder, path.sep);
      return roots.filter((root) => (root + path.sep).startsWith(start)).flatMap((root) => at(root) ?? []);
    },
    judge: (target, file) => otherCheckoutViolation(actor, { target, home, path: file }, shell),
  };
}
