// What a new collection and a new field must do in either store.
import { deepStrictEqual as same } from 'node:assert';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { CLAIM } from '../../src/records/claims.js';
import { HANDOFF } from '../../src/records/handoffs.js';
import { listOf, optional, record, text, time } from '../../src/records/shape.js';
import { TASK } from '../../src/records/tasks.js';
import { AT, claim, eventually, ODD, put, STATES, task } from './store-samples.js';

// The lines that a contributor would write. The catalogue reads the fields as it loads, so the rest is imported after.
CLAIM.colour = optional(text);
TASK.colour = optional(text);
HANDOFF.visits = optional(listOf(record({ by: text, at: time })));
const { CATALOGUE, list } = await import('../../src/records/catalogue.js');
CATALOGUE.pins = { lists: { pins: list({ id: text, at: time, note: optional(text) }, ({ id }) => id) } };

const { readContents, writeContents } = await import('../../src/store/contents.js');
const { countsOf, countsText, importProblem, losses } = await import('../../src/records/contents.js');
const { exportBytes, parseExport } = await import('../../src/store/export-format.js');
export const { openFileStore } = await import('../../src/store/files/index.js');
export const { openPostgresStore } = await import('../../src/store/postgres/index.js');

const [, shipped] = STATES.handoffs.handoffs;
const ADDED = {
  pins: {
    pins: [
      { id: 'z', at: AT },
      { id: ODD, at: AT, note: ODD },
    ],
  },
  claims: { sequence: 9, claims: [claim(8), claim(9, { colour: 'red' })] },
  tasks: { tasks: [task('T1', { colour: ODD }), task('T2')] },
  // Two agents' branches of one name.
  handoffs: { handoffs: [shipped, { ...shipped, id: 'h3', agentId: 'bob', visits: [{ by: ODD, at: AT }] }] },
};

async function add(store) {
  for (const [name, state] of Object.entries(ADDED)) await put(store[name], state);
}

async function holdsAdded(store) {
  for (const [name, state] of Object.entries(ADDED)) same(await store[name].read(), state);
}

async function exportOf(store) {
  const contents = await store.whole('read', (data) => readContents(data, []));
  return exportBytes(contents, 0).toString().split('\n');
}

/** `newPlace()` gives a function that opens one and the same new store, with the openers that it is given. */
export function storeAdditions(name, newPlace) {
  const tests = suite(`additions to the catalogue: ${name}`);
  const test = (title, run) =>
    tests(title, async () => {
      const opened = [];
      const made = async () => {
        const place = newPlace();
        const open = () => opened[opened.push(place({ openFileStore, openPostgresStore })) - 1];
        await open().create();
        return open;
      };
      await run(await made(), made).finally(() => Promise.all(opened.map((store) => store.close())));
    });

  test('they start empty, and another process reads them', async (open) => {
    same(await open().pins.read(), { pins: [] });
    await add(open());
    await holdsAdded(open());
    same(await open().inspect(), []);
    await put(open().tasks, { tasks: [task('T1')] });
    await put(open().pins, { pins: [] });
    same([await open().tasks.read(), await open().pins.read()], [{ tasks: [task('T1')] }, { pins: [] }]);
  });

  test('of first changes at once, none is lost', async (open) => {
    const pin = (id) => (state) => ({ state: { pins: [...state.pins, { id, at: AT }] } });
    const more = (id) => (state) => ({ state: { tasks: [...state.tasks, task(id)] } });
    await Promise.all([...'abcdefgh'].map((id) => open().pins.update(pin(id))));
    await Promise.all([...'abcdefgh'].map((id) => open().tasks.update(more(id))));
    same([(await open().pins.read()).pins.length, (await open().tasks.read()).tasks.length], [8, 8]);
  });

  test('they go through an export and an import, which counts them', async (open, another) => {
    await add(open());
    const contents = await parseExport('all', await exportOf(open()));
    assert.is(importProblem(contents.work), undefined);
    assert.match(countsText(countsOf(contents)), '2 pins');
    same(losses(contents.work, { ...contents.work, pins: [] }), { pins: 2 });
    const to = await another();
    await to().whole('write', async (data) => {
      await writeContents(data, contents, { held: await readContents(data, []), admit() {}, clearMail: false });
    });
    await holdsAdded(to());
  });

  test('a new collection has its watchers', async (open) => {
    let calls = 0;
    const stop = await open().watch('pins', () => calls++);
    await put(open().pins, ADDED.pins);
    await eventually(() => calls > 0, 'a call').finally(stop);
  });
  tests.run();
}
