import { claude, nestedEntries } from './claude.js';
import { type Client, HOOK_SECONDS } from './client.js';

const file = '.gemini/settings.json';
const hook = (command: string) => ({ name: 'comunicate', type: 'command', command, timeout: HOOK_SECONDS * 1000 });

export const gemini: Client = {
  id: 'gemini',
  title: 'Gemini CLI',
  markers: ['GEMINI_CLI', 'GEMINI_CLI_IN_SHELL'],
  projectVariable: 'GEMINI_PROJECT_DIR',
  // No `root`: hooks start in $GEMINI_PROJECT_DIR, whose quoted value PowerShell would not join to a path.
  hooks: {
    folder: '.gemini/hooks',
    file,
    entries: (command) => nestedEntries(['SessionStart', 'BeforeTool', 'AfterTool'], hook(command)),
  },
  server: { file, key: 'mcpServers', reference: '${NAME}' },
  instructions: { file: 'GEMINI.md' },
  home: { settings: [file], servers: file },
  afterwards:
    'Trust the folder and its hooks in Gemini CLI. It turns git hooks off, so until then nothing guards its commits.',
  events: { start: 'SessionStart', 'before-tool': 'BeforeTool', 'between-tools': 'AfterTool BeforeAgent' },
  tools: { shell: 'run_shell_command', edit: 'write_file replace' },
  // It empties `core.hooksPath` for every command of its shell tool.
  turnsGitHooksOff: true,
  answer({ deny, context }, event, moment) {
    if (deny) return { decision: 'deny', reason: deny };
    return !context || moment === 'before-tool' ? { systemMessage: context } : claude.answer({ context }, event);
  },
};
