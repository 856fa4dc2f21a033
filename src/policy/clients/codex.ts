import type { Fields } from '../../base/collections.js';
import { hashOfJson } from '../../base/hash.js';
import { COMMON_EVENTS, claude, commandHook, nestedEntry } from './claude.js';
import type { Client, OurHook } from './client.js';

/** The commands that never use the shared server. */
const HEADLESS = /^(exec|e|review|app-server|mcp|login|logout|sandbox|doctor|features)$/;

function valueAt(settings: unknown, ...keys: string[]): unknown {
  return keys.reduce((table, key) => (table as Fields | undefined)?.[key], settings);
}

/** Codex trusts a hook by a hash of its settings, with their keys in this order. */
function isTrusted(home: Fields, file: string, { event, at, entry, handler }: OurHook): boolean {
  const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
  const { command, statusMessage, timeout = 600, type } = handler;
  const hooks = [{ async: handler.async ?? false, command, statusMessage, timeout, type }];
  const hash = hashOfJson({ event_name: name, hooks, matcher: entry.matcher });
  const state = valueAt(home, 'hooks', 'state', [file, name, ...at].join(':'));
  return valueAt(state, 'enabled') !== false && valueAt(state, 'trusted_hash') === `sha256:${hash}`;
}

export const codex: Client = {
  id: 'codex',
  title: 'Codex',
  markers: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_CI'],
  hooks: {
    folder: '.codex/hooks',
    file: '.codex/hooks.json',
    entry: (command, _event, moment) => nestedEntry(moment, commandHook(command)),
  },
  server: { file: '.codex/config.toml', key: 'mcp_servers' },
  instructions: { file: 'AGENTS.md' },
  protects: ['.codex/config.toml'],
  home: {
    settings: ['.codex/config.toml', '.codex/hooks.json'],
    servers: '.codex/config.toml',
    variable: 'CODEX_HOME',
  },
  steps: [
    'Trust the project, then each of our hooks in `/hooks`. Codex skips a new or changed hook in silence until you do; `comunicate doctor` tells.',
    'Start it with `comunicate run <agent> -- codex`. That lets its sandbox write to `.git`, which commits and claims need, and changes nothing else in it.',
    '`codex exec` rejects MCP tools that ask for approval, such as `handoff`. Agents can use the commands, or you can set `default_tools_approval_mode = "approve"` under `[mcp_servers.comunicate]`.',
  ],
  events: COMMON_EVENTS,
  tools: { shell: 'Bash shell exec_command', patch: 'apply_patch' },
  runArguments({ args, gitFolders, settings, help }) {
    // Not `--add-dir`, which Codex may refuse under a read-only sandbox. This key replaces the person's own list.
    const own = settings().map((file) => valueAt(file, 'sandbox_workspace_write', 'writable_roots'));
    const roots = JSON.stringify([own.findLast(Array.isArray) ?? [], gitFolders].flat());
    const mayShare = !args.some((word) => HEADLESS.test(word) || /^--(no-daemon|remote)/.test(word));
    return [
      {
        args: ['-c', `sandbox_workspace_write.writable_roots=${roots}`],
        why: "commits and claims write to git's folder",
      },
      {
        args: ['-c', 'allow_login_shell=false'],
        why: 'a login shell would drop the guards for `git` and `gh` from PATH',
      },
      ...(mayShare && help().includes('--no-daemon')
        ? [{ args: ['--no-daemon'], why: "a shared server would give this agent's token to other conversations" }]
        : []),
    ];
  },
  untrusted(home, { root, file, hooks }) {
    if (valueAt(home, 'projects', root, 'trust_level') !== 'trusted') return ['this project'];
    return hooks.filter((hook) => !isTrusted(home, file, hook)).map(({ event }) => `the ${event} hook`);
  },
  answer: claude.answer,
};
