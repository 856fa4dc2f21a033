import { claude } from './claude.js';
import type { Client } from './client.js';

const root = '$(git rev-parse --show-toplevel)';

export const codex: Client = {
  id: 'codex',
  title: 'Codex',
  markers: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_CI'],
  hooks: { ...claude.hooks, folder: '.codex/hooks', file: '.codex/hooks.json', root },
  server: { file: '.codex/config.toml', key: 'mcp_servers' },
  instructions: { file: 'AGENTS.md' },
  protects: ['.codex/config.toml'],
  home: { settings: ['.codex/config.toml', '.codex/hooks.json'], servers: '.codex/config.toml' },
  afterwards: 'Trust the project in Codex, then each hook in `/hooks`: Codex skips them until you do.',
  events: claude.events,
  tools: { shell: 'Bash shell exec_command', patch: 'apply_patch' },
  answer: claude.answer,
};
