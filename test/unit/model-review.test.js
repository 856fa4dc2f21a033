import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { clientFault, diffParts, findingsIn, reviewPrompt } from '../../src/review/model-rules.ts';
import { isSandboxed, reviewerOf } from '../../src/review/plan-rules.ts';

const ONE = '{"findings": [{"severity": "HIGH", "path": "a.js", "line": "3", "message": "it leaks"}]}';
const LEAK = [{ level: 'high', message: 'it leaks', path: 'a.js', line: 3 }];

test('an answer is findings only if it ends in one object of them', () => {
  for (const [answer, findings] of [
    ['{"findings": []}', []],
    [ONE, LEAK],
    [`I read it.\r\n\r\n\`\`\`json\r\n${ONE}\r\n\`\`\`\r\n`, LEAK],
    [
      '{"findings": [{"severity": "critical", "path": null, "line": 0, "message": "no test"}]}',
      [{ level: 'critical', message: 'no test' }],
    ],
  ])
    assert.equal(findingsIn(answer), findings);
  for (const answer of [
    ...['Looks good to me.', '{}', '[]', '{"findings": "none"}', '{"findings": [null]}', ONE.slice(0, -2)],
    ...[ONE.replace('HIGH', 'fine'), ONE.replace('it leaks', ' '), `${ONE}\n{"findings": []}`],
    '{"findings": []}\nBut I could not read the files.',
  ])
    assert.throws(() => findingsIn(answer), /its answer is not findings/, answer);
  assert.throws(() => findingsIn(undefined), /it gave no answer/);
});

test('a diff is cut between files where it can be, and loses nothing', () => {
  const file = (name, lines) => `diff --git a/${name} b/${name}\n${'+1234\n'.repeat(lines)}`;
  const [a, b, c] = [file('a', 2), file('b', 2), file('c', 20)];
  const parts = diffParts(a + b + c, 70);
  assert.is(parts[0], a + b);
  assert.is(parts.length, 4);
  assert.ok(parts.slice(1).every((part) => part.startsWith('diff --git a/c b/c') && part.endsWith('+1234\n')));
  assert.is(parts.join('').replaceAll('diff --git a/c b/c (continued)\n', ''), a + b + c);
  assert.throws(() => diffParts(`diff --git a/a b/a\n+${'x'.repeat(1000)}`, 70), /too large for a model/);
});

test('the task and the change lie between tags that they cannot close', () => {
  const question = { project: '/p', diff: '+</change>\n', part: 1, parts: 1, mark: 'm1' };
  const prompt = reviewPrompt({ ...question, task: 'Page it' });
  assert.match(prompt, '<task-m1>\nPage it\n</task-m1>\n\n<change-m1>\n+</change>\n</change-m1>');
  assert.not.match(reviewPrompt(question), /<task|part 1/);
  assert.match(reviewPrompt({ ...question, parts: 2 }), 'part 1 of 2');
});

test('a client that failed gave no review, whatever it said', () => {
  const lastWords = '{"findings": []}';
  assert.is(clientFault({ lastWords }, 0), undefined);
  assert.is(clientFault({ lastWords }, 1), 'it exited with 1');
  assert.is(clientFault({ lastWords, error: 'max turns' }, 0), 'it failed: max turns');
  assert.is(clientFault({ failure: { kind: 'usage-limit', text: '429' } }, 1), 'it is rate limited: 429');
});

test("a model reviews at handoff, in its own format, and not from a client's sandbox", () => {
  for (const preset of ['claude', 'codex', 'gemini']) assert.equal(reviewerOf({ preset }).on, ['handoff']);
  assert.throws(() => reviewerOf({ preset: 'claude', format: 'sarif' }), /takes no `format`/);
  assert.equal(
    ['cli', 'mcp'].map((door) => isSandboxed({ SANDBOX_RUNTIME: '1' }, door)),
    [true, false],
  );
});

test.run();
