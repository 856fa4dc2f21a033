// What a tool is. Its name, description, schema and annotations sit together, and its handler holds no rule.
import type { z } from 'zod';
import type { Workspace } from '../app/workspace.js';
import type { Outcome } from '../core/answers/violation.js';
import type { Actor } from '../core/team/identity.js';

export interface Call {
  /** As it is now, with this call's token as its evidence. */
  workspace: Workspace;
  actor: Actor;
  /** When the call times out, as `Date.now()` counts. */
  deadline: number;
  /** Aborted when the client cancels the call, leaves, or the call times out. */
  readonly signal: AbortSignal;
  /** Aborted when the client has sent its last request. Calls still finish, but none should wait. */
  ending?: AbortSignal;
  /** Tells a client that asked for it how long work is going. */
  progress(message: string): void;
}

/** `reads` changes nothing, `writes` only adds or updates, and `removes` gives something up. */
export type Effect = 'reads' | 'writes' | 'removes';

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  /** Agents pay for this, and for the schema, in every conversation. Both may name a value such as `{claims.maxMinutes}`. */
  description: string;
  /** What the result holds. Only the reference in `docs/` shows it. */
  gives: string;
  /** An `agent` tool also takes `token`, and an `admin` tool `adminToken`. The use case still checks its caller. */
  access: 'agent' | 'admin' | 'anyone';
  effect: Effect;
  /** Calling it again with the same arguments changes nothing more. */
  idempotent?: boolean;
  /** It starts programs that the config names. */
  openWorld?: boolean;
  /** It works on the caller's working tree, so a remote caller does not get it. */
  needsWorktree?: boolean;
  /** The roles to which `--tools role` lists it, if not all. It lists no admin tool. */
  listedFor?: 'pushers' | 'architects' | 'nobody';
  input: Shape;
  /** For failures: the tool's argument for each library parameter that has another name. */
  names?: Record<string, string>;
  /** A call that must change nothing, not even the record of which mail has been mentioned. */
  isPeek?(args: z.output<z.ZodObject<Shape>>): boolean;
  /** The fields beside `ok` are the `structuredContent`. A refusal, or a thrown failure, is an `isError` result. */
  run(args: z.output<z.ZodObject<Shape>>, call: Call): Promise<Outcome<object>>;
}

export function defineTool<Shape extends z.ZodRawShape>(tool: Tool<Shape>): Tool {
  return tool;
}
