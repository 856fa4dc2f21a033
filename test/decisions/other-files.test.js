import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { isRecordPath } from '../../src/decisions/decision.js';
import { ok, repository } from '../support/sandbox.js';

test('a template is no record, however it is numbered', () => {
  const isRecord = (name) => isRecordPath(`docs/adr/${name}.md`, 'docs/adr');
  const templates = [
    'ADR-0000-template',
    'ADR-0000 - Template',
    'ARCH-000-template',
    'ODH-ADR-0000-template',
    'ODH-ADR-XXXX-template',
    '0000-short-template',
  ];
  assert.equal([...templates, '0000-adr.template', 'YYYY-MM-DD-template', 'ADR-NNNN-title'].filter(isRecord), []);
  const records = [
    'ADR-0005-email-template',
    'ODH-ADR-0007-email-template',
    '0000-use-madr',
    '0010-template-engine',
    'ADR-0100-page-template',
    'x-ray',
  ];
  assert.equal(records.filter(isRecord), records);
});

test('every command says that records in reStructuredText are not read', () => {
  const repo = repository({
    files: { 'docs/adr/index.rst': 'All\n', 'docs/adr/0001-use-queues.rst': 'Queues\n======\n' },
  });
  for (const command of ['list', 'validate', 'impact', 'verify']) {
    const { all } = repo.cli('adr', command);
    assert.match(
      all,
      /docs.adr: warning: .* 1 file such as `docs.adr.0001-use-queues.rst` \[unsupported-format\]/,
      command,
    );
    assert.not.match(all, 'has no decision records');
  }
  repo.write({ 'docs/adr/0002-use-files.md': '# Use files\n\n## Status\n\nAccepted\n' });
  const { adrs, problems } = JSON.parse(ok(repo.cli('adr', 'list', '--json')).stdout);
  assert.equal([adrs.length, problems.map(({ code }) => code)], [1, ['unsupported-format']]);
});

test.run();
