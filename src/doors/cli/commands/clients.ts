import type { Command } from 'commander';
import { usage } from '../../../base/failure.js';
import type { FileChange } from '../../../git/project-files.js';
import { CLIENTS, clientNamed } from '../../../policy/clients/index.js';
import { noticeText } from '../../../team/wording.js';
import { answer, defineCommand } from '../command.js';

const NAMES = CLIENTS.map(({ id }) => id).join(', ');
const DESKTOP_PLACE = 'claude_desktop_config.json (Settings, Developer, Edit Config)';

function changeLines(changes: FileChange[]): string[] {
  return changes.map(({ file, change }) => `  ${change} ${file}`);
}

export function addClientCommands(program: Command): void {
  defineCommand(program, {
    usage: 'connect <client>',
    summary: `add the MCP server, hooks and instructions to a client's project files (${NAMES}, claude-desktop)`,
    example: 'connect claude',
    async run({ args: [name = ''], context }) {
      const { connectClient, DESKTOP, desktopSettings } = await import('../../../clients/connect.js');
      if (name === DESKTOP) {
        const settings = desktopSettings(context());
        const notices = [`paste this into ${DESKTOP_PLACE}, with a token from \`comunicate create-agent\``];
        return { json: settings, text: JSON.stringify(settings, null, 2), notices };
      }
      const { notices, client, changes } = connectClient(context(), name);
      const { title, steps } = clientNamed(client);
      const lines = [
        `Connected ${title}.`,
        ...changeLines(changes),
        'Commit these files, so that every worktree has them.',
      ];
      const todo = [`For you to do in ${title}:`, ...steps.map((step) => `  - ${step}`)];
      return {
        json: { client, changes, steps },
        notices,
        text: [...(changes.length > 0 ? lines : [`${title} is connected already.`]), ...todo].join('\n'),
      };
    },
  });

  defineCommand(program, {
    usage: 'disconnect <client>',
    summary: 'take out what `connect` added, and nothing else (for a person or the admin token)',
    example: 'disconnect claude',
    async run({ args: [name = ''], workspace }) {
      const { DESKTOP, disconnectClient } = await import('../../../clients/connect.js');
      if (name === DESKTOP)
        return { json: { client: name, changes: [] }, text: `Remove \`comunicate\` from ${DESKTOP_PLACE}.` };
      return answer(await disconnectClient(await workspace(), name), 'disconnect a client', ({ client, changes }) => {
        const { title } = clientNamed(client);
        if (changes.length === 0) return { text: `${title} is not connected.` };
        return { text: [`Disconnected ${title}.`, ...changeLines(changes)].join('\n') };
      });
    },
  });

  defineCommand<{ worktree?: boolean }>(program, {
    usage: 'run <agent> <command...>',
    summary: 'start a command as an agent, with a token that ends with it (for a person or the admin token)',
    example: 'run backend --worktree -- claude',
    options: [['--worktree', "in the agent's own worktree and branch, made if need be"]],
    // The notices are shown before the command starts. When it ends they would be out of date.
    withoutNotices: true,
    async run({ args: [agentId = '', ...command], options, workspace }) {
      const { runAsAgent } = await import('../../../clients/run.js');
      const entered = await workspace();
      const notify = (notice: string): void => console.error(noticeText(notice, entered.shell));
      const atTerminal = [process.stdin, process.stdout, process.stderr].some(({ isTTY }) => isTTY);
      const request = {
        agentId,
        command,
        worktree: options.worktree,
        atTerminal,
        canAsk: Boolean(process.stdin.isTTY),
        notify,
      };
      const outcome = await runAsAgent(entered, request);
      return answer(outcome, `run a command as \`${agentId}\``, ({ exitCode, released, kept }) => ({
        code: exitCode,
        notices: [
          ...(released.length > 0 ? [`released ${released.join(', ')}`] : []),
          ...(kept.length > 0 ? [`\`${agentId}\` keeps its claims with uncommitted changes: ${kept.join(', ')}`] : []),
        ],
      }));
    },
  }).usage('<agent> [--worktree] -- <command...>');

  defineCommand(program, {
    usage: 'guard <client>',
    summary: `judge the tool call on stdin, in a client's hook protocol (${NAMES}); \`connect\` sets it up`,
    example: 'guard claude < payload.json',
    // With the client's name first, the front door starts the guard's own small bundle instead.
    run: () => Promise.reject(usage("`guard` takes the client's name first, and always answers in that client's JSON")),
  });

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
