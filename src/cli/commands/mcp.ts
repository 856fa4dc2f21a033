import type { Command } from 'commander';
import { defineCommand } from '../command.js';

export function addMcpCommand(program: Command): void {
  defineCommand(program, {
    usage: 'mcp',
    summary: 'serve claims, messages, tasks and shared context to an agent over MCP, on stdio',
    example: 'mcp --repository ../backend --timeout-seconds 60',
    options: [
      ['--repository <path>', 'a folder in the worktree to serve (default: the current folder)'],
      ['--adr-directory <path>', "the folder of decision records, from the repository's root"],
      ['--timeout-seconds <seconds>', 'the time for each call, from 1 to 300 (default 30)'],
      ['--tools <set>', "`role` lists only the tools that the agent's role uses (default `all`)"],
    ],
    async run() {
      // The server is a door of its own: it reads the flags and sets the exit code itself.
      await import('../../mcp/main.js');
      return { code: Number(process.exitCode ?? 0) };
    },
  });
}
