// Talking to `comunicate serve`. Addresses are relative, so that a proxy may put the board under a path.
import type { BoardView } from '../../../person/board/view.js';
import type { ACTIONS, LOOKUPS } from '../calls.js';
import type { PassEnd } from '../passes.js';

/** The server speaks every few seconds, so a longer silence is a connection that died without a word. */
const SILENCE_MS = 20_000;

/** With no `status`, the server did not answer. */
export interface ServerError {
  message: string;
  help?: string;
  status?: number;
  ended?: PassEnd;
}

export function faultOf(error: unknown): ServerError {
  const { cause } = error as { cause?: ServerError };
  return cause?.status
    ? cause
    : { message: 'the server does not answer', help: 'check that `comunicate serve` is still running' };
}

async function ask(method: string, route: string, secret: string, more?: RequestInit): Promise<Response> {
  const headers = { Authorization: `Bearer ${encodeURIComponent(secret)}` };
  const response = await fetch(`board/${route}`, { method, headers, ...more });
  if (response.ok) return response;
  const { status } = response;
  const body = (await response.json().catch(() => ({}))) as { error?: { message: string; data?: object } };
  const message = body.error?.message ?? `the server answered ${status}`;
  throw new Error(message, { cause: { ...body.error?.data, message, status } });
}

async function post<T>(route: string, secret: string, input?: unknown, signal?: AbortSignal): Promise<T> {
  return (await ask('POST', route, secret, { body: JSON.stringify(input), signal })).json() as Promise<T>;
}

/** `secret` is the admin token, or the code of a one-time link. */
export async function getPass(secret: string): Promise<string> {
  return (await post<{ pass: string }>('pass', secret)).pass;
}

export async function returnPass(pass: string): Promise<void> {
  await ask('DELETE', 'pass', pass, { signal: AbortSignal.timeout(SILENCE_MS), keepalive: true });
}

type Calls = typeof ACTIONS & typeof LOOKUPS;
export type ActionName = keyof typeof ACTIONS;
export type LookupName = keyof typeof LOOKUPS;
export type Input<Name extends keyof Calls> = Parameters<Calls[Name]>[0];
export type Result<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>;

export function act<Name extends ActionName>(pass: string, name: Name, input: Input<Name>): Promise<Result<Name>> {
  return post(`do/${name}`, pass, input);
}

export function look<Name extends LookupName>(
  pass: string,
  name: Name,
  input: Input<Name>,
  signal: AbortSignal,
): Promise<Result<Name>> {
  return post(`look/${name}`, pass, input, signal);
}

export type Update = Partial<BoardView> & { failure?: ServerError | null };

/** Hands each update to `receive`, until the connection ends. `EventSource` cannot send a header. */
export async function readFeed(pass: string, receive: (update: Update) => void, signal: AbortSignal): Promise<void> {
  const silent = new AbortController();
  const expect = () => setTimeout(() => silent.abort(), SILENCE_MS);
  let timer = expect();
  try {
    const { body } = await ask('GET', 'feed', pass, { signal: AbortSignal.any([signal, silent.signal]) });
    if (!body) return;
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(timer);
      timer = expect();
      const events = (rest + read.value).split('\n\n');
      rest = events.pop() ?? '';
      for (const event of events) receive(JSON.parse(event.slice('data: '.length)));
    }
  } finally {
    clearTimeout(timer);
    silent.abort();
  }
}
