// A tool is an operation in an agent's words: its name, description and annotations, and a reply that fits.
import { z } from 'zod';
import type { Refusal } from '../../base/refusal.js';
import { quoted } from '../../base/text.js';
import type { Actor } from '../../team/identity-rules.js';
import type { InputOf, Operation, ResultOf } from '../../team/operation.js';
import { inputSchema, parseInput } from '../../team/operation-input.js';
import type { Workspace } from '../../team/workspace.js';
import { type CallOptions, perform } from '../perform.js';

const UNKNOWN_NAMED = 5;

export interface McpCall {
  /** As it is now, with this call's token as its evidence. */
  workspace: Workspace;
  actor: Actor;
  /** When the call times out, as `Date.now()` counts. */
  deadline: number;
  /** Aborted when the client has sent its last request. Calls still finish, but none should wait. */
  ending?: AbortSignal;
  /** For `perform`. The signal is aborted when the client cancels the call or leaves, or the call times out. */
  options: CallOptions & Required<Pick<CallOptions, 'signal' | 'onProgress'>>;
}

interface ToolListing {
  name: string;
  /** Agents pay for this, and for the schema, in every conversation. Both may name a value such as `{claims.maxMinutes}`. */
  description: string;
  /** The argument that shows who calls. By default `adminToken` for an admin's operation, and else `token`. */
  credential?: 'token' | 'adminToken' | 'none';
  /** `reads` changes nothing, `writes` only adds or updates, and `removes` gives something up. */
  effect: 'reads' | 'writes' | 'removes';
  /** Calling it again with the same arguments changes nothing more. */
  idempotent?: boolean;
  /** The tool starts programs that the config names. */
  openWorld?: boolean;
  /** The tool works on the caller's working tree, so a remote caller does not get it. */
  needsWorktree?: boolean;
  /** The roles to which `--tools role` lists the tool, if not all. Admin tools are never listed there. */
  listedFor?: 'pushers' | 'architects' | 'nobody';
}

/** Everything here goes by the operation's names for its fields. */
interface ToolWording<
  Op extends Operation,
  Own extends z.ZodRawShape,
  Given = InputOf<Op> & z.output<z.ZodObject<Own>>,
> {
  /** The tool's name for each field that it calls otherwise. */
  names?: { [Field in keyof InputOf<Op>]?: string };
  hints?: { [Field in keyof InputOf<Op>]?: string };
  without?: (keyof InputOf<Op>)[];
  /** Arguments that only the tool has, and fields that it takes in a narrower form. */
  own?: Own;
  /** A call that must change nothing, not even the record of which mail has been mentioned. */
  isPeek?(args: Given): boolean;
  /** Shortens a result that is no refusal. */
  reply?(result: Exclude<ResultOf<Op>, { ok: false }>, args: Given): object;
  /** For a tool that does more than pass its arguments on. With `reply`, `run` returns the operation's result. */
  run?(args: Given, call: McpCall): Promise<object>;
}

export type Args = Record<string, unknown>;

export interface Tool extends ToolListing {
  names: Record<string, string | undefined>;
  /** By the tool's names. */
  input(): z.ZodRawShape;
  isPeek?(args: Args): boolean;
  /** Returns the `structuredContent`, or a refusal. */
  answer(args: Args, call: McpCall): Promise<object>;
}

export function defineTool<Op extends Operation<Workspace>, Own extends z.ZodRawShape = Record<never, never>>(
  operation: Op,
  spec: ToolListing & ToolWording<Op, Own>,
): Tool;
export function defineTool(
  operation: Operation<Workspace>,
  spec: ToolListing & ToolWording<Operation, z.ZodRawShape>,
): Tool {
  const { names = {}, hints = {}, without = [] } = spec;
  const credential = spec.credential ?? (operation.callers === 'admin' ? 'adminToken' : 'token');
  // A missing `adminToken` is for the admin rule to refuse.
  const shape: Record<string, z.ZodType> = credential === 'none' ? {} : { [credential]: z.string().optional() };
  for (const [field, schema] of Object.entries({ ...inputSchema(operation).shape, ...spec.own })) {
    if (!without.includes(field)) shape[names[field] ?? field] = hints[field] ? schema.describe(hints[field]) : schema;
  }
  async function answer(args: Args, call: McpCall): Promise<object> {
    const result = await (spec.run?.(args, call) ?? perform(operation, call.workspace, args, call.options));
    return spec.reply && !isRefusal(result) ? spec.reply(result, args) : (result as object);
  }
  return { ...spec, answer, names, credential, input: () => shape };
}

export const isRefusal = (result: unknown): result is Refusal => (result as { ok?: boolean }).ok === false;

/** `args` go by the operation's names. Some clients add arguments of their own, so those are only `ignored`. */
export function parseArguments(tool: Tool, given: Args): { args: Args; ignored?: string } {
  const known = Object.keys(tool.input());
  const unknown = Object.keys(given).filter(
    (name) => given[name] !== null && name !== 'token' && !known.includes(name),
  );
  const ignored =
    unknown.length > 0
      ? `Ignored ${unknown.slice(0, UNKNOWN_NAMED).map(quoted).join(', ')}: ${tool.name} takes ${known.join(', ') || 'no argument'}.`
      : undefined;
  const { token: _, adminToken: __, ...parsed } = parseInput(tool, given, ignored);
  const fieldOf = (name: string): string => Object.keys(tool.names).find((field) => tool.names[field] === name) ?? name;
  return { args: Object.fromEntries(Object.entries(parsed).map(([name, value]) => [fieldOf(name), value])), ignored };
}
