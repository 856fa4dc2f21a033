import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { isRecordPath } from '../../src/decisions/decision.js';
import { parseRecord } from '../../src/decisions/format/record.js';

const read = (text, name = '0007-queue.md') => parseRecord(Buffer.from(text), `docs/adr/${name}`);
const relations = (text) =>
  read(text).relations.map(({ type, target }) => `${type} ${target.replace('docs/adr/', '')}`);

const SHAPES = {
  Nygard:
    '# 7. One queue\n\nDate: 2024-01-02\n\n## Status\n\nAccepted\n\n## Context\n\nMany.\n\n## Decision\n\nKeep one.\n',
  'MADR 2':
    '# One queue\n\n* Status: accepted <!-- optional -->\n* Date: 2024-01-02\n\n## Decision Outcome\n\nKeep one.\n',
  'MADR 4':
    '---\nstatus: "accepted"\ndecision-makers: [a, b]\n---\n# One queue\n\n## Decision Outcome\n\nKeep **one**.\n',
  log4brains: '# One queue\n\n- Status: accepted\n- Tags: jobs\n\n## Decision\n\nKeep\none.\n',
  setext: 'One queue\n=========\n\nStatus\n------\nACCEPTED\n\nDecision\n--------\nKeep one.\n',
  'status in a heading': '## ADR 7: One queue\n\n### Status: Accepted\n\n### Decision\n\nKeep one.\n',
  'table of rows': '# One queue\n\n| Field | Value |\n|---|---|\n| **Status** | Accepted |\n\n## Decision\nKeep one.\n',
  'table of columns': '# One queue\n\n| Date | Status |\n|---|---|\n| 2024 | Accepted |\n\n## Decision\nKeep one.\n',
  'tick list': '# One queue\n\n## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected\n\n## Decision\nKeep one.\n',
  'fields in a line': '# One queue\n\n> **Date:** 2024-01-02 | **Status:** Accepted\n\n## Decision\nKeep one.\n',
  'Portuguese sections':
    '# 0007. One queue\n\nData: 02/01/2024\n\n## Situação\n\n✅ Aceita\n\n## 2. Decisão\n\nKeep one.\n',
  'Portuguese inline': '# ADR-0007 · One queue\n\n- **Status**: Aceito (2024-01-02)\n- **Decisão:** Keep one.\n',
};

for (const [shape, text] of Object.entries(SHAPES)) {
  test(`reads ${shape}, however it was saved`, () => {
    for (const saved of [
      text,
      `\ufeff${text}`,
      text.replaceAll(' ', '\u00a0'),
      text.replaceAll('\n', '\r\n'),
      `\n${text.normalize('NFD')}`,
    ]) {
      const { id, title, status, excerpt, faults } = read(saved);
      assert.equal([id, title, status, excerpt, faults], ['ADR-7', 'One queue', 'accepted', 'Keep one.', []]);
    }
  });
}

test('gives each spelling its status, and keeps the raw text', () => {
  const spellings = {
    accepted: [
      'Approved',
      'Partly superseded',
      'Superseded in part by ADR-9',
      'Parcialmente substituída',
      'Proposed → Accepted',
      '~~Proposed~~ Accepted',
      '2024-01-02: accepted',
      'Accepted, replacing a rejected plan',
    ],
    proposed: ['Pending', 'draft', 'on hold', 'Proposto', '🔄 Discussão', 'Proposed (to be accepted in May)'],
    rejected: ['❌ Rejeitado', 'Not accepted'],
    deprecated: ['Deprecado', 'Archived', 'Obsoleta'],
    superseded: ['Superceded by ADR-9', 'Substituído por ADR-009', 'Superseded by ADR-9 and partly by ADR-10'],
    unknown: ['Unaccepted', 'Proposed | Accepted | Rejected', 'who knows'],
  };
  for (const [status, raws] of Object.entries(spellings)) {
    for (const raw of raws) {
      const record = read(`# T\n\n## Status\n\n${raw}\n`);
      assert.equal([record.status, record.rawStatus], [status, raw]);
    }
  }
});

test('a status in code, in a comment or in the prose is none', () => {
  const text = '# T\n\n<!-- Status: accepted -->\n\n```\nstatus: accepted\n```\n\n## Context\n\nStatus: accepted\n';
  assert.equal([read(text).status, read(text).rawStatus], ['unknown', '']);
});

test('a long record keeps its status, its line numbers and its code', () => {
  const code = `\`\`\`\n${'Status: rejected [x](no.md)\n\n'.repeat(2000)}\`\`\`\n`;
  const text = `# T\n\n${'Some words.\n\n'.repeat(3000)}${code}\n## Status\n\nAccepted\n\n[end](end.md)\n`;
  assert.is(read(text).status, 'accepted');
  assert.equal(read(text).links, [{ target: 'docs/adr/end.md', line: text.split('\n').length - 1 }]);
});

test('takes ids from names and front matter', () => {
  const names = {
    '0000-a.md': 'ADR-0',
    'ADR-006-a.md': 'ADR-6',
    '038_a.md': 'ADR-38',
    'ARCH-001-a.md': 'ARCH-001',
    '20200924-a.md': '20200924-a',
    '2020-09-24-a.md': '2020-09-24-a',
    '2fa.md': '2fa',
  };
  for (const [name, id] of Object.entries(names)) assert.is(read('# T', name).id, id);
  assert.is(read('---\nid: 0010\n---\n').id, 'ADR-10');
  assert.is(read('---\nid: DB-1\n---\n').id, 'DB-1');
});

test('tells records from their companions', () => {
  const is = (name) => isRecordPath(`docs/adr/${name}`, 'docs/adr');
  const records = ['0000-use-madr.md', '0005-email-template.md', '0012-template-engine.md', 'ui/0001-a.MD'];
  assert.equal(records.filter(is), records);
  assert.equal(
    ['README.md', 'index.md', 'adr-template.md', '0000-template.md', 'templates/a.md', 'a.png'].filter(is),
    [],
  );
});

test('finds the relations that a record declares', () => {
  assert.equal(relations('## Status\nSuperceded by [Cache replaces ADR-3](0009-a%20b.md#top)'), [
    'superseded-by 0009-a b.md',
  ]);
  assert.equal(relations('---\nstatus: superseded by ADR-0123\n---'), ['superseded-by ADR-123']);
  assert.equal(relations('---\nstatus: superseded by [ADR-5](0005-a.md)\n---'), ['superseded-by 0005-a.md']);
  assert.equal(relations('---\nsupersededBy: "0022"\nsupersedes: []\n---'), ['superseded-by 0022']);
  assert.equal(relations('## Decision\nIt supersedes ADR-1.\n## Links\n- Supersedes [a](0002-a.md)'), [
    'supersedes 0002-a.md',
  ]);
  assert.equal(relations('# T\n## Superseded by\n- [a][1]\n- ADR 9\n\n[1]: 0008-a.md'), [
    'superseded-by 0008-a.md',
    'superseded-by ADR-9',
  ]);
  assert.equal(relations('# T\n- **Substitui:** ADR-002 (parcialmente)'), ['amends ADR-2']);
  assert.equal(relations('## Status\nPartly superseded by ADR-9'), ['amended-by ADR-9']);
  assert.equal(relations('## Status\nSuperseded 2024-01-02'), []);
  assert.equal(relations('## Status\nSuperseded on 2024-01-02 by ADR-9'), ['superseded-by ADR-9']);
});

test('reads what a record governs and forbids', () => {
  const { governs, forbid, faults } = read(`---
governs: ['.\\src\\domain\\', "lib/**"]
files: web/*.ts
affects: [{ type: path, pattern: "api/**" }, { type: package, pattern: pg }]
forbid:
  - { text: "from 'pg'", message: Stop, use the repository layer. }
  - 1.10
---`);
  assert.equal(governs, ['src/domain', 'lib/**', 'web/*.ts', 'api/**']);
  assert.equal(forbid, [
    { text: "from 'pg'", message: 'Stop, use the repository layer.' },
    { text: '1.10', message: '' },
  ]);
  assert.equal(faults, []);
});

test('a YAML error in one key leaves the others standing', () => {
  const { status, forbid, faults } = read('---\ntitle: Queues: just one\nstatus: accepted\nforbid: [kafka]\n---\n');
  assert.equal([status, forbid[0].text, faults.map(({ part }) => part)], ['accepted', 'kafka', ['other']]);
});

test('a rule that would not work is a fault that names the cause', () => {
  const cases = [
    ['governs: **/*.ts', 'governs', /not valid YAML/],
    ['governs: [../x]', 'governs', /inside the repository/],
    ['governs: src/a/**, src/b/**', 'governs', /as a list/],
    ['governs: [“src”]', 'governs', /curly quotes/],
    ['forbid: [{ pattern: x }]', 'forbid', /needs a `text`/],
    ['forbid: [{ text: x, regex: true }]', 'forbid', /`regex` is no key/],
    ['forbid: ["a\\nb"]', 'forbid', /one line/],
    ['forbids: [x]', 'forbid', /write `forbid`/],
    ['status: accepted\nstatus: proposed', 'record', /twice/],
  ];
  for (const [yaml, part, message] of cases) {
    const [fault] = read(`---\n${yaml}\n---\n`).faults;
    assert.is(fault?.part, part, yaml);
    assert.match(fault.message, message);
  }
  assert.match(read('# T\n---\nstatus: accepted\nforbid: [x]\n---\n').faults[0].message, /must open the file/);
});

test('another encoding is named', () => {
  assert.match(parseRecord(Buffer.from('\ufeff# T', 'utf16le'), 'a.md').faults[0].message, /UTF-8/);
  const latin = parseRecord(Buffer.from('# Decisão\n\nStatus: Aceito', 'latin1'), 'a.md');
  assert.is(latin.status, 'accepted');
  assert.match(latin.faults[0].message, /UTF-8/);
});

test.run();
