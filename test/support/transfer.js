// What export and import must do with either store.
import { deepStrictEqual as same } from 'node:assert';
import * as assert from 'uvu/assert';
import { readContents } from '../../src/store/contents.js';
import { ok } from './sandbox.js';
import { fill, letter, put, STATES, task } from './store-samples.js';

/** All but the log, to which each command adds. */
export async function workIn(store) {
  const { activity, ...contents } = await readContents(store, []);
  return { ...contents, heartbeats: activity.heartbeats };
}

/** `from` and `to` are `{ repo, store }`, each with a new store. */
export async function movesWhole(from, to) {
  await fill(from.store, 400);
  const file = from.repo.path('../all.jsonl');
  const { adminTokenHash } = await to.store.agents.read();
  const { counts } = from.repo.json('store', 'export', file);
  same([counts.agents, counts.messages, counts.bundles], [2, 402, 1]);

  const imported = to.repo.json('store', 'import', file);
  same([imported.counts, imported.keptAdminToken, imported.backup], [counts, true, undefined]);
  same(await workIn(to.store), { ...(await workIn(from.store)), adminTokenHash });

  ok(to.repo.cli('store', 'import', file));
  same(await workIn(to.store), { ...(await workIn(from.store)), adminTokenHash });
  const sampled = ({ actor }) => actor === 'ann';
  same(await to.store.audit.recent(99, sampled), await from.store.audit.recent(99, sampled));
}

export async function overwritesOnlyWhenTold({ repo, store }) {
  await fill(store, 400);
  const exported = await workIn(store);
  ok(repo.cli('store', 'export', '../old.jsonl'));
  await put(store.tasks, { tasks: [...STATES.tasks.tasks, task('T11')] });
  await store.mail.take('bob', { limit: 1 });
  await store.mail.deliver(letter('later'), ['cy']);
  const changed = await workIn(store);

  const refusal = repo.cli('store', 'import', '../old.jsonl');
  assert.is(refusal.code, 2);
  assert.match(refusal.stderr, 'the store holds 1 task, 2 messages that the import would change or remove');
  same(await workIn(store), changed);

  const { backup } = repo.json('store', 'import', '../old.jsonl', '--replace');
  same(await workIn(store), exported);
  ok(repo.cli('store', 'import', backup, '--replace'));
  same([await workIn(store), await store.inspect()], [changed, []]);
}
