// What agent clients send to a hook, read into one shape.
import { usage } from '../../core/answers/failure.js';
import type { Client, Moment } from '../../core/clients/client.js';
import { anyClientLists, CLIENTS } from '../../core/clients/index.js';
import { type Fields, isFields } from '../fields.js';

export interface HookPayload {
  /** The client's own name for the event, which its answer must repeat. */
  event: string;
  moment?: Moment;
  /** Where the conversation works, most exact first. */
  folders: string[];
  /** The subagent's name. The client supplies it, so no command can forge it. */
  agentType?: string;
  tool?: ToolCall;
  /** The client that sent it, if the payload tells. */
  sender?: Client;
}

export interface ToolCall {
  name: string;
  input: Fields;
  /** Set for an MCP tool: the names that its server may have. */
  servers?: string[];
}

const MOMENTS: Moment[] = ['start', 'before-tool', 'between-tools'];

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

export function parsePayload(text: string): HookPayload {
  const payload = parseJson(text, "the hook's input");
  if (!isFields(payload)) throw usage("the hook's input is no JSON object");
  const [event] = texts(payload.hook_event_name, payload.hookEventName, 'tool_name' in payload && 'PreToolUse');
  if (!event) throw usage("the hook's input names no event in `hook_event_name`");
  const moment = MOMENTS.find((at) => anyClientLists(event.toLowerCase(), ({ events }) => events[at]?.toLowerCase()));
  return {
    event,
    moment,
    // Cursor on Windows writes its roots as `/c:/project`.
    folders: texts(payload.cwd, payload.workspace_roots).map((folder) => folder.replace(/^\/(?=[a-z]:)/i, '')),
    sender: CLIENTS.find(({ payloadField }) => payloadField && payloadField in payload),
    agentType: texts(payload.agent_type)[0],
    tool: moment === 'before-tool' ? toolOf(payload) : undefined,
  };
}
