import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseRecord } from '../../src/decisions/format/record.js';
import { relationshipsOf } from '../../src/decisions/relation-rules.js';
import { validateDecisions } from '../../src/decisions/validation-rules.js';

/** Each record is given by its file's name and what stands under its Status heading. */
const parse = (records) =>
  Object.entries(records).map(([name, status]) =>
    parseRecord(Buffer.from(`# T\n\n## Status\n\n${status}\n`), `adr/${name}.md`),
  );

function problems(records) {
  const decisions = parse(records);
  const facts = { exists: (path) => decisions.some((one) => one.path === path), matchesSomeFile: () => true };
  return validateDecisions({ decisions, problems: [] }, facts).map(
    ({ path, severity, code }) => `${path.slice(4, -3)} ${severity} ${code}`,
  );
}

test('a sound supersession has no problem, nor has a proposal to supersede', () => {
  assert.equal(
    problems({ 1: 'Superseded by [b](2.md)', 2: 'Accepted\n\nSupersedes ADR-1', 3: 'Proposed\n\nSupersedes ADR-2' }),
    [],
  );
});

test('a number may repeat across subfolders only', () => {
  assert.equal(problems({ '01-a': 'Accepted', '001-b': 'Accepted', 'ui/01-c': 'Accepted' }), [
    '001-b error duplicate-number',
    '01-a error duplicate-number',
  ]);
});

test('a broken link is reported once', () => {
  assert.equal(problems({ 1: 'Superseded by [x](9.md)' }), ['1 error broken-link']);
  assert.equal(problems({ 1: 'Superseded by ADR-9' }), ['1 error broken-link']);
  assert.equal(problems({ 1: 'Accepted\n\n[x](../../x.md) [web](https://example.com/a.md) [here](#top)' }), [
    '1 error broken-link',
  ]);
});

test('a superseded record must name the record that supersedes it', () => {
  const successor = 'Accepted\n\nSupersedes ADR-1';
  assert.equal(problems({ 1: 'Superseded', 2: successor }), ['1 warning one-way-supersession']);
  assert.equal(problems({ 1: 'Superseded by ADR-2', 2: successor, 3: successor }), ['1 error supersession-mismatch']);
});

test('finds each supersession fault', () => {
  assert.equal(problems({ 1: 'Superseded' }), ['1 error missing-successor']);
  assert.equal(problems({ 1: 'Superseded by ADR-1' }), ['1 error self-supersession']);
  assert.equal(problems({ 1: 'Accepted', 2: 'Accepted\n\nSupersedes ADR-1' }), ['1 error supersession-mismatch']);
  assert.equal(problems({ 1: 'Superseded by ADR-2', 2: 'Accepted' }), ['2 warning one-way-supersession']);
  assert.equal(problems({ 1: 'Superseded by ADR-2', 2: 'Proposed' }), ['1 warning inactive-successor']);
  const cycle = problems({ 1: 'Superseded by ADR-2', 2: 'Superseded by ADR-1', 3: 'Superseded by ADR-1' });
  assert.equal(
    cycle.filter((one) => one.includes('error')),
    ['1 error supersession-cycle', '2 error supersession-cycle'],
  );
});

test('warns of a dependency that is out of force, and of a status that is not known', () => {
  assert.equal(problems({ 1: 'Deprecated', 2: 'Accepted\n\nDepends on ADR-1', 3: 'Acepted' }), [
    '2 warning inactive-dependency',
    '3 warning unknown-status',
  ]);
});

test('relationships are seen from both ends, and a number means the record next door', () => {
  const decisions = parse({ 'a/1': 'Accepted', 'b/1': 'Accepted', 'b/2': 'Accepted\n\nAmends ADR-1' });
  assert.equal(relationshipsOf(decisions[0], decisions), []);
  assert.equal(relationshipsOf(decisions[1], decisions), [
    { type: 'amended-by', id: 'ADR-2', path: 'adr/b/2.md', resolution: 'valid' },
  ]);
});

test.run();
