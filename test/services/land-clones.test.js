import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, landAs, mail } from '../support/land.js';
import { guardedOn, startPostgres, twoClones } from '../support/postgres.js';
import { emptyFolder, ok, PROGRAM, scratchFolder } from '../support/sandbox.js';

const server = await startPostgres();

async function work(shell, branch, files) {
  ok(shell.git('switch', '-q', '--no-track', '-c', branch, 'origin/main'));
  ok(shell.commit(files));
  return handOff(shell);
}

test('two branches of one name both stay, and two clones that land at once land each once', async () => {
  // Each clone's first check waits for the other's, so both push on the same base.
  const meeting = scratchFolder();
  const wait = `touch "${meeting}/$PPID"; until [ $(ls "${meeting}" | wc -l) = 2 ]; do sleep 0.05; done`;
  const [one, two] = twoClones(server, {
    config: { land: { method: 'squash', checks: [{ command: ['sh', '-c', wait] }] } },
  });
  const [backend, frontend] = [one.as('backend'), two.as('frontend')];
  await work(backend, 'feature', { 'src/api/a': 'a\n' });
  await work(frontend, 'feature', { 'src/web/b': 'b\n' });
  assert.match(one.cli('ship', 'feature').stderr, 'name one: `backend:feature`, `frontend:feature`');

  const landers = [one, two].map((clone) =>
    spawn(process.execPath, [PROGRAM, 'land'], { cwd: clone.cwd, env: clone.as('devops').env }),
  );
  assert.equal(await Promise.all(landers.map(async (lander) => (await once(lander, 'close'))[0])), [0, 0]);
  const origin = one.in('../origin.git');
  assert.equal(
    [origin.out('rev-list', '--count', 'main'), origin.out('show', 'main:src/api/a', 'main:src/web/b')],
    ['3', 'a\nb'],
  );
  assert.equal([(await mail(backend)).length, (await mail(frontend)).length, one.json('status').tasks], [1, 1, []]);
});

test('a task that comes back from another clone does not go on from its stale branch', async () => {
  const [one, two] = twoClones(server, { config: { open: ['src'] } });
  const [backend, frontend] = [one.as('backend'), two.as('frontend')];
  const passTo = (id) => {
    ok(one.cli('task', 'return', 'T1', '--note', 'more'));
    ok(one.cli('task', 'update', 'T1', '--assignee', id));
  };
  for (const [shell, task, next] of [
    [backend, 'Shared', 'frontend'],
    [frontend, 'T1', 'backend'],
  ]) {
    ok(shell.cli('start', task));
    ok(shell.commit({ [`src/for-${next}`]: 'x\n' }));
    await handOff(shell);
    passTo(next);
  }
  const { code, stderr } = backend.cli('start', 'T1');
  assert.equal([code, stderr.includes('from another clone')], [2, true], stderr);
  ok(backend.run('sh', ['-c', /`(git branch -m .*)`/.exec(stderr)[1]]));
  ok(backend.cli('start', 'T1'));
  assert.is(one.read('src/for-backend'), 'x\n');
});

test('a clone of depth 1 ships and lands work that forked earlier', async () => {
  const one = guardedOn(server);
  await work(one.as('backend'), 'shipped', { 'src/api/a': 'a\n' });
  await work(one.as('backend'), 'landed', { 'src/api/b': 'b\n' });
  ok(one.git('switch', '-q', 'main'));
  ok(one.commit({ 'README.md': 'later\n' }));
  ok(one.git('push', '-q'));
  for (const command of [['ship', 'shipped', '--no-pr'], ['land']]) {
    const shallow = emptyFolder().with({ COMUNICATE_DATABASE_URL: one.env.COMUNICATE_DATABASE_URL });
    ok(shallow.git('clone', '-q', '--depth=1', `file://${one.path('../origin.git')}`, '.'));
    ok(shallow.cli('install-hooks'));
    ok(shallow.with({ COMUNICATE_TOKEN: one.tokens.devops }).cli(...command));
  }
  assert.is(one.in('../origin.git').out('show', 'shipped:src/api/a', 'main:src/api/b'), 'a\nb');
});

test('Git LFS content goes with a handoff to the clone that ships or lands it, or nothing is pushed', async () => {
  const checks = [{ command: ['grep', 'landed', 'src/api/landed.bin'] }];
  const files = { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' };
  const [one, two] = twoClones(server, { files, config: { land: { checks } } });
  for (const clone of [one, two]) ok(clone.git('lfs', 'install', '--skip-repo'));
  for (const name of ['shipped', 'landed'])
    await work(one.as('backend'), name, { [`src/api/${name}.bin`]: `${name}\n` });
  ok(two.as('devops').cli('ship', 'shipped', '--no-pr'));
  assert.equal(branches(landAs(two.as('devops')).landed), ['landed']);
  for (const [branch, name] of Object.entries({ shipped: 'shipped', main: 'landed' })) {
    ok(two.git('clone', '-q', '-b', branch, one.path('../origin.git'), `../${name}`));
    assert.is(two.read(`../${name}/src/api/${name}.bin`), `${name}\n`);
  }

  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 5\n`;
  await work(one.as('backend'), 'lost', { 'src/api/lost.bin': pointer });
  assert.match(two.as('devops').cli('ship', 'lost', '--no-pr').stderr, "in its author's clone");
  assert.is(two.out('ls-remote', 'origin', 'lost'), '');
});

test.run();
