// The door for agent clients' hooks, `guard <client>`, and for the shims of `comunicate run`.
// Input and output use plain descriptors, since setting up Node's streams would slow every tool call.
import { readSync, writeSync } from 'node:fs';
import { asFailure, errorCode, undecided } from '../../base/failure.js';
import { checkLimit } from '../../base/limits.js';
import { chooseColour } from '../../base/terminal.js';
import { guardShimmed } from '../../clients/guard.js';
import { repositoriesAround } from '../../clients/surroundings.js';
import { CLIENTS, clientNamed } from '../../policy/clients/index.js';
import { actorText, failureText, refusalText } from '../../team/wording.js';
import { callContext, within } from '../../team/workspace.js';
import { answerHook, answerWaker, printed } from './hook.js';

/** Every client blocks on 2 with a reason on stderr. They take 1 for a pass. */
const BLOCKED = 2;

const [door, ...args] = process.argv.slice(2);
/** `tell` and `wake` mark the hooks that judge nothing. Their failure must not block a prompt, or keep a turn going. */
const mode = door === 'shim' ? undefined : args[1];
const FAILED = mode === 'tell' || mode === 'wake' ? 1 : BLOCKED;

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

function readInput(): string {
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

function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; ) at += whenReady(() => writeSync(descriptor, bytes, at));
}

/** `shim <root> <agent> <program> <argument>…`. The shim names the agent, since a client may drop the token. */
async function answerShim([root = '', agentId, ...command]: string[]): Promise<number> {
  const [repository] = repositoriesAround(root, process.env);
  if (!repository) throw undecided(`the repository \`${root}\` is gone`);
  const context = callContext({ cwd: repository.root, env: process.env, door: 'guard', repository });
  context.evidence = { binding: agentId };
  const { actor, violations } = await within(context, (workspace) => guardShimmed(workspace, command, process.cwd()));
  if (violations.length === 0) return 0;
  writeAll(2, `${refusalText(`${actorText(actor)} cannot run this \`${command[0]}\` command`, violations)}\n`);
  return 1;
}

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
