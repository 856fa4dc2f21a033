// What `sync` says when it stops at a conflict: who changed the other side, and the ways on and back.
import { pathWords, shellWord } from '../../core/answers/remedy.js';
import { VIOLATIONS_SHOWN } from '../../core/answers/violation.js';
import { generatedBy, landSettings } from '../../core/land/settings.js';
import { unmergedPaths } from '../../system/git/checkout.js';
import { conflictsBetween } from '../../system/git/merges.js';
import type { Move } from '../../system/git/move-journal.js';
import type { BaseComparison } from '../../system/git/standing.js';
import { flagFor } from '../../system/git/stopped.js';
import { rulesFor } from '../../system/land/regenerate.js';
import type { Workspace } from '../workspace.js';
import { lastInBase } from './compare.js';

export interface Stop {
  conflicts: string[];
  /** The newest commit of the other side on each path. `by` is an agent's id, or else git's author. */
  otherSide: { path: string; by: string; commit: string; subject: string }[];
  /** Command lines, each with a comment. Without `back`, nothing was changed. */
  next: string;
  back?: string;
}

function sides(
  { repository }: Workspace,
  comparison: BaseComparison,
  conflicts: string[],
): Pick<Stop, 'conflicts' | 'otherSide'> {
  const otherSide = conflicts.slice(0, VIOLATIONS_SHOWN).flatMap((path) => {
    const last = lastInBase(repository, comparison, path, true);
    return last ? { path, ...last } : [];
  });
  return { conflicts, otherSide };
}

/** Generated files are not resolved by hand. `sync` makes them again, since it notices when that loses a change. */
function nextStep({ repository, policy, shell }: Workspace, operation: string, conflicts: string[]): string {
  const { regenerate } = landSettings(policy);
  const generated = conflicts.filter(generatedBy(regenerate, repository.ignoreCase));
  const others = conflicts.filter((path) => !generated.includes(path));
  const add = (paths: string[]): string => `git --literal-pathspecs add -- ${pathWords(shell, paths)}`;
  const finish = `${add(conflicts)} && GIT_EDITOR=true git ${operation} --continue`;
  if (generated.length === 0) return `${finish}  # first resolve the conflicts in those files`;
  if (others.length === 0) {
    const restore = `git --literal-pathspecs restore ${flagFor(operation, 'base')} -- ${pathWords(shell, generated)}`;
    return `${restore}  # then make your change again with the tool that writes the file, and run: ${finish}`;
  }
  const commands = rulesFor(regenerate, generated, repository.ignoreCase).map(({ command }) =>
    command.map(shellWord).join(' '),
  );
  const making = commands.join(' && ').replace(/\s+/g, ' ');
  return `${add(others)} && ${shell.program} sync  # first resolve the conflicts in those files; it then makes the generated ones with: ${making}`;
}

/** Git has stopped in its usual state. */
export function stoppedOperation(workspace: Workspace, operation: string, comparison: BaseComparison): Stop {
  const conflicts = unmergedPaths(workspace.repository);
  return {
    ...sides(workspace, comparison, conflicts),
    next: nextStep(workspace, operation, conflicts),
    back: `git ${operation} --abort`,
  };
}

/** Uncommitted edits are in the way. `move` is given when the commits themselves could be replayed. */
export function stopAt(
  workspace: Workspace,
  comparison: BaseComparison,
  how: 'edits-first' | 'edits-marked',
  move?: Move,
): Stop {
  const { repository, shell } = workspace;
  const merged = move?.conflicted ?? conflictsBetween(repository, comparison.head, comparison.base, comparison.base);
  // A commit may conflict on the way though a later one takes that back.
  const conflicts = merged.length > 0 ? merged : comparison.incoming;
  if (how === 'edits-first' || !move) {
    const next = `git status  # nothing was changed: commit your edits, then run \`${shell.program} sync\` again`;
    return { ...sides(workspace, comparison, conflicts), next };
  }
  return {
    ...sides(workspace, comparison, conflicts),
    next: `git --literal-pathspecs add -- ${pathWords(workspace.shell, conflicts)}  # first resolve the conflicts there, where yours is the upper side; then commit`,
    back: `git --literal-pathspecs restore --source=${move.files[0].slice(0, 12)} -- ${pathWords(workspace.shell, conflicts)}  # your version of those files`,
  };
}
