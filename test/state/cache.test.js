// Deleting `comunicate/cache/` changes no decision. Each test deletes it at the moment when a stored fact is needed.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { governed, PG } from '../support/decisions.js';
import { reviewed } from '../support/reviewers.js';
import { ok, refused } from '../support/sandbox.js';
import { FILE, lines, mail, squash, team } from '../support/work.js';

const CACHE = '.git/comunicate/cache';
const edit = (agent, text, file = FILE) => agent.commit({ [file]: lines({ 2: text }) });

/** Fails if there is no cache, since the test would then show nothing. */
const deleteCache = (repo) => rmSync(repo.path(CACHE), { recursive: true });

test('an edit from before a claim can still be committed, and a later one cannot', () => {
  const { repo, a, b } = team();
  ok(edit(a, 'first'));
  a.write({ 'src/api/user.txt': lines({ 2: 'before' }) });
  ok(b.cli('claim', 'src/api/user.txt'));
  deleteCache(repo);
  ok(edit(a, 'before', 'src/api/user.txt'));
  deleteCache(repo);
  refused(edit(a, 'after', 'src/api/user.txt'), 'claimed-by-other');
});

test('the branch that was refused first still waits, and the other side is told only once', () => {
  const { repo, a, b } = team({ config: { conflicts: 'deny' } });
  ok(edit(a, 'a'));
  ok(edit(b, 'b', 'shared/other.txt'));
  refused(edit(b, 'b'), 'conflicts-with-unlanded');
  deleteCache(repo);
  assert.match(ok(edit(a, 'a', 'shared/other.txt')).stderr, 'warning');
  deleteCache(repo);
  refused(edit(b, 'b'), 'conflicts-with-unlanded');
  assert.is(mail(a).length, 1);

  const ours = (folder) => readdirSync(repo.path(folder)).filter((name) => name.startsWith('comunicate'));
  assert.equal(ours('.git').sort(), ['comunicate', 'comunicate-hooks']);
  assert.equal(ours('.git/worktrees/backend').sort(), ['comunicate', 'comunicate-agent']);
});

test('a revert of landed work is noticed, and a commit keeps its receipt', () => {
  const { repo, a } = team();
  ok(edit(a, 'a'));
  deleteCache(repo);
  ok(a.cli('handoff'));
  squash(repo, 'agent/backend');
  const stage = () => repo.json('task', 'show', 'T1').task.stage;
  assert.is(stage(), 'landed');
  ok(repo.git('revert', '--no-edit', 'HEAD'));
  deleteCache(repo);
  assert.is(stage(), 'reverted');
});

test('a decision record still refuses forbidden text', () => {
  const repo = governed();
  const commit = () => repo.as('dev').commit({ 'src/domain/user.js': PG });
  const first = refused(commit(), 'decision-violated');
  deleteCache(repo);
  assert.is(commit().all, first.all);
});

test('a reviewer is asked again, and a finding that blocked nobody can still be waived', () => {
  const { repo, backend, reviewer } = reviewed();
  backend.stage({ 'src/api/a.txt': 'MEH\n' });
  const [finding] = backend.json('review', '--staged').review.documented;
  deleteCache(repo);
  assert.equal(backend.json('review', '--staged').review.documented, [finding]);
  assert.equal([reviewer.calls().length, existsSync(repo.path(CACHE, 'reviews'))], [2, true]);
  deleteCache(repo);
  assert.is(repo.json('review', '--accept', finding.id, '--reason', 'a test word').waiver.finding.id, finding.id);
});

test.run();
