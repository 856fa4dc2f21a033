// Hook payloads as each client sends or documents them, and its answers read back. test/real-clients runs the clients.
import * as assert from 'uvu/assert';
import { PROGRAM } from './sandbox.js';

const common = (cwd, event) => ({ session_id: 's1', transcript_path: '/x.jsonl', cwd, hook_event_name: event });
const cursor = (cwd, event) => ({
  conversation_id: 'c1',
  cursor_version: '2.0',
  workspace_roots: [cwd],
  cwd: '',
  hook_event_name: event,
});
const vscode = (cwd, event) => ({ sessionId: 's1', cwd, hookEventName: event });
const call = (base, event, name, input) => (cwd, value) => ({
  ...base(cwd, event),
  tool_name: name,
  tool_input: input(value),
});
const command = (text) => ({ command: text });
const claudeDenial = ({ hookSpecificOutput: out }) =>
  out?.permissionDecision === 'deny' ? out.permissionDecisionReason : undefined;
const claudeContext = (answer) => answer.hookSpecificOutput?.additionalContext;
const likeClaude = {
  start: (cwd) => common(cwd, 'SessionStart'),
  after: (cwd) => common(cwd, 'PostToolUse'),
  prompt: (cwd) => common(cwd, 'UserPromptSubmit'),
  stop: (cwd) => common(cwd, 'Stop'),
  pass: '',
  hold: (answer) => (answer.decision === 'block' ? answer.reason : undefined),
  denial: claudeDenial,
  context: claudeContext,
};

export const PROTOCOLS = {
  claude: {
    ...likeClaude,
    file: '.claude/settings.json',
    shell: call(common, 'PreToolUse', 'Bash', command),
    edit: call(common, 'PreToolUse', 'Write', (file_path) => ({ file_path, content: 'x' })),
  },
  codex: {
    ...likeClaude,
    file: '.codex/hooks.json',
    shell: call(common, 'PreToolUse', 'Bash', command),
    edit: call(common, 'PreToolUse', 'apply_patch', (file) =>
      command(`*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch`),
    ),
  },
  copilot: {
    ...likeClaude,
    file: '.github/hooks/comunicate-copilot.json',
    shell: call(common, 'PreToolUse', 'Bash', command),
    edit: call(common, 'PreToolUse', 'Write', (path) => ({ path, file_text: 'x' })),
    context: (answer) => answer.additionalContext,
  },
  cursor: {
    file: '.cursor/hooks.json',
    stop: (cwd) => cursor(cwd, 'stop'),
    hold: (answer) => answer.followup_message,
    shell: (cwd, text) => ({ ...cursor(cwd, 'beforeShellExecution'), command: text }),
    edit: call(cursor, 'preToolUse', 'Write', (path) => ({ path })),
    start: (cwd) => cursor(cwd, 'sessionStart'),
    after: (cwd) => cursor(cwd, 'postToolUse'),
    pass: '{"permission":"allow"}\n',
    denial: (answer) => (answer.permission === 'deny' ? answer.agent_message : undefined),
    context: (answer) => answer.additional_context,
  },
  gemini: {
    ...likeClaude,
    file: '.gemini/settings.json',
    shell: call(common, 'BeforeTool', 'run_shell_command', command),
    edit: call(common, 'BeforeTool', 'write_file', (file_path) => ({ file_path, content: 'x' })),
    after: (cwd) => common(cwd, 'AfterTool'),
    prompt: (cwd) => common(cwd, 'BeforeAgent'),
    stop: (cwd) => common(cwd, 'AfterAgent'),
    hold: (answer) => (answer.decision === 'deny' ? answer.reason : undefined),
    pass: '{}\n',
    denial: (answer) => (answer.decision === 'deny' ? answer.reason : undefined),
  },
  vscode: {
    ...likeClaude,
    file: '.github/hooks/comunicate.json',
    shell: call(vscode, 'PreToolUse', 'run_in_terminal', command),
    edit: call(vscode, 'PreToolUse', 'multi_replace_string_in_file', (filePath) => ({ replacements: [{ filePath }] })),
    start: (cwd) => vscode(cwd, 'SessionStart'),
    after: (cwd) => vscode(cwd, 'PostToolUse'),
    prompt: undefined,
    stop: (cwd) => vscode(cwd, 'Stop'),
    hold: (answer) => answer.hookSpecificOutput?.reason,
  },
};

/** A client that calls the guard in this shell's folder and environment. */
export function client(shell, name = 'claude') {
  const protocol = PROTOCOLS[name];
  const send = (payload, ...mode) => {
    const input = typeof payload === 'string' ? payload : JSON.stringify(payload);
    const result = shell.run(process.execPath, [PROGRAM, 'guard', name, ...mode], { input });
    const answer = JSON.parse(result.stdout || '{}');
    return {
      ...result,
      pass: protocol.pass,
      denial: protocol.denial(answer),
      context: protocol.context(answer),
      hold: protocol.hold(answer),
    };
  };
  return {
    send,
    shell: (text) => send(protocol.shell(shell.cwd, text)),
    edit: (file) => send(protocol.edit(shell.cwd, file)),
    tool: (tool_name, tool_input = {}, extra = {}) =>
      send({ ...protocol.edit(shell.cwd, ''), tool_name, tool_input, ...extra }),
    start: () => send(protocol.start(shell.cwd)),
    after: () => send(protocol.after(shell.cwd)),
    stop: () => send(protocol.stop(shell.cwd), 'tell'),
  };
}

/** The command that `connect` wrote for the client's tool calls, or for another event. */
export function hookCommand(shell, name, event) {
  const { hooks } = JSON.parse(shell.read(PROTOCOLS[name].file));
  const [entry] = hooks[event] ?? hooks.PreToolUse ?? hooks.BeforeTool ?? hooks.beforeShellExecution;
  return (entry.hooks?.[0] ?? entry).command;
}

export function passes(result) {
  assert.equal([result.code, result.stdout, result.stderr], [0, result.pass, '']);
}

export function denied(result, rule, ...texts) {
  assert.is(result.code, 0, result.all);
  for (const text of [`[${rule}]`, ...texts])
    assert.ok(result.denial?.includes(text), `expected ${text} in:\n${result.all}`);
  return result;
}
