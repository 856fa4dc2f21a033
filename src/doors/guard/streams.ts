// Plain descriptors: setting up Node's streams would cost every tool call.
import { readSync, writeSync } from 'node:fs';
import { errorCode } from '../../base/failure.js';
import { checkLimit } from '../../base/limits.js';

/** A client may hand over a pipe that does not block. */
function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (errorCode(error) === 'EOF') return 0;
      if (errorCode(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

export function readInput(): string {
  const chunks: Buffer[] = [];
  const buffer = Buffer.allocUnsafe(64 * 1024);
  for (let size = 0; ; ) {
    const count = whenReady(() => readSync(0, buffer));
    if (count === 0) return new TextDecoder().decode(Buffer.concat(chunks));
    size += count;
    checkLimit('hookInputBytes', size, 'the input');
    chunks.push(Buffer.from(buffer.subarray(0, count)));
  }
}

export function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; ) at += whenReady(() => writeSync(descriptor, bytes, at));
}
