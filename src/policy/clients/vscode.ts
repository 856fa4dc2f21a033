import { COMMON_EVENTS, claude, commandHook } from './claude.js';
import type { Client } from './client.js';

const root = '${workspaceFolder}';
const fields = { type: 'stdio', cwd: root };

export const vscode: Client = {
  id: 'vscode',
  title: 'VS Code',
  markers: ['COPILOT_AGENT'],
  hooks: { folder: '.github/hooks', file: '.github/hooks/comunicate.json', entry: commandHook },
  server: { file: '.vscode/mcp.json', key: 'servers', root, fields, reference: '${env:NAME}' },
  instructions: { file: '.github/copilot-instructions.md' },
  steps: ['Trust the workspace, and start the `comunicate` MCP server.'],
  // VS Code takes no context with a prompt.
  events: Object.fromEntries(Object.entries(COMMON_EVENTS).filter(([, moment]) => moment !== 'prompt')),
  tools: {
    shell: 'run_in_terminal send_to_terminal runTerminalCommand create_and_run_task createAndRunTask',
    edit: 'create_file insert_edit_into_file replace_string_in_file multi_replace_string_in_file edit_notebook_file editFiles createFile deleteFile',
  },
  answer(answer, hookEventName, moment) {
    const document = claude.answer(answer, hookEventName, moment);
    return moment === 'stop' && document ? { hookSpecificOutput: { hookEventName, ...document } } : document;
  },
};
