import { mkdirSync, readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, handOff, landAs, landingTeam } from '../support/land.js';
import { ok, repository } from '../support/sandbox.js';

const SETUP = ['sh', '-c', 'mkdir node_modules && cp deps.lock node_modules/ && echo set up >> ../setups'];

test('the setup runs once for each lockfile, and nothing that a check left helps the next', async () => {
  const check = `echo $(cat .env local/key node_modules/deps.lock src/list.txt; ls out stray node_modules/extra 2>/dev/null) >> "$NOTES/seen"
    touch out stray; echo edited > src/list.txt; [ ! -e src/spoil ] || touch node_modules/extra`;
  const { repo, work, land, lines } = landingTeam({
    check,
    config: { worktrees: { setup: SETUP, copy: ['.env'] } },
    files: { 'deps.lock': 'v1\n', '.worktreeinclude': 'local/\n', 'local/.gitignore': 'key\n' },
  });
  repo.write({ '.env': 'env\n', 'local/key': 'key\n', 'local/draft': 'not ignored\n' });
  const setups = [];
  for (const [at, file] of ['src/a', 'src/b', 'deps.lock', 'src/spoil', 'src/c'].entries()) {
    await work('ann', `b${at}`, { [file]: 'v2\n' });
    assert.is(land().code, 0);
    setups.push(repo.read('../setups').split('\n').length - 1);
  }
  assert.equal(setups, [1, 1, 2, 2, 3]);
  assert.equal(
    lines('seen'),
    ['v1', 'v1', 'v2', 'v2', 'v2'].map((lock) => `env key ${lock} one`),
  );
});

test("checks come from the compiled policy, cannot commit or push, and leave the project's git alone", async () => {
  const check = `git config core.bare true; git config core.bare false; git config user.name Check
    ! git commit --no-verify --allow-empty -m x && ! git push ../origin.git HEAD:refs/heads/x && [ -z "$COMUNICATE_TOKEN" ] &&
    [ -z "$(git status -s)" ] && git describe --tags && git diff --name-only origin/main | grep src/a`;
  const { repo, work, land } = landingTeam({ check });
  ok(repo.git('tag', 'v1'));
  await work('ann', 'one', { 'src/a': 'a\n' });
  repo.write({ '.comunicaterc': '{"land": {"checks": [{"command": ["false"]}]}}' });
  const settings = repo.read('.git/config');
  assert.equal([land().code, repo.read('.git/config'), repo.out('ls-remote', 'origin', 'x')], [0, settings, '']);
});

test('a check sees what a fresh clone has, and nothing of the other checkouts', async () => {
  const { repo, devops, work, lines } = landingTeam({
    check:
      'echo "$CI $(git diff --name-only main...HEAD | xargs) $(grep -c "$(printf "\\r")" src/list.txt) $(git status -s)" >> "$NOTES/seen"; env > "$NOTES/env"',
  });
  const outside = repo.path('../venv');
  repo.write({ '../venv/lib/python3.9/site-packages/shop.pth': `${repo.path('src')}\n` });
  const caller = devops.with({
    VIRTUAL_ENV: outside,
    PATH: [repo.path('.venv/bin'), `${outside}/bin`, repo.env.PATH].join(':'),
    PYTHONPATH: `${repo.path('../one/src')}:/opt/lib`,
    CFLAGS: `-I${repo.cwd}/include`,
    OTHER: `${repo.cwd}-notes`,
  });
  await work('ann', 'one', { 'src/a': '\n' });
  landAs(caller);
  await work('ann', 'two', { '.gitattributes': '*.txt text eol=crlf\n' });
  landAs(caller);
  assert.equal(
    lines('seen').map((line) => line.trim()),
    ['true src/a 0', 'true .gitattributes 1'],
  );
  const leads = lines('env').filter((line) =>
    [`${repo.cwd}/`, outside, repo.path('../one')].some((one) => line.includes(one)),
  );
  assert.equal(leads, []);
  for (const kept of ['PYTHONPATH=/opt/lib', `OTHER=${repo.cwd}-notes`]) assert.ok(lines('env').includes(kept), kept);
});

test('a check can read the history of a partial clone', async () => {
  const { repo, work, land, colleague } = landingTeam({ check: 'git log --patch | grep -q "only in the past"' });
  const other = colleague();
  for (const text of ['only in the past\n', 'now\n']) ok(other.commit({ 'src/old': text }));
  ok(other.git('push', '-q'));
  ok(repo.in('../origin.git').git('config', 'uploadpack.allowFilter', 'true'));
  ok(repo.git('config', 'remote.origin.promisor', 'true'));
  ok(repo.git('fetch', '-q', '--filter=blob:none', 'origin'));
  assert.match(repo.out('rev-list', '--objects', '--missing=print', 'origin/main'), '?');
  await work('ann', 'one', { 'src/a': '\n' });
  assert.equal(branches(land().landed), ['one']);
});

test('a check that repairs the files does not make the next one pass', async () => {
  const checks = ['echo good > src/a', '! grep -r BAD src'].map((line) => ({ command: ['sh', '-c', line] }));
  const { work, land } = landingTeam({ land: { checks } });
  await work('ann', 'one', { 'src/a': 'BAD\n' });
  assert.equal(branches(land().returned), ['one']);
});

test('a check may print more than is kept, and the end is what stays', async () => {
  const { work, land } = landingTeam({
    check: '[ ! -e src/a ] || { yes 0123456789 | head -c 40000000; echo; echo last; false; }',
  });
  await work('ann', 'one', { 'src/a': 'a\n' });
  const [{ summary, output, log }] = land().returned;
  assert.equal([summary.endsWith('exit code 1'), output.at(-1)], [true, 'last']);
  assert.ok(readFileSync(log).length <= 32 * 1024 * 1024);
});

test("somebody's folder is never taken for the checkout", async () => {
  const { repo, devops, work, land } = landingTeam();
  await work('ann', 'one', { 'src/a': 'a\n' });
  repo.write({ '../work.land/mine': 'mine\n' });
  assert.match(devops.cli('land').stderr, 'git config comunicate.landCheckout <folder>');
  mkdirSync(repo.path('../other'));
  ok(repo.git('config', 'comunicate.landCheckout', '../other'));
  assert.equal([land().code, repo.read('../work.land/mine'), repo.read('../other/src/a')], [0, 'mine\n', 'a\n']);
});

test('a new submodule is checked out, and lands and ships under submodule.recurse', async () => {
  const { repo, devops, land } = landingTeam({ check: 'grep hello lib/README.md' });
  const library = repository();
  const ann = repo.worktree('one').as('ann');
  ok(ann.git('submodule', '-q', 'add', library.cwd, 'lib'));
  ok(ann.git('commit', '-qm', 'add'));
  await handOff(ann);
  ok(repo.git('config', 'submodule.recurse', 'true'));
  assert.equal(branches(land().landed), ['one']);

  ok(repo.git('pull', '-q'));
  ok(repo.git('submodule', '-q', 'update', '--init'));
  ok(repo.git('switch', '-qc', 'bump'));
  ok(repo.in('lib').git('switch', '-qc', 'bump'));
  ok(repo.in('lib').commit({ more: 'more\n' }));
  ok(repo.git('commit', '-qam', 'bump'));
  await handOff(repo);
  ok(devops.cli('ship', '--no-pr'));
  ok(library.git('cat-file', '-e', repo.out('rev-parse', 'HEAD:lib')));
});

test.run();
