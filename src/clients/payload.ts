// What agent clients send to a hook, read into one shape.

import { type Fields, isFields } from '../base/collections.js';
import { usage } from '../base/failure.js';
import type { Client, Moment } from '../policy/clients/client.js';
import { CLIENTS } from '../policy/clients/index.js';

export interface HookPayload {
  /** The client's own name for the event, which its answer must repeat. */
  event: string;
  moment?: Moment;
  /** Where the conversation works, most exact first. */
  folders: string[];
  /** The subagent's name. The client supplies it, so no command can forge it. */
  agentType?: string;
  tool?: ToolCall;
  /** The client that sent the payload. Some clients also run the hooks that were written for another. */
  sender: Client;
  session: string;
  isSubagent: boolean;
  /** After a tool call: what the tool answered. */
  result?: unknown;
}

export interface ToolCall {
  name: string;
  input: Fields;
  /** Set for an MCP tool: the names that its server may have. */
  servers?: string[];
}

function momentOf({ events }: Client, event: string): Moment | undefined {
  return Object.entries(events).find(([name]) => name.toLowerCase() === event.toLowerCase())?.[1];
}

/** The values that are text and not empty. */
export function texts(...values: unknown[]): string[] {
  return values.flat().filter((value): value is string => typeof value === 'string' && value !== '');
}

function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the input, which may hold a secret.
    throw usage(`${what} is not valid JSON`);
  }
}

/** `mcp__srv__tool` is plain, but in `mcp_srv_tool` and `mcp__plugin_name_srv__tool` any `_` may end a name. */
function serversOf(name: string, payload: Fields): string[] | undefined {
  const named = texts(isFields(payload.mcp_context) && payload.mcp_context.server_name, payload.mcp_server_name);
  if (named.length > 0) return named;
  const [, server] = /^mcp__(.{1,200}?)__/.exec(name) ?? [];
  if (server) {
    const parts = server.split('_');
    return /^(plugin|claude_ai)_/.test(server) ? parts.map((_, at) => parts.slice(at).join('_')) : [server];
  }
  if (name.startsWith('mcp_'))
    return name
      .split('_', 6)
      .slice(1, -1)
      .map((_, at, parts) => parts.slice(0, at + 1).join('_'));
  if (payload.hook_event_name === 'beforeMCPExecution') return texts(payload.command);
  // Copilot CLI and VS Code's extensions write `srv-tool`.
  if (/^\w+-/.test(name))
    return name
      .split('-', 6)
      .slice(0, -1)
      .map((_, at, parts) => parts.slice(0, at + 1).join('-'));
  return name.startsWith('MCP:') ? [] : undefined;
}

function toolOf(payload: Fields): ToolCall {
  if (payload.hook_event_name === 'beforeShellExecution') return { name: 'Shell', input: { command: payload.command } };
  const [name] = texts(payload.tool_name);
  if (!name) throw usage("the hook's input names no tool in `tool_name`");
  const given = payload.tool_input ?? {};
  // Cursor sends an MCP tool's arguments as a string of JSON, and a patch comes as plain text.
  const input =
    typeof given !== 'string' ? given : given.startsWith('{') ? parseJson(given, '`tool_input`') : { input: given };
  if (!isFields(input)) throw usage('`tool_input` is no object');
  return { name, input, servers: serversOf(name, payload) };
}

export function parsePayload(text: string, client: Client, env: NodeJS.ProcessEnv): HookPayload {
  const payload = parseJson(text, "the hook's input");
  if (!isFields(payload)) throw usage("the hook's input is no JSON object");
  const implied = 'tool_name' in payload ? 'PreToolUse' : 'parent_agent_id' in payload && 'SubagentStart';
  const [event] = texts(payload.hook_event_name, payload.hookEventName, implied);
  if (!event) throw usage("the hook's input names no event in `hook_event_name`");
  const sender = CLIENTS.find(({ sent }) => sent?.(payload, env)) ?? client;
  // A tool call is judged under any client's name for it. Context is written only where the sender would show it.
  const isCall = CLIENTS.some((other) => momentOf(other, event) === 'before-tool');
  // Cursor also sends `stop` when the person has broken the turn off.
  const moment = isCall ? 'before-tool' : payload.status === 'aborted' ? undefined : momentOf(sender, event);
  return {
    event,
    moment,
    // Cursor on Windows writes its roots as `/c:/project`.
    folders: texts(payload.cwd, payload.workspace_roots).map((folder) => folder.replace(/^\/(?=[a-z]:)/i, '')),
    sender,
    session: texts(payload.session_id, payload.sessionId, payload.conversation_id)[0] ?? '',
    isSubagent: event === 'SubagentStart' || texts(payload.agent_id).length > 0,
    result: payload.tool_response ?? payload.tool_result ?? payload.error,
    agentType: texts(payload.agent_type)[0],
    tool: moment === 'before-tool' ? toolOf(payload) : undefined,
  };
}
