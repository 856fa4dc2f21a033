// version-1/ is a store as the program wrote it, with its two tokens and its claim's year replaced. Never rewrite it:
// what users have stored must open in every later release. The same holds for version-1-archive/.
import { deepStrictEqual as same } from 'node:assert';
import { cpSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { archived } from '../../src/store/archive.js';
import { openFileStore } from '../../src/store/files/index.js';
import { guarded, MARKER, ok, refused, repository } from '../support/sandbox.js';

test('a store of format version 1 opens whole', () => {
  const repo = repository();
  cpSync(new URL('version-1', import.meta.url), repo.path('.git/comunicate'), { recursive: true });
  const backend = repo.with({ COMUNICATE_TOKEN: 'b'.repeat(32) });

  const { agents, tasks, halts, handoffs } = repo.json('status');
  assert.equal(agents.map(({ id }) => id).sort(), ['backend', 'devops', 'frontend']);
  assert.ok(tasks.some(({ title }) => title === 'Add paging'));
  assert.equal([halts[0].branch, handoffs[0].branch], ['stuck', 'done']);
  ok(backend.cli('can-edit', 'src/api/a.js', 'lib/held.js', 'yarn.lock'));
  refused(repo.cli('can-edit', '--agent', 'frontend', 'lib/held.js'), 'claimed-by-other', 'paging');
  assert.equal(
    backend.json('inbox', '--all').messages.map(({ content }) => content),
    ['an unread message', 'an archived message'],
  );
  assert.is(backend.json('context', 'get', 'progress', 'cart').entries[0].value, 'half done');
  assert.equal(repo.json('log', '--agent', 'backend').entries[0].subjects, ['lib/held.js']);
  ok(repo.with({ ...MARKER, COMUNICATE_ADMIN_TOKEN: 'a'.repeat(32) }).cli('create-agent', 'qa'));
});

test('an archive of format version 1 is found by key, and a damaged page is reported', async () => {
  const repo = repository();
  cpSync(new URL('version-1-archive', import.meta.url), repo.path('.git/comunicate'), { recursive: true });
  assert.is(repo.json('task', 'show', 'T999').task.title, 'Add search');
  same(
    repo.json('task', 'list', '--all').tasks.map(({ id }) => id),
    ['T999', 'T1000', 'T1001'],
  );
  const store = openFileStore(repo.path('.git/comunicate'), true);
  assert.is((await archived(store, 'tasks', ['T1000']))[0].title, 'Add sorting');
  assert.is((await archived(store, 'context/progress', ['café']))[0].value, 'half done');

  repo.write({ '.git/comunicate/archive/tasks/0.json': '{"version": 1, "ite' });
  assert.is(repo.cli('task', 'show', 'T999').code, 3);
  assert.ok((await store.inspect()).some(({ problem }) => /0\.json` is damaged/.test(problem)));
});

test('an export of format version 1 imports whole', () => {
  const repo = guarded({ agents: {}, hooks: false });
  cpSync(new URL('version-1-export.jsonl', import.meta.url), repo.path('../old.jsonl'));
  ok(repo.cli('store', 'import', '../old.jsonl'));
  ok(repo.cli('store', 'export', '../new.jsonl'));
  const recordsIn = (file) =>
    repo
      .read(file)
      .split('\n')
      .filter((line) => !/^($|\{"(format|store|audit|end|tasks|handoffs)")/.test(line))
      .sort();
  assert.ok(recordsIn('../old.jsonl').length > 10);
  same(recordsIn('../new.jsonl'), recordsIn('../old.jsonl'));
  same(
    repo.json('task', 'list', '--all').tasks.map(({ title, status, stage }) => [title, status, stage]),
    [
      ['Add paging', 'open', undefined],
      ['Ship done at 2e5eecd463b4', 'done', undefined],
      ['change', 'in_progress', 'handed-off'],
    ],
  );
});

test.run();
