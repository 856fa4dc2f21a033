// What every store must do. `newPlace()` gives a function that opens one and the same new store, as a process would.
import { deepStrictEqual as same } from 'node:assert';
import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import {
  AT,
  agent,
  BUNDLE,
  claim,
  collectionIn,
  entry,
  eventually,
  failureOf,
  fill,
  letter,
  ODD,
  put,
  STATES,
  task,
} from './store-samples.js';

const ids = (messages) => messages.map(({ id }) => id);
const range = (count) => Array.from({ length: count }, (_, at) => at);

export function storeContract(name, newPlace) {
  const tests = suite(`the store's contract: ${name}`);
  const test = (title, run) =>
    tests(title, async () => {
      const opened = [];
      const opener = (place) => () => opened[opened.push(place()) - 1];
      const open = opener(newPlace());
      try {
        const store = open();
        await store.create();
        await run(store, open, opener(newPlace()));
      } finally {
        await Promise.all(opened.map((store) => store.close()));
      }
    });
  collections(test);
  mail(test);
  theRest(test);
  tests.run();
}

function collections(test) {
  test('a new store is empty and sound', async (store) => {
    same(await store.agents.read(), { agents: [] });
    same(await store.claims.read(), { sequence: 0, claims: [] });
    same(await store.tasks.read(), { tasks: [] });
    same(await store.context.progress.read(), { entries: [] });
    same(await store.reviews.read(), { attempts: [], waivers: [] });
    same(await store.handoffs.read(), { handoffs: [] });
    same([await store.mail.everything(), await store.audit.recent(5), await store.inspect()], [[], [], []]);
  });

  test('another process reads every field as it was written, also after `create`', async (store, open) => {
    await fill(store);
    const other = open();
    await other.create();
    for (const [name, state] of Object.entries(STATES)) same(await collectionIn(other, name).read(), state);
    same(await other.mail.search({ id: 'odd', recipientId: 'ann' }, 1), [
      letter('odd', { content: ODD, replyTo: 'm1', priority: 'urgent', to: '*', recipientId: 'ann', sequence: 1 }),
    ]);
  });

  test('two stores stay apart', async (store, _, openAnother) => {
    const another = openAnother();
    await another.create();
    await fill(store);
    for (const [name, state] of Object.entries(STATES))
      assert.not.equal(await collectionIn(another, name).read(), state);
    same([await another.mail.search({}, 9), await another.audit.recent(9)], [[], []]);
    same([await another.bundles.get('h1'), (await another.presence.read())('ann')], [undefined, undefined]);
    await put(another.claims, { sequence: 1, claims: [claim(3)] });
    await put(another.claims, { sequence: 1, claims: [] });
    same(await store.claims.read(), STATES.claims);
  });

  test('any run of changes, removals and reorderings reads back in order', async (store, open) => {
    const [writers, reader] = [[store, open()], open()];
    const oneTask = fc.record({ id: fc.integer({ min: 1, max: 8 }), title: fc.constantFrom('a', 'b', ODD) });
    const lists = fc.sample(fc.uniqueArray(oneTask, { selector: ({ id }) => id }), { numRuns: 60, seed: 7 });
    for (const [at, list] of lists.entries()) {
      const state = { tasks: list.map(({ id, title }) => task(`T${id}`, { title })) };
      await put(writers[at % 3 ? 0 : 1].tasks, state);
      same(await reader.tasks.read(), state);
    }
  });

  test('a path or key of the greatest length is kept, though it does not compress', async (store, open) => {
    const long = randomBytes(3072).toString('base64');
    await put(store.claims, { sequence: 1, claims: [claim(1, { path: long })] });
    await put(store.context.progress, { entries: [{ key: long, value: '', author: 'a', version: 1, updatedAt: AT }] });
    assert.is((await open().claims.read()).claims[0].path, long);
    assert.is((await open().context.progress.read()).entries[0].key, long);
  });

  test('a read gives the same object until something changes', async (store, open) => {
    await put(store.claims, STATES.claims);
    const first = await store.claims.read();
    assert.is(await open().claims.update(() => ({ result: 'no change' })), 'no change');
    assert.is(await store.claims.read(), first);
    await put(open().claims, { sequence: 9, claims: [] });
    same(await store.claims.read(), { sequence: 9, claims: [] });
  });

  test('a decision that throws changes nothing, and its error comes through', async (store) => {
    const thrown = new Error('mine');
    const decide = () => {
      throw thrown;
    };
    assert.is(await failureOf(store.agents.update(decide)), thrown);
    assert.is(await store.agents.update(({ agents }) => ({ result: agents.length })), 0);
  });

  test("a decision is given the store's clock", async (store) => {
    const before = await store.now();
    const now = await store.claims.update((_, now) => ({ result: now }));
    assert.ok(Number.isInteger(now) && before <= now && now <= (await store.now()));
  });

  test('of 32 changes at once none is lost', async (store, open) => {
    const add = (state) => {
      const sequence = state.sequence + 1;
      return { state: { sequence, claims: [...state.claims, claim(sequence)] }, result: sequence };
    };
    const stores = range(16).map(open);
    const given = await Promise.all([...stores, ...stores].map((each) => each.claims.update(add)));
    same(
      given.sort((a, b) => a - b),
      range(32).map((at) => at + 1),
    );
    same(
      (await store.claims.read()).claims,
      given.map((sequence) => claim(sequence)),
    );
  });
}

function mail(test) {
  test('each inbox counts its own deliveries', async ({ mail }) => {
    await mail.deliver(letter('a'), ['bob']);
    await mail.deliver(letter('b'), ['cy', 'bob']);
    await mail.deliver(letter('c'), []);
    const places = (await mail.everything()).map(({ recipientId, sequence, id }) => `${recipientId} ${sequence} ${id}`);
    same(places, ['bob 1 a', 'bob 2 b', 'cy 1 b']);
    same([await mail.unreadCount('bob'), await mail.unreadCount('nobody')], [2, 0]);
  });

  test('only the latest notice on a topic stays unread, until it is withdrawn', async ({ mail }) => {
    const [threadId, unread] = ['topic-1', async (agentId) => ids(await mail.peek(agentId, { limit: 9 }))];
    await mail.deliver(letter('a', { threadId }), ['bob', 'cy']);
    await mail.deliver(letter('reply', { threadId, replyTo: 'a' }), ['bob']);
    await mail.deliver(letter('other', { threadId: 'topic-2' }), ['bob']);
    await mail.deliver(letter('b', { threadId }), ['bob']);
    same([await unread('bob'), await unread('cy')], [['reply', 'other', 'b'], ['a']]);
    await Promise.all(['bob', 'nobody'].map((agentId) => mail.withdraw(agentId, threadId)));
    same([await unread('bob'), await mail.unreadCount('bob'), await unread('cy')], [['reply', 'other'], 2, ['a']]);
    same(ids(await mail.search({ recipientId: 'bob', read: true }, 9)), ['b', 'a']);
  });

  test('a bad recipient stops the whole delivery', async ({ mail }) => {
    assert.is((await failureOf(mail.deliver(letter('a'), ['bob', '../x']))).kind, 'usage');
    same(await mail.everything(), []);
  });

  test('mail is read most urgent first, a page at a time', async ({ mail }) => {
    for (const [id, priority] of Object.entries({ a: 'low', b: 'normal', c: 'urgent', d: 'high', e: 'urgent' })) {
      await mail.deliver(letter(id, { priority }), ['bob']);
    }
    same(ids(await mail.peek('bob', { limit: Infinity })), ['c', 'e', 'd', 'b', 'a']);
    same(await mail.take('bob', { limit: 0 }), []);
    const taken = await mail.take('bob', { limit: 2 });
    same(ids(taken), ['c', 'e']);
    same(await mail.search({ recipientId: 'bob', read: true }, 9), taken.toReversed());
    same(ids(await mail.take('bob', { limit: 9, maxBytes: 1 })), ['d']);
    same([await mail.archiveRead('bob'), await mail.archiveRead('bob'), await mail.unreadCount('bob')], [3, 0, 2]);
    same(ids(await mail.search({ recipientId: 'bob' }, 9)), ['e', 'd', 'c', 'b', 'a']);
  });

  test('a read that was given up takes nothing', async ({ mail }) => {
    await mail.deliver(letter('m1'), ['a']);
    same(await mail.take('a', { limit: 10 }, AbortSignal.abort()), []);
    assert.is(await mail.unreadCount('a'), 1);
  });

  test('with senders and readers at once, each message is taken once and announced at most once', async (store, open) => {
    const [taken, announced] = [[], []];
    await Promise.all(
      range(8)
        .map(open)
        .map(async ({ mail }, who) => {
          for (const at of range(5)) {
            await mail.deliver(letter(`${who}-${at}`), who % 2 ? ['bob', 'cy'] : ['cy', 'bob']);
            taken.push(...(await mail.take('bob', { limit: 2 })));
            announced.push(...(await mail.announce('cy')));
          }
        }),
    );
    taken.push(...(await store.mail.take('bob', { limit: 99 })));
    for (const messages of [taken, announced]) {
      same(
        messages.map(({ sequence }) => sequence).sort((a, b) => a - b),
        range(40).map((at) => at + 1),
      );
    }
  });

  test('an announcement leaves mail unread, and passes over what was read', async ({ mail }) => {
    for (const id of ['a', 'b']) await mail.deliver(letter(id), ['bob']);
    await mail.take('bob', { limit: 1 });
    same([ids(await mail.announce('bob')), await mail.announce('bob'), await mail.unreadCount('bob')], [['b'], [], 1]);
  });

  test('a search matches every field that is given', async ({ mail }) => {
    const sent = (second) => `2030-01-01T00:00:0${second}.000Z`;
    await mail.deliver(letter('a', { content: 'CAFE\u0301 100%', sentAt: sent(1) }), ['bob']);
    await mail.deliver(letter('b', { content: 'x\0y', senderId: 'bob', threadId: 'a', sentAt: sent(2) }), ['ann']);
    await mail.deliver(letter('c', { senderId: 'cy', sentAt: sent(3) }), ['bob']);
    const found = async (query, limit = 9) => ids(await mail.search(query, limit)).join('');
    same(
      [await found({}), await found({}, 2), await found({ id: 'b' }), await found({ id: ODD })],
      ['cba', 'cb', 'b', ''],
    );
    same([await found({ threadId: 'a' }), await found({ participantId: 'ann' })], ['ba', 'ba']);
    same([await found({ recipientId: 'bob', before: 2 }), await found({ recipientId: 'bob', after: 1 })], ['a', 'c']);
    for (const [text, id] of Object.entries({ café: 'a', '%': 'a', _: '', '\0': 'b', '0000': '' })) {
      assert.is(await found({ text, read: false }), id, text);
    }
  });

  test('a search reaches far back', async (store) => {
    await fill(store, 400);
    same(ids(await store.mail.search({ recipientId: 'bob', text: 'M3' }, Infinity)).slice(-2), ['m30', 'm3']);
  });

  test('loading keeps sequences that are free, and doubles nothing', async ({ mail }) => {
    await mail.deliver(letter('a'), ['bob']);
    const message = (id, sequence, more) => ({ ...letter(id), recipientId: 'bob', sequence, ...more });
    const loaded = [message('c', 7, { readAt: AT }), message('b', 1), message('a', 5)];
    await mail.load(loaded);
    await mail.load(loaded);
    await mail.deliver(letter('d'), ['bob']);
    same(await mail.everything(), [message('a', 1), message('b', 2), loaded[0], message('d', 8)]);
  });
}

function theRest(test) {
  test('a heartbeat is seen by others', async (store, open) => {
    const before = await store.now();
    await store.presence.touch('con');
    const lastSeen = await open().presence.read();
    assert.ok(Date.parse(lastSeen('con')) >= before - 2000);
    assert.is(lastSeen('constructor'), undefined);
  });

  test('the audit log gives the newest entries, oldest first', async ({ audit }) => {
    const first = entry('first', { subjects: [ODD], violations: [{ rule: 'admin-only' }] });
    for (const one of [first, ...range(120).map((at) => entry(`${at}`))]) await audit.append(one);
    same(await audit.recent(2), [entry('118'), entry('119')]);
    same(await audit.recent(2, ({ action }) => action.endsWith('0')), [entry('100'), entry('110')]);
    same(await audit.recent(2, ({ violations }) => violations), [first]);
  });

  test('a bundle comes back byte for byte, and can be replaced and removed', async ({ bundles }) => {
    for (const bytes of [BUNDLE, new Uint8Array([9, 0, 255]).subarray(1), Buffer.alloc(0)]) {
      await bundles.put('h1', bytes);
      assert.is(Buffer.compare(await bundles.get('h1'), bytes), 0);
    }
    await bundles.remove('h1');
    await bundles.remove('h1');
    assert.is(await bundles.get('h1'), undefined);
  });

  test("a watcher hears of another process's change to its topic", async (store, open) => {
    const other = open();
    const changes = [
      ['agents', () => put(other.agents, { agents: [agent('ann')] })],
      ['claims', () => put(other.claims, STATES.claims)],
      ['tasks', () => put(other.tasks, STATES.tasks)],
      ['context', () => put(other.context.progress, STATES.progress)],
      ['reviews', () => put(other.reviews, STATES.reviews)],
      ['reviews', () => put(other.handoffs, STATES.handoffs)],
      ['audit', () => other.audit.append(entry('claim'))],
      ['inbox:bob', () => other.mail.deliver(letter('a'), ['bob'])],
      ['inbox:bob', () => other.mail.take('bob', { limit: 1 })],
      ['mail', () => other.mail.deliver(letter('b'), ['cy'])],
    ];
    for (const [topic, change] of changes) {
      let calls = 0;
      const stop = await store.watch(topic, () => calls++);
      await change();
      await eventually(() => calls > 0, topic).finally(stop);
    }
  });

  test('a watcher that was stopped hears no more', async (store, open) => {
    const calls = { stopped: 0, running: 0 };
    (await store.watch('claims', () => calls.stopped++))();
    const stop = await store.watch('claims', () => calls.running++);
    await put(open().claims, STATES.claims);
    await eventually(() => calls.running > 0, 'a call').finally(stop);
    assert.is(calls.stopped, 0);
  });
}
