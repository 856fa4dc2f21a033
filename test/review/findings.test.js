import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FINDING_FORMATS } from '../../src/core/review/settings.js';
import { readFindings } from '../../src/formats/findings/index.js';

const json = JSON.stringify;
const read = (format, stdout, status = 0, stderr = '') =>
  JSON.parse(json(readFindings(format, { status, stdout, stderr })));
const lines = (...events) => events.map((event) => json(event)).join('\n');
const sarif = (results, more = {}) => json({ version: '2.1.0', runs: [{ results, ...more }] });
const at = (uri, startLine = 3) => [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }];
const message = { text: 'Problem' };
const done = { type: 'complete', status: 'review_completed', findings: 0 };
const rabbit = {
  type: 'finding',
  severity: 'major',
  fileName: 'src/a.ts',
  codegenInstructions: 'In @src/a.ts around lines 4 - 6, close the handle.',
};
const diagnostic = {
  message: 'Problem',
  code: { value: 'R1' },
  location: { path: 'a.ts', range: { start: { line: 3 }, end: { line: 4 } } },
};
const eslint = [
  { filePath: '/r/a.js', messages: [{ ruleId: null, fatal: true, severity: 2, message: 'Bad', line: 2 }] },
];

test("SARIF takes a result's level, else its rule's, else warning", () => {
  const rules = [{ id: 'R1', defaultConfiguration: { level: 'error' } }];
  const results = [{ ruleId: 'R1', level: 'note' }, { ruleId: 'R1' }, { ruleIndex: 0 }, { ruleId: 'R2' }];
  const found = read(
    'sarif',
    sarif(
      results.map((one) => ({ ...one, message })),
      { tool: { driver: { rules } } },
    ),
  );
  assert.equal(
    found.map(({ level, rule }) => `${level} ${rule}`),
    ['note R1', 'error R1', 'error R1', 'warning R2'],
  );
});

test('SARIF leaves out passes and accepted suppressions', () => {
  const results = [
    { ruleId: 'pass', kind: 'pass' },
    { ruleId: 'suppressed', suppressions: [{}] },
    { ruleId: 'rejected', suppressions: [{ status: 'rejected' }] },
    { ruleId: 'plain', suppressions: [] },
  ];
  const found = read('sarif', sarif(results.map((one) => ({ ...one, message }))));
  assert.equal(
    found.map(({ rule }) => rule),
    ['rejected', 'plain'],
  );
});

test('SARIF paths come as file URLs, bare paths and relative URIs', () => {
  const uris = ['file:///r/a%20b.py', '/r/100%25.js', 'src/caf%C3%A9.js', 'file:///C:/r/a.js', 'C:\\r\\a.js', '50%.js'];
  assert.equal(
    read('sarif', sarif(uris.map((uri) => ({ message, locations: at(uri) })))).map(({ path }) => path),
    ['/r/a b.py', '/r/100%25.js', 'src/café.js', 'C:/r/a.js', 'C:\\r\\a.js', '50%.js'],
  );
});

test('rdjson falls back to the severity of the whole result, and rdjsonl takes CRLF', () => {
  const expected = { message: 'Problem', rule: 'R1', path: 'a.ts', line: 3, endLine: 4 };
  assert.equal(read('rdjson', json({ severity: 'WARNING', diagnostics: [diagnostic] }), 1), [
    { level: 'WARNING', ...expected },
  ]);
  assert.equal(read('rdjsonl', `${json({ ...diagnostic, severity: 1 })}\r\n\r\n`), [{ level: 'error', ...expected }]);
  assert.equal(read('rdjsonl', ''), []);
});

test('an ESLint syntax error counts on any line', () => {
  assert.equal(read('eslint', json(eslint), 1), [
    { level: 'error', message: 'Bad', path: '/r/a.js', line: 2, anyLine: true },
  ]);
});

test("CodeRabbit's findings are read past a tip, with the line from their prose", () => {
  const stream = `Tip: try this\n${lines({ type: 'heartbeat' }, rabbit, { ...done, findings: 1 })}`;
  assert.equal(read('coderabbit', stream), [
    { level: 'major', message: rabbit.codegenInstructions, path: 'src/a.ts', line: 4, anyLine: true },
  ]);
});

test('a failing exit code is a finding that holds the output', () => {
  assert.equal(read('exit-code', 'fine'), []);
  assert.equal(read('exit-code', '\u001b[31m2 errors\u001b[0m', 2), [{ level: 'error', message: '2 errors' }]);
});

for (const [format, stdout, status, cause] of [
  ['sarif', '', 0, /printed nothing/],
  ['sarif', '{"runs":[]}', 0, /not SARIF/],
  ['sarif', '{"runs":[{}]}', 0, /results/],
  ['sarif', sarif([], { invocations: [{ executionSuccessful: false }] }), 0, /run failed/],
  ['sarif', sarif([]), 1, /exited with 1/],
  ['rdjson', '{"error":"no licence"}', 0, /diagnostics/],
  ['rdjsonl', 'All good!', 0, /no valid JSON/],
  ['rdjsonl', '', 1, /exited with 1/],
  ['rdjsonl', json(diagnostic), 2, /exited with 2/],
  ['eslint', '{}', 0, /not ESLint JSON/],
  ['exit-code', '', 127, /exited with 127/],
  ['coderabbit', lines(rabbit), 0, /ended before/],
  ['coderabbit', lines(done), 1, /exited with 1/],
  ['coderabbit', lines({ ...done, status: 'review_skipped' }), 0, /reviewed nothing/],
  ['coderabbit', lines({ ...done, message: 'No fresh detailed file review was performed in this run.' }), 0, /reused/],
  ['coderabbit', lines({ ...done, reused: true }), 0, /reused/],
  ['coderabbit', lines({ ...done, unreviewedFileCount: 2 }), 0, /unreviewed/],
  ['coderabbit', lines({ ...done, outcome: 'failed' }), 0, /outcome/],
  ['coderabbit', lines({ ...done, findings: 2 }), 0, /counted 2/],
  [
    'coderabbit',
    lines({ type: 'error', errorType: 'rate_limit', metadata: { waitTime: '7 minutes' } }),
    1,
    /limited for 7/,
  ],
  ['coderabbit', lines({ type: 'error', errorType: 'auth' }), 1, /not signed in/],
  ['coderabbit', lines({ type: 'action_required' }, done), 0, /consent/],
  ['coderabbit', lines({ type: 'status', status: 'credentials_unavailable' }, done), 0, /sandbox/],
]) {
  test(`${format} is no review when it ends with ${status} and ${stdout.slice(-70) || 'nothing'}`, () => {
    assert.throws(() => read(format, stdout, status), cause);
  });
}

const SAMPLES = {
  sarif: JSON.parse(
    sarif([{ ruleId: 'R1', ruleIndex: 0, message, locations: at('a.js') }], {
      tool: { driver: { rules: [{ id: 'R1' }] } },
    }),
  ),
  rdjson: { severity: 2, diagnostics: [diagnostic] },
  rdjsonl: diagnostic,
  eslint,
  coderabbit: rabbit,
  'exit-code': {},
};

/** The sample with one of its values, at any depth, replaced. */
function mutated(sample, steps, value) {
  const keys = sample && typeof sample === 'object' ? Object.keys(sample) : [];
  if (steps.length === 0 || keys.length === 0) return value;
  const key = keys[steps[0] % keys.length];
  return Object.assign(structuredClone(sample), { [key]: mutated(sample[key], steps.slice(1), value) });
}

function answersOrRefuses(format, stdout, status) {
  let found;
  try {
    found = readFindings(format, { status, stdout, stderr: '' });
  } catch (error) {
    assert.is(error.name, 'Failure');
    // A TypeError of ours would be wrapped in a Failure too.
    return assert.not.match(error.message, /Cannot read|is not a function|call stack|URI malformed/);
  }
  assert.ok(status === 0 || found.length > 0, 'a failed run is never clean');
  for (const { level, message, path = '', line = 1 } of found) {
    assert.equal([typeof level, typeof message, typeof path], ['string', 'string', 'string']);
    assert.ok(Number.isInteger(line) && line > 0);
  }
}

for (const format of FINDING_FORMATS) {
  test(`${format} gives findings or a clear failure for any output`, () => {
    const ending = format === 'coderabbit' ? `\n${json(done)}` : '';
    const nearlyRight = fc
      .tuple(
        fc.array(fc.nat(), { maxLength: 10, size: 'max' }),
        fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary' })),
      )
      .map(([steps, value]) => json(mutated(SAMPLES[format], steps, value)) + ending);
    const cutShort = fc.nat(300).map((length) => json(SAMPLES[format]).slice(0, length));
    const output = fc.oneof({ arbitrary: nearlyRight, weight: 5 }, cutShort, fc.json(), fc.string({ unit: 'binary' }));
    fc.assert(
      fc.property(output, fc.constantFrom(0, 0, 1, 2, 137), (stdout, status) =>
        answersOrRefuses(format, stdout, status),
      ),
      { seed: 20_240_607, numRuns: 1000 },
    );
  });

  test(`${format} comes to an end on huge and deeply nested output`, () => {
    const long = 1_000_000;
    for (const stdout of [
      '['.repeat(long) + ']'.repeat(long),
      `{"a":`.repeat(100_000),
      '\n'.repeat(long),
      `${' '.repeat(long)}x`,
      '\u001b['.repeat(long),
      lines({ ...rabbit, codegenInstructions: 'around lines '.repeat(100_000) }, done),
      sarif([{ message, locations: at('%'.repeat(long)) }]),
    ]) {
      answersOrRefuses(format, stdout, 1);
    }
  });
}

test.run();
