// The door for agent clients' hooks, `guard <client>`, and for the shims of `comunicate run`.
import { asFailure } from '../../base/failure.js';
import { chooseColour } from '../../base/terminal.js';
import { CLIENTS, clientNamed } from '../../policy/clients/index.js';
import { failureText } from '../../team/wording.js';
import { answerHook, answerWaker, printed } from './hook.js';
import { answerShim } from './shim.js';
import { readInput, writeAll } from './streams.js';

/** Every client blocks on 2 with a reason on stderr. They take 1 for a pass. */
const BLOCKED = 2;

const [door, ...args] = process.argv.slice(2);
/** `tell` and `wake` mark the hooks that judge nothing. Their failure must not block a prompt, or keep a turn going. */
const mode = door === 'shim' ? undefined : args[1];
const FAILED = mode === 'tell' || mode === 'wake' ? 1 : BLOCKED;

async function main(): Promise<number> {
  if (door === 'shim') return answerShim(args);
  const client = clientNamed(args[0]);
  if (mode !== 'wake') {
    writeAll(1, await answerHook(client, readInput()));
    return 0;
  }
  const reason = await answerWaker(client, readInput());
  if (reason) writeAll(2, `${reason}\n`);
  return reason ? BLOCKED : 0;
}

function block(error: unknown): void {
  let code: number = FAILED;
  try {
    const reason = failureText(asFailure(error));
    writeAll(2, `${reason}\n`);
    // PowerShell, which sets this variable, turns exit code 2 into 1.
    const client = door !== 'shim' && process.env.PSModulePath && CLIENTS.find(({ id }) => id === args[0]);
    if (client && FAILED === BLOCKED) {
      writeAll(1, printed(client.answer({ deny: reason }, 'PreToolUse', 'before-tool')));
      code = 0;
    }
  } finally {
    process.exit(code);
  }
}

// Should the process run out of work before it has decided, that must not read as a pass.
process.exitCode = FAILED;
process.on('uncaughtException', block);
chooseColour(process.env, false);
main().then((code) => process.exit(code), block);
