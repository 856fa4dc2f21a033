// Which checkout a tool call works in, and what is unsaved there.
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isFolder } from '../base/disk.js';
import { isWithin, pathKey } from '../base/paths.js';
import type { CallerShell, Violation } from '../base/refusal.js';
import type { EditFacts } from '../claims/edit-rules.js';
import { editRule } from '../claims/edit-rules.js';
import { editFacts } from '../claims/edits.js';
import type { Checkout, OwnerOf } from '../gates/work-rules.js';
import { isOwnCheckout, otherCheckoutViolation, ownersIn, sharedOwners } from '../gates/work-rules.js';
import type { Repository } from '../git/repository.js';
import { hookHome } from '../git/repository.js';
import { editedPath } from '../git/typed-path.js';
import { readBinding, worktreesOf } from '../git/worktrees.js';
import { isLink } from '../hooks/hook-files.js';
import { CLIENTS } from '../policy/clients/index.js';
import { listTeam } from '../team/caller.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { repositoriesAround, worktreeAt } from './surroundings.js';

// The checkouts that a tool call reaches, and whose they are.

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

// What the rules on a tool call's files need to know.

export interface FileFacts {
  workspace: Workspace;
  actor: Actor;
  edits: EditFacts;
  checkouts: Checkouts;
  /** Both count the claims that earlier commands of the call have asked for. */
  judgeEdit(path: string): Violation | undefined;
  ownersIn(checkout: Place): OwnerOf;
}

/** The caller adds to `claimed` as it goes through the call's commands. */
export async function fileFacts(workspace: Workspace, actor: Actor, claimed: string[]): Promise<FileFacts> {
  const edits = await editFacts(workspace);
  const judge = editRule(actor, edits);
  const shared = sharedOwners(actor, await listTeam(workspace), edits);
  const key = (path: string): string => pathKey(path, edits.ignoreCase);
  // A claim on what is protected, or another's, would be refused.
  const willBeClaimed = (path: string): boolean =>
    claimed.some((claim) => isWithin(key(path), key(claim))) && judge(path)?.rule === 'unclaimed-file';
  return {
    workspace,
    actor,
    edits,
    checkouts: checkoutsFor(workspace, actor),
    judgeEdit: (path) => (willBeClaimed(path) ? undefined : judge(path)),
    ownersIn: (checkout) =>
      ownersIn(actor, checkout, (path, state) => (willBeClaimed(path) ? undefined : shared(path, state))),
  };
}
