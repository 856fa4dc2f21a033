// The MCP server on stdio. Stdout carries only the protocol.
import { parseArgs } from 'node:util';
import { asFailure, usage } from '../../base/failure.js';
import { CALL_SECONDS } from '../../base/limits.js';
import { chooseColour } from '../../base/terminal.js';
import { quoted } from '../../base/text.js';
import { decisionsOnDisk } from '../../decisions/read.js';
import { closeAfterTicks } from '../../person/tick.js';
import { failureText } from '../../team/wording.js';
import { callContext, enterWorkspace, type Workspace } from '../../team/workspace.js';
import { createServer } from './server.js';
import { StdioTransport } from './stdio.js';

const EXIT = { usage: 2, undecided: 3 };
const USAGE =
  'comunicate mcp [--repository <path>] [--adr-directory <relative path>] [--timeout-seconds <1-300>] [--tools all|role]';

function readFlags(argv: string[]) {
  const value = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  // Every command takes `--json`, and this one prints nothing else.
  const options = {
    repository: value,
    'adr-directory': value,
    'timeout-seconds': value,
    tools: value,
    json: flag,
    help: flag,
  };
  try {
    return parseArgs({ args: argv[0] === 'mcp' ? argv.slice(1) : argv, options }).values;
  } catch (error) {
    throw usage(asFailure(error).message.replaceAll('\n', ' '), `usage: ${USAGE}`);
  }
}

function secondsIn(typed = `${CALL_SECONDS.usual}`): number {
  const seconds = /^\s*\d+\s*$/.test(typed) ? Number(typed) : 0;
  if (seconds >= 1 && seconds <= CALL_SECONDS.most) return seconds;
  throw usage(`\`--timeout-seconds\` must be a whole number from 1 to ${CALL_SECONDS.most}, not ${quoted(typed)}`);
}

function isRoleOnly(typed = 'all'): boolean {
  if (typed === 'all' || typed === 'role') return typed === 'role';
  throw usage(`\`--tools\` must be \`all\` or \`role\`, not ${quoted(typed)}`);
}

/** A store that cannot be read ends the server before it serves. */
async function open(folder: string, adrDirectory?: string): Promise<Workspace> {
  const { repository } = callContext({ cwd: folder, env: process.env, door: 'mcp' });
  // A relative path in a call starts from the root, wherever the client started the server.
  const context = callContext({ cwd: repository.root, env: process.env, door: 'mcp', repository });
  const workspace = { ...(await enterWorkspace(context)), adrDirectory };
  try {
    if (adrDirectory !== undefined) await decisionsOnDisk(workspace);
    await workspace.store.agents.read();
    await workspace.store.claims.read();
    return workspace;
  } catch (error) {
    await workspace.store.close();
    throw error;
  }
}

async function serve(argv: string[]): Promise<void> {
  const flags = readFlags(argv);
  if (flags.help) return console.log(`Usage: ${USAGE}`);
  const timeoutSeconds = secondsIn(flags['timeout-seconds']);
  const roleOnly = isRoleOnly(flags.tools);
  const workspace = await open(flags.repository ?? process.cwd(), flags['adr-directory']);
  const transport = new StdioTransport(process.stdin, process.stdout);
  transport.onclose = () => {
    process.stdin.destroy();
    void closeAfterTicks(workspace.store);
  };
  await createServer(workspace, { timeoutSeconds, roleOnly, ending: transport.ending }).connect(transport);
}

chooseColour(process.env, false);
await serve(process.argv.slice(2)).catch((error) => {
  const failure = asFailure(error);
  console.error(failureText(failure));
  process.exitCode = EXIT[failure.kind];
});
