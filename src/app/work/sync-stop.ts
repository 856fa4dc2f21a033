// What `sync` says when it stops at a conflict: who changed the other side, and the ways on and back.
import { pathWords, shellWord } from '../../core/answers/remedy.js';
import { VIOLATIONS_SHOWN } from '../../core/answers/violation.js';
import { landSettings } from '../../core/land/settings.js';
import { matcher } from '../../core/paths/patterns.js';
import { unmergedPaths } from '../../system/git/checkout.js';
import { conflictsBetween } from '../../system/git/merges.js';
import type { Move } from '../../system/git/move-journal.js';
import type { Standing } from '../../system/git/standing.js';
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
  standing: Standing,
  conflicts: string[],
): Pick<Stop, 'conflicts' | 'otherSide'> {
  const otherSide = conflicts.slice(0, VIOLATIONS_SHOWN).flatMap((path) => {
    const last = lastInBase(repository, standing, path, true);
    return last ? { path, ...last } : [];
  });
  return { conflicts, otherSide };
}

/** Generated files are not resolved by hand: their command makes them again, from the base's version. */
function regenerationSteps({ repository, policy, shell }: Workspace, operation: string, conflicts: string[]): string[] {
  return landSettings(policy).regenerate.flatMap(({ paths, command }) => {
    const own = conflicts.filter(matcher(paths, repository.ignoreCase));
    const restore = `git --literal-pathspecs restore ${flagFor(operation, 'base')} -- ${pathWords(shell, own)}`;
    return own.length > 0 ? [restore, command.map(shellWord).join(' ')] : [];
  });
}

/** Git has stopped in its usual state. */
export function stoppedOperation(workspace: Workspace, operation: string, standing: Standing): Stop {
  const conflicts = unmergedPaths(workspace.repository);
  const add = `git --literal-pathspecs add -- ${pathWords(workspace.shell, conflicts)}`;
  const { repository, policy } = workspace;
  // If only generated files are left, their command has been tried, and failed or lost a change.
  const isAllGenerated = rulesFor(landSettings(policy).regenerate, conflicts, repository.ignoreCase).length > 0;
  const generating = regenerationSteps(workspace, operation, conflicts);
  const finish = `${add} && GIT_EDITOR=true git ${operation} --continue`;
  const others = generating.length > 0 ? 'the files that are not generated' : 'those files';
  const next = isAllGenerated
    ? `${generating[0]}  # then make your change again with the tool that writes the file, and run: ${finish}`
    : `${[...generating, finish].join(' && ')}  # first resolve the conflicts in ${others}`;
  return {
    ...sides(workspace, standing, conflicts),
    next,
    back: `git ${operation} --abort`,
  };
}

/** Uncommitted edits are in the way. `move` is given when the commits themselves could be replayed. */
export function stopAt(
  workspace: Workspace,
  standing: Standing,
  how: 'edits-first' | 'edits-marked',
  move?: Move,
): Stop {
  const { repository, shell } = workspace;
  const merged = move?.conflicted ?? conflictsBetween(repository, standing.head, standing.base, standing.base);
  // A commit may conflict on the way though a later one takes that back.
  const conflicts = merged.length > 0 ? merged : standing.incoming;
  if (how === 'edits-first' || !move) {
    const next = `git status  # nothing was changed: commit your edits, then run \`${shell.program} sync\` again`;
    return { ...sides(workspace, standing, conflicts), next };
  }
  return {
    ...sides(workspace, standing, conflicts),
    next: `git --literal-pathspecs add -- ${pathWords(workspace.shell, conflicts)}  # first resolve the conflicts there, where yours is the upper side; then commit`,
    back: `git --literal-pathspecs restore --source=${move.files[0].slice(0, 12)} -- ${pathWords(workspace.shell, conflicts)}  # your version of those files`,
  };
}
