// Judges a client's tool call before it runs.

import type { Violation } from '../../core/answers/violation.js';
import type { Client } from '../../core/clients/client.js';
import { type EffectFacts, judgeEffects, toolUsed } from '../../core/rules/effect-rule.js';
import type { Effect } from '../../core/rules/effects.js';
import { type Actor, agentIdOf, identityViolation } from '../../core/team/identity.js';
import type { ToolCall } from '../../formats/clients/payload.js';
import { shellCall, toolEffects } from '../../formats/clients/tool-call.js';
import { GIT_COMMANDS } from '../../formats/shell/git-options.js';
import { isHooksFolder, shellSurroundings, worktreeAt } from '../../system/clients/surroundings.js';
import { shellDisk } from '../../system/shell-disk.js';
import { editedPath } from '../../system/typed-path.js';
import { audit } from '../audit.js';
import { judgeWithoutKilledRuns } from '../claims/killed-runs.js';
import { isHeldByOther, rememberRefusal } from '../claims/refused-paths.js';
import { recordEditViolations } from '../decisions/advice.js';
import { restoreHooks } from '../setup/restore-hooks.js';
import { callPerson } from '../status/tick.js';
import { whoIsActing } from '../team/caller.js';
import { adviseOnEdit } from '../work/advice.js';
import type { Workspace } from '../workspace.js';
import { isUnrelatedRepository } from './checkouts.js';
import { judgeFiles } from './files.js';
import { withHooksOn } from './hooks-on.js';
import { placeViolations } from './visit.js';

export interface ToolVerdict {
  actor: Actor;
  violations: Violation[];
  warnings: Violation[];
  /** Others' changes to the files that it would write, which this branch lacks. */
  advice?: string[];
}

/** For the log: programs and git's subcommands. Any other argument may hold a secret. */
function commandNames(effects: Effect[]): string[] {
  const subjects = effects.slice(0, 100).flatMap((effect) => {
    if (effect.kind !== 'run' || !/^[\w.+-]{1,24}$/.test(toolUsed(effect) ?? '')) return [];
    const [program = '', subcommand = '', action = ''] = effect.words;
    if (program === 'git' && GIT_COMMANDS.has(subcommand)) return `git ${subcommand}`;
    return program === 'gh' && /^(pr|release) [a-z-]{1,16}$/.test(`${subcommand} ${action}`)
      ? `gh ${subcommand} ${action}`
      : program;
  });
  return [...new Set(subjects)];
}

/** `folder` is where the client says that the conversation works. */
export async function guardToolCall(
  workspace: Workspace,
  client: Client,
  tool: ToolCall,
  folder = workspace.cwd,
): Promise<ToolVerdict> {
  const { repository, policy, shell, evidence } = workspace;
  const actor = await whoIsActing(workspace);
  if (actor.kind === 'invalid-token' && actor.mismatch) {
    // Any command could act under the token, so none runs.
    const violations = [identityViolation(actor, 'act', shell)];
    await audit(workspace, actor, { action: tool.name.slice(0, 128), violations });
    return { actor, violations, warnings: [] };
  }
  const effects = toolEffects(client, tool, folder, { ...shellSurroundings(repository), ...shellDisk(repository) });
  const unhooked = client.turnsGitHooksOff ? shellCall(client, tool, folder) : undefined;
  const onFiles = await judgeWithoutKilledRuns(workspace, async () => ({
    violations: await judgeFiles(workspace, actor, effects),
  }));
  const facts: EffectFacts = {
    policy,
    shell,
    holdsAdminToken: evidence.adminToken !== undefined,
    fileViolations: onFiles.violations,
    isUnrelated: (place) => isUnrelatedRepository(repository, place),
    isThisRepository: (place) => worktreeAt(repository, place) !== undefined,
    isHooksFolder: (effect) =>
      isHooksFolder(worktreeAt(repository, effect.folder) ?? repository, effect.hooksPath ?? ''),
    withHooksOn: unhooked && withHooksOn(repository, unhooked.command, effects, unhooked.folder),
  };
  const { violations, warnings } = judgeEffects(actor, effects, facts);
  const edited = effects.flatMap(
    (effect) => (effect.kind === 'write' && !effect.incidental && editedPath(repository, folder, effect.path)) || [],
  );
  violations.push(...(await recordEditViolations(workspace, actor, edited)));
  if (violations.length === 0) violations.push(...placeViolations(workspace, client, tool, effects));
  // Only `pre-push` judges what a permitted push holds, and a hook manager may have replaced it.
  const pushes = effects.some((effect) => effect.kind === 'hooked' && effect.subcommand === 'push');
  if (pushes && violations.length === 0) await restoreHooks(workspace);
  await audit(workspace, actor, {
    action: tool.name.slice(0, 128),
    subjects: [...commandNames(effects), ...edited],
    violations: [...violations, ...warnings],
    outcome: violations.length === 0 && warnings.length > 0 ? 'warned' : undefined,
  });
  await rememberRefusal(workspace, actor, violations);
  // A killed run's claim that stays is for the person.
  if (violations.some(isHeldByOther)) await callPerson(workspace);
  const advice = violations.length === 0 ? await adviseOnEdit(workspace, agentIdOf(actor), edited) : [];
  return { actor, violations, warnings, advice };
}
