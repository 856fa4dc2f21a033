// A scripted model on loopback, which speaks the wires of Anthropic, OpenAI and Google.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const events = (list) => list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

function anthropic({ name, input, say }, id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage };
  const block = name ? { type: 'tool_use', id: `toolu_${id}`, name, input: {} } : { type: 'text', text: '' };
  const delta = name
    ? { type: 'input_json_delta', partial_json: JSON.stringify(input) }
    : { type: 'text_delta', text: say };
  return events([
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: name ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ]);
}

function openai({ name, input, say }, id) {
  const item = name
    ? { type: 'custom_tool_call', call_id: `call_${id}`, name, input }
    : { type: 'message', role: 'assistant', id: `msg_${id}`, content: [{ type: 'output_text', text: say }] };
  const response = { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
  return events([
    { type: 'response.created', response },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response },
  ]);
}

function google({ name, input, say }) {
  const parts = [name ? { functionCall: { name, args: input } } : { text: say }];
  const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
  return JSON.stringify({ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata });
}

/** Each status as Anthropic, OpenAI and Google name it, and its text. */
const ERRORS = {
  401: ['authentication_error', 'invalid_api_key', 'UNAUTHENTICATED', 'The key is not valid'],
  429: ['rate_limit_error', 'rate_limit_exceeded', 'RESOURCE_EXHAUSTED', 'Too many requests'],
  529: ['overloaded_error', 'server_error', 'UNAVAILABLE', 'Overloaded'],
};

/** With `seconds`, a 429 is a usage limit that lasts so long. */
function sendError(response, url, { status, seconds }) {
  const [anthropic, openai, google, message] = ERRORS[status];
  const limit = seconds && { type: 'usage_limit_reached', resets_at: Math.ceil(Date.now() / 1000) + seconds };
  const details = seconds && [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${seconds}s` }];
  const body = url.includes('/messages')
    ? { type: 'error', error: { type: anthropic, message } }
    : {
        error: url.includes(':stream')
          ? { code: status, status: google, message, details }
          : { type: openai, message, ...limit },
      };
  response.writeHead(status, { 'content-type': 'application/json', ...(seconds && { 'retry-after': seconds }) });
  response.end(JSON.stringify(body));
}

const stringsIn = (value) => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn));

/**
 * One side of a conversation. A step is a tool call, or a function that gets what the model just heard and may give one.
 * The steps `{ status, seconds? }` and `{ silence: true }` are outages: they answer every request until `recover()`,
 * or only the next `times`, or all before the first that holds the text `until`.
 */
class Script {
  /** For each request, the text that no earlier request held. So `heard[n + 1]` has the result of call `n`. */
  heard = [];
  requests = [];
  /** How many requests have met an outage. */
  unanswered = 0;
  #known = new Map();
  #outage;

  constructor(name, steps) {
    this.prompt = `PLAY:${name}`;
    this.steps = [...steps];
  }

  get all() {
    return this.heard.join('\n');
  }

  recover() {
    this.#outage = undefined;
  }

  #fail() {
    const outage = this.#outage;
    this.unanswered++;
    if (--outage.times === 0) this.recover();
    return outage;
  }

  async next(body, conversation) {
    const until = this.#outage?.until;
    if (until && stringsIn(conversation).some((text) => text.includes(until))) this.recover();
    if (this.#outage) return this.#fail();
    const counts = new Map();
    const fresh = stringsIn(conversation).filter((text) => {
      counts.set(text, (counts.get(text) ?? 0) + 1);
      return counts.get(text) > (this.#known.get(text) ?? 0);
    });
    this.#known = counts;
    this.requests.push(body);
    this.heard.push(fresh.join('\n'));
    while (this.steps.length > 0) {
      const step = this.steps.shift();
      const reply = typeof step === 'function' ? await step(this.heard.at(-1)) : step;
      if (reply?.name || reply?.say) return reply;
      if (reply?.status || reply?.silence) {
        this.#outage = { times: Infinity, ...reply };
        return this.#fail();
      }
    }
    return { say: 'Done.' };
  }
}

export async function startModel() {
  const scripts = new Map();
  const failures = [];
  let id = 0;

  async function reply(body) {
    const conversation = body.messages ?? body.input ?? body.contents ?? [];
    const offersTools = body.tools?.length > 0 || conversation.some(({ type }) => type === 'additional_tools');
    // A subagent's prompt also stands in its parent's call, which is not the user's.
    const said = stringsIn(conversation.filter(({ role }) => role === 'user')).join('\n');
    const script = scripts.get(said.match(/PLAY:\d+/g)?.at(-1));
    // The other requests are for titles and summaries.
    return offersTools && script ? script.next(body, conversation) : { say: 'Done.' };
  }

  const server = createServer(async (request, response) => {
    const { url } = request;
    const body = await json(request).catch(() => ({}));
    const send = (type, text) => response.writeHead(200, { 'content-type': type }).end(text);
    if (url.includes(':generateContent'))
      return send('application/json', google({ say: '{"complexity_score":1,"complexity_reasoning":"x"}' }));
    if (!/\/messages(\?|$)|\/responses$|:streamGenerateContent/.test(url)) return response.writeHead(404).end();
    const step = await reply(body).catch((error) => failures.push(error) && { say: 'A step failed.' });
    // The open request must not keep the tests from ending.
    if (step.silence) return request.socket.unref();
    if (step.status) return sendError(response, url, step);
    if (url.includes(':stream')) return send('text/event-stream', `data: ${google(step)}\n\n`);
    send('text/event-stream', (url.includes('/messages') ? anthropic : openai)(step, ++id));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** What steps have thrown. */
    failures,
    script(...steps) {
      const script = new Script(scripts.size + 1, steps);
      scripts.set(script.prompt, script);
      return script;
    },
  };
}
