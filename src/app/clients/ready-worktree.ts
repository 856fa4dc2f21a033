// Makes an agent's worktree ready to work in, and says what still keeps one from being so.

import { shortList } from '../../core/answers/arguments.js';
import { undecided } from '../../core/answers/failure.js';
import { movedTo, repairCommand } from '../../system/clients/agent-worktree.js';
import { excludeCopies } from '../../system/copied-files.js';
import { isWorktreeOf, type Repository } from '../../system/git/repository.js';
import type { GitPlace } from '../../system/git/run.js';
import { worktreeStatus } from '../../system/git/uncommitted.js';
import { isUnfinished } from '../../system/git/unfinished-worktree.js';
import { lastingEnvironment, linkedWorktrees } from '../../system/git/worktrees.js';
import { silentHooksFolder } from '../../system/hooks/project-hooks.js';
import { prepareCheckout } from '../../system/land/prepare.js';
import { interruptibly } from '../../system/programs/interruption.js';
import { borrowedTools } from '../../system/review/lending.js';
import { unlandedCount } from '../team/worktree-removal.js';
import type { Workspace } from '../workspace.js';

interface WorktreeProblem {
  problem: string;
  help: string;
}

const STILL_RUNNING_SECONDS = 10;

function hooksFault({ repository, policy }: Workspace, worktree: GitPlace): WorktreeProblem | undefined {
  const folder = silentHooksFolder(repository, worktree);
  if (!folder) return undefined;
  return {
    problem: `the project's own hooks do not run in \`${worktree.root}\`, which lacks \`${folder}\``,
    help: policy.worktrees?.setup
      ? "run the hook manager's install there, such as `npx husky`, and see that `worktrees.setup` does"
      : "install the dependencies there, and name that command in the config's `worktrees.setup`",
  };
}

/** An agent whose own change broke the setup has to be started to mend it. */
function holdsWork(workspace: Workspace, own: Repository): boolean {
  const { dirty, untracked, head } = worktreeStatus(own);
  return dirty.length > untracked.length || (head !== undefined && unlandedCount(workspace, head) > 0);
}

export async function makeReady(
  workspace: Workspace,
  own: Repository,
  notify: (notice: string) => void,
): Promise<void> {
  const { repository, policy } = workspace;
  const started = Date.now();
  const seconds = (): number => Math.round((Date.now() - started) / 1000);
  const ticker = setInterval(
    () => notify(`still setting up, after ${seconds()} seconds`),
    STILL_RUNNING_SECONDS * 1000,
  );
  const { copied, didSetUp, breakage } = await interruptibly((signal) =>
    prepareCheckout({ repository, checkout: own }, policy.worktrees, { signal, onProgress: notify }),
  ).finally(() => clearInterval(ticker));
  excludeCopies(own);
  if (copied.length > 0) notify(`copied ${shortList(copied, 5)}`);
  if (didSetUp) notify(`set up in ${seconds()} s`);
  if (breakage) {
    for (const line of breakage.output ?? []) notify(`| ${line}`);
    const problem = `${breakage.summary} in \`${own.root}\`${breakage.log ? `; all its output is in ${breakage.log}` : ''}`;
    if (!holdsWork(workspace, own)) {
      throw undecided(
        problem,
        'remove the cause and run this again, or change `worktrees.setup` in the config and run `comunicate apply`',
      );
    }
    notify(`${problem}; the agent starts all the same, since its own changes may be the cause`);
  } else if (!policy.worktrees?.setup && borrowedTools(own).length > 0) {
    notify("that worktree has no dependencies installed: the config's `worktrees.setup` can name the command for that");
  }
  const fault = hooksFault(workspace, own);
  if (fault) notify(`${fault.problem}: ${fault.help}`);
}

/** For `doctor`. */
export function worktreeFaults(workspace: Workspace): WorktreeProblem[] {
  const { repository } = workspace;
  return (repository.isGit ? linkedWorktrees(repository) : []).flatMap(({ root, gitDir }) => {
    const moved = movedTo(repository, root);
    if (moved)
      return {
        problem: `the worktree \`${moved}\` has lost its link to the repository`,
        help: repairCommand(repository, moved),
      };
    if (!isWorktreeOf(repository, root)) return [];
    if (isUnfinished(gitDir)) {
      return {
        problem: `the making of \`${root}\` is not finished`,
        help: "for an agent's worktree, `comunicate run` with `--worktree` completes it",
      };
    }
    return hooksFault(workspace, { root, env: lastingEnvironment(repository.env) }) ?? [];
  });
}
