// Judges a `git` or `gh` command that a shim of `comunicate run` has caught.
import { judgeCommand } from '../../core/rules/effect-rule.js';
import { gitFolder } from '../../formats/shell/git.js';
import { GLOBAL_OPTIONS } from '../../formats/shell/git-options.js';
import { readOptions } from '../../formats/shell/options.js';
import { readShell } from '../../formats/shell/read.js';
import { shellSurroundings, worktreeAt } from '../../system/clients/surroundings.js';
import { audit } from '../audit.js';
import { whoIsActing } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import type { ToolVerdict } from './guard.js';

/** Git in another repository is none of our business. `gh` can reach ours from anywhere. */
export async function guardShimmed(workspace: Workspace, command: string[], folder: string): Promise<ToolVerdict> {
  const { repository, policy, shell } = workspace;
  const actor = await whoIsActing(workspace);
  const [program = '', ...args] = command;
  const isOurs =
    program !== 'git' ||
    worktreeAt(repository, gitFolder(readOptions(args, GLOBAL_OPTIONS), { folder, variables: new Map() }));
  const effects = isOurs ? readShell({ command, dialect: 'bash', folder }, shellSurroundings(repository)) : [];
  const violations = effects.flatMap((effect) => judgeCommand(actor, effect, policy, shell) ?? []);
  if (violations.length > 0) await audit(workspace, actor, { action: program, violations });
  return { actor, violations, warnings: [] };
}
