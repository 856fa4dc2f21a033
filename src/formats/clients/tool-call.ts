// What a client's tool call would do.

import { usage } from '../../core/answers/failure.js';
import { shellWord } from '../../core/answers/remedy.js';
import type { Client } from '../../core/clients/client.js';
import { anyClientLists } from '../../core/clients/index.js';
import type { Effect } from '../../core/rules/effects.js';
import { type Fields, isFields } from '../fields.js';
import { mcpOperation } from '../github.js';
import { patchedPaths } from '../patch.js';
import { readShell, type ShellCall } from '../shell/read.js';
import { locate, type Surroundings } from '../shell/scope.js';
import { type ToolCall, texts } from './payload.js';

const MCP_EDIT_TOOLS = /(^|[_:])(write_file|edit_file|move_file)$/;
const PATH_KEYS = ['file_path', 'notebook_path', 'filePath', 'path', 'target_file', 'target_notebook', 'files'];

/** VS Code hands a task's `command` to the shell as it is, and quotes only an argument with a space in it. */
function taskCommand({ command, args }: Fields): string | undefined {
  const words = texts(args).map((word) => (/\s/.test(word) ? shellWord(word) : word));
  return typeof command === 'string' ? [command, ...words].join(' ') : undefined;
}

export function shellCall(client: Client, { name, input }: ToolCall, folder: string): ShellCall | undefined {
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

export function toolEffects(client: Client, tool: ToolCall, folder: string, surroundings: Surroundings): Effect[] {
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
    ...(operation ? [{ kind: 'run', words: operation, remote: true } as const] : []),
    ...writes,
  ];
}
