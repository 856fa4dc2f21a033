// Judges a client's tool call before it runs.

import { shellWord } from '../../core/answers/remedy.js';
import type { Violation } from '../../core/answers/violation.js';
import type { Client } from '../../core/clients/client.js';
import { CLIENTS } from '../../core/clients/index.js';
import { type EffectFacts, judgeEffects, toolUsed } from '../../core/rules/effect-rule.js';
import { type Effect, type HookedEffect, UNKNOWN } from '../../core/rules/effects.js';
import type { Actor } from '../../core/team/identity.js';
import { agentIdOf } from '../../core/team/identity.js';
import type { HookPayload, ToolCall } from '../../formats/clients/payload.js';
import { shellCall, toolEffects } from '../../formats/clients/tool-call.js';
import { GIT_COMMANDS } from '../../formats/shell/git-options.js';
import { isHooksFolder, repositoriesAround, shellSurroundings, worktreeAt } from '../../system/clients/surroundings.js';
import { isFolder } from '../../system/disk.js';
import type { Repository } from '../../system/git/repository.js';
import { hooksFolder } from '../../system/git/run.js';
import { withSlashes } from '../../system/program.js';
import { shellDisk } from '../../system/shell-disk.js';
import { editedPath } from '../../system/typed-path.js';
import { audit } from '../audit.js';
import { recordEditViolations } from '../decisions/advice.js';
import { restoreHooks } from '../setup/restore-hooks.js';
import { whoIsActing } from '../team/caller.js';
import { adviseOnEdit } from '../work/advice.js';
import { beginVisit, type Visit, type Workspace } from '../workspace.js';
import { isUnrelatedRepository } from './checkouts.js';
import { judgeFiles } from './files.js';

export interface ToolVerdict {
  actor: Actor;
  violations: Violation[];
  warnings: Violation[];
  /** Others' changes to the files that it would write, which this branch lacks. */
  advice?: string[];
}

/**
 * The visit to the first guarded repository around these folders. The project's own folder comes last, for an agent
 * that has left it. Whoever calls through a client's hook is an agent, with or without a name.
 */
export function guardVisit(
  client: Client,
  payload: HookPayload,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Visit | undefined {
  const project = [...CLIENTS.flatMap(({ projectVariable = '' }) => env[projectVariable] || []), cwd];
  for (const folder of [...payload.folders, ...project]) {
    for (const repository of repositoriesAround(folder, env)) {
      const visit = beginVisit({ cwd: isFolder(folder) ? folder : repository.root, env, door: 'guard', repository });
      if (!visit.clone.hasPolicy()) continue;
      const { evidence } = visit;
      evidence.marker ??= `the ${client.id} hook`;
      if (payload.agentType) evidence.name ??= { value: payload.agentType, source: 'agent_type' };
      return visit;
    }
  }
  return undefined;
}

/** The call's own text with the hooks' folder after each `git`, or the one command where it lies in a nested shell. */
function withHooksOn(
  repository: Repository,
  text: unknown,
  effects: Effect[],
  folder: string,
): (effect: HookedEffect) => string {
  let setting: string | undefined;
  return (effect) => {
    setting ??= ` -c core.hooksPath=${shellWord(withSlashes(hooksFolder(repository)))}`;
    const plain = effects.filter(
      (other): other is HookedEffect => other.kind === 'hooked' && other.hooksPath === undefined,
    );
    const ends = [
      ...new Set(plain.filter((other) => worktreeAt(repository, other.folder)).map((other) => other.programEnd)),
    ];
    if (typeof text === 'string' && ends.every((end) => end !== undefined)) {
      return [0, ...ends.sort((a, b) => a - b)].map((start, at) => text.slice(start, ends[at])).join(setting);
    }
    const elsewhere =
      effect.folder && effect.folder !== folder && !effect.typed.includes('-C') ? ['-C', effect.folder] : [];
    return `git${setting} ${[...elsewhere, ...effect.typed].map((word) => shellWord(word.replaceAll(UNKNOWN, '<value>'))).join(' ')}`;
  };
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
  const effects = toolEffects(client, tool, folder, { ...shellSurroundings(repository), ...shellDisk(repository) });
  const unhooked = client.turnsGitHooksOff ? shellCall(client, tool, folder) : undefined;
  const facts: EffectFacts = {
    policy,
    shell,
    holdsAdminToken: evidence.adminToken !== undefined,
    fileViolations: await judgeFiles(workspace, actor, effects),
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
  // Only `pre-push` judges what a permitted push holds, and a hook manager may have replaced it.
  const pushes = effects.some((effect) => effect.kind === 'hooked' && effect.subcommand === 'push');
  if (pushes && violations.length === 0) await restoreHooks(workspace);
  await audit(workspace, actor, {
    action: tool.name.slice(0, 128),
    subjects: [...commandNames(effects), ...edited],
    violations: [...violations, ...warnings],
    outcome: violations.length === 0 && warnings.length > 0 ? 'warned' : undefined,
  });
  const advice = violations.length === 0 ? await adviseOnEdit(workspace, agentIdOf(actor), edited) : [];
  return { actor, violations, warnings, advice };
}
