// Judges a client's tool call before it runs, or a `git` or `gh` command that a shim of `comunicate run` has caught.

import { type Fields, isFields } from '../base/collections.js';
import { usage } from '../base/failure.js';
import { shellWord, type Violation } from '../base/refusal.js';
import { adviseOnEdit } from '../branches/advice.js';
import { isHeldByOther, rememberRefusal } from '../claims/edits.js';
import { judgeWithoutKilledRuns } from '../claims/killed-runs.js';
import { recordEditViolations } from '../decisions/judge.js';
import { type EffectFacts, judgeCommand, judgeEffects, toolUsed } from '../gates/effect-rules.js';
import type { Effect } from '../gates/effects.js';
import { patchedPaths } from '../gates/shell/files.js';
import { gitFolder } from '../gates/shell/git.js';
import { mcpOperation } from '../gates/shell/github.js';
import { GIT_COMMANDS, GLOBAL_OPTIONS, readOptions } from '../gates/shell/options.js';
import { readShell, type ShellCall } from '../gates/shell/read.js';
import { locate, type Surroundings } from '../gates/shell/scope.js';
import { editedPath } from '../git/typed-path.js';
import { mayHaveLostHooks } from '../hooks/reach.js';
import { restoreHooks } from '../hooks/restore.js';
import { callPerson } from '../person/tick.js';
import type { Client } from '../policy/clients/client.js';
import { anyClientLists } from '../policy/clients/index.js';
import { audit, whoIsActing } from '../team/caller.js';
import { type Actor, agentIdOf, identityViolation } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { isUnrelatedRepository } from './checkouts.js';
import { judgeFiles } from './file-effects.js';
import { withHooksOn } from './hooks-on.js';
import { type ToolCall, texts } from './payload.js';
import { placeViolations } from './placement.js';
import { isHooksFolder, shellDisk, shellSurroundings, worktreeAt } from './surroundings.js';

const MCP_EDIT_TOOLS = /(^|[_:])(write_file|edit_file|move_file)$/;
const PATH_KEYS = ['file_path', 'notebook_path', 'filePath', 'path', 'target_file', 'target_notebook', 'files'];

export interface ToolVerdict {
  actor: Actor;
  violations: Violation[];
  warnings: Violation[];
  /** Others' changes to the files that the call would write, which this branch lacks. */
  advice?: string[];
}

/** VS Code hands a task's `command` to the shell as it is, and quotes only an argument with a space in it. */
function taskCommand({ command, args }: Fields): string | undefined {
  const words = texts(args).map((word) => (/\s/.test(word) ? shellWord(word) : word));
  return typeof command === 'string' ? [command, ...words].join(' ') : undefined;
}

function shellCall(client: Client, { name, input }: ToolCall, folder: string): ShellCall | undefined {
  if (!anyClientLists(name, ({ tools }) => tools.shell)) return undefined;
  const task = isFields(input.task) ? input.task : undefined;
  const command = task ? taskCommand(task) : (input.command ?? input.cmd);
  if (command === undefined && name === 'Monitor') return undefined;
  if (typeof command !== 'string' && !(Array.isArray(command) && command.every((word) => typeof word === 'string'))) {
    throw usage(`the \`${name}\` call holds no \`command\``);
  }
  const isBash =
    name.toLowerCase() !== 'powershell' && (process.platform !== 'win32' || client.tools.bash?.includes(name));
  const [own] = texts(input.working_directory, input.dir_path, input.workdir, input.cwd, task && input.workspaceFolder);
  return { command, dialect: isBash ? 'bash' : 'powershell', folder: locate(folder, own) ?? folder };
}

function editedPaths({ name, input, servers }: ToolCall): string[] {
  if (servers)
    return MCP_EDIT_TOOLS.test(name) && !('repo' in input) ? texts(input.path, input.source, input.destination) : [];
  const isPatch = anyClientLists(name, ({ tools }) => tools.patch);
  if (!isPatch && !anyClientLists(name, ({ tools }) => tools.edit)) return [];
  const edits = [input, ...[input.replacements].flat().filter(isFields)];
  const named = edits.flatMap((edit) => texts(...PATH_KEYS.map((key) => edit[key])));
  const patches = isPatch || named.length === 0 ? texts(input.command, input.input, input.patch) : [];
  const paths = [...named, ...patches.flatMap(patchedPaths)];
  if (paths.length === 0) throw usage(`the \`${name}\` call names no file`);
  return paths;
}

function toolEffects(client: Client, tool: ToolCall, folder: string, surroundings: Surroundings): Effect[] {
  const shell = shellCall(client, tool, folder);
  if (shell) return readShell(shell, surroundings);
  const operation = mcpOperation([tool.servers?.[0], tool.name].join('_'), tool.input);
  const writes = editedPaths(tool).map((typed): Effect => {
    const path = locate(folder, typed);
    if (!path) throw usage(`the \`${tool.name}\` call names a file that no system could hold`);
    return { kind: 'write', path };
  });
  return [
    ...(tool.servers ?? [tool.name]).map((name): Effect => ({ kind: 'tool', name })),
    ...(operation ? [{ kind: 'run', words: operation, remote: true, via: tool.name } as const] : []),
    ...writes,
  ];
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

/**
 * Only git's hooks judge what a permitted commit or push holds, and a hook manager may have replaced them. A commit
 * that missed them still cannot be pushed, so the quick look is enough before one.
 */
async function ensureHooks(workspace: Workspace, effects: Effect[]): Promise<void> {
  const hooked = effects.flatMap((effect) => (effect.kind === 'hooked' ? effect.subcommand : []));
  if (hooked.includes('push') || (hooked.length > 0 && mayHaveLostHooks(workspace.repository)))
    await restoreHooks(workspace);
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
  if (violations.length === 0) await ensureHooks(workspace, effects);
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
