// The pure parts of a task's dialog: its files, their lines, its logs and its pull request.
import { test } from 'uvu';
import { pullRequestOf } from '../../src/person/board/card-rules.js';
import { isMarked, withMarks, withPatches } from '../../src/person/board/file-rules.js';
import { diffLines, wordsOf } from '../../src/person/board/line-rules.js';
import { endOf, readableEvents } from '../../src/person/board/log-rules.js';
import { jsonIn } from '../../src/policy/clients/transcript.js';
import { outOfAttempts } from '../../src/tasks/attempt-rules.js';
import { table } from './table.js';

const part = (...lines) => ['diff --git a/f b/f', ...lines, ''].join('\n');
const edit = (...lines) => part('index 1..2 100644', '--- a/f', '+++ b/f', ...lines);
const GONE = part('deleted file mode 100644', '--- a/f', '+++ /dev/null', '@@ -1 +0,0 @@', '-a');
const LINK = part('new file mode 120000', '--- /dev/null', '+++ b/f', '@@ -0,0 +1 @@', '+/etc');
const DISGUISED = edit('@@ -1 +1 @@', '-a', '+b\rdiff --git a/g b/g');

table(
  'each file gets its part of the patch',
  (statuses, patch, room) =>
    withPatches(
      statuses.map((status) => ({ status })),
      patch,
      room,
    ).map((file) => file.patch),
  [
    ['in order', ['deleted', 'added'], GONE + LINK, 999, [GONE, LINK]],
    ['two for one that becomes a link', ['changed', 'deleted'], GONE + LINK + GONE, 999, [GONE + LINK, GONE]],
    ['a line cannot pass for a header', ['changed', 'added'], DISGUISED + LINK, 999, [DISGUISED, LINK]],
    ['none for one that does not fit', ['changed', 'deleted'], GONE + LINK + GONE, GONE.length, [undefined, GONE]],
  ],
);

const facts = {
  isProtected: (path) => path === 'in/ci',
  isInDomain: (path) => path.startsWith('in/'),
  holds: [{ path: 'in/test', why: 'loses a test' }],
};
table('marks', (files) => withMarks(files, facts).map((file) => isMarked(file) && file), [
  [
    'the gravest first',
    [{ path: 'in/a' }, { path: 'out' }, { path: 'in/ci' }],
    [{ path: 'in/ci', isProtected: true }, { path: 'out', isOutside: true }, false],
  ],
  [
    'by the old name too',
    [{ path: 'in/a', from: 'in/test' }],
    [{ path: 'in/a', from: 'in/test', held: 'loses a test' }],
  ],
]);

function drawn(line) {
  const words = wordsOf(line).map(({ text, isChanged }) => (isChanged ? `[${text}]` : text));
  return [line.kind, line.before, line.after, words.join('')].filter(Boolean).join(' ');
}
table('lines', (patch) => diffLines(patch).map(drawn), [
  [
    'are numbered, with the words that changed',
    edit('@@ -7,2 +9,2 @@', ' same', '-let a', '+let b', '\\ No newline at end of file'),
    ['note ⋯', 'same 7 9 same', 'removed 8 let [a]', 'added 10 let [b]', 'note No newline at end of file'],
  ],
  [
    'that are empty count, though git is set to leave their space out',
    edit('@@ -1,2 +1,2 @@', '', '-a', '+b'),
    ['same 1 1', 'removed 2 a', 'added 2 b'],
  ],
  ['that look like headers', edit('@@ -1 +1 @@', '--- a/g', '+++ b/g'), ['removed 1 [--] [a]/g', 'added 1 [++] [b]/g']],
  ['that were rewritten have no marks', edit('@@ -1 +1 @@', '-a b', '+c d'), ['removed 1 a b', 'added 1 c d']],
  [
    'hide nothing',
    edit('@@ -1 +1,2 @@', '-a', '+a\r', '+\u202e\tb'),
    ['removed 1 a', 'added 1 a\\r', 'added 2 \\u202e\tb'],
  ],
  ['of a file that becomes a link', GONE + LINK, ['removed 1 a', 'note It is now a symbolic link.', 'added 1 /etc']],
  ['of a new mode', part('old mode 100755', 'new mode 100644'), ['note It was executable.']],
  [
    'of a binary file',
    part('index 1..2 100644', 'Binary files a/f and b/f differ'),
    ['note A binary file, which is not shown.'],
  ],
  ['of an empty file', part('new file mode 100644', 'index 0..1'), ['note No line has changed.']],
]);

const log = (events) => events.map((one) => (typeof one === 'string' ? one : JSON.stringify(one))).join('\n');
const call = { type: 'command_execution', command: 'ls' };
table('events in words', (events) => readableEvents(log(events), jsonIn), [
  [
    'Claude Code',
    [
      { type: 'system', subtype: 'init', tools: ['Bash'], mcp_servers: [{ name: 'comunicate' }] },
      {
        type: 'assistant',
        message: { id: 'm', content: [{ type: 'tool_use', name: 'Bash', input: { command: 'ls' } }] },
      },
      {
        type: 'user',
        message: { content: [{ type: 'tool_result', content: 'a\nb' }] },
        tool_use_result: { content: 'a' },
      },
      { type: 'assistant', message: { content: [{ type: 'text', text: 'Done' }] } },
      { type: 'result', result: 'Done', total_cost_usd: 1 },
    ],
    '> Bash\n$ ls\na\nb\nDone',
  ],
  [
    'Codex',
    [
      { type: 'item.started', item: call },
      { type: 'item.completed', item: { ...call, aggregated_output: 'a\n' } },
      { type: 'turn.failed', error: { message: 'quota' } },
    ],
    '$ ls\na\nquota',
  ],
  [
    'Gemini CLI, whose pieces are joined',
    [
      { type: 'tool_use', tool_name: 'read_file', parameters: { file_path: 'a' } },
      ...['the sec', 'ret'].map((content) => ({ type: 'message', role: 'assistant', content, delta: true })),
    ],
    '> read_file\n  a\nthe secret',
  ],
  [
    'Copilot CLI',
    [
      { type: 'assistant.message_delta', data: { deltaContent: 'Do' } },
      { type: 'assistant.message', data: { content: 'Done' } },
    ],
    'Done',
  ],
  ['any other program', ['plain', { level: 1 }, '{"type":"cut'], 'plain\n{"level":1}\n{"type":"cut'],
]);

table('the end of a log', endOf, [
  ['all of a short one', 'a\r\n10%\r99%\nb\u0007', 99, false, 'a\n99%\nb\\u0007'],
  ['whole lines', 'first\nsecond\nthird', 9, false, 'third'],
  ['not the line that reading began in', 'rst\nsecond', 99, true, 'second'],
  ['of one long line', 'abcdef', 3, false, 'def'],
]);

const wait = { text: 'the check `ci` is running' };
table('a pull request', (handoff) => pullRequestOf({ pullRequest: 'url', ...handoff })?.state, [
  ['none', { pullRequest: undefined, stage: 'shipped' }, undefined],
  ['shipped', { stage: 'shipped', request: { wait } }, wait.text],
  ['not looked at yet', { stage: 'shipped' }, 'it is open'],
  ['returned since', { stage: 'returned', request: { wait } }, 'it waits for its author'],
  ['landed', { stage: 'landed', request: { wait } }, 'merged'],
]);

const tried = (number, more) => ({
  id: 'T1',
  status: 'in_progress',
  history: [],
  attempts: [{ number, ending: 'crashed' }],
  ...more,
});
table('out of attempts', (task, agentRuns) => outOfAttempts([task], { agentRuns, supervisors: [{ attempts: 2 }] }), [
  ['all used', tried(2), [], ['T1']],
  ['one left', tried(1), [], []],
  ['running', tried(2), [{ taskId: 'T1' }], []],
  ['in the queue', tried(2, { stage: 'handed-off' }), [], []],
  ['retried', tried(2, { status: 'open' }), [], []],
]);

test.run();
