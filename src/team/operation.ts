// An operation is declared once, and every door calls it through `runOperation`.
import type { z } from 'zod';
import type { Outcome } from '../base/refusal.js';
import { type AgentActor, asAdmin, asAgent, asMember, type Member } from './caller.js';
import type { Builders } from './operation-input.js';
import { resolvePaths, type Workspace } from './workspace.js';

/** What a door supplies beside the caller's input. */
export interface Controls {
  signal?: AbortSignal;
  onProgress?: (step: string) => void;
  /** The most that a page of messages may hold. */
  maxBytes?: number;
}

/**
 * A `member` is a known agent or a person, and an `admin` a person or the holder of the admin token. With `by-rule` the
 * answer depends on the caller's role, the input or the state, so the function decides.
 */
type Callers = 'anyone' | 'member' | 'agent' | 'admin' | 'by-rule';

type ActorOf<Who extends Callers> = Who extends 'agent' ? AgentActor : Who extends 'member' ? Member : undefined;

/** `Site` is what the operation works on: a workspace, or less if it opens no store. */
export interface Operation<
  Site = never,
  Shape extends z.ZodRawShape = z.ZodRawShape,
  Result = unknown,
  Caller = never,
> {
  /** As refusals and the audit log say it. */
  name: string;
  callers: Callers;
  /** Zod is passed in, so that a declaration costs nothing to load. */
  input?(z: Builders): Shape;
  /** An unknown field is an error. By default it is ignored. */
  strict?: boolean;
  /** The operation shows mail or the team, so the door first notices all that time has changed. */
  showsState?: boolean;
  /** The operation cannot add to the person's list, so the door does not look at that again afterwards. */
  onlyReads?: boolean;
  /** The operation may wait for long, so the door keeps ticking meanwhile. */
  waits?: boolean;
  run(site: Site, input: z.output<z.ZodObject<Shape>>, controls: Controls, actor: Caller): Promise<Result>;
}

export type InputOf<Op> = Op extends Operation<never, infer Shape> ? z.input<z.ZodObject<Shape>> : never;
export type ResultOf<Op extends Operation> = Op['run'] extends (...args: never) => Promise<infer Result>
  ? Result
  : never;
export type SiteOf<Op extends Operation> = Parameters<Op['run']>[0];

export function operation<
  Who extends Callers,
  Result,
  Shape extends z.ZodRawShape = Record<never, never>,
  Site = Workspace,
>(
  name: string,
  callers: Who,
  rest: Omit<Operation<Site, Shape, Result, ActorOf<Who>>, 'name' | 'callers'>,
): Operation<Site, Shape, Result> {
  return { name, callers, ...rest };
}

let inputs: Promise<typeof import('./operation-input.js')> | undefined;

/** Loads zod. All calls await one promise, so they keep their order. */
export function loadInputs(): NonNullable<typeof inputs> {
  inputs ??= import('./operation-input.js');
  return inputs;
}

/** What an admin's call was about, for the audit log. */
function subjectsOf(workspace: Workspace, input: Record<string, unknown>): string[] {
  const names = ['id', 'agentId', 'range'].flatMap((field) => (input[field] ? `${input[field]}`.slice(0, 200) : []));
  return [...names, ...resolvePaths(workspace, (input.paths ?? []) as string[])];
}

/** Checks the input, then the caller, and runs the function. `workspace` is read only to check the caller. */
export async function runOperation(
  declared: Operation<Workspace>,
  workspace: Workspace,
  given: object,
  controls: Controls,
): Promise<unknown> {
  const { name: action, callers } = declared;
  const input = declared.input ? (await loadInputs()).parseInput(declared, given) : {};
  const work = (actor?: Member) => declared.run(workspace, input, controls, actor as never) as Promise<Outcome<object>>;
  if (callers === 'admin') return asAdmin(workspace, { action, subjects: subjectsOf(workspace, input) }, work);
  if (callers === 'agent') return asAgent(workspace, action, work);
  return callers === 'member' ? asMember(workspace, action, work) : work();
}
