import { usage } from '../core/answers/failure.js';
import { checkLimit } from '../core/answers/limits.js';

/** The text as typed, or for `-` what is on stdin, without its final line break. */
export async function textArgument(typed: string): Promise<string> {
  if (typed !== '-') return typed;
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    checkLimit('textBytes', bytes.length - '\r\n'.length, 'the text on stdin');
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r?\n$/, '');
  } catch {
    throw usage('the text on stdin is not UTF-8');
  }
}
