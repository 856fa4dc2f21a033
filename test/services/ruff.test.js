// The real Ruff, which must be on PATH.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, refused } from '../support/sandbox.js';

const A = 'src/api/a.py';

function project(files) {
  const review = { reviewers: [{ preset: 'ruff', on: ['commit'] }], fixer: { preset: 'ruff' } };
  const settings = 'exclude = ["made.py"]\nlint.select = ["F"]\n';
  return guarded({ config: { review }, files: { 'ruff.toml': settings, ...files } }).as('backend');
}

function notebook(...sources) {
  const cells = sources.map((source) => ({
    cell_type: 'code',
    metadata: {},
    outputs: [],
    execution_count: null,
    source,
  }));
  return JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }, null, 1);
}

test('Ruff mends what it can, and the rest goes back to the agent', () => {
  const backend = project();
  const said = [`fixed: ${A}:1 CRITICAL ruff/F401`, 'ruff/F821', '2 attempts left'];
  refused(backend.commit({ [A]: 'import os\nprint(missing)\n' }), 'review-failed', ...said);
  assert.is(backend.out('show', `:${A}`), 'print(missing)');
});

test('deleting a needed import counts, and a fault that was there before does not', () => {
  const backend = project({ [A]: 'import os\nprint(old)\nprint(os.sep)\n' });
  assert.is(ok(backend.commit({ [A]: 'import os\n\nprint(old)\nprint(os.sep)\n' })).all, '');
  const { all } = refused(backend.commit({ [A]: '\nprint(old)\nprint(os.sep)\n' }), 'review-failed');
  assert.equal(all.match(/Undefined name `\w+`/g), ['Undefined name `os`']);
});

test('a file that Ruff cannot decode is a finding, wherever the byte is', () => {
  const backend = project({ [A]: 'a = 1\nb = 2\n' });
  refused(backend.commit({ [A]: Buffer.from('a = 1\nb = "é"\n', 'latin1') }), 'review-failed', 'ruff/E902');
});

test('in a notebook too, only the new faults count', () => {
  const file = 'src/api/a.ipynb';
  const backend = project({ [file]: notebook(['print(old)\n']) });
  assert.is(ok(backend.commit({ [file]: notebook(['a = 1\n'], ['print(old)\n']) })).all, '');
  const { all } = refused(backend.commit({ [file]: notebook(['a = new\n'], ['print(old)\n']) }), 'review-failed');
  assert.equal(all.match(/Undefined name `\w+`/g), ['Undefined name `new`']);
});

test('a file that Ruff excludes has not passed', () => {
  const backend = project().stage({ [A]: 'a = 1\n', 'src/api/made.py': 'print(missing)\n' });
  const expected = '1 file passed review by ruff.\nNot searched by any reviewer: src/api/made.py\n';
  assert.is(ok(backend.cli('review', '--staged')).stdout, expected);
});

test.run();
