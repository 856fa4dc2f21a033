// Where each client keeps its project settings, and what we add to them. All of it can be committed.
import type { Fields } from '../fields.js';
import type { Client } from './payload.js';

/** Passed to the MCP server by name, since several clients do not pass their environment on. */
export const SERVER_VARIABLES = [
  'COMUNICATE_TOKEN',
  'COMUNICATE_AGENT',
  'AIOX_ACTIVE_AGENT',
  'COMUNICATE_DATABASE_URL',
];

const SECONDS = 30;

export interface ClientSetup {
  title: string;
  /** The folder for the launcher, which finds the program wherever this machine has it. */
  hookFolder: string;
  /** How a hook command names the project's root, around a path in it. */
  fromRoot(file: string): string;
  hooks: { file: string; header?: Fields; entries(command: string): Record<string, Fields> };
  server: {
    file: string;
    key: string;
    root?: string;
    fields?: Fields;
    args?: string[];
    reference?(name: string): string;
  };
  instructions: { file: string; header?: string };
  /** What the user must still do in the client. */
  afterwards: string;
}

function grouped(events: [start: string, before: string, after: string], handler: Fields): Record<string, Fields> {
  const [start, before, after] = events;
  const everyTool = { matcher: '.*', hooks: [handler] };
  return { [start]: { hooks: [handler] }, [before]: everyTool, [after]: everyTool };
}

const claudeEntries = (command: string): Record<string, Fields> =>
  grouped(['SessionStart', 'PreToolUse', 'PostToolUse'], { type: 'command', command, timeout: SECONDS });

export const SETUPS: Record<Client, ClientSetup> = {
  claude: {
    title: 'Claude Code',
    hookFolder: '.claude/hooks',
    // VS Code runs these hooks too, from the root and without the variable.
    fromRoot: (file) => `"\${CLAUDE_PROJECT_DIR:-.}/${file}"`,
    hooks: { file: '.claude/settings.json', entries: claudeEntries },
    server: {
      file: '.mcp.json',
      key: 'mcpServers',
      root: '${CLAUDE_PROJECT_DIR:-.}',
      fields: { type: 'stdio' },
      reference: (name) => `\${${name}:-}`,
    },
    instructions: { file: 'CLAUDE.md' },
    afterwards: 'Restart Claude Code and approve the `comunicate` MCP server.',
  },
  codex: {
    title: 'Codex',
    hookFolder: '.codex/hooks',
    fromRoot: (file) => `"$(git rev-parse --show-toplevel)/${file}"`,
    hooks: { file: '.codex/hooks.json', entries: claudeEntries },
    server: { file: '.codex/config.toml', key: 'mcp_servers' },
    instructions: { file: 'AGENTS.md' },
    afterwards: 'Trust the project in Codex, then each hook in `/hooks`: Codex skips them until you do.',
  },
  cursor: {
    title: 'Cursor',
    hookFolder: '.cursor/hooks',
    fromRoot: (file) => file,
    hooks: {
      file: '.cursor/hooks.json',
      header: { version: 1 },
      entries: (command) => {
        const hook = { command, timeout: SECONDS };
        const gate = { ...hook, failClosed: true };
        return {
          sessionStart: hook,
          beforeShellExecution: gate,
          beforeMCPExecution: gate,
          preToolUse: { ...gate, matcher: 'Write|Delete|Edit|StrReplace|ApplyPatch' },
          postToolUse: hook,
        };
      },
    },
    server: {
      file: '.cursor/mcp.json',
      key: 'mcpServers',
      root: '${workspaceFolder}',
      fields: { type: 'stdio' },
      args: ['--repository', '${workspaceFolder}'],
      reference: (name) => `\${env:${name}}`,
    },
    instructions: { file: '.cursor/rules/comunicate.mdc', header: '---\nalwaysApply: true\n---\n' },
    afterwards: 'Trust the workspace in Cursor, and turn on the `comunicate` MCP server.',
  },
  gemini: {
    title: 'Gemini CLI',
    hookFolder: '.gemini/hooks',
    // Gemini starts hooks in $GEMINI_PROJECT_DIR, whose quoted value PowerShell would not join to a path.
    fromRoot: (file) => file,
    hooks: {
      file: '.gemini/settings.json',
      entries: (command) =>
        grouped(['SessionStart', 'BeforeTool', 'AfterTool'], {
          name: 'comunicate',
          type: 'command',
          command,
          timeout: SECONDS * 1000,
        }),
    },
    server: { file: '.gemini/settings.json', key: 'mcpServers', reference: (name) => `\${${name}}` },
    instructions: { file: 'GEMINI.md' },
    afterwards:
      'Trust the folder and its hooks in Gemini CLI. It turns git hooks off, so until then nothing guards its commits.',
  },
  vscode: {
    title: 'VS Code',
    hookFolder: '.github/hooks',
    fromRoot: (file) => file,
    hooks: {
      file: '.github/hooks/comunicate.json',
      entries: (command) => {
        const hook = { type: 'command', command, timeout: SECONDS };
        return { SessionStart: hook, PreToolUse: hook, PostToolUse: hook };
      },
    },
    server: {
      file: '.vscode/mcp.json',
      key: 'servers',
      root: '${workspaceFolder}',
      fields: { type: 'stdio', cwd: '${workspaceFolder}' },
      reference: (name) => `\${env:${name}}`,
    },
    instructions: { file: '.github/copilot-instructions.md' },
    afterwards: 'Trust the workspace in VS Code, and start the `comunicate` MCP server.',
  },
};

export function launcherFile(client: Client): string {
  return `${SETUPS[client].hookFolder}/comunicate.cjs`;
}
