import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { scratchFolder } from '../support/sandbox.js';
import { openFileStore, storeAdditions } from '../support/store-additions.js';
import { AT, failureOf, put } from '../support/store-samples.js';

storeAdditions('files', () => {
  const folder = scratchFolder();
  return (version) => version.openFileStore(folder, false);
});

test("damage to a new collection's file is named, and mended from its spare copy", async () => {
  const folder = scratchFolder();
  const store = openFileStore(folder, false);
  await put(store.pins, { pins: [{ id: 'a', at: AT }] });
  writeFileSync(path.join(folder, 'collections/pins.json'), '{"version":1,"pins":[{"id":"a"}]}');
  assert.match((await failureOf(store.pins.read())).message, 'is damaged: `pins.0.at`');
  const [{ repair }] = await store.inspect();
  await repair();
  assert.equal(await store.pins.read(), { pins: [{ id: 'a', at: AT }] });
});

test.run();
