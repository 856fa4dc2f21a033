import { asFailure } from '../../core/answers/failure.js';
import { planFor } from '../../core/review/plan.js';
import type { Actor } from '../../core/team/identity.js';
import { childEnvironment, located, throughWsl } from '../../system/programs/tools.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';

/** For `doctor`: the reviewers and fixers that would make every review inconclusive. */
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
