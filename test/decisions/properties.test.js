import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { matcher } from '../../src/base/paths.js';
import { SIDE_FILES, STATUSES } from '../../src/decisions/decision.js';
import { lineFinder } from '../../src/decisions/forbid-rules.js';
import { parseRecord } from '../../src/decisions/format/record.js';
import { parseSideFiles } from '../../src/decisions/format/side-files.js';
import { pathSelector } from '../../src/decisions/scope-rules.js';

const seed = 20_240_607;
const FRAGMENTS = [
  ...'[ ] ( ) { } * ** ~~ ` ``` > | - : & ! < % \\ " # <!-- --> &a *a \ud800 é __proto__ ../ ADR-7 [a](b.md) [x]'.split(
    ' ',
  ),
  ...['\n', '\n\n', '\r', '\t', ' ', '---\n', '\n# ', '\n## Status\n', '\n## Decision\n', 'Status: ', 'accepted'],
  ...['Superseded by ', '\nstatus: ', '\ngoverns: ', '\nforbid: ', '\naffects: ', '\nid: ', '\nsupersedes: ', 'text: '],
];
const soup = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 60, size: 'max' }).map((parts) => parts.join(''));
const record = fc.oneof(
  soup,
  fc.tuple(soup, soup).map(([front, body]) => `---\n${front}\n---\n${body}`),
);

function checkRecord(bytes) {
  const parsed = parseRecord(bytes, 'docs/adr/0001-a.md');
  assert.ok(STATUSES.includes(parsed.status));
  assert.ok(parsed.title.length > 0 && parsed.title.length <= 200 && parsed.excerpt.length <= 280);
  assert.ok(parsed.forbid.every(({ text }) => text.trim() !== '' && !text.includes('\n')));
  // The parser's last resort must not be what keeps it from throwing.
  assert.equal(
    parsed.faults.filter(({ message }) => /cannot be parsed|too long to parse/.test(message)),
    [],
  );
  assert.type(pathSelector(['a/b'], false)(parsed.governs).length, 'number');
}

test('any mix of Markdown and YAML gives a record', () => {
  fc.assert(
    fc.property(record, (text) => checkRecord(Buffer.from(text))),
    { seed, numRuns: 1500 },
  );
});

test('any bytes give a record', () => {
  fc.assert(fc.property(fc.uint8Array({ min: 1, maxLength: 400, size: 'max' }), checkRecord), { seed, numRuns: 300 });
});

test('a record at the size limit ends, whatever it repeats', () => {
  const repeated = soup.filter(Boolean).map((text) => Buffer.alloc(512 * 1024, text));
  const ends = (bytes) => STATUSES.includes(parseRecord(bytes, 'a.md', 0.5).status);
  fc.assert(fc.property(repeated, ends), { seed, numRuns: 8 });
});

test('a record that runs out of time is reported', () => {
  const { faults } = parseRecord(Buffer.alloc(512 * 1024, '_a*'), 'a.md', 0.01);
  assert.equal(faults, [{ part: 'record', message: 'it takes too long to parse' }]);
});

test("other tools' files never name a folder outside the repository", () => {
  const staysInside = (name, text) => {
    const { named } = parseSideFiles(new Map([[name, Buffer.from(text)]]));
    return !named?.directory.split('/').includes('..');
  };
  fc.assert(fc.property(fc.constantFrom(...SIDE_FILES), soup, staysInside), { seed, numRuns: 500 });
});

test('skipping globs by their literal pieces never loses a match', () => {
  const joined = (parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 }).map((all) => all.join('/'));
  const pattern = joined(['a', 'B', '*', '**', '*.ts', 'a?', '{a,B}', '{a/B,c}', '[id]', '[ab]', '(x)', 'a*b']);
  const paths = fc.uniqueArray(joined(['a', 'B', 'b', 'c', 'ab', 'x.ts', '[id]', '(x)']), { minLength: 5 });
  const agrees = (glob, some, ignoreCase) =>
    assert.equal(pathSelector(some, ignoreCase)([glob]), some.filter(matcher([glob], ignoreCase)));
  fc.assert(fc.property(pattern, paths, fc.boolean(), agrees), { seed, numRuns: 2000 });
});

test('finds exactly the lines that hold a text', () => {
  const agrees = (text) => {
    const expected = text.split('\n').flatMap((line, at) => (line.includes('ab') ? at + 1 : []));
    assert.equal(lineFinder('ab')(Buffer.from(text)), expected);
  };
  fc.assert(fc.property(fc.string({ unit: fc.constantFrom('a', 'b', 'ab', '\n') }), agrees), { seed, numRuns: 500 });
});

test.run();
