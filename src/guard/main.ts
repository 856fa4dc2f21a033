// The door for agent clients' hooks, `guard <client>`, and for the shims of `comunicate run`.
import { asFailure } from '../core/answers/failure.js';
import { clientNamed } from '../core/clients/index.js';
import { failureText } from '../text/refusal.js';
import { chooseColour } from '../text/terminal.js';
import { answerHook } from './hook.js';
import { answerShim } from './shim.js';
import { readInput, writeAll } from './streams.js';

/** Every client blocks on 2 with a reason on stderr. They take 1 for a pass. */
const BLOCKED = 2;

async function main([door, ...args]: string[]): Promise<number> {
  if (door === 'shim') return answerShim(args);
  writeAll(1, await answerHook(clientNamed(args[0]), readInput()));
  return 0;
}

function block(error: unknown): void {
  try {
    writeAll(2, `${failureText(asFailure(error))}\n`);
  } finally {
    process.exit(BLOCKED);
  }
}

// Should the process run out of work before it has decided, that must not read as a pass.
process.exitCode = BLOCKED;
process.on('uncaughtException', block);
chooseColour(process.env, false);
main(process.argv.slice(2)).then((code) => process.exit(code), block);
