// What `doctor` asks about review.

import { asFailure } from '../base/failure.js';
import { throughWsl } from '../process/find-program.js';
import type { StoreFault } from '../store/store.js';
import { listTeam } from '../team/caller.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { childEnvironment, located } from '../toolchain/environment.js';
import { abandonedFolders } from './kept-folders.js';
import { planFor } from './plan-rules.js';

/** The snapshots of this clone that the next review would clear away. */
export function leftoverSnapshots({ repository }: Workspace): StoreFault[] {
  return abandonedFolders(repository)
    .filter(({ clone }) => clone === repository.commonDir)
    .map(({ path, remove }) => ({
      problem: `a review has left its snapshot behind, in \`${path}\``,
      repair: async () => {
        remove();
        return `removed the snapshot in \`${path}\``;
      },
    }));
}

/** The reviewers and fixers that would make every review inconclusive. */
export async function missingPrograms(workspace: Workspace): Promise<{ problem: string; help: string }[]> {
  const { repository, policy } = workspace;
  if (!repository.isGit) return [];
  const agents = (await listTeam(workspace)).map((agent): Actor => ({ kind: 'agent', agent, source: '' }));
  const commands = new Map<string, string[]>();
  for (const { reviewers, fixer } of [{ kind: 'person' } as const, ...agents].map((actor) => planFor(policy, actor))) {
    for (const { name, program, wsl } of reviewers.filter(({ format }) => format !== 'builtin')) {
      commands.set(`the reviewer \`${name}\``, wsl ? throughWsl(program) : program);
    }
    if (fixer) commands.set(`the fixer \`${fixer.name}\``, fixer.program);
  }
  const env = childEnvironment(repository);
  return [...commands].flatMap(([who, command]) => {
    try {
      located(command, repository.root, env);
      return [];
    } catch (error) {
      const help = 'install it, or change `review` in the config and run `comunicate apply`';
      return [{ problem: `${who} cannot run: ${asFailure(error).message}`, help }];
    }
  });
}
