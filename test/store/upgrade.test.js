import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { finishedCount } from '../../src/records/archive.js';
import { upgradedWork } from '../../src/records/version-1.js';
import { guarded, ok, PROGRAM } from '../support/sandbox.js';
import { AGENTS, addCommits, CONFIG, frozen, goesOn, holdsTheWork } from '../support/version-1-work.js';

const KILL_AT = fileURLToPath(new URL('../support/kill-at.cjs', import.meta.url));
const putFiles = (repo) => cpSync(frozen('store'), repo.path('.git/comunicate'), { recursive: true });

function team() {
  const repo = guarded({ config: CONFIG, agents: AGENTS, remote: true });
  addCommits(repo);
  return repo;
}

test('files of version 1 are read as they are, and the work in them goes on', () => {
  const repo = team();
  putFiles(repo);
  holdsTheWork(repo);
  assert.match(repo.read('.git/comunicate/registry/tasks.json'), '"version": 1');
  goesOn(repo);
  assert.match(repo.read('.git/comunicate/registry/tasks.json'), '"version": 2');
});

test('an upgrade that is killed between its files is finished by the next change', () => {
  const repo = team();
  for (const step of [1, 2, 3, 4]) {
    putFiles(repo);
    const args = ['--require', KILL_AT, PROGRAM, 'task', 'update', 'T15', '--note', 'x'];
    assert.is(repo.with({ KILL_AT: `${step}` }).run(process.execPath, args).code, null);
    holdsTheWork(repo);
  }
  goesOn(repo);
});

test('an export of version 1 is upgraded as it is imported', () => {
  const repo = team();
  ok(repo.cli('store', 'import', frozen('export.jsonl'), '--replace'));
  ok(repo.cli('store', 'import', frozen('export.jsonl')));
  goesOn(repo);
});

test('"Ship…" tasks in the archive count nowhere either', () => {
  const task = (n) => ({
    id: `T${n}`,
    status: 'done',
    ...(n % 2
      ? { title: 'Work' }
      : { title: `Ship b at ${'a'.repeat(12)}`, description: 'Branch b is reviewed and ready at commit a' }),
  });
  const all = Array.from({ length: 400 }, (_, at) => task(at + 1));
  assert.is(finishedCount(upgradedWork({ tasks: all.slice(300), handoffs: [] }, all.slice(0, 300))), 200);
});

test.run();
