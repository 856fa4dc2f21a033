// docs/clients.md: "The client hook", "Briefing and mail" and "Codex". The answers' shapes are the vendors' own.
import { createHash } from 'node:crypto';
import { test } from 'uvu';
import { clientNamed } from '../../src/policy/clients/index.js';
import { clientFiles } from '../../src/policy/protected-rules.js';
import { pairs, table, usageError } from './table.js';

pairs('the files that `connect` writes', (name) => clientFiles(clientNamed(name)), [
  ['claude', ['.claude/settings.json', '.claude/hooks/comunicate.sh', '.mcp.json', 'CLAUDE.md']],
  ['gemini', ['.gemini/settings.json', '.gemini/hooks/comunicate.sh', 'GEMINI.md']],
  ['aider', usageError('`aider` is no client; there are claude, codex, copilot, cursor, gemini, vscode')],
]);

const skipping = ([name, words, facts]) => {
  const start = { args: words.split(' '), env: {}, root: '/work/app', canAsk: false, ...facts };
  return clientNamed(name)
    .skipsHooks({ ...start, settings: () => [{ trustedFolders: facts?.trusted }] })
    ?.step.split('`')[1];
};

pairs('the option that `run` names when a client would skip our hooks', skipping, [
  [['gemini', '--yolo -p x'], undefined],
  [['gemini', '--skip-trust=true'], '--skip-trust'],
  [['gemini', '--acp'], '--acp'],
  [['gemini', '--experimental-acp'], '--experimental-acp'],
  [['claude', '-p x'], undefined],
  [['claude', '--bare'], '--bare'],
  [['claude', '--safe-mode'], '--safe-mode'],
  [['claude', '--setting-sources user,local'], 'project'],
  [['claude', '--setting-sources=user,project'], undefined],
  [['copilot', '--no-ask-user'], '--trust-folder'],
  [['copilot', '--no-ask-user', { canAsk: true }], undefined],
  [['copilot', '-p x', { canAsk: true }], '--trust-folder'],
  [['copilot', '--version'], undefined],
  [['copilot', 'login'], undefined],
  [['copilot', '-p x --trust-folder'], undefined],
  [['copilot', '-p x', { env: { COPILOT_ALLOW_ALL: 'true' } }], undefined],
  [['copilot', '-p x', { env: { COPILOT_ALLOW_ALL: '1' } }], '--trust-folder'],
  [['copilot', '-p x', { trusted: ['/work/app'] }], undefined],
  [['copilot', '-p x', { trusted: ['/work/'] }], undefined],
  [['copilot', '-p x', { trusted: ['/work/ap'] }], '--trust-folder'],
]);

/** The answer as the client reads it. */
const answering = (answer, event, moment) => (name) =>
  JSON.parse(JSON.stringify(clientNamed(name).answer(answer, event, moment) ?? null));
const nested = (hookEventName, fields) => ({ hookSpecificOutput: { hookEventName, ...fields } });
const DENIAL = nested('PreToolUse', { permissionDecision: 'deny', permissionDecisionReason: 'no' });
const BLOCK = { decision: 'block', reason: 'mail' };
const CONTEXT = nested('Event', { additionalContext: 'hello' });

pairs('a refused tool call', answering({ deny: 'no' }, 'PreToolUse', 'before-tool'), [
  ['claude', DENIAL],
  ['codex', DENIAL],
  ['copilot', DENIAL],
  ['vscode', DENIAL],
  ['cursor', { permission: 'deny', user_message: 'no', agent_message: 'no' }],
  ['gemini', { decision: 'deny', reason: 'no' }],
]);

pairs('a tool call that passes', answering({}, 'PreToolUse', 'before-tool'), [
  ['claude', null],
  ['copilot', null],
  ['cursor', { permission: 'allow' }],
  ['gemini', {}],
]);

pairs('a briefing', answering({ context: 'hello' }, 'Event', 'start'), [
  ['claude', CONTEXT],
  ['gemini', CONTEXT],
  ['copilot', { ...CONTEXT, additionalContext: 'hello' }],
  ['cursor', { additional_context: 'hello' }],
]);

pairs('urgent mail at the end of a turn', answering({ deny: 'mail' }, 'Stop', 'stop'), [
  ['claude', BLOCK],
  ['vscode', nested('Stop', BLOCK)],
  ['cursor', { followup_message: 'mail' }],
  ['gemini', { decision: 'deny', reason: 'mail' }],
]);

const SESSION = { CLAUDE_CODE_SESSION_ID: 's1', CLAUDE_PID: '42' };
table('the Claude Code process to wake', clientNamed('claude').idleProcess, [
  ['of this conversation', SESSION, 's1', 42],
  ['none of another', SESSION, 's2', undefined],
  ['none under -p', { ...SESSION, CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' }, 's1', undefined],
]);

const codex = clientNamed('codex');
const always = (roots) => ['-c', `sandbox_workspace_write.writable_roots=${roots}`, '-c', 'allow_login_shell=false'];
const ownRoots = (...roots) => ({ sandbox_workspace_write: { writable_roots: roots } });
table(
  'what `run` adds for Codex',
  (args, settings, help) =>
    codex
      .runArguments({ args, gitFolders: ['/r/.git'], settings: () => settings, help: () => help })
      .flatMap((added) => added.args),
  [
    ['when interactive', [], [], '--no-daemon', [...always('["/r/.git"]'), '--no-daemon']],
    ['for `exec`', ['exec'], [], '--no-daemon', always('["/r/.git"]')],
    ['for a version with no shared server', [], [], '', always('["/r/.git"]')],
    ["beside the project's own roots", [], [ownRoots('/home'), ownRoots('/cache')], '', always('["/cache","/r/.git"]')],
  ],
);

const HASHED =
  '{"event_name":"pre_tool_use","hooks":[{"async":false,"command":"guard","timeout":30,"type":"command"}],"matcher":".*"}';
const TRUSTED = { trusted_hash: `sha256:${createHash('sha256').update(HASHED).digest('hex')}` };
const home = (state) => ({
  projects: { '/r': { trust_level: 'trusted' } },
  hooks: { state: { 'hooks.json:pre_tool_use:0:0': state } },
});
table(
  'what Codex does not trust',
  (settings, command) => {
    const hook = {
      event: 'PreToolUse',
      at: [0, 0],
      entry: { matcher: '.*' },
      handler: { type: 'command', command, timeout: 30 },
    };
    return codex.untrusted(settings, { root: '/r', file: 'hooks.json', hooks: [hook] });
  },
  [
    ['a new project', {}, 'guard', ['this project']],
    ['a new hook', home(undefined), 'guard', ['the PreToolUse hook']],
    ['nothing, once it is trusted', home(TRUSTED), 'guard', []],
    ['a hook that has changed since', home(TRUSTED), 'other', ['the PreToolUse hook']],
    ['a hook that was turned off', home({ ...TRUSTED, enabled: false }), 'guard', ['the PreToolUse hook']],
  ],
);

test.run();
