import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { closeSessions, connect, eventually } from '../support/mcp.js';
import { follow, unread } from '../support/person.js';
import { guarded, ok, PROGRAM, refused } from '../support/sandbox.js';

const remediesIn = ({ stderr }) => stderr.split('\n').filter((line) => line.startsWith('    '));
const held = (repo) => repo.json('list-claims').claims.map(({ agentId, path }) => `${agentId} ${path}`);
const staged = (repo) => repo.out('diff', '--cached', '--name-only');

test.after.each(closeSessions);

test('whoever was refused a path is told once when it is free, until another takes it', () => {
  const repo = guarded();
  const [backend, frontend, devops] = ['backend', 'frontend', 'devops'].map((id) => repo.as(id));
  ok(backend.cli('claim', 'a.ts', 'b.ts'));
  refused(frontend.cli('claim', 'a.ts', 'b.ts'), 'claimed-by-other');
  refused(devops.commit({ 'a.ts': 'x' }), 'claimed-by-other');
  assert.equal(unread(frontend), []);
  for (const path of ['a.ts', 'b.ts']) ok(backend.cli('release', path));
  assert.equal(unread(frontend), ['`a.ts`, `b.ts`, which you were refused, are free now.']);
  assert.equal(unread(devops), ['`a.ts`, which you were refused, is free now.']);
  ok(frontend.cli('claim', 'a.ts', 'b.ts'));
  assert.equal([unread(frontend), unread(devops)], [[], []]);
});

test('an agent that waits for mail hears of a claim that expires', async () => {
  const repo = guarded({ hooks: false });
  const [backend, frontend] = await Promise.all(['backend', 'frontend'].map((id) => connect(repo.as(id))));
  await backend.call('claim_file', { filePath: ['a.ts', 'b.ts'] });
  await frontend.refused('claim_file', { filePath: 'b.ts' }, 'claimed-by-other');
  const [file, soon] = ['.comunicate/registry/claims.json', new Date(Date.now() + 3000).toISOString()];
  repo.write({ [file]: repo.read(file).replace(/("expiresAt": ?")[^"]+/g, `$1${soon}`) });
  const { messages } = await frontend.call('wait_for_messages', { timeoutSeconds: 25 });
  assert.match(messages[0].content, '`b.ts`, which you were refused, is free');
});

test('waiters get a path in the order in which they came, and one whose time is up is refused', async () => {
  const repo = guarded({ hooks: false });
  ok(repo.as('backend').cli('claim', 'lib'));
  refused(repo.as('devops').cli('claim', 'lib/a.ts', '--wait', '0.1'), 'claimed-by-other');
  const turns = () => JSON.parse(repo.read('.comunicate/collections/waits.json')).turns.length;
  const ends = [];
  for (const id of ['frontend', 'devops']) {
    const { cwd, env } = repo.as(id);
    ends.push(once(spawn(process.execPath, [PROGRAM, 'claim', 'lib/a.ts', '--wait', '90'], { cwd, env }), 'exit'));
    await eventually(() => turns() === ends.length, `${id} to wait`);
  }
  for (const [holder, next] of [
    ['backend', 'frontend'],
    ['frontend', 'devops'],
  ]) {
    ok(repo.as(holder).cli('release'));
    assert.equal((await ends.shift())[0], 0);
    assert.equal(held(repo), [`${next} lib/a.ts`]);
  }
  assert.equal([turns(), unread(repo.as('devops'))], [0, []]);
});

test("a person's commit to a claimed file tells its holder, once", () => {
  const repo = guarded();
  ok(repo.as('backend').cli('claim', 'lib'));
  ok(repo.commit({ 'lib/a.ts': 'x', 'other.ts': 'x' }));
  const [text, ...more] = unread(repo.as('backend'));
  assert.match(text, 'A person is committing a change to `lib/a.ts` on `main`');
  assert.equal([more, unread(repo.as('frontend'))], [[], []]);
});

test('twenty unclaimed files get one remedy, which claims just those', () => {
  const repo = guarded();
  const backend = repo.as('backend');
  const files = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`lib/${n}.ts`, 'x']));
  const [remedy, ...more] = remediesIn(refused(backend.commit({ ...files, 'src/api/a.ts': 'x' }), 'unclaimed-file'));
  assert.equal(more, []);
  assert.match(remedy, /claim --staged .*leave out/);
  ok(follow(backend.in('src'), remedy));
  assert.is(held(repo).length, 20);
  ok(backend.git('commit', '-qm', 'x'));
  assert.match(ok(backend.cli('claim', '--staged')).stdout, 'No staged file needs a claim');
});

test('after `commit -a` nothing is staged, so the remedy names the files', () => {
  const backend = guarded({ files: { 'a.ts': '', 'b c.ts': '' } }).as('backend');
  backend.write({ 'a.ts': 'x', 'b c.ts': 'x' });
  ok(follow(backend, remediesIn(refused(backend.git('commit', '-qam', 'x'), 'unclaimed-file'))[0]));
  ok(backend.git('commit', '-qam', 'x'));
});

test('leaving out a manifest leaves out its lockfile', () => {
  const repo = guarded({ config: { open: ['**/package-lock.json'] } });
  const backend = repo.as('backend');
  const files = { 'app/package.json': '{}', 'package-lock.json': '{}', 'src/api/a.ts': 'x' };
  for (const rule of ['unclaimed-file', 'claimed-by-other']) {
    ok(follow(backend, remediesIn(refused(backend.commit(files), rule))[0].split('leave it out: ')[1]));
    assert.is(staged(repo), 'src/api/a.ts');
    ok(repo.as('frontend').cli('claim', 'app/package.json'));
  }
});

test('claims in a domain are one notice to its owner, which leaves with the last of them', () => {
  const repo = guarded({ hooks: false });
  const [backend, frontend] = [repo.as('backend'), repo.as('frontend')];
  frontend.write({ 'src/web/a.ts': 'a', 'src/web/b.ts': 'b' });
  for (const name of ['a', 'b']) ok(backend.cli('claim', `src/web/${name}.ts`, '--minutes', '149'));
  assert.equal(unread(frontend), [
    '`backend` claimed `src/web/b.ts` in your domain for 2 hours 29 minutes.\nIt also holds `src/web/a.ts`.',
  ]);
  assert.not.match(ok(frontend.cli('inbox', '--peek')).stdout, /\d{4}-\d\d-\d\dT/);
  ok(backend.cli('release', 'src/web/a.ts'));
  assert.is(unread(frontend).length, 1);
  ok(backend.cli('release'));
  assert.equal(unread(frontend), []);
  assert.is(frontend.json('inbox', '--all').messages.length, 2);
});

test('an owner hears of a claim only where it has unlanded changes', () => {
  const repo = guarded({ remote: true, files: { 'src/web/old.ts': 'old' } });
  const [backend, frontend] = ['backend', 'frontend'].map((id) => {
    const own = repo.worktree(id);
    ok(own.cli('bind', id));
    return own;
  });
  ok(frontend.commit({ 'src/web/committed/a.ts': 'a' }));
  frontend.write({ 'src/web/edited.ts': 'b' });
  backend.write({ 'src/web/old.ts': "the claimant's own edit" });
  ok(backend.cli('claim', 'src/web/old.ts', 'src/web/new.ts'));
  assert.equal(unread(frontend), []);
  ok(backend.cli('claim', 'src/web/committed'));
  ok(backend.cli('claim', 'src/web/edited.ts'));
  assert.equal(unread(frontend), [
    '`backend` claimed `src/web/edited.ts` in your domain for 30 minutes.\nIt also holds `src/web/committed`.',
  ]);
});

test('`claim --staged` takes all that the commit needs or nothing, and waits for a file that is held', () => {
  const repo = guarded();
  const [backend, frontend] = [repo.as('backend'), repo.as('frontend')];
  backend.stage({ 'free.md': 'x', 'held.md': 'x' });
  ok(frontend.cli('claim', 'held.md'));
  for (const more of [[], ['--wait', '0.2']])
    refused(backend.cli('claim', '--staged', ...more), 'claimed-by-other', 'held.md');
  assert.is(repo.json('list-claims').claims.length, 1);
  ok(frontend.cli('release'));
  ok(frontend.cli('claim', 'held.md', '--minutes', '0.05'));
  ok(backend.cli('claim', '--staged', '--wait', '60'));
  ok(backend.git('commit', '-qm', 'x'));
});

test.run();
