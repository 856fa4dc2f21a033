import { deepStrictEqual as same } from 'node:assert';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { MESSAGE } from '../../src/core/mail/messages.js';
import { AUDIT_ENTRY } from '../../src/core/records/audit.js';
import { CATALOGUE, collectionSpecs } from '../../src/core/records/catalogue.js';
import { importProblem } from '../../src/core/records/contents.js';
import { exportBytes, parseExport } from '../../src/formats/store-export.js';
import { readContents } from '../../src/store/contents.js';
import { openFileStore } from '../../src/store/files/index.js';
import { Table } from '../../src/store/postgres/rows.js';
import { scratchFolder } from '../support/sandbox.js';
import { collectionIn, put, STATES } from '../support/store-samples.js';
import * as release from './version-1-client.js';

test('no two lists share a name in an export, and no collection hides a part of the store', () => {
  const lists = Object.values(CATALOGUE).flatMap(({ lists }) => Object.keys(lists));
  const lines = [...lists, 'context', 'messages', 'heartbeats', 'audit', 'store', 'bundles', 'end'];
  const parts = [...Object.keys(CATALOGUE), 'context', 'mail', 'bundles', 'presence', 'audit', 'location'];
  for (const names of [lines, parts]) same([...new Set(names)], names);
});

test('every field of a message and of an audit entry has a column, since PostgreSQL keeps no other', () => {
  same([new Table('messages').restOf(MESSAGE), new Table('audit').restOf(AUDIT_ENTRY)], [undefined, undefined]);
});

/** Copies of `value`, each with one field at any depth missing, wrong or unknown. */
function* spoilt(value) {
  if (typeof value !== 'object') return;
  if (!Array.isArray(value)) yield { ...value, unheardOf: 1 };
  for (const [key, part] of Object.entries(value)) {
    for (const other of [undefined, null, -1.5, 'Some Text', ...spoilt(part)]) {
      yield Object.assign(structuredClone(value), { [key]: other });
    }
  }
}

test('a file opens just when it did in the release, and its export imports unless it is warned of', async () => {
  const seen = new Set();
  const works = (promise) => promise.then(Boolean, () => false);
  for (const { name, section = name, file } of collectionSpecs().filter(
    ({ name, section }) => STATES[section ?? name],
  )) {
    const folder = scratchFolder();
    await put(collectionIn(openFileStore(folder, false), section), STATES[section]);
    const { version: _, ...sound } = JSON.parse(readFileSync(path.join(folder, file), 'utf8'));
    for (const state of spoilt(sound)) {
      const text = JSON.stringify({ version: 1, ...state });
      writeFileSync(path.join(folder, file), text);
      const store = openFileStore(folder, true);
      const opened = await works(collectionIn(release.openFileStore(folder, true), section).read());
      assert.is(await works(collectionIn(store, section).read()), opened, text);
      if (!opened) continue;
      const contents = await readContents(store, []);
      const imports = await works(parseExport('all', exportBytes(contents, 0).toString().split('\n')));
      assert.is(importProblem(contents.work) === undefined, imports, text);
      seen.add(imports);
    }
  }
  assert.is(seen.size, 2);
});

test('the release refuses a file that this version has written, and does not take it for empty', async () => {
  const folder = scratchFolder();
  await put(openFileStore(folder, false).tasks, STATES.tasks);
  const { message } = await release
    .openFileStore(folder, true)
    .tasks.read()
    .catch((error) => error);
  assert.match(message, 'has format version 2');
});

test.run();
