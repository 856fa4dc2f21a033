// Claude Code, headless.
import { join, resolve } from 'node:path';
import { entry, type Fields, fieldsOf } from '../../base/collections.js';
import type { ClientFailure, Driver, EventReader, Launch, ReaderOptions } from './driver.js';
import { hooksOff, optionValue, readOnlyFault, takeOption, unlessGiven } from './flags.js';
import { amountOf, jsonIn, kindOf, since, sumOf, Transcript, textOf } from './transcript.js';

const EVENTS = ['--output-format', 'stream-json', '--verbose'];
const TOKENS = ['input_tokens', 'output_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];
const KINDS: Record<string, ClientFailure['kind']> = {
  authentication_failed: 'signed-out',
  billing_error: 'no-credit',
  rate_limit: 'usage-limit',
  overloaded: 'overloaded',
  server_error: 'overloaded',
};

function givenSettings({ args, root, settings }: Launch): Fields {
  const given = optionValue(args, '--settings');
  return given === undefined ? {} : (jsonIn(given) ?? settings(resolve(root, given)));
}

/** The value that the person's settings give, of which each outranks those before it. */
function setting(launch: Launch, pick: (settings: Fields) => unknown): unknown {
  const { env, home, root, settings } = launch;
  const files = [
    join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'settings.json'),
    ...['settings.json', 'settings.local.json'].map((name) => join(root, '.claude', name)),
  ];
  return [...files.map(settings), givenSettings(launch)].map(pick).findLast((value) => value !== undefined);
}

const wantsSandbox = (launch: Launch): unknown => setting(launch, ({ sandbox }) => fieldsOf(sandbox).enabled);

function reader(reading: ReaderOptions): EventReader {
  return new Transcript(reading, (transcript) => {
    let [earlier, latest, latestId] = [0, 0, ''];
    let reported = 0;
    let dollars: number | undefined;
    let resetsAt: number | undefined;

    function assistant(event: Fields): string | undefined {
      const { id, usage, content } = fieldsOf(event.message);
      const blocks = [content].flat().map(fieldsOf);
      const text = blocks.map((block) => textOf(block.text)).join('');
      if (event.error) {
        const kind = entry(KINDS, textOf(event.error)) ?? kindOf(amountOf(event.api_error_status), text);
        return transcript.failing(kind, text, resetsAt);
      }
      // A message comes as one event for each block, and each has the usage so far.
      if (!id || id !== latestId) earlier += latest;
      [latest, latestId] = [sumOf(usage, ...TOKENS), textOf(id)];
      const calls = blocks.filter(({ type }) => type === 'tool_use');
      const said = text && !event.parent_tool_use_id ? transcript.said(text) : transcript.busy(text || 'thinking');
      if (calls.length === 0) return said;
      return calls.map((call) => transcript.began(call.id, textOf(call.name), call.input)).findLast(Boolean);
    }

    function result(event: Fields): undefined {
      reported += sumOf(event.usage, ...TOKENS);
      dollars = amountOf(event.total_cost_usd) ?? dollars;
      const text = textOf(event.result) || [event.errors].flat().map(textOf).join(' ') || textOf(event.subtype);
      // Its `subtype` is `success` even after a failure of the API.
      if (!event.is_error) return void (event.result ? transcript.said(text) : transcript.answered());
      if (text.startsWith('No conversation found')) return transcript.failing('unknown-session', text);
      if (event.terminal_reason === 'prompt_too_long') return transcript.failing('context-full', text);
      if (transcript.hasFailure) return undefined;
      return transcript.failing(
        resetsAt ? 'usage-limit' : kindOf(amountOf(event.api_error_status), text),
        text,
        resetsAt,
      );
    }

    return {
      event(event) {
        transcript.named(event.session_id);
        if (event.type === 'assistant') return assistant(event);
        if (event.type === 'result') return result(event);
        if (event.type === 'user') {
          const blocks = [fieldsOf(event.message).content].flat().map(fieldsOf);
          return blocks.map((block) => transcript.ended(block.tool_use_id, block.is_error === true)).find(Boolean);
        }
        if (event.type === 'rate_limit_event') {
          const { status, resetsAt: seconds } = fieldsOf(event.rate_limit_info);
          resetsAt = (status === 'rejected' && (amountOf(seconds) ?? 0) * 1000) || undefined;
        }
        if (event.subtype !== 'api_retry') return undefined;
        const [status, error] = [amountOf(event.error_status), textOf(event.error)];
        const kind = entry(KINDS, error) ?? kindOf(status, '') ?? 'overloaded';
        return transcript.failing(kind, `it was retrying after ${status ?? 'no answer'}: ${error}`, resetsAt);
      },
      complaint(line) {
        if (line.startsWith('No conversation found')) transcript.failing('unknown-session', line);
      },
      // The messages count subagents, and a start that was stopped. The result has the final figures of the others.
      end: () => ({
        tokens: Math.max(reported, earlier + latest) || undefined,
        dollars: dollars && since(reading.before?.dollars, dollars),
      }),
    };
  });
}

export const claudeDriver: Driver = {
  reportsCost: true,
  unfit: [
    ...['--resume', '-r', '--continue', '-c', '--session-id', '--from-pr', '--no-session-persistence'],
    ...['--bg', '--background', '--worktree', '-w', '--cloud', '--input-format', '--restricted'],
  ],
  fault(launch) {
    if (setting(launch, ({ disableAllHooks }) => disableAllHooks)) return hooksOff('the setting `disableAllHooks`');
    const variable = ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'].find((name) =>
      /^(1|true)$/.test(launch.env[name] ?? ''),
    );
    if (variable) return hooksOff(`the variable ${variable}`);
    const why = wantsSandbox(launch) === true && launch.sandboxFault('socat');
    if (!why) return readOnlyFault(launch.args, 'plan', '--permission-mode');
    const help = 'on Linux it needs bubblewrap, socat and user namespaces';
    return { problem: `cannot start the sandbox that your settings ask for: ${why}`, help };
  },
  start(launch) {
    const { commands, resume, hasRemoteStore } = launch;
    const allowed = takeOption(launch.args, ['--allowedTools', '--allowed-tools'], true);
    const args = takeOption(allowed.rest, ['--output-format']).rest;
    // In its sandbox any command may run. Outside it, as for a test that needs the network, only those listed.
    const isSandboxed = wantsSandbox(launch) ?? (!hasRemoteStore && !launch.sandboxFault('socat'));
    const given = givenSettings(launch);
    const autoAllowBashIfSandboxed = setting(launch, (one) => fieldsOf(one.sandbox).autoAllowBashIfSandboxed) ?? true;
    const sandbox = { enabled: true, failIfUnavailable: true, autoAllowBashIfSandboxed, ...fieldsOf(given.sandbox) };
    const tools = [...allowed.values, ...commands.map((command) => `Bash(${command} *)`), 'mcp__comunicate'];
    return {
      args: [
        ...unlessGiven(args, ['-p'], '--print'),
        ...(isSandboxed ? takeOption(args, ['--settings']).rest : args),
        ...['--output-format', 'stream-json', ...unlessGiven(args, ['--verbose'])],
        ...unlessGiven(args, ['--permission-mode', 'acceptEdits'], '--dangerously-skip-permissions'),
        ...unlessGiven(args, ['--permission-prompts', 'none'], '--permission-prompt-tool'),
        // A file, since the person's settings may hold a key.
        ...(isSandboxed ? ['--settings', join(launch.folder, 'claude-settings.json')] : []),
        ...(resume ? ['--resume', resume] : []),
        ...['--allowedTools', [...new Set(tools)].join(',')],
      ],
      files: isSandboxed ? { 'claude-settings.json': JSON.stringify({ ...given, sandbox }) } : undefined,
    };
  },
  reader,
  reviewer: ({ isTrial }) => ({
    args: [
      ...['-p', ...EVENTS, '--safe-mode', '--setting-sources', 'user', '--strict-mcp-config'],
      ...['--tools', 'Read,Grep,Glob', '--permission-mode', 'dontAsk', '--no-session-persistence'],
    ],
    // Otherwise `@~/.ssh/config` in a change would attach that file.
    env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1', ...(isTrial && { CLAUDE_CODE_MAX_RETRIES: '1' }) },
    startsInProject: true,
  }),
};
