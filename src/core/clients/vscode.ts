import { claude } from './claude.js';
import { type Client, HOOK_SECONDS } from './client.js';

const root = '${workspaceFolder}';
const fields = { type: 'stdio', cwd: root };

export const vscode: Client = {
  id: 'vscode',
  title: 'VS Code',
  markers: ['COPILOT_AGENT'],
  hooks: {
    folder: '.github/hooks',
    file: '.github/hooks/comunicate.json',
    entries(command) {
      const hook = { type: 'command', command, timeout: HOOK_SECONDS };
      return { SessionStart: hook, PreToolUse: hook, PostToolUse: hook };
    },
  },
  server: { file: '.vscode/mcp.json', key: 'servers', root, fields, reference: '${env:NAME}' },
  instructions: { file: '.github/copilot-instructions.md' },
  afterwards: 'Trust the workspace in VS Code, and start the `comunicate` MCP server.',
  events: claude.events,
  tools: {
    shell: 'run_in_terminal send_to_terminal runTerminalCommand',
    edit: 'create_file insert_edit_into_file replace_string_in_file multi_replace_string_in_file edit_notebook_file editFiles createFile deleteFile',
  },
  answer: claude.answer,
};
