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
    entries(command) {
      const hook = { command, timeout: HOOK_SECONDS };
      const gate = { ...hook, failClosed: true };
      const preToolUse = { ...gate, matcher: 'Write|Delete|Edit|StrReplace|ApplyPatch' };
      const gates = { beforeShellExecution: gate, beforeMCPExecution: gate, preToolUse };
      return { sessionStart: hook, ...gates, postToolUse: hook };
    },
  },
  server: { file: '.cursor/mcp.json', key: 'mcpServers', reference: '${env:NAME}', ...start },
  instructions: { file: '.cursor/rules/comunicate.mdc', header: '---\nalwaysApply: true\n---\n' },
  home: { settings: ['.cursor/hooks.json'], servers: '.cursor/mcp.json' },
  afterwards: 'Trust the workspace in Cursor, and turn on the `comunicate` MCP server.',
  events: {
    start: 'sessionStart',
    'before-tool': 'preToolUse beforeShellExecution beforeMCPExecution',
    'between-tools': 'postToolUse',
  },
  tools: { shell: 'Shell', edit: 'Write Delete StrReplace EditNotebook', patch: 'ApplyPatch' },
  payloadField: 'cursor_version',
  answer({ deny, context }, _event, moment) {
    if (deny) return { permission: 'deny', user_message: deny, agent_message: deny };
    return moment === 'before-tool' ? { permission: 'allow', agent_message: context } : { additional_context: context };
  },
};
