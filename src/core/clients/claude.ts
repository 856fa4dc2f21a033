import { type Client, HOOK_SECONDS } from './client.js';

/** Claude Code's layout of hooks, which others have taken over. */
export function nestedEntries([start, before, after]: [string, string, string], handler: object) {
  const everyTool = { matcher: '.*', hooks: [handler] };
  return { [start]: { hooks: [handler] }, [before]: everyTool, [after]: everyTool };
}

// VS Code runs these hooks too, from the root and without the variable.
const root = '${CLAUDE_PROJECT_DIR:-.}';

export const claude: Client = {
  id: 'claude',
  title: 'Claude Code',
  markers: ['CLAUDE_CODE_CHILD_SESSION', 'CLAUDE_CODE_SESSION_ID', 'CLAUDE_PID'],
  projectVariable: 'CLAUDE_PROJECT_DIR',
  hooks: {
    folder: '.claude/hooks',
    file: '.claude/settings.json',
    root,
    entries: (command) =>
      nestedEntries(['SessionStart', 'PreToolUse', 'PostToolUse'], { type: 'command', command, timeout: HOOK_SECONDS }),
  },
  server: { file: '.mcp.json', key: 'mcpServers', root, fields: { type: 'stdio' }, reference: '${NAME:-}' },
  instructions: { file: 'CLAUDE.md' },
  protects: ['.claude/settings.local.json', '.claude/agents'],
  home: { settings: ['.claude/settings.json'], servers: '.claude.json' },
  afterwards: 'Restart Claude Code and approve the `comunicate` MCP server.',
  events: {
    start: 'SessionStart SubagentStart',
    'before-tool': 'PreToolUse',
    'between-tools': 'PostToolUse UserPromptSubmit',
  },
  tools: { shell: 'Bash PowerShell Monitor', bash: 'Bash Monitor', edit: 'Edit MultiEdit Write NotebookEdit' },
  answer({ deny, context }, hookEventName) {
    const refusal = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: deny };
    if (deny) return { hookSpecificOutput: refusal };
    // Never `allow`: that would skip the user's own permission prompt.
    return context ? { hookSpecificOutput: { hookEventName, additionalContext: context } } : undefined;
  },
};
