import { readFileSync } from 'node:fs';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { parseConfig } from '../../src/policy/config.js';
import { configJsonSchema } from '../../src/policy/config-schema.js';

const read = (text) => parseConfig('.comunicaterc', text);
const TYPED = `agents: { api: { role: Dev, domains: src/API }, qa: }
claims: { defaultMinutes: "45" }
review: { maxIterations: '2', timeoutMinutes: "1.5" }
`;

test('a value that can mean only one thing is read as that', () => {
  assert.equal(read(TYPED), {
    agents: { api: { role: 'dev', domains: ['src/API'] }, qa: {} },
    claims: { defaultMinutes: 45 },
    review: { maxIterations: 2, timeoutMinutes: 1.5 },
  });
  assert.equal(read('identity: { trustNames: "False" }\nconflicts: Deny'), {
    identity: { trustNames: false },
    conflicts: 'deny',
  });
  assert.equal(read('review: { reviewers: [{ preset: ESLint, on: Commit }] }').review.reviewers, [
    { preset: 'eslint', on: ['commit'] },
  ]);
});

test('what is no number, or is out of range, is still an error that names its key', () => {
  for (const value of ['""', '"45 minutes"', '"0"', '"0x10"', '"1,5"']) {
    assert.throws(() => read(`claims: { defaultMinutes: ${value} }`), /claims\.defaultMinutes/, value);
  }
  assert.throws(() => read('review: { maxIterations: "1.5" }'), /review\.maxIterations/);
  assert.throws(() => read('agents: { API: {} }'), /lowercase/);
});

test('the JSON Schema takes the starter, the example and typed values, and marks a wrong key or value', () => {
  const validate = new AjvJsonSchemaValidator().getValidator(configJsonSchema());
  const shipped = ['templates/starter-config.yaml', '.comunicaterc.example'].map((file) =>
    readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8'),
  );
  for (const text of [...shipped, TYPED]) assert.is(validate(parse(text)).errorMessage, undefined);
  for (const text of ['agent: {}', 'claims: { maxMinutes: long }', 'conflicts: never', 'open: { a: b }']) {
    assert.is(validate(parse(text)).valid, false, text);
  }
});

test.run();
