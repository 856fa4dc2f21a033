// The drivers' flags and readers. The events are shortened from the pinned clients' output. Those of subscriptions,
// spent credit and a full context follow the vendors' own descriptions.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { allowedCommands } from '../../src/clients/command-rules.ts';
import { DRIVERS } from '../../src/policy/clients/drivers.ts';

const NOW = new Date(2026, 11, 31, 13, 36).getTime();
const HOUR = 3600_000;

/** An object is an event, and a text is a line of stderr. */
function read(client, lines, exitCode, reading = {}) {
  const reader = DRIVERS[client].reader({ now: () => NOW, written: () => '', ...reading });
  const steps = lines.map((line) => ({
    progress: typeof line === 'string' ? reader.read(line, 'stderr') : reader.read(JSON.stringify(line), 'stdout'),
    isInCall: reader.isInCall,
  }));
  return {
    ending: reader.end(exitCode),
    session: reader.session,
    steps,
    progress: steps.flatMap((one) => one.progress ?? []),
  };
}

const usage = { input_tokens: 1, output_tokens: 1, cache_read_input_tokens: 8 };
const assistant = (id, block, more) => ({ type: 'assistant', message: { id, content: [block], usage }, ...more });
const copilot = (type, data) => ({ type, data });
const command = (id, text, status) => ({ id, type: 'command_execution', command: `/bin/bash -c '${text}'`, status });

/** How each client begins, makes a call, ends it, speaks and succeeds. */
const EVENTS = {
  claude: {
    start: { type: 'system', subtype: 'init', session_id: 's-1' },
    call: (id, command) => assistant(`msg_${id}`, { type: 'tool_use', id, name: 'Bash', input: { command } }),
    done: (id, is_error) => ({
      type: 'user',
      message: { content: [{ tool_use_id: id, type: 'tool_result', is_error }] },
    }),
    say: (text) => assistant('msg_last', { type: 'text', text }),
    end: {
      type: 'result',
      subtype: 'success',
      is_error: false,
      total_cost_usd: 0.75,
      usage: { input_tokens: 20, output_tokens: 10 },
    },
  },
  codex: {
    start: { type: 'thread.started', thread_id: 's-1' },
    call: (id, text) => ({ type: 'item.started', item: command(id, text, 'in_progress') }),
    done: (id, failed) => ({ type: 'item.completed', item: command(id, '', failed ? 'failed' : 'completed') }),
    say: (text) => ({ type: 'item.completed', item: { id: 'item_3', type: 'agent_message', text } }),
    end: { type: 'turn.completed', usage: { input_tokens: 120, cached_input_tokens: 90, output_tokens: 10 } },
  },
  gemini: {
    start: { type: 'init', session_id: 's-1', model: 'auto' },
    call: (tool_id, command) => ({
      type: 'tool_use',
      tool_name: 'run_shell_command',
      tool_id,
      parameters: { command },
    }),
    done: (tool_id, failed) => ({ type: 'tool_result', tool_id, status: failed ? 'error' : 'success' }),
    say: (content) => ({ type: 'message', role: 'assistant', content, delta: true }),
    end: { type: 'result', status: 'success', stats: { total_tokens: 30 } },
  },
  copilot: {
    start: copilot('assistant.turn_start', { turnId: '0' }),
    call: (toolCallId, command) =>
      copilot('tool.execution_start', { toolCallId, toolName: 'bash', arguments: { command } }),
    done: (toolCallId, failed) => copilot('tool.execution_complete', { toolCallId, success: !failed }),
    say: (content) => copilot('assistant.message', { content }),
    end: { type: 'result', sessionId: 's-1', exitCode: 0 },
  },
};

for (const [client, { start, call, done, say, end }] of Object.entries(EVENTS)) {
  test(`${client}: a resumed start gives its session, open call, last words and own usage`, () => {
    const written = () => JSON.stringify({ modelMetrics: { m: { usage: { inputTokens: 120, outputTokens: 10 } } } });
    const lines = [start, call('a', 'npm test'), done('a', false), say('Bye.'), end];
    const { ending, session, steps } = read(client, lines, 0, { before: { tokens: 100, dollars: 0.5 }, written });
    assert.equal(ending, { tokens: 30, ...(client === 'claude' && { dollars: 0.25 }), lastWords: 'Bye.' });
    assert.is(session, 's-1');
    assert.equal(
      steps.map(({ isInCall }) => isInCall),
      [false, true, false, false, false],
    );
    assert.equal(
      steps.map(({ progress }) => progress?.replace(/^\w+: /, '')),
      [undefined, 'npm test', 'thinking', 'Bye.', undefined],
    );
  });

  test(`${client}: a refused call that is made again is no progress, until it works`, () => {
    const again = [call('b', 'git push'), done('b', true), say('Once more.'), call('c', 'git push')];
    const { steps } = read(client, [call('a', 'git push'), done('a', true), ...again, done('c', false)], 0);
    assert.equal(
      steps.map(({ progress }) => progress !== undefined),
      [true, true, false, false, false, false, true],
    );
  });

  test(`${client}: tests that fail again are progress after an edit, or after a long run`, () => {
    const tests = (id) => [call(id, 'npm test'), done(id, true)];
    assert.is(read(client, [...tests('a'), call('b', 'edit'), done('b', false), ...tests('c')], 0).progress.length, 6);
    let time = NOW;
    assert.is(read(client, [...tests('a'), ...tests('b')], 0, { now: () => (time += HOUR) }).progress.length, 4);
  });

  test(`${client}: what is kept is short and harmless, and a result that was cut short ends its call`, () => {
    const reader = DRIVERS[client].reader({ now: () => NOW, written: () => '' });
    const line = (event) => reader.read(JSON.stringify(event), 'stdout');
    assert.match(line(call('a', `echo \u001b[2J\n${'x'.repeat(1e6)}`)), /^[^\p{Cc}]{1,120}$/u);
    reader.read(JSON.stringify(done('a', false)).slice(0, -3), 'stdout');
    assert.not.ok(reader.isInCall);
    for (let count = 0; count < 5; count++) line(say('y'.repeat(1e6)));
    assert.is(reader.end(0).lastWords.length, 2001);
  });

  test(`${client}: no odd line throws`, () => {
    const odd = fc.oneof(fc.jsonValue(), fc.constant({ toString: 1 }));
    const bent = (value) =>
      value && typeof value === 'object'
        ? fc.oneof(
            {
              weight: 5,
              arbitrary: Array.isArray(value)
                ? fc.tuple(...value.map(bent))
                : fc.record(Object.fromEntries(Object.entries(value).map(([key, one]) => [key, bent(one)]))),
            },
            odd,
          )
        : fc.oneof({ weight: 3, arbitrary: fc.constant(value) }, odd);
    const event = fc.oneof(
      ...[
        start,
        call('a', 'x'),
        done('a', true),
        say('x'),
        end,
        ...FAILURES.flatMap(([name, , lines]) => (name === client ? lines : [])),
      ].map(bent),
    );
    const holds = (lines) => assert.ok(Number.isFinite(read(client, lines, 1).ending.tokens ?? 0));
    fc.assert(fc.property(fc.array(event), holds), { seed: Number(process.env.SEED ?? 1), numRuns: 100 });
  });
}

const claudeError = (error, text, api_error_status) => [
  assistant('e', { type: 'text', text }, { error, api_error_status }),
  { type: 'result', subtype: 'success', is_error: true, api_error_status, result: text },
];
const claudeRetry = (error_status, error) => ({
  type: 'system',
  subtype: 'api_retry',
  attempt: 1,
  error_status,
  error,
});
const rejected = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: (NOW + HOUR) / 1000 } };
const codexFailed = (message) => [{ type: 'turn.failed', error: { message } }];
const geminiFailed = (message) => [{ type: 'result', status: 'error', error: { type: 'Error', message } }];
const copilotFailed = (errorType, statusCode, message) => [
  copilot('session.error', { errorType, message, statusCode }),
];

/** The client, its exit code, its lines, the failure's kind and its reset. */
const FAILURES = [
  ['claude', 1, claudeError('authentication_failed', 'Failed to authenticate. API Error: 401', 401), 'signed-out'],
  ['claude', 1, claudeError('billing_error', 'Credit balance is too low', 400), 'no-credit'],
  ['claude', 1, claudeError('rate_limit', 'API Error: Request rejected (429)', 429), 'usage-limit'],
  ['claude', 1, [rejected, ...claudeError('rate_limit', "You've hit your limit")], 'usage-limit', NOW + HOUR],
  ['claude', 1, claudeError('server_error', 'API Error: 529 Overloaded.', 529), 'overloaded'],
  ['claude', 1, [{ type: 'result', is_error: true, terminal_reason: 'prompt_too_long' }], 'context-full'],
  [
    'claude',
    1,
    [{ type: 'result', is_error: true, errors: ['No conversation found with session ID: d5'] }],
    'unknown-session',
  ],
  ['claude', undefined, [claudeRetry(401, 'authentication_failed')], 'signed-out'],
  ['claude', 143, [claudeRetry(null, 'unknown')], 'overloaded'],
  ['codex', 1, codexFailed('unexpected status 401 Unauthorized: The key is not valid'), 'signed-out'],
  ['codex', 1, codexFailed('Missing environment variable: `MOCK_KEY`.'), 'signed-out'],
  ['codex', 1, codexFailed('exceeded retry limit, last status: 429 Too Many Requests'), 'usage-limit'],
  ['codex', 1, codexFailed('You’ve hit your usage limit. Try again at 3:35 PM.'), 'usage-limit', NOW + 2 * HOUR],
  [
    'codex',
    1,
    codexFailed('You’ve hit your usage limit. Try again at Jan 1st, 2027 12:35 AM.'),
    'usage-limit',
    NOW + 11 * HOUR,
  ],
  ['codex', 1, codexFailed('Quota exceeded. Check your plan and billing details.'), 'no-credit'],
  ['codex', 1, codexFailed('unexpected status 529 <unknown status code>: Overloaded'), 'overloaded'],
  ['codex', 1, codexFailed("Codex ran out of room in the model's context window."), 'context-full'],
  ['codex', 1, [{ type: 'error', message: 'Reconnecting... waiting for network' }], 'overloaded'],
  ['codex', 1, ['Error: thread/resume: thread/resume failed: no rollout found for thread id 20'], 'unknown-session'],
  ['gemini', 41, ['When using Gemini API, you must specify the GEMINI_API_KEY environment variable.'], 'signed-out'],
  ['gemini', 145, geminiFailed('[API Error: The key is not valid]'), 'signed-out'],
  [
    'gemini',
    173,
    geminiFailed('[API Error: Too many requests\nSuggested retry after 7200s.]'),
    'usage-limit',
    NOW + 2 * HOUR,
  ],
  ['gemini', 17, geminiFailed('[API Error: Overloaded]'), 'overloaded'],
  ['gemini', 144, geminiFailed('The input token count exceeds the maximum number of tokens allowed'), 'context-full'],
  ['gemini', 143, ['Attempt 1 failed with status 429. Retrying with backoff... _ApiError: {', '}'], 'usage-limit'],
  ['gemini', 42, ['Error resuming session: Invalid session identifier "9c".'], 'unknown-session'],
  ['copilot', 1, copilotFailed('authentication', 401, 'Authentication failed with provider (HTTP 401).'), 'signed-out'],
  [
    'copilot',
    1,
    copilotFailed('rate_limit', 429, 'Please try again in 1 hour 30 minutes.'),
    'usage-limit',
    NOW + 1.5 * HOUR,
  ],
  ['copilot', 1, copilotFailed('query', 400, '400 Your credit balance is too low'), 'no-credit'],
  ['copilot', 1, copilotFailed('query', 529, 'Failed to get response from the AI model'), 'overloaded'],
  ['copilot', undefined, [copilot('model.call_failure', { statusCode: 429, errorMessage: '{}' })], 'usage-limit'],
  ['copilot', 1, ["Error: No session, task, or name matched '76'."], 'unknown-session'],
];

test('failures and retries are named, and are no progress', () => {
  for (const [client, exitCode, lines, kind, resetsAt] of FAILURES) {
    const { ending, progress } = read(client, lines, exitCode);
    const got = [ending.failure?.kind, ending.failure?.resetsAt, progress, ending.lastWords];
    assert.equal(got, [kind, resetsAt, [], undefined], `${client} ${JSON.stringify(lines)}`);
  }
});

test('a retry that the model then answers is no failure, nor are its own words about one', () => {
  for (const [client, , lines] of FAILURES) {
    const { ending } = read(client, [...lines, EVENTS[client].say('The API answers 429: not logged in')], undefined);
    assert.is(ending.failure, undefined, client);
  }
});

test('another error is passed on in the words of the client', () => {
  const turns = [{ type: 'result', subtype: 'error_max_turns', is_error: true }];
  assert.equal(read('claude', turns, 1).ending, { error: 'error_max_turns' });
  const flag = ["error: unexpected argument '--x' found", 'Usage: codex exec'];
  assert.equal(read('codex', flag, 2).ending, { error: flag[0] });
});

test("a stopped Claude Code has its messages' tokens, each counted once", () => {
  const blocks = [
    assistant('m1', { type: 'text', text: 'a' }),
    assistant('m1', { type: 'thinking' }),
    assistant('m2', {}),
  ];
  assert.equal(read('claude', blocks, 143).ending, { tokens: 20, lastWords: 'a' });
});

test("Gemini CLI's last words are the pieces since its last call", () => {
  const { say, call } = EVENTS.gemini;
  assert.is(
    read('gemini', [say('First.'), call('a', 'ls'), say('All '), say('done.')], 0).ending.lastWords,
    'All done.',
  );
});

const HOME = {
  '/home/.gemini/trustedFolders.json': { '/app': 'TRUST_FOLDER' },
  '/home/.copilot/config.json': { trustedFolders: ['/app'] },
  '/app-w/.codex/config.toml': { mcp_servers: { comunicate: { env_vars: ['COMUNICATE_TOKEN'] } } },
};

function launch(line, { files, ...more } = {}) {
  return {
    ...{ args: line ? line.split(' ') : [], env: {}, home: '/home', folder: '/run', root: '/app-w', mainRoot: '/app' },
    ...{ commands: ['git', 'npm test'], freshId: 'new', sandboxFault: () => undefined, failureOf: () => undefined },
    settings: (file) => ({ ...HOME, ...files })[file] ?? {},
    ...more,
  };
}

const noSandbox = { sandboxFault: () => '`bwrap` is not installed' };
const claudeSettings = (settings) => ({ files: { '/home/.claude/settings.json': settings } });
const geminiSettings = (settings) => ({ files: { '/home/.gemini/settings.json': settings } });
const geminiTrust = (answers) => ({ files: { '/home/.gemini/trustedFolders.json': answers } });

test("the person's flags win or merge, and none is doubled", () => {
  // The client, their flags, what else differs, and what the line has and lacks.
  for (const [client, given, more, has, lacks] of [
    [
      'claude',
      '',
      { resume: 's-1' },
      /^-p .*acceptEdits .*--settings .*--resume s-1 --allowedTools Bash\(git \*\),Bash\(npm test \*\),mcp__comunicate$/,
    ],
    [
      'claude',
      '--print --verbose --output-format=text --permission-mode auto',
      {},
      /--permission-mode auto --output-format stream-json/,
      /text|acceptEdits|-p /,
    ],
    [
      'claude',
      '--allowed-tools WebFetch Agent --model opus',
      {},
      /--model opus .*--allowedTools WebFetch,Agent,Bash\(git/,
      /allowed-tools/,
    ],
    ['claude', '', noSandbox, /Bash\(git/, /--settings/],
    ['claude', '', { hasRemoteStore: true }, /Bash\(git/, /--settings/],
    ['claude', '--settings {"sandbox":{"enabled":false}}', {}, /"enabled":false/, /claude-settings/],
    [
      'codex',
      '',
      { resume: 's-1' },
      /^exec --json --sandbox workspace-write -c approval_policy="never" .*approval_mode="approve".* resume s-1 -$/,
      /env_vars/,
    ],
    [
      'codex',
      '-p e exec --json -s danger-full-access -c approval_policy=on-request',
      {},
      /^exec --json -c mcp.* -p e -s danger/,
      /workspace-write|never/,
    ],
    [
      'codex',
      '',
      { hasModelReviewer: true, env: { A_KEY: 'secret' } },
      /env_vars=\["COMUNICATE_TOKEN","A_KEY"\]/,
      /secret/,
    ],
    ['codex', '', { files: { '/app-w/.codex/config.toml': {} } }, /^exec/, /mcp_servers/],
    [
      'gemini',
      '',
      { resume: 's-1' },
      /auto_edit --resume s-1 --policy \/home\/.gemini\/policies --policy \/run\//,
      /skip-trust/,
    ],
    [
      'gemini',
      '-o json --policy mine.toml --approval-mode default',
      {},
      /stream-json --policy mine.toml --policy \/run\//,
      /auto_edit|policies| json/,
    ],
    ['gemini', '--yolo', {}, /^--yolo --output-format stream-json$/],
    [
      'copilot',
      '--trust-folder --no-ask-user --allow-tool url',
      {},
      /--session-id=new --allow-tool url,write,shell\(git:\*\),shell\(npm test:\*\),shell\(npm\),/,
      /trust|allow-all/,
    ],
    ['copilot', '--add-github-mcp-tool x', { resume: 's-1' }, /--resume=s-1/, /session-id|disable-builtin/],
  ]) {
    const { args } = DRIVERS[client].start(launch(given, more));
    assert.match(args.join(' '), has);
    if (lacks) assert.not.match(args.join(' '), lacks);
    const options = args.filter((word) => word.startsWith('--') && word !== '--policy');
    assert.equal(options, [...new Set(options)]);
  }
});

test("Claude Code's sandbox is added to the settings that the person gave, and loosens none of theirs", () => {
  const theirs = { model: 'opus', sandbox: { allowUnsandboxedCommands: false } };
  const home = { '/home/.claude/settings.json': { sandbox: { autoAllowBashIfSandboxed: false } } };
  const { files } = DRIVERS.claude.start(
    launch('--settings mine.json', { files: { '/app-w/mine.json': theirs, ...home } }),
  );
  assert.equal(JSON.parse(files['claude-settings.json']), {
    model: 'opus',
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      autoAllowBashIfSandboxed: false,
      allowUnsandboxedCommands: false,
    },
  });
});

test('what would leave a client unguarded or unable to work is a fault', () => {
  const network = '-c sandbox_workspace_write.network_access=true';
  const noNamespace = { ...noSandbox, failureOf: () => 'bwrap: No permissions to create new namespace' };
  for (const [client, given, more, problem] of [
    ...Object.keys(DRIVERS).map((client) => [client, '', {}]),
    ['claude', '--settings {"disableAllHooks":true}', {}, /disableAllHooks/],
    ['claude', '', { env: { CLAUDE_CODE_SIMPLE: '1' } }, /CLAUDE_CODE_SIMPLE/],
    ['claude', '--permission-mode=plan', {}, /could edit nothing/],
    ['claude', '', noSandbox],
    ['claude', '', { ...noSandbox, ...claudeSettings({ sandbox: { enabled: true } }) }, /sandbox.*bwrap/],
    ['codex', '--disable hooks', {}, /none of our hooks/],
    ['codex', '-c features.hooks=false', {}, /none of our hooks/],
    ['codex', '', { files: { '/home/.codex/config.toml': { features: { hooks: false } } } }, /none of our hooks/],
    ['codex', 'exec resume --last', {}, /`resume`/],
    ['codex', '--profile review', {}],
    ['codex', '-s read-only', {}, /could edit nothing/],
    ['codex', '', { hasRemoteStore: true }, /PostgreSQL/],
    ['codex', network, { hasRemoteStore: true }],
    ['codex', '', noSandbox],
    ['codex', '', noNamespace, /cannot start its sandbox: bwrap/],
    ['codex', '--sandbox danger-full-access', noNamespace],
    ['gemini', '', geminiTrust({}), /does not trust \/app$/],
    ['gemini', '', geminiTrust({ '/ap': 'TRUST_FOLDER' }), /does not trust/],
    ['gemini', '', geminiTrust({ '/other': 'TRUST_PARENT' })],
    ['gemini', '', geminiTrust({ '/': 'TRUST_FOLDER', '/app-w': 'DO_NOT_TRUST' }), /does not trust \/app-w$/],
    ['gemini', '', { ...geminiTrust({}), env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' } }],
    ['gemini', '', { env: { GEMINI_CLI_TRUST_WORKSPACE: 'false' } }, /does not trust/],
    ['gemini', '', geminiSettings({ hooksConfig: { enabled: false } }), /none of our hooks/],
    ['gemini', '', geminiSettings({ hooksConfig: { disabled: ['comunicate'] } }), /none of our hooks/],
    ['copilot', '', { files: { '/home/.copilot/config.json': {} } }, /does not trust \/app,/],
    ['copilot', '--trust-folder', { files: { '/home/.copilot/config.json': {} } }],
    ['copilot', '', { files: { '/home/.copilot/settings.json': { disableAllHooks: true } } }, /disableAllHooks/],
  ]) {
    const fault = DRIVERS[client].fault(launch(given, more));
    assert.match(fault?.problem ?? 'none', problem ?? /^none$/, `${client} ${given}: ${fault?.problem}`);
  }
});

test("the allowed commands are git, ours, and the project's own, but no model", () => {
  const checks = [
    ['npm', 'test'],
    ['sh', '-c', 'make a && make b | tee log'],
    ['sh', '-c', 'x $(y)'],
    ['lint', '--ext', 'a,b'],
  ];
  const policy = {
    land: { checks: checks.map((command) => ({ command })), regenerate: [{ paths: ['a'], command: ['gen'] }] },
    worktrees: { setup: ['npm', 'ci'] },
    review: { reviewers: [{ preset: 'builtin' }, { preset: 'claude' }, { preset: 'coderabbit' }] },
    roles: { dev: {}, qa: { review: { reviewers: [{ preset: 'eslint' }] } } },
  };
  assert.equal(allowedCommands(policy, "node '/a b/comunicate.cjs'"), [
    ...['git', 'comunicate', 'npx comunicate', "node '/a b/comunicate.cjs'", 'npm test'],
    ...["sh -c 'make a && make b | tee log'", 'make a', 'make b', 'tee log', 'x', 'lint --ext', 'gen', 'npm ci'],
    ...['eslint', 'npx eslint'],
  ]);
});

test.run();
