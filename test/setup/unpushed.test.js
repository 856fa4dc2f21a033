// The commit of `setup` reaches agents' branches and the base, though nobody pushes it.
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ok, repository } from '../support/sandbox.js';

const FILES = { 'src/api/a.js': '', 'src/web/a.js': '' };

function work(repo, id) {
  const script = `comunicate start "Change ${id}" && test -f .claude/settings.json && echo 1 >> src/${id}/a.js && git commit -qam ${id} && comunicate handoff`;
  return ok(repo.cli('run', id, '--worktree', '--', 'sh', '-c', script));
}

test('it lands with the first work, and the person then only moves forward', () => {
  const repo = repository({ files: FILES, remote: true });
  ok(repo.cli('setup', '--yes', '--client', 'claude'));
  for (const id of ['api', 'web']) assert.not.match(work(repo, id).all, /lacks|not handed off/);
  assert.is(repo.json('land').landed.length, 2);
  ok(repo.git('pull', '-q', '--ff-only'));
  assert.equal([repo.read('src/api/a.js'), repo.read('src/web/a.js')], ['1\n', '1\n']);
});

test("it is copied onto a base that has moved, without the person's other commits", () => {
  const repo = repository({ files: { ...FILES, '.comunicaterc': 'land: { method: squash }\n' }, remote: true });
  ok(repo.git('switch', '-qc', 'mine'));
  ok(repo.commit({ 'private.txt': 'not yet\n' }));
  ok(repo.cli('setup', '--yes', '--client', 'claude'));
  for (const id of ['api', 'web']) work(repo, id);
  assert.is(repo.json('land').landed.length, 2);
  const landed = repo.out('ls-tree', '-r', '--name-only', 'origin/main');
  assert.match(landed, '.claude/settings.json');
  assert.not.match(landed, 'private.txt');
  work(repo, 'api');
  assert.is(repo.in('../work-api').out('rev-list', '--count', 'origin/main..'), '1');
  assert.not.ok(existsSync(repo.path('../work-api/private.txt')));
});

test("a later commit of `setup` that holds only lefthook's step reaches new worktrees too", () => {
  const repo = repository({ files: FILES, remote: true });
  ok(repo.cli('setup', '--yes', '--client', 'claude'));
  ok(repo.commit({ 'lefthook.yml': 'colors: false\n' }));
  ok(repo.git('push'));
  assert.equal(repo.json('setup', '--yes').committed, ['lefthook.yml']);
  ok(repo.cli('run', 'api', '--worktree', '--', 'grep', 'lefthook-rc', 'lefthook.yml'));
});

test.run();
