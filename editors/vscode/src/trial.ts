import { execFile } from 'node:child_process';
import type { Server } from './plan.js';

/** The editor's own Node runs the server, so nothing is looked up on a PATH that a repository could reach. */
export const RUNTIME = { command: process.execPath, env: { ELECTRON_RUN_AS_NODE: '1' } };

const INITIALIZE = {
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'set-up check', version: '1' } },
};

/** Starts a server, greets it and lets it end. Gives what went wrong, if anything did. */
export function tryServer({ label, args, cwd }: Server): Promise<string | undefined> {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...RUNTIME.env }, timeout: 30_000, windowsHide: true };
    const child = execFile(RUNTIME.command, args, options, (error, stdout, stderr) => {
      const cause = stderr.trim().slice(0, 500) || error?.message || 'it gave no answer';
      resolve(stdout.includes('"serverInfo"') ? undefined : `${label} does not start: ${cause}`);
    });
    // A server that ends at once closes the pipe, and its own output says why.
    child.stdin?.on('error', () => {});
    child.stdin?.write(`${JSON.stringify(INITIALIZE)}\n`);
    child.stdout?.once('data', () => child.stdin?.end());
  });
}
