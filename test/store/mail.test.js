import fs, { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PRIORITIES, readingOrder } from '../../src/records/messages.js';
import { openFileStore } from '../../src/store/files/index.js';
import { letter, messages } from '../support/mail.js';
import { eventually } from '../support/mcp.js';
import { scratchFolder } from '../support/sandbox.js';

const ALL = { limit: 1_000_000 };
const ids = (list) => list.map(({ id }) => id);

function fresh() {
  const folder = scratchFolder();
  const store = openFileStore(folder, false);
  const files = (name) => readdirSync(path.join(folder, name)).map((file) => path.join(folder, name, file));
  return { folder, store, mail: store.mail, files, again: () => openFileStore(folder, true) };
}

async function mend(store) {
  const done = [];
  for (const { repair } of await store.inspect()) done.push(await repair());
  assert.equal(await store.inspect(), []);
  return done.join('\n');
}

const failure = (promise) =>
  promise.then(
    () => assert.unreachable('it did not fail'),
    (error) => error,
  );

test('an inbox behaves as a plain list, however it spills and archives', async () => {
  const priorities = fc.array(fc.constantFrom(...PRIORITIES), { minLength: 1, maxLength: 5 });
  const step = fc.oneof(
    fc.record({ load: fc.integer({ min: 1, max: 300 }), priorities }),
    fc.record({ send: fc.constantFrom(...PRIORITIES), large: fc.boolean() }),
    fc.record({ take: fc.integer({ min: 1, max: 120 }) }),
    fc.record({ back: fc.integer({ min: 1, max: 90 }), before: fc.integer({ min: 1, max: 600 }) }),
    fc.constantFrom({ announce: true }, { clear: true }),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 16, size: 'max' }), async (steps) => {
    const { mail, store } = fresh();
    const model = [];
    const add = ({ id, priority }) => model.push({ id, priority, sequence: model.length + 1 });
    const unread = () => model.filter(({ read }) => !read).sort(readingOrder);
    for (const { load, priorities, send, large, take, back, before, announce, clear } of steps) {
      if (load) {
        const batch = messages('a', load, (at) => ({ priority: priorities[at % priorities.length] }));
        await mail.load(batch);
        batch.forEach(add);
      } else if (send) {
        const sent = letter({ priority: send, content: 'x'.repeat(large ? 65_000 : 5) });
        await mail.deliver(sent, ['a']);
        add(sent);
      } else if (take) {
        const expected = unread().slice(0, take);
        assert.equal(ids(await mail.take('a', { limit: take })), ids(expected));
        for (const message of expected) message.read = true;
      } else if (back) {
        const expected = model.filter(({ sequence }) => sequence < before).reverse();
        assert.equal(ids(await mail.search({ recipientId: 'a', before }, back)), ids(expected.slice(0, back)));
      } else if (announce) {
        assert.equal(ids(await mail.announce('a')), ids(unread().filter(({ announced }) => !announced)));
        for (const message of model) message.announced = true;
      } else if (clear) await mail.archiveRead('a');
      assert.is(await mail.unreadCount('a'), unread().length);
    }
    assert.equal(ids(await mail.peek('a', ALL)), ids(unread()));
    assert.equal(
      (await mail.everything()).map(({ id, sequence, readAt }) => [id, sequence, Boolean(readAt)]),
      model.map(({ id, sequence, read }) => [id, sequence, Boolean(read)]),
    );
    assert.equal(await store.inspect(), []);
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});

test('the file that a send rewrites stays small under 10,000 unread', async () => {
  const { mail, folder } = fresh();
  await mail.load(messages('a', 10_000));
  await mail.deliver(letter(), ['a']);
  assert.ok(statSync(path.join(folder, 'messages/inbox-a.json')).size < 8000);
  assert.is(await mail.unreadCount('a'), 10_001);
});

test('read mail moves by itself into a gzip archive, and is still found', async () => {
  const { mail, files } = fresh();
  await mail.load(messages('a', 60, (at) => ({ content: `Café ${at}` })));
  await mail.take('a', { limit: 55 });
  const [archive] = files('messages/archive');
  const { version, messages: kept } = JSON.parse(gunzipSync(readFileSync(archive)));
  assert.equal([version, kept.length], [2, 55]);
  const found = await mail.search({ text: 'CAFE\u0301 7' }, 5);
  assert.equal(
    found.map(({ content }) => content),
    ['Café 7'],
  );
});

test('a writer killed between the archive and the inbox doubles nothing', async () => {
  const { mail, folder, again } = fresh();
  await mail.load(messages('a', 60));
  const head = path.join(folder, 'messages/inbox-a.json');
  const before = readFileSync(head);
  await mail.take('a', ALL);
  writeFileSync(head, before);
  const after = again().mail;
  assert.is((await after.everything()).filter(({ readAt }) => !readAt).length, 60);
  await after.take('a', ALL);
  assert.is((await after.everything()).length, 60);
});

test('loading the same mail twice adds nothing', async () => {
  const [from, to] = [fresh().mail, fresh().mail];
  await from.load([...messages('a', 200), ...messages('b', 3)]);
  await from.take('a', { limit: 70 });
  const all = await from.everything();
  await to.load(all);
  await to.load(all);
  assert.equal(await to.everything(), all);
});

for (const [how, harm] of Object.entries({
  truncated: (file) => writeFileSync(file, readFileSync(file).subarray(0, 40)),
  emptied: (file) => writeFileSync(file, ''),
  missing: (file) => rmSync(file),
})) {
  test(`each mail file that is ${how} is an error, and is restored`, async () => {
    const { mail, folder, files, again } = fresh();
    await mail.load(messages('a', 300));
    await mail.take('a', { limit: 60 });
    const all = await mail.everything();
    for (const file of [
      path.join(folder, 'messages/inbox-a.json'),
      ...files('messages/spill'),
      ...files('messages/archive'),
    ]) {
      harm(file);
      const store = again();
      assert.match((await failure(store.mail.everything())).message, `\`${file}\` is damaged`);
      assert.match(await mend(store), 'restored');
      assert.equal(await store.mail.everything(), all);
    }
  });
}

test('an inbox that is lost with its spare copy gets its spilled mail back', async () => {
  const { mail, folder, again } = fresh();
  await mail.load(messages('a', 300));
  await mail.take('a', { limit: 60 });
  for (const place of ['', 'spare']) writeFileSync(path.join(folder, place, 'messages/inbox-a.json'), '{');
  const store = again();
  assert.match(await mend(store), '240 unread messages');
  assert.equal(
    (await store.mail.everything()).map(({ sequence }) => sequence),
    Array.from({ length: 300 }, (_, at) => at + 1),
  );
});

test('an inbox goes on without a spill that is lost with its spare copy', async () => {
  const { mail, files, again } = fresh();
  await mail.load(messages('a', 200));
  await mail.deliver(letter({ content: 'later' }), ['a']);
  for (const file of [...files('messages/spill'), ...files('spare/messages/spill')]) writeFileSync(file, '');
  const store = again();
  assert.match(await mend(store), 'no sound spare copy');
  assert.is((await store.mail.take('a', ALL))[0].content, 'later');
});

test('an inbox from a newer version is refused untouched, and a group send then reaches nobody', async () => {
  const { mail, folder, store } = fresh();
  await mail.deliver(letter(), ['b']);
  const file = path.join(folder, 'messages/inbox-b.json');
  writeFileSync(file, '{"version":3}');
  assert.match((await failure(mail.deliver(letter(), ['a', 'b']))).message, 'format version 3');
  assert.is(readFileSync(file, 'utf8'), '{"version":3}');
  assert.is(await mail.unreadCount('a'), 0);
  assert.is((await store.inspect())[0].repair, undefined);
});

test('a watch that begins before its folder exists sees each change, also after the folder is replaced', async () => {
  const { store, folder, again } = fresh();
  await store.create();
  let calls = 0;
  const stop = await store.watch('inbox:a', () => calls++);
  try {
    for (const round of [1, 2, 3]) {
      if (round === 3)
        for (const name of ['messages', 'spare/messages']) rmSync(path.join(folder, name), { recursive: true });
      await new Promise((resolve) => setTimeout(resolve, 100));
      calls = 0;
      await again().mail.deliver(letter(), ['a']);
      await eventually(() => calls > 0, `change ${round}`);
    }
  } finally {
    stop();
  }
});

test('where the system refuses to watch, polling sees the change', async () => {
  const { store, mail } = fresh();
  await mail.deliver(letter(), ['a']);
  const { watch } = fs;
  let [refusals, calls] = [0, 0];
  fs.watch = () => {
    refusals++;
    throw Object.assign(new Error('no watches left'), { code: 'ENOSPC' });
  };
  syncBuiltinESMExports();
  const stop = await store.watch('mail', () => calls++);
  try {
    await mail.deliver(letter(), ['a']);
    await eventually(() => calls > 0);
    assert.ok(refusals > 0);
  } finally {
    stop();
    fs.watch = watch;
    syncBuiltinESMExports();
  }
});

test.run();
