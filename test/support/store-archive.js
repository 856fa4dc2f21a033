// What the archive must do in either store.
import { deepStrictEqual as same } from 'node:assert';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { finishedCount } from '../../src/records/archive.js';
import { losses } from '../../src/records/contents.js';
import { keepTidy } from '../../src/store/archive.js';
import { readContents, writeContents } from '../../src/store/contents.js';
import { exportBytes, parseExport } from '../../src/store/export-format.js';
import { findContext, getContext, setContext } from '../../src/tasks/context.js';
import { alterTask, findTasks, openTask } from '../../src/tasks/tasks.js';
import { failureOf, put, task } from './store-samples.js';

const at = (second) => new Date(Date.UTC(2020, 0, 1, 0, 0, second)).toISOString();
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const ids = (tasks) => tasks.map(({ id }) => id);

export const finished = (count) => upTo(count).map((n) => task(`T${n}`, { status: 'done', updatedAt: at(n) }));
export const entries = (count) =>
  upTo(count).map((n) => ({ key: `k${n}`, value: `v${n}`, author: 'ann', version: 3, updatedAt: at(n) }));

const asPerson = (store) => ({
  store: keepTidy(store),
  policy: { agents: {} },
  evidence: {},
  door: 'library',
  shell: { program: 'comunicate', folder: '' },
});

async function importInto(store, contents) {
  await store.whole('write', async (data) => {
    await writeContents(data, contents, { held: await readContents(data, []), admit() {}, clearMail: false });
  });
}

/** `newPlace()` gives a function that opens one and the same new store. */
export function storeArchive(name, newPlace) {
  const tests = suite(`the archive: ${name}`);
  const test = (title, run) =>
    tests(title, async () => {
      const opened = [];
      const made = async () => {
        const place = newPlace();
        const open = () => opened[opened.push(place()) - 1];
        await open().create();
        return open;
      };
      await run(await made(), made).finally(() => Promise.all(opened.map((store) => store.close())));
    });

  test('after 10,000 finished tasks there is room, and each is still there', async (open) => {
    const tasks = finished(10_000);
    await put(open().tasks, { tasks });
    const workspace = asPerson(open());
    assert.is((await openTask(workspace, { title: 'next' })).task.id, 'T10001');
    const state = await open().tasks.read();
    same([state.tasks.length, finishedCount(state)], [101, 10_000]);
    same(await findTasks(workspace, { id: '#7' }), [{ ...tasks[6], waitsOn: [] }]);
    same(ids(await findTasks(workspace, { status: 'all' })), [...ids(tasks), 'T10001']);
    assert.is((await findTasks(workspace, { status: 'done' })).length, 10_000);
    same(ids(await findTasks(workspace)), ['T10001']);
    assert.match((await failureOf(findTasks(workspace, { id: 'T10002' }))).message, 'there is no task');
    same(await open().inspect(), []);
  });

  test('an archived task can be depended on and opened again, and comes back with what it needs', async (open) => {
    const tasks = finished(300);
    tasks[4].dependencies = ['T2'];
    // The newest id finished first, and must stay all the same.
    tasks[299].updatedAt = at(0);
    const workspace = asPerson(open());
    await put(workspace.store.tasks, { tasks });
    assert.not.ok(ids((await open().tasks.read()).tasks).includes('T5'));
    const { task: next } = await openTask(workspace, { title: 'next', dependencies: ['5'] });
    same([next.id, next.dependencies, (await findTasks(workspace))[0].waitsOn], ['T301', ['T5'], []]);
    assert.ok((await alterTask(workspace, 'T9', { status: 'open', dependencies: ['T8'] })).ok);
    await alterTask(workspace, 'T301', { dependencies: ['T5', 'T9'] });
    same((await findTasks(workspace, { id: 'T301' }))[0].waitsOn, ['T9']);
    same(ids(await findTasks(workspace, { status: 'all' })), [...ids(tasks), 'T301']);
    same(ids((await open().tasks.read()).tasks).slice(0, 4), ['T2', 'T5', 'T8', 'T9']);
  });

  test('with several processes at it, no task is lost or doubled and no change undone', async (open) => {
    await put(open().tasks, { tasks: finished(400) });
    const work = async (n) => {
      const workspace = asPerson(open());
      await Promise.all([openTask(workspace, { title: 'new' }), alterTask(workspace, `T${n}`, { title: 'changed' })]);
    };
    await Promise.all(upTo(6).map(work));
    const all = await findTasks(asPerson(open()), { status: 'all' });
    same(ids(all), ids(finished(406)));
    same(ids(all.filter(({ title }) => title === 'changed')), ids(finished(6)));
  });

  test('a full section of context takes more, and an archived entry keeps its value and version', async (open) => {
    await put(open().context.progress, { entries: entries(1000) });
    const workspace = asPerson(open());
    const write = (key, baseVersion) =>
      setContext(workspace, { kind: 'person' }, { section: 'progress', key, value: 'new', baseVersion });
    assert.ok((await write('more')).ok);
    assert.is((await open().context.progress.read()).entries.length, 800);
    assert.is((await findContext(workspace, { key: 'k1' }))[0].value, 'v1');
    assert.is((await write('k1')).violations[0].rule, 'stale-version');
    assert.is((await write('k1', 3)).entry.version, 4);
    const all = (await getContext(workspace)).entries;
    same([all.length, all.filter(({ value }) => value === 'new').length], [1001, 2]);
  });

  test('an export holds the archive, and an import archives and replaces it', async (open, another) => {
    const store = keepTidy(open());
    await put(store.tasks, { tasks: finished(1500) });
    await put(store.context.progress, { entries: entries(950) });
    const contents = await store.whole('read', (data) => readContents(data, []));
    const lines = exportBytes(contents, 0).toString().split('\n');
    same((await parseExport('all', lines)).work.tasks, finished(1500));
    assert.is(contents.work.context.length, 950);

    const to = await another();
    await importInto(to(), await parseExport('all', lines));
    assert.is((await to().tasks.read()).tasks.length, 100);
    const { work } = await readContents(to(), []);
    same([losses(work, contents.work), losses(contents.work, work)], [{}, {}]);
    await importInto(to(), { ...contents, work: { ...work, tasks: finished(2), context: [] } });
    const replaced = await readContents(to(), []);
    same([replaced.work.tasks, replaced.work.context], [finished(2), []]);
  });
  tests.run();
}
