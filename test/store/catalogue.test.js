import { deepStrictEqual as same } from 'node:assert';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CATALOGUE } from '../../src/records/catalogue.js';
import { importProblem } from '../../src/records/contents.js';
import { MESSAGE } from '../../src/records/messages.js';
import { AUDIT_ENTRY } from '../../src/records/team.js';
import { readContents } from '../../src/store/contents.js';
import { exportBytes, parseExport } from '../../src/store/export-format.js';
import { openFileStore } from '../../src/store/files/index.js';
import { Table } from '../../src/store/postgres/tables.js';
import { scratchFolder } from '../support/sandbox.js';
import { collectionIn, put } from '../support/store-samples.js';

test('no two lists share a name in an export, and no collection hides a part of the store', () => {
  const lists = Object.values(CATALOGUE).flatMap(({ lists }) => Object.keys(lists));
  const lines = [...lists, 'context', 'messages', 'heartbeats', 'audit', 'store', 'bundles', 'end'];
  const parts = [...Object.keys(CATALOGUE), 'context', 'mail', 'bundles', 'presence', 'audit', 'location'];
  for (const names of [lines, parts]) same([...new Set(names)], names);
});

test('every field of a message and of an audit entry has a column, since PostgreSQL keeps no other', () => {
  same(
    [new Table('messages').otherFields(MESSAGE), new Table('audit').otherFields(AUDIT_ENTRY)],
    [undefined, undefined],
  );
});

/** Copies of `value`, each with one field at any depth missing, wrong or unknown, and with a name for that change. */
function* spoilt(value, at = '') {
  if (typeof value !== 'object') return;
  if (!Array.isArray(value)) yield [`${at}unheardOf=1`, { ...value, unheardOf: 1 }];
  for (const [key, part] of Object.entries(value)) {
    const wrong = [undefined, null, -1.5, 'Some Text'].map((other) => [`${at}${key}=${other}`, other]);
    for (const [change, other] of [...wrong, ...spoilt(part, `${at}${key}.`)]) {
      yield [change, Object.assign(structuredClone(value), { [key]: other })];
    }
  }
}

// Each line has a sound file, and the changes with which version 1 still opened it. Never rewrite it.
const EDITS = readFileSync(new URL('version-1-edits.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n');

test('a file opens just when it did in the release, and its export imports unless it is warned of', async () => {
  const seen = new Set();
  const works = (promise) => promise.then(Boolean, () => false);
  for (const { collection, file, sound, opened: openedThen } of EDITS.map((line) => JSON.parse(line))) {
    const folder = scratchFolder();
    await put(collectionIn(openFileStore(folder, false), collection), sound);
    for (const [change, state] of spoilt(sound)) {
      const text = JSON.stringify({ version: 1, ...state });
      writeFileSync(path.join(folder, file), text);
      const store = openFileStore(folder, true);
      const opened = await works(collectionIn(store, collection).read());
      assert.is(opened, openedThen.includes(change), `${file}: ${change}`);
      if (!opened) continue;
      const contents = await readContents(store, []);
      const imports = await works(parseExport('all', exportBytes(contents, 0).toString().split('\n')));
      assert.is(importProblem(contents.work) === undefined, imports, text);
      seen.add(imports);
    }
  }
  assert.is(seen.size, 2);
});

test('a file that this version writes has a version that the release refuses', async () => {
  const folder = scratchFolder();
  await put(openFileStore(folder, false).tasks, { tasks: [] });
  assert.is(JSON.parse(readFileSync(path.join(folder, 'registry/tasks.json'), 'utf8')).version, 2);
});

test.run();
