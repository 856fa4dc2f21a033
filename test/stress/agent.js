// One agent of the stress run: a real MCP server and real git, either of which may be killed at any moment.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { PROJECT } from '../support/sandbox.js';

/** Far past the store's own wait for a lock. */
export const FOR_EVER_MS = 180_000;

export class StressedAgent {
  /** While a call is under way, the id to send a signal to. For git it is that of the whole group. */
  victim;

  constructor(id, shell) {
    this.id = id;
    this.shell = shell;
    this.gitDir = shell.out('rev-parse', '--absolute-git-dir');
  }

  async connect() {
    const { cwd, env } = this.shell;
    const args = [path.join(PROJECT, 'dist/mcp-server.js'), '--timeout-seconds', '120'];
    this.transport = new StdioClientTransport({ command: process.execPath, args, cwd, env });
    this.client = new Client({ name: 'stress', version: '1' });
    await this.client.connect(this.transport, { timeout: FOR_EVER_MS });
  }

  /** Gives the tool's result, or nothing if the server was killed first. */
  async call(name, args) {
    if (!this.client?.transport) await this.connect();
    this.victim = this.transport.pid;
    try {
      return await this.client.callTool({ name, arguments: args }, undefined, { timeout: FOR_EVER_MS });
    } catch (error) {
      if (!/Connection closed|Not connected|EPIPE/.test(error.message)) throw error;
      await this.client.close();
      return undefined;
    } finally {
      this.victim = undefined;
    }
  }

  /** Commits one file, and gives git's exit code, or none if it was killed. */
  async commit(file, content) {
    const { cwd, env } = this.shell.write({ [file]: content });
    const script = 'git reset -q && git add -- "$0" && git commit -qm stress && git rev-parse HEAD';
    const child = spawn('sh', ['-c', script, file], { cwd, env, detached: true, timeout: FOR_EVER_MS });
    this.victim = -child.pid;
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    const [code, signal] = await once(child, 'close');
    this.victim = undefined;
    if (signal === 'SIGTERM') throw new Error(`a commit of ${this.id} never ended`);
    // What a person does after killing git.
    for (const lock of signal
      ? ['index', 'HEAD', 'ORIG_HEAD', 'AUTO_MERGE', `../../refs/heads/${this.id}`, '../../packed-refs']
      : []) {
      rmSync(path.join(this.gitDir, `${lock}.lock`), { force: true });
    }
    return { code: code ?? undefined, output: output.trim() };
  }
}
