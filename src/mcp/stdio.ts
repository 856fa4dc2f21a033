// The SDK's stdio transport closes at a request over 10 MiB, and leaves one that does not parse unanswered. This one
// answers both with an error and goes on, and finishes the calls under way when its input ends.
import type { Readable, Writable } from 'node:stream';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';

const REQUEST_BYTES = 16 * 1024 * 1024;
const EDGE_BYTES = 128 * 1024;
const NEWLINE = 0x0a;
const ID = /"id"\s*:\s*(-?\d+|"[\w-]*")/;
const LAST_ID = new RegExp(`${ID.source}\\s*(,\\s*"jsonrpc"\\s*:\\s*"2.0"\\s*)?}\\s*$`);

/** From the two ends of a request: its id, which is first or last, and the argument that its start breaks off in. */
function tooLarge(start: string, end: string): { id: unknown; message: string } {
  const id = ID.exec(start.split('"params"', 1)[0] ?? '')?.[1] ?? LAST_ID.exec(end)?.[1];
  const argument = [...start.matchAll(/"(\w{1,64})"\s*:/g)].at(-1)?.[1];
  const subject = argument ? `\`${argument}\`` : 'the request';
  return { id: id && JSON.parse(id), message: `${subject} is over the limit: a whole request may hold 16 MiB` };
}

export class StdioTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  onerror?: (error: Error) => void;

  private readonly inputEnded = new AbortController();
  /** Aborted when no more requests can come. */
  readonly ending: AbortSignal = this.inputEnded.signal;
  private readonly unanswered = new Set<unknown>();
  private chunks: Buffer[] = [];
  private bytes = 0;
  private closed = false;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {}

  async start(): Promise<void> {
    this.input.on('data', (chunk: Buffer) => {
      let from = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
        this.collect(chunk.subarray(from, end));
        this.endLine();
        from = end + 1;
      }
      if (from < chunk.length) this.collect(chunk.subarray(from));
    });
    this.input.on('end', () => {
      this.endLine();
      this.inputEnded.abort();
      this.closeIfDone();
    });
    for (const stream of [this.input, this.output]) stream.on('error', () => this.close());
  }

  /** Past the limit, only the line's two ends are kept. */
  private collect(part: Buffer): void {
    this.chunks.push(part);
    this.bytes += part.length;
    if (this.bytes <= REQUEST_BYTES) return;
    const line = Buffer.concat(this.chunks);
    this.chunks = [line.subarray(0, EDGE_BYTES), line.subarray(-EDGE_BYTES)];
  }

  private endLine(): void {
    const { chunks, bytes } = this;
    this.chunks = [];
    this.bytes = 0;
    if (bytes > REQUEST_BYTES) {
      const { id, message } = tooLarge(String(chunks[0]), String(chunks[1]));
      this.reject(id, ErrorCode.InvalidParams, message);
      return;
    }
    const line = Buffer.concat(chunks).toString().trim();
    if (line !== '') this.receive(line);
  }

  private receive(line: string): void {
    let value: { id?: unknown } | null;
    try {
      value = JSON.parse(line);
    } catch {
      // The parser's own message quotes the line, which may hold a token.
      this.reject(undefined, ErrorCode.ParseError, 'the line is not valid JSON');
      return;
    }
    const { data: message } = JSONRPCMessageSchema.safeParse(value);
    if (!message) {
      this.reject(value?.id, ErrorCode.InvalidRequest, 'the line is no JSON-RPC 2.0 message');
      return;
    }
    if ('method' in message) {
      if ('id' in message) this.unanswered.add(message.id);
      if (message.method === 'notifications/cancelled') this.unanswered.delete(message.params?.requestId);
    }
    this.onmessage?.(message);
  }

  private reject(id: unknown, code: ErrorCode, message: string): void {
    const known = typeof id === 'string' || typeof id === 'number' ? id : null;
    this.output.write(`${JSON.stringify({ jsonrpc: '2.0', id: known, error: { code, message } })}\n`);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.output.write(`${JSON.stringify(message)}\n`);
    if ('method' in message) return;
    this.unanswered.delete(message.id);
    this.closeIfDone();
  }

  private closeIfDone(): void {
    if (this.ending.aborted && this.unanswered.size === 0) this.close();
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    this.input.destroy();
    this.onclose?.();
  }
}
