// The debug log: with COMUNICATE_DEBUG=1, stderr gets each error that is passed over, and each program with its time.
// This file reads the environment itself, because each bundle has its own copy of it and a door can set up only one.
import { writeSync } from 'node:fs';
import { maskSecrets, secretValues } from './masking-rules.js';
import { safe } from './text.js';

const isOn = (): boolean => process.env.COMUNICATE_DEBUG === '1';

function log(line: string): void {
  writeSync(2, `comunicate debug: ${safe(maskSecrets(line, secretValues(process.env)))}\n`);
}

/** For a `catch` that goes on without its error. */
export function logIgnored(error: unknown): undefined {
  // JSON.parse quotes its input, which may be anybody's mail.
  if (isOn()) log(`ignored: ${error instanceof SyntaxError ? error.name : error}`);
}

/** For `.catch()`: logs the error, and gives `fallback` in its place. */
export function fallBackTo<T>(fallback: T): (error: unknown) => T {
  return (error) => logIgnored(error) ?? fallback;
}

/** Call this as a program starts, and what it returns when the program has ended. */
export function timeProgram(command: readonly string[]): () => void {
  if (!isOn()) return () => {};
  const started = performance.now();
  return () => log(`${Math.round(performance.now() - started)} ms: ${command.join(' ')}`);
}
