// A call from the page: JSON in, a use case, JSON out.
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import type { Sources } from '../app/board/sources.js';
import type { Workspace } from '../app/workspace.js';
import { asFailure, usage } from '../core/answers/failure.js';
import { type Exchange, HttpError, sendJson } from '../system/http.js';
import { withProgram } from '../text/terminal.js';

const LARGEST_BODY = 1024 * 1024;

export type Call<Input = never, Result = unknown> = (
  input: Input,
  workspace: Workspace,
  sources: Sources,
) => Promise<Result>;

/** The call checks its input when it runs. Its type tells the page what to send. */
export function call<Shape extends z.ZodRawShape, Result>(
  shape: Shape,
  run: Call<z.infer<z.ZodObject<Shape>>, Result>,
): Call<z.infer<z.ZodObject<Shape>>, Result> {
  const schema = z.strictObject(shape);
  return async (input, workspace, sources) => {
    const parsed = schema.safeParse(input);
    if (!parsed.success) throw usage(z.prettifyError(parsed.error));
    return run(parsed.data as typeof input, workspace, sources);
  };
}

/** A failure with its cause and its remedy, for a caller who is signed in. */
export function explained(error: unknown, { shell }: Workspace): HttpError {
  const { kind, message, help } = asFailure(error);
  return new HttpError(kind === 'usage' ? 400 : 503, message, {}, { help: help && withProgram(help, shell) });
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
