import { type Client, HOOK_SECONDS } from './client.js';

const root = '${workspaceFolder}';
const start = { root, fields: { type: 'stdio' }, args: ['--repository', root] };

export const cursor: Client = {
  id: 'cursor',
  title: 'Cursor',
  markers: ['CURSOR_AGENT', 'CURSOR_EXTENSION_HOST_ROLE=agent-exec'],
  projectVariable: 'CURSOR_PROJECT_DIR',
  hooks: {
    folder: '.cursor/hooks',
    file: '.cursor/hooks.json',
    header: { version: 1 },
    entry: (command, event, moment) => ({
      command,
      timeout: HOOK_SECONDS,
      ...(moment === 'before-tool' && { failClosed: true }),
      ...(event === 'preToolUse' && { matcher: 'Write|Delete|Edit|StrReplace|ApplyPatch' }),
    }),
  },
  server: { file: '.cursor/mcp.json', key: 'mcpServers', reference: '${env:NAME}', ...start },
  instructions: { file: '.cursor/rules/comunicate.mdc', header: '---\nalwaysApply: true\n---\n' },
  home: { settings: ['.cursor/hooks.json'], servers: '.cursor/mcp.json' },
  steps: ['Trust the workspace, and turn on the `comunicate` MCP server.'],
  events: {
    sessionStart: 'start',
    beforeShellExecution: 'before-tool',
    beforeMCPExecution: 'before-tool',
    preToolUse: 'before-tool',
    postToolUse: 'after-tool',
    stop: 'stop',
  },
  tools: { shell: 'Shell', edit: 'Write Delete StrReplace EditNotebook', patch: 'ApplyPatch' },
  sent: (payload) => 'cursor_version' in payload,
  answer({ deny, context }, _event, moment) {
    if (moment === 'stop') return { followup_message: deny };
    if (deny) return { permission: 'deny', user_message: deny, agent_message: deny };
    return moment === 'before-tool' ? { permission: 'allow', agent_message: context } : { additional_context: context };
  },
};
