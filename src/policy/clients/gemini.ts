import { claude, nestedEntry } from './claude.js';
import { type Client, HOOK_SECONDS, optionAmong } from './client.js';

const file = '.gemini/settings.json';
const hook = (command: string) => ({ name: 'comunicate', type: 'command', command, timeout: HOOK_SECONDS * 1000 });

export const gemini: Client = {
  id: 'gemini',
  title: 'Gemini CLI',
  markers: ['GEMINI_CLI', 'GEMINI_CLI_IN_SHELL'],
  projectVariable: 'GEMINI_PROJECT_DIR',
  hooks: { folder: '.gemini/hooks', file, entry: (command, _event, moment) => nestedEntry(moment, hook(command)) },
  server: { file, key: 'mcpServers', reference: '${NAME}' },
  instructions: { file: 'GEMINI.md' },
  home: { settings: [file], servers: file },
  steps: [
    'Trust the folder and its hooks. It turns git hooks off, so until then nothing guards its commits.',
    "Trust each worktree too, or the folder that holds them all: the project's trust does not cover those beside it.",
    '`gemini -p` offers no shell, edit or MCP tool that you have not allowed.',
  ],
  events: {
    SessionStart: 'start',
    BeforeAgent: 'prompt',
    BeforeTool: 'before-tool',
    AfterTool: 'after-tool',
    AfterAgent: 'stop',
  },
  tools: { shell: 'run_shell_command', edit: 'write_file replace' },
  // Gemini CLI empties `core.hooksPath` for every command of its shell tool.
  turnsGitHooksOff: true,
  startsAtRoot: true,
  // Gemini CLI puts the starting context in front of the prompt, and `--resume` drops a message that starts with it.
  briefsWithPrompt: true,
  skipsHooks({ args }) {
    const acp = optionAmong(args, '--acp', '--experimental-acp');
    if (acp)
      return { why: `it has none under \`${acp}\``, step: `leave out \`${acp}\`, and give a prompt with \`-p\`` };
    const skip = optionAmong(args, '--skip-trust', '--skipTrust');
    if (!skip) return undefined;
    const step = `leave out \`${skip}\`, and trust the folder: in Gemini CLI, or with GEMINI_CLI_TRUST_WORKSPACE=true`;
    return { why: `\`${skip}\` starts it without the project's settings`, step };
  },
  answer({ deny, context }, event, moment) {
    if (deny) return { decision: 'deny', reason: deny };
    return !context || moment === 'before-tool' ? { systemMessage: context } : claude.answer({ context }, event);
  },
};
