import { COMMON_EVENTS, claude, commandHook } from './claude.js';
import { type Client, isWithin, optionAmong } from './client.js';

/** A first argument with which Copilot starts no conversation. */
const NO_CONVERSATION = /^([a-z]+|-h|--help|-v|--version)$/;

export const copilot: Client = {
  id: 'copilot',
  title: 'Copilot CLI',
  markers: ['COPILOT_CLI'],
  projectVariable: 'COPILOT_PROJECT_DIR',
  hooks: { folder: '.github/hooks', file: '.github/hooks/comunicate-copilot.json', roam: true, entry: commandHook },
  server: { file: '.github/mcp.json', key: 'mcpServers', fields: { type: 'stdio' }, reference: '${NAME:-}' },
  instructions: { file: '.github/copilot-instructions.md' },
  protects: ['.github/copilot/settings.json', '.github/copilot/settings.local.json'],
  home: {
    settings: ['.copilot/config.json', '.copilot/settings.json'],
    servers: '.copilot/mcp-config.json',
    variable: 'COPILOT_HOME',
  },
  steps: [
    'Start it and trust the folder, and each worktree when it asks.',
    '`copilot -p` asks nothing: allow its tools with `--allow-tool`. In a folder that you have not trusted it runs no hooks: add `--trust-folder`.',
  ],
  // Under these spellings of the events, Copilot sends Claude Code's payloads and tool names.
  events: { ...COMMON_EVENTS, PostToolUseFailure: 'after-tool' },
  tools: { shell: 'Bash bash powershell', edit: 'Write Edit create edit', patch: 'apply_patch' },
  sent: (_payload, env) => env.COPILOT_PROJECT_DIR !== undefined,
  skipsHooks({ args, env, root, canAsk, settings }) {
    const asksForTrust = canAsk && !optionAmong(args, '-p', '--prompt', '--acp', '--server');
    if (asksForTrust || NO_CONVERSATION.test(args[0] ?? '')) return undefined;
    if (optionAmong(args, '--trust-folder') || env.COPILOT_ALLOW_ALL === 'true') return undefined;
    if (env.GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS === 'true') return undefined;
    const trusted = [settings()[0]?.trustedFolders ?? []].flat();
    if (trusted.some((folder) => isWithin(root, folder))) return undefined;
    return {
      why: `it does not trust ${root}, and cannot ask`,
      step: 'add `--trust-folder`, or list that folder under `trustedFolders` in ~/.copilot/config.json',
    };
  },
  answer(answer, event, moment) {
    const nested = claude.answer(answer, event, moment);
    // Copilot reads context only at the top. VS Code, which runs this file's hooks too, reads only the nested form.
    return nested && { ...nested, additionalContext: answer.context };
  },
};
