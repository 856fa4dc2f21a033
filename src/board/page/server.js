// Talking to `comunicate serve`. Addresses are relative, so that a proxy may put the board under a path.

/** The server speaks every few seconds, so a longer silence is a connection that died without a word. */
const SILENCE_MS = 20_000;

async function ask(method, route, secret, signal) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(secret)}` };
  const response = await fetch(`board/${route}`, { method, headers, signal });
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  const error = new Error(body?.error?.message ?? `the server answered ${response.status}`);
  throw Object.assign(error, { status: response.status });
}

/** `secret` is the admin token, or the code of a one-time link. */
export async function getPass(secret) {
  return (await (await ask('POST', 'pass', secret)).json()).pass;
}

export function returnPass(pass) {
  return ask('DELETE', 'pass', pass);
}

/** Hands each update to `receive`, until the connection ends. `EventSource` cannot send a header. */
export async function readFeed(pass, receive, signal) {
  const silent = new AbortController();
  const expect = () => setTimeout(() => silent.abort(), SILENCE_MS);
  let timer = expect();
  try {
    const { body } = await ask('GET', 'feed', pass, AbortSignal.any([signal, silent.signal]));
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(timer);
      timer = expect();
      const events = (rest + read.value).split('\n\n');
      rest = events.pop();
      for (const event of events) receive(JSON.parse(event.slice('data: '.length)));
    }
  } finally {
    clearTimeout(timer);
    silent.abort();
  }
}
