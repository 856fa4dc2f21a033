import { type Client, HOOK_SECONDS, type Moment, optionAmong } from './client.js';

const WAKE_SECONDS = 24 * 3600;
const inOwnFolder = (name: string): string => `.claude/${name}`;
/** The events of Claude Code that the clients which follow it have too. */
export const COMMON_EVENTS: Client['events'] = {
  SessionStart: 'start',
  SubagentStart: 'start',
  UserPromptSubmit: 'prompt',
  PreToolUse: 'before-tool',
  PostToolUse: 'after-tool',
  Stop: 'stop',
};

/** Claude Code's layout of hooks, which others have taken over. */
export function nestedEntry(moment: Moment, ...hooks: object[]) {
  return moment.endsWith('-tool') ? { matcher: '.*', hooks } : { hooks };
}

export const commandHook = (command: string) => ({ type: 'command', command, timeout: HOOK_SECONDS });

export const claude: Client = {
  id: 'claude',
  title: 'Claude Code',
  markers: ['CLAUDE_CODE_CHILD_SESSION', 'CLAUDE_CODE_SESSION_ID', 'CLAUDE_PID'],
  projectVariable: 'CLAUDE_PROJECT_DIR',
  hooks: {
    folder: '.claude/hooks',
    file: '.claude/settings.json',
    roam: true,
    entry(command, _event, moment) {
      const waker = { ...commandHook(command.replace(/tell$/, 'wake')), timeout: WAKE_SECONDS, asyncRewake: true };
      return nestedEntry(moment, commandHook(command), ...(moment === 'stop' ? [waker] : []));
    },
  },
  server: { file: '.mcp.json', key: 'mcpServers', fields: { type: 'stdio' }, reference: '${NAME:-}' },
  instructions: { file: 'CLAUDE.md' },
  protects: ['.claude/settings.local.json', '.claude/agents'],
  home: { settings: ['.claude/settings.json'], servers: '.claude.json' },
  steps: [
    'Restart it, trust the folder, and approve the `comunicate` MCP server. Both questions default to No.',
    '`claude -p` asks nothing, and denies what you have not allowed: give it `--allowedTools Bash,Edit,Write,mcp__comunicate`.',
  ],
  events: { ...COMMON_EVENTS, PostToolUseFailure: 'after-tool' },
  tools: { shell: 'Bash PowerShell Monitor', bash: 'Bash Monitor', edit: 'Edit MultiEdit Write NotebookEdit' },
  startsAtRoot: true,
  detaches: (args) => args.includes('--bg') || args.includes('--background'),
  skipsHooks({ args }) {
    const option = optionAmong(args, '--bare', '--safe-mode');
    if (option) return { why: `\`${option}\` turns them off`, step: `leave out \`${option}\`` };
    const sources = /(?:^| )--setting-sources[= ](\S*)/.exec(args.filter((word) => !word.includes(' ')).join(' '))?.[1];
    if (sources === undefined || sources.includes('project')) return undefined;
    return { why: "it would not read the project's settings", step: 'add `project` to `--setting-sources`' };
  },
  placeholders: {
    files: [
      ...['.bash_profile', '.bashrc', '.gitconfig', '.gitmodules', '.profile', '.ripgreprc', '.zprofile', '.zshrc'],
      ...['launch.json', 'loop.md', 'scheduled_tasks.json', 'settings.local.json'].map(inOwnFolder),
    ],
    folders: [
      ...['.idea', '.vscode'],
      ...['agents', 'commands', 'output-styles', 'routines', 'skills', 'workflows'].map(inOwnFolder),
    ],
  },
  // `claude -p` and other clients would wait for the hook to end.
  idleProcess: (env, session) =>
    env.CLAUDE_CODE_SESSION_ID === session && !env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk')
      ? Number(env.CLAUDE_PID)
      : undefined,
  answer({ deny, context }, hookEventName, moment) {
    if (deny && moment === 'stop') return { decision: 'block', reason: deny };
    const refusal = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: deny };
    if (deny) return { hookSpecificOutput: refusal };
    // Never `allow`: that would skip the user's own permission prompt.
    return context ? { hookSpecificOutput: { hookEventName, additionalContext: context } } : undefined;
  },
};
