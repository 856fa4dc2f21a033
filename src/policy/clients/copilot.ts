import { COMMON_EVENTS, claude, commandHook } from './claude.js';
import type { Client } from './client.js';

export const copilot: Client = {
  id: 'copilot',
  title: 'Copilot CLI',
  markers: ['COPILOT_CLI'],
  projectVariable: 'COPILOT_PROJECT_DIR',
  hooks: { folder: '.github/hooks', file: '.github/hooks/comunicate-copilot.json', entry: commandHook },
  server: { file: '.github/mcp.json', key: 'mcpServers', fields: { type: 'stdio' }, reference: '${NAME:-}' },
  instructions: { file: '.github/copilot-instructions.md' },
  protects: ['.github/copilot/settings.json', '.github/copilot/settings.local.json'],
  home: { settings: ['.copilot/config.json', '.copilot/settings.json'], servers: '.copilot/mcp-config.json' },
  steps: [
    'Start it and trust the folder, and each worktree when it asks.',
    '`copilot -p` asks nothing: allow its tools with `--allow-tool`, and see with `comunicate log` that the hooks ran.',
  ],
  // Under these spellings of the events, Copilot sends Claude Code's payloads and tool names.
  events: { ...COMMON_EVENTS, PostToolUseFailure: 'after-tool' },
  tools: { shell: 'Bash bash powershell', edit: 'Write Edit create edit', patch: 'apply_patch' },
  sent: (_payload, env) => env.COPILOT_PROJECT_DIR !== undefined,
  answer(answer, event, moment) {
    const nested = claude.answer(answer, event, moment);
    // Copilot reads context only at the top. VS Code, which runs this file's hooks too, reads only the nested form.
    return nested && { ...nested, additionalContext: answer.context };
  },
};
