// An operation is declared once, and every door calls it through `runOperation`.
import type { z } from 'zod';
import { audit } from '../app/audit.js';
import { adminTokenHashes, asAdmin, whoIsActing } from '../app/team/caller.js';
import type { Workspace } from '../app/workspace.js';
import { refuse } from '../core/answers/violation.js';
import { isPersonInCharge, judgeAdmin } from '../core/team/admin.js';
import { identityViolation } from '../core/team/identity.js';
import type { Builders } from './input.js';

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

/** `Site` is what it works on: a workspace, or less for an operation that opens no store. */
export interface Operation<Site = never, Shape extends z.ZodRawShape = z.ZodRawShape, Result = unknown> {
  /** As refusals and the audit log say it. */
  name: string;
  callers: Callers;
  /** It is handed zod, so that a declaration costs nothing to load. */
  input?(z: Builders): Shape;
  /** An unknown field is an error. By default it is ignored. */
  strict?: boolean;
  run(site: Site, input: z.output<z.ZodObject<Shape>>, controls: Controls): Promise<Result>;
}

export type InputOf<Op> = Op extends Operation<never, infer Shape> ? z.input<z.ZodObject<Shape>> : never;
export type ResultOf<Op extends Operation> = Op['run'] extends (...args: never) => Promise<infer Result>
  ? Result
  : never;
export type SiteOf<Op extends Operation> = Parameters<Op['run']>[0];

export function operation<Result, Shape extends z.ZodRawShape = Record<never, never>, Site = Workspace>(
  name: string,
  callers: Callers,
  rest: Omit<Operation<Site, Shape, Result>, 'name' | 'callers'>,
): Operation<Site, Shape, Result> {
  return { name, callers, ...rest };
}

/** The fields that say, in the audit log, what an admin's call was about. */
const SUBJECTS = ['id', 'agentId', 'range', 'paths'];

let inputs: Promise<typeof import('./input.js')> | undefined;

/** Loads zod. All calls await one promise, so they keep their order. */
export function loadInputs(): NonNullable<typeof inputs> {
  inputs ??= import('./input.js');
  return inputs;
}

async function isAdmin(workspace: Workspace): Promise<boolean> {
  const { evidence, door, shell } = workspace;
  if (isPersonInCharge(evidence)) return true;
  return !judgeAdmin(evidence, await adminTokenHashes(workspace, { ofServer: door === 'mcp' }), '', shell);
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
  const work = () => declared.run(workspace, input, controls);
  // An admin's call that goes ahead is logged by its use case.
  if (callers === 'admin' && !(await isAdmin(workspace))) {
    const subjects = SUBJECTS.flatMap((field) => input[field] ?? []).map((one) => String(one).slice(0, 200));
    return asAdmin(workspace, { action, subjects }, work as () => Promise<never>);
  }
  if (callers !== 'agent' && callers !== 'member') return work();
  const actor = await whoIsActing(workspace);
  if (actor.kind === 'agent' || (actor.kind === 'person' && callers === 'member')) return work();
  const violations = [identityViolation(actor, action, workspace.shell)];
  await audit(workspace, actor, { action, violations });
  return refuse(...violations);
}
