// store/version-1-work/ is what version 1 stored of a team's work at every stage, with the commits. Never rewrite it.
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as assert from 'uvu/assert';
import { branches, landAs } from './land.js';
import { ok } from './sandbox.js';

export const frozen = (file) => fileURLToPath(new URL(`../store/version-1-work/${file}`, import.meta.url));
export const CONFIG = { open: ['.'], land: { method: 'squash' } };
export const AGENTS = { ann: {}, bob: {}, cy: {}, devops: {} };

/** Gives the repository the commits, the receipts and the base of that time. */
export function addCommits(repo) {
  ok(repo.git('fetch', '-q', frozen('commits.bundle'), 'refs/heads/agent/*:refs/heads/agent/*', 'no-task:no-task'));
  ok(repo.git('-C', '../origin.git', 'fetch', '-qf', frozen('commits.bundle'), 'refs/remotes/origin/main:main'));
  ok(repo.git('fetch', '-q'));
  mkdirSync(repo.path('.git/comunicate/receipts'), { recursive: true });
  for (const line of readFileSync(frozen('receipts.txt'), 'utf8').trim().split('\n'))
    appendFileSync(repo.path('.git/comunicate/receipts', line.slice(0, 2)), `\n${line}`);
}

export function holdsTheWork(repo) {
  const { tasks } = repo.json('task', 'list', '--all');
  const ships = tasks.filter(({ title }) => title.startsWith('Ship '));
  assert.equal(
    ships.map(({ status }) => status),
    ['done', 'done', 'done', 'cancelled', 'done', 'cancelled', 'done', 'done'],
  );
  assert.equal(
    tasks
      .filter((task) => !ships.includes(task))
      .map(({ id, title, status, stage }) => `${id} ${title} ${status} ${stage}`),
    [
      'T1 Landed done landed',
      'T3 Returned in_progress returned',
      'T5 Shipped in_progress shipped',
      'T7 Waiting in_progress handed-off',
      'T10 Withdrawn in_progress working',
      'T12 Stacked in_progress handed-off',
      'T15 Open open undefined',
      'T16 change in_progress handed-off',
    ],
  );
  const { finishedTasks, landing } = repo.json('status');
  assert.equal(
    [finishedTasks, landing.results.map(({ reason, returns }) => [reason, returns]).sort()],
    [
      1,
      [
        [undefined, 0],
        ['merge-conflict', 1],
      ],
    ],
  );
}

/** The work goes on: what waited lands, but not the withdrawn commit under another's handoff. */
export function goesOn(repo) {
  assert.match(repo.cli('task', 'update', 'T9', '--status', 'open').stderr, 'only stood for shipping');
  holdsTheWork(repo);
  const { landed, waiting } = landAs(repo);
  assert.equal([branches(landed), branches(waiting)], [['agent/ann-t7-waiting', 'no-task'], ['agent/cy-t12-stacked']]);
  assert.equal([repo.json('status').finishedTasks, repo.json('task', 'create', 'Next').task.id], [3, 'T17']);
  ok(repo.cli('store', 'export', '../new.jsonl'));
  assert.match(repo.read('../new.jsonl'), /^\{"format":"comunicate-store","version":2,/);
  ok(repo.cli('store', 'import', '../new.jsonl'));
}
