// The checkouts that a tool call reaches, and whose they are.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, posix, sep } from 'node:path';
import { isFolder } from '../base/disk.js';
import type { CallerShell, Violation } from '../base/refusal.js';
import { type Checkout, isOwnCheckout, otherCheckoutViolation } from '../gates/work-rules.js';
import { hookHome, type Repository } from '../git/repository.js';
import { editedPath } from '../git/typed-path.js';
import { readBinding, worktreesOf } from '../git/worktrees.js';
import { isLink } from '../hooks/hook-files.js';
import { CLIENTS } from '../policy/clients/index.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { repositoriesAround, worktreeAt } from './surroundings.js';

export interface CallerCheckout extends Checkout {
  repository: Repository;
  /** For the paths in a remedy. */
  shell: CallerShell;
}

/** Both are absent for a path outside every checkout. */
interface Located {
  file?: string;
  checkout?: CallerCheckout;
}

export interface Checkouts {
  /** The checkout in which git would work from a folder. An unknown folder counts as the conversation's. */
  at(folder: string | undefined): CallerCheckout | undefined;
  /** What a write to a path would reach. Removing a link leaves what it leads to. */
  locate(absolute: string, removes: boolean): Located;
  /** The checkouts that lie in a folder, or are that folder. */
  inside(folder: string): CallerCheckout[];
  /** Refuses a change in a checkout that is not the actor's to change. `file` starts from the checkout's root. */
  judge(target: CallerCheckout, file?: string): Violation | undefined;
}

/** A folder that does not exist may still become a worktree of ours, and a `cd` to it may fail. */
export function isUnrelatedRepository(repository: Repository, folder: string): boolean {
  const [nearest] = isFolder(folder) ? repositoriesAround(folder, repository.env) : [];
  return nearest !== undefined && nearest.commonDir !== repository.commonDir && !isFolder(hookHome(nearest));
}

export function checkoutsFor({ repository, shell }: Workspace, actor: Actor): Checkouts {
  const started = CLIENTS.flatMap(({ projectVariable = '' }) => repository.env[projectVariable] || []);
  const current = [repository, ...started.flatMap((folder) => worktreeAt(repository, folder) ?? [])];
  const places = new Map<string, CallerCheckout>();
  function place(found: Repository): CallerCheckout {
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
  const at = (folder: string | undefined): CallerCheckout | undefined => {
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
      if (basename(absolute).includes('\\')) return follow(absolute);
      // A pattern can give thousands of files in a few folders.
      const folder = dirname(absolute);
      const { file, checkout } = folders.get(folder) ?? follow(folder);
      folders.set(folder, { file, checkout });
      return { file: file && posix.join(file, basename(absolute).normalize()), checkout };
    },
    inside(folder) {
      roots ??= worktreesOf(repository).map(({ root }) => root);
      const start = join(folder, sep);
      return roots.filter((root) => (root + sep).startsWith(start)).flatMap((root) => at(root) ?? []);
    },
    judge: (target, file) => otherCheckoutViolation(actor, { target, home, path: file }, shell),
  };
}
