// The calls that a page can make: JSON in, JSON out.
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { asFailure } from '../../base/failure.js';
import { withProgram } from '../../base/terminal.js';
import { updateTask } from '../../branches/operations.js';
import { listClaims } from '../../claims/claims.js';
import { forceRelease } from '../../claims/operations.js';
import { returnTask, revertTask, withdraw } from '../../delivery/operations.js';
import { send } from '../../mail/operations.js';
import { commitsToApprove, diffToShow } from '../../person/board/diffs.js';
import { endOfLog } from '../../person/board/logs.js';
import { some, taskLine } from '../../person/board/search-rules.js';
import type { Sources } from '../../person/board/sources.js';
import { checkSubject } from '../../person/board/subjects.js';
import { taskDetail } from '../../person/board/task-detail.js';
import { searchBoard, someRefusals, someThreads, wholeThread } from '../../person/board/view.js';
import { allow, approve, dismiss, revokeAllowances } from '../../person/operations.js';
import { acceptFinding, resetReviews } from '../../review/operations.js';
import { createTask } from '../../tasks/operations.js';
import { splitPaths } from '../../tasks/task-rules.js';
import { findTasks } from '../../tasks/tasks.js';
import type { InputOf, Operation, ResultOf } from '../../team/operation.js';
import { inputSchema, parseInput } from '../../team/operation-input.js';
import type { Workspace } from '../../team/workspace.js';
import { readReport } from '../../work/report.js';
import { type Exchange, HttpError, sendJson } from '../http.js';
import { perform } from '../perform.js';

const LARGEST_BODY = 1024 * 1024;

export type Call<Input = never, Result = unknown> = (
  input: Input,
  workspace: Workspace,
  sources: Sources,
) => Promise<Result>;

/** The call checks its input when it runs. Its type tells the page what to send. */
function call<Shape extends z.ZodRawShape, Result>(
  shape: Shape,
  run: Call<z.infer<z.ZodObject<Shape>>, Result>,
): typeof run {
  const declared = { input: () => shape, strict: true };
  return async (input, ...rest) => run(parseInput(declared, input ?? {}) as typeof input, ...rest);
}

const id = z.string().min(1);
const limit = z.int().min(1);
const agentId = id.optional();

/** Any action may name its `subject`, and is not done if that has changed since the page showed it. */
function guarded<Input, Result>(act: Call<Input, Result>): Call<Input & { subject?: string }, Result> {
  return async (input, workspace, sources) => {
    const { subject, ...own } = input ?? {};
    if (subject !== undefined) await checkSubject(workspace, String(subject));
    return act(own as Input, workspace, sources);
  };
}

/** The page sends these fields of the operation, and no other. It must send all but those that are `optional`. */
function action<Op extends Operation<Workspace>, Field extends keyof InputOf<Op> & string>(
  declared: Op,
  fields: Field[],
  optional: Field[] = [],
): Call<Pick<InputOf<Op>, Field> & { subject?: string }, ResultOf<Op>> {
  const { shape } = inputSchema(declared);
  const picked = Object.fromEntries([
    ...fields.map((field) => [field, shape[field].nonoptional()]),
    ...optional.map((field) => [field, shape[field]]),
  ]);
  const act: Call<Pick<InputOf<Op>, Field>, ResultOf<Op>> = call(picked, (input, workspace) =>
    perform(declared, workspace, input),
  );
  return guarded(act);
}

const waive = call({ ids: z.tuple([id], id), reason: z.string() }, async ({ ids, reason }, workspace) => {
  const [first, ...more] = ids;
  let outcome = await perform(acceptFinding, workspace, { id: first, reason });
  for (const id of new Set(more))
    if (outcome.ok && id !== first) outcome = await perform(acceptFinding, workspace, { id, reason });
  return outcome;
});

/** `paths` is as the person typed it. */
const addTask = call(
  { title: z.string(), description: z.string(), assignee: agentId, dependencies: z.array(id), paths: z.string() },
  ({ paths, ...fields }, workspace) =>
    perform(createTask, workspace, { ...fields, ...(paths.trim() && { paths: splitPaths(paths) }) }),
);

/** What a person can do on the board. */
export const ACTIONS = {
  reply: action(send, ['to', 'replyTo', 'text']),
  dismiss: action(dismiss, ['id']),
  allow: action(allow, ['agentId', 'paths', 'minutes'], ['requestId']),
  revoke: action(revokeAllowances, ['agentId', 'paths']),
  approve: action(approve, ['range']),
  reset: action(resetReviews, ['agentId']),
  waive: guarded(waive),
  // The holder is always named: the path may have changed hands since the page showed it.
  release: action(forceRelease, ['agentId', 'paths']),
  withdraw: action(withdraw, ['branch']),
  unblock: action(updateTask, ['id', 'status', 'note']),
  retry: action(updateTask, ['id', 'status'], ['note']),
  sendBack: action(returnTask, ['id', 'note']),
  revert: action(revertTask, ['id'], ['note']),
  addTask: guarded(addTask),
};

/** What a page can ask for beyond the feed. A lookup changes nothing. */
export const LOOKUPS = {
  search: call({ text: z.string().max(4096), limit }, ({ text, limit }, workspace, sources) =>
    searchBoard(workspace, sources, text, limit),
  ),
  thread: call({ id }, ({ id }, workspace, sources) => wholeThread(workspace, sources, id)),
  threads: call({ kind: z.enum(['conversation', 'notice']), agentId, limit }, (wanted, workspace, sources) =>
    someThreads(workspace, sources, wanted),
  ),
  refusals: call({ agentId, limit }, (wanted, workspace, sources) => someRefusals(workspace, sources, wanted)),
  claims: call({ agentId, limit }, async ({ agentId, limit }, workspace) => {
    const held = (await listClaims(workspace)).filter((claim) => !agentId || claim.agentId === agentId);
    held.sort((a, b) => Date.parse(a.expiresAt) - Date.parse(b.expiresAt));
    return some(held, limit, (claim) => claim);
  }),
  task: call({ id }, ({ id }, workspace) => taskDetail(workspace, id)),
  tasks: call({ status: z.enum(['done', 'cancelled']), limit }, async ({ status, limit }, workspace) => {
    const tasks = (await findTasks(workspace, { status })).filter(({ isShipTask }) => !isShipTask);
    tasks.sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
    return some(tasks, limit, taskLine);
  }),
  // These three take the id of a task or an approval. No call takes a path or a commit.
  diff: call({ id }, ({ id }, workspace) => diffToShow(workspace, id)),
  commits: call({ id, limit }, ({ id, limit }, workspace) => commitsToApprove(workspace, id, limit)),
  log: call({ id, of: id }, ({ id, of }, workspace) => endOfLog(workspace, id, of)),
  report: call({ since: id.optional() }, ({ since }, workspace) => readReport(workspace, since, true)),
};

/** A failure, for a caller who is signed in. Only what must be mended outside the board names a command. */
export function explained(error: unknown, { shell }: Workspace): HttpError {
  const { kind, message, help } = asFailure(error);
  if (kind !== 'usage') return new HttpError(503, message, {}, { help: help && withProgram(help, shell) });
  return new HttpError(400, message, {}, { help: help && !/`(comunicate |git |--)/.test(help) ? help : undefined });
}

export async function answer(
  { request, response }: Exchange,
  workspace: Workspace,
  run: (input: unknown) => Promise<unknown>,
): Promise<void> {
  if (!(Number(request.headers['content-length']) <= LARGEST_BODY))
    throw new HttpError(413, `send a Content-Length of at most ${LARGEST_BODY} bytes`);
  const input = await json(request).catch(() => {
    throw new HttpError(400, 'the body is not JSON');
  });
  try {
    sendJson(response, 200, await run(input));
  } catch (error) {
    throw explained(error, workspace);
  }
}
