// The SDK's stdio transport does not notice the end of its input. This one then finishes the calls under way, and closes.
import type { Readable, Writable } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { ErrorCode, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { ZodError } from 'zod';

const REQUEST_BYTES = 16 * 1024 * 1024;

/** The parser's own message quotes the line, which may hold a token. */
function errorFor(cause: Error): { code: ErrorCode; message: string } | undefined {
  if (cause instanceof SyntaxError) return { code: ErrorCode.ParseError, message: 'the line is not valid JSON' };
  if (cause instanceof ZodError)
    return { code: ErrorCode.InvalidRequest, message: 'the line is no JSON-RPC 2.0 message' };
  if (!cause.message.includes('exceeded maximum size')) return undefined;
  return { code: ErrorCode.InvalidRequest, message: 'the request is over the limit: a request may hold 16 MiB' };
}

export class StdioTransport extends StdioServerTransport {
  private readonly inputEnded = new AbortController();
  /** Aborted when no more requests can come. */
  readonly ending: AbortSignal = this.inputEnded.signal;
  private readonly unanswered = new Set<unknown>();

  constructor(input: Readable, output: Writable) {
    super(input, output, { maxBufferSize: REQUEST_BYTES });
    // A server that connects keeps these handlers, and adds its own.
    this.onmessage = (message) => {
      if (!('method' in message)) return;
      if ('id' in message) this.unanswered.add(message.id);
      if (message.method === 'notifications/cancelled') this.unanswered.delete(message.params?.requestId);
    };
    this.onerror = (cause) => {
      const error = errorFor(cause);
      if (error) output.write(`${JSON.stringify({ jsonrpc: '2.0', id: null, error })}\n`);
    };
    input.on('end', () => {
      this.inputEnded.abort();
      this.closeIfDone();
    });
    for (const stream of [input, output]) stream.on('error', () => this.close());
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    await super.send(message);
    if (!('method' in message) && this.unanswered.delete(message.id)) this.closeIfDone();
  }

  private closeIfDone(): void {
    if (this.ending.aborted && this.unanswered.size === 0) void this.close();
  }
}
