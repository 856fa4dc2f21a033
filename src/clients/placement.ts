// Which repository a client's hook speaks of, and whose worktree its conversation lives in.

import { isFolder } from '../base/disk.js';
import { remedy, type Violation } from '../base/refusal.js';
import type { Effect } from '../gates/effects.js';
import type { Repository } from '../git/repository.js';
import { readBinding } from '../git/worktrees.js';
import type { Client } from '../policy/clients/client.js';
import { CLIENTS } from '../policy/clients/index.js';
import { type CallContext, callContext, type Workspace } from '../team/workspace.js';
import type { HookPayload, ToolCall } from './payload.js';
import { repositoriesAround, worktreeAt } from './surroundings.js';

/** Our MCP tools that work on the server's own worktree, and the command that does the same in the caller's. */
export const WORKTREE_TOOLS: Record<string, string> = {
  handoff: 'handoff',
  run_review: 'review',
  start_task: 'start <task>',
  sync_branch: 'sync',
  land: 'land',
};

/** The worktree where the conversation and its MCP server began, if it has since gone to this other one. */
function leftWorktree(repository: Repository, { projectVariable = '' }: Client): Repository | undefined {
  const folder = repository.env[projectVariable];
  const began = folder && folder !== repository.root ? worktreeAt(repository, folder) : undefined;
  return began?.gitDir === repository.gitDir ? undefined : began;
}

/**
 * The context of the first guarded repository around the payload's folders. The project's folder comes last, for an
 * agent that has left it. Whoever calls through a client's hook is an agent, with or without a name.
 */
export function guardContext(
  client: Client,
  payload: HookPayload,
  cwd: string,
  env: NodeJS.ProcessEnv,
): CallContext | undefined {
  const project = [...CLIENTS.flatMap(({ projectVariable = '' }) => env[projectVariable] || []), cwd];
  for (const folder of [...payload.folders, ...project]) {
    for (const repository of repositoriesAround(folder, env)) {
      const context = callContext({ cwd: isFolder(folder) ? folder : repository.root, env, door: 'guard', repository });
      if (!context.clone.hasPolicy()) continue;
      const { evidence } = context;
      const began = leftWorktree(repository, client);
      if (began) evidence.binding = readBinding(began.gitDir);
      evidence.marker ??= `the ${client.id} hook`;
      if (payload.agentType) evidence.name ??= { value: payload.agentType, source: 'agent_type' };
      return context;
    }
  }
  return undefined;
}

function misdirectedTool({ repository, shell }: Workspace, client: Client, tool: ToolCall): Violation[] {
  const name = /comunicate[_-]+(\w+)$/.exec(tool.name)?.[1] ?? '';
  const command = Object.hasOwn(WORKTREE_TOOLS, name) ? WORKTREE_TOOLS[name] : undefined;
  const began = command && leftWorktree(repository, client);
  if (!began) return [];
  const reason = `the MCP server works in \`${began.root}\`, and would not see your branch in \`${repository.root}\``;
  return [{ rule: 'operation-not-allowed', reason, remedy: remedy(shell, command) }];
}

/** Without a token, the git hooks and the commands take a caller for whoever a worktree is bound to. */
function borrowedIdentity({ repository, evidence, shell }: Workspace, effects: Effect[]): Violation[] {
  const acts = (effect: Effect): boolean =>
    effect.kind === 'hooked' || (effect.kind === 'run' && effect.words[0] === 'comunicate');
  const folders = effects.flatMap((effect) => (acts(effect) && 'folder' in effect && effect.folder) || []);
  for (const folder of new Set(folders)) {
    const worktree = worktreeAt(repository, folder);
    const bound = worktree && readBinding(worktree.gitDir);
    if (!bound || bound === evidence.binding) continue;
    const reason = `\`${worktree.root}\` is bound to \`${bound}\`, so the command would act as that agent`;
    return [{ rule: 'hook-bypass', reason, remedy: remedy(shell, 'status', { note: 'run it in your own worktree' }) }];
  }
  return [];
}

/** Refuses a call that is made in the wrong worktree, whatever it does. */
export function placeViolations(workspace: Workspace, client: Client, tool: ToolCall, effects: Effect[]): Violation[] {
  return [
    ...misdirectedTool(workspace, client, tool),
    ...(workspace.evidence.token ? [] : borrowedIdentity(workspace, effects)),
  ];
}
