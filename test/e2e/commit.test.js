import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, refused, repository } from '../support/sandbox.js';

const FILES = { 'src/api/user.js': 'api\n', 'src/web/page.js': 'web\n', 'src/api-v2/user.js': 'v2\n' };
const repo = guarded({ files: FILES, config: { open: ['**/yarn.lock'], protected: ['ci'] } });
const backend = repo.as('backend');
const start = repo.out('rev-parse', 'HEAD');

test.before.each(() => {
  ok(repo.git('reset', '-q', '--hard', start));
  ok(repo.git('clean', '-qfd'));
});

const WAYS = {
  'add, then commit': (who, file) => who.commit({ [file]: 'new\n' }),
  '-a': (who, file) => who.write({ [file]: 'new\n' }).git('commit', '-qam', 'x'),
  '<path>': (who, file) => who.write({ [file]: 'new\n' }).git('commit', '-qm', 'x', '--', file),
  '--amend': (who, file) => who.commit({ [file]: 'new\n' }, '--amend'),
  '--no-verify': (who, file) => who.commit({ [file]: 'new\n' }, '--no-verify'),
  '--no-verify -a': (who, file) => who.write({ [file]: 'new\n' }).git('commit', '-qnam', 'x'),
  '--no-verify <path>': (who, file) => who.write({ [file]: 'new\n' }).git('commit', '-qnm', 'x', '--', file),
  'from a subfolder': (who, file) =>
    who
      .write({ [file]: 'new\n' })
      .in('src/api-v2')
      .git('commit', '-qam', 'x'),
  'a deletion': (who, file) => ok(who.git('rm', '-q', file)) && who.git('commit', '-qm', 'x'),
  'a mode change': (who, file) => ok(who.git('update-index', '--chmod=+x', file)) && who.git('commit', '-qm', 'x'),
};

for (const [name, commit] of Object.entries(WAYS)) {
  test(`${name}: refused outside the domain, and silent inside it`, () => {
    refused(commit(backend, 'src/web/page.js'), 'unclaimed-file', 'src/web/page.js');
    assert.is(repo.out('rev-parse', 'HEAD'), start);
    ok(repo.git('reset', '-q', '--hard'));
    assert.is(ok(commit(backend, 'src/api/user.js')).all, '');
    assert.is.not(repo.out('rev-parse', 'HEAD'), start);
  });
}

test('a domain is matched by segment', () => {
  refused(backend.commit({ 'src/api-v2/user.js': 'x' }), 'unclaimed-file', 'src/api-v2/user.js');
});

test('`commit <path>` is not refused for what else is staged', () => {
  backend.stage({ 'src/web/page.js': 'x' }).write({ 'src/api/user.js': 'x' });
  ok(backend.git('commit', '-qm', 'x', 'src/api/user.js'));
  assert.is(repo.out('diff', '--cached', '--name-only'), 'src/web/page.js');
});

test('both sides of a rename count', () => {
  ok(backend.git('mv', 'src/web/page.js', 'src/api/page.js'));
  refused(backend.git('commit', '-qm', 'x'), 'unclaimed-file', 'src/web/page.js');
  ok(repo.git('reset', '-q', '--hard'));
  ok(backend.git('mv', 'src/api/user.js', 'src/web/user.js'));
  refused(backend.git('commit', '-qm', 'x'), 'unclaimed-file', 'src/web/user.js');
});

test('an intent to add is no change', () => {
  ok(backend.write({ 'later.js': 'x' }).git('add', '-N', 'later.js'));
  ok(backend.commit({ 'src/api/a.js': 'x' }));
});

test('open files pass at any depth, and protected ones never do', () => {
  ok(backend.commit({ 'yarn.lock': 'x', 'src/web/yarn.lock': 'x' }));
  const result = backend.commit({ '.comunicaterc': '{"open":["**"]}', 'ci/build.yml': 'x', '.husky/pre-commit': 'x' });
  assert.is(refused(result, 'protected-path').all.match(/\[protected-path\]/g).length, 3);
});

test('a refusal lists 50 violations and then a count', () => {
  const files = Object.fromEntries(Array.from({ length: 53 }, (_, n) => [`lib/${n}.js`, 'x']));
  const { all } = refused(backend.commit(files), 'unclaimed-file', 'cannot commit 53 files', 'and 3 more');
  assert.is(all.match(/\[unclaimed-file\]/g).length, 50);
  assert.not.match(all, /no-verify|hooksPath/);
});

const ODD_NAMES = ['café.js', 'two words.js', 'app/[id]/page.tsx', "it's $HOME `id`.js", '-dash.js'];
if (process.platform !== 'win32') ODD_NAMES.push('line\nbreak.js', 'esc\u001b[31m.js', 'back\\slash.js', ':colon*.js');

test('odd names are refused as text, and each remedy runs as printed from a subfolder', () => {
  const here = backend.in('src/api');
  backend.stage(Object.fromEntries(ODD_NAMES.map((name) => [name, 'x'])));
  const { stderr } = refused(here.git('commit', '-qm', 'x'), 'unclaimed-file', `${ODD_NAMES.length} files`);
  assert.not.ok(stderr.includes('\u001b'));
  const remedies = stderr.split('\n').filter((line) => line.startsWith('    '));
  ok(here.run('sh', ['-ec', remedies.join('\n')]));
  assert.equal(
    repo
      .json('list-claims')
      .claims.map(({ path }) => path)
      .sort(),
    [...ODD_NAMES].sort(),
  );
  ok(here.git('commit', '-qm', 'x'));
  refused(backend.commit({ 'app/i/page.tsx': 'x' }), 'unclaimed-file');
  ok(backend.cli('release'));
});

test('a claim covers a name in either Unicode form', () => {
  ok(backend.cli('claim', 'caf\u00e9'));
  ok(backend.commit({ 'cafe\u0301/menu.js': 'x' }));
  ok(backend.cli('release'));
});

test('a claim made in one worktree decides a commit in another', () => {
  const linked = repo.worktree('linked');
  ok(linked.as('backend').commit({ 'src/api/a.js': '1' }));
  ok(repo.as('frontend').cli('claim', linked.path('src/api/a.js'), '--reason', 'adding pagination'));
  const result = linked.as('backend').commit({ 'src/api/a.js': '2' });
  refused(result, 'claimed-by-other', '`frontend`', 'last seen', 'adding pagination', '30 more minutes');
  refused(linked.as('backend').git('commit', '-qnam', 'x'), 'claimed-by-other');
  assert.match(ok(linked.git('commit', '-qm', 'a person is only warned')).stderr, /warning[\s\S]*\[claimed-by-other\]/);
  ok(repo.as('frontend').cli('release'));
});

test("an aborted commit's pass is no pass for a later one", () => {
  ok(backend.cli('claim', 'lib.js'));
  assert.is(backend.stage({ 'lib.js': 'x' }).git('commit', '-qm', '').code, 1);
  ok(backend.cli('release'));
  refused(backend.git('commit', '-qnm', 'x'), 'unclaimed-file');
});

test('what a later hook stages is judged too', () => {
  const own = guarded({ files: FILES });
  const hook = '.git/wrapping/pre-commit';
  own.write({ [hook]: '#!/bin/sh\n.git/hooks/pre-commit && echo x >slipped.js && git add slipped.js\n' });
  own.write({ '.git/wrapping/prepare-commit-msg': '#!/bin/sh\n.git/hooks/prepare-commit-msg "$@"\n' });
  for (const file of [hook, '.git/wrapping/prepare-commit-msg']) chmodSync(own.path(file), 0o755);
  const agent = own.as('backend').stage({ 'src/api/a.js': 'x' });
  refused(agent.git('-c', 'core.hooksPath=.git/wrapping', 'commit', '-qm', 'x'), 'unclaimed-file', 'slipped.js');
});

for (const format of ['sha1', 'sha256']) {
  test(`the first commit, with ${format}`, () => {
    const fresh = guarded({ files: {}, remote: true, init: [`--object-format=${format}`] });
    refused(fresh.as('backend').commit({ 'a.js': 'x', 'src/api/a.js': 'x' }), 'unclaimed-file', 'a.js');
    ok(fresh.git('reset', '-q', '--', 'a.js'));
    ok(fresh.as('backend').git('commit', '-qm', 'x'));
    ok(fresh.as('devops').git('push', '-q', 'origin', 'main'));
  });
}

test('a submodule move counts, even when settings hide it', () => {
  const library = repository();
  const own = guarded();
  ok(own.git('submodule', 'add', '-q', library.cwd, 'vendor'));
  ok(own.git('config', '-f', '.gitmodules', 'submodule.vendor.ignore', 'all'));
  ok(own.git('commit', '-qam', 'add the submodule'));
  ok(own.in('vendor').commit({ 'b.js': 'x' }));
  const moved = `160000,${own.in('vendor').out('rev-parse', 'HEAD')},vendor`;
  ok(own.git('update-index', '--cacheinfo', moved));
  refused(own.as('backend').git('commit', '-qm', 'x', '--allow-empty'), 'unclaimed-file', 'vendor');
});

test('case folds only when core.ignorecase is set', () => {
  const own = guarded();
  ok(own.git('config', 'core.ignorecase', 'false'));
  refused(own.as('backend').cli('can-edit', 'SRC/API/a.js'), 'unclaimed-file');
  ok(own.git('config', 'core.ignorecase', 'true'));
  ok(own.as('backend').commit({ 'SRC/API/a.js': 'x' }));
  ok(own.as('frontend').cli('claim', 'Src/Api/B.js'));
  refused(own.as('backend').commit({ 'SRC/API/b.js': 'x' }), 'claimed-by-other');
});

test('a path that leaves the repository is a usage error, through a link too', () => {
  symlinkSync(repo.path('..'), repo.path('src/api/out'), 'junction');
  for (const typed of ['../x', 'src/api/out/x', 'src/api/out', repo.path('../home/x'), 'C:\\other\\x', '.']) {
    assert.is(backend.cli('can-edit', typed).code, 2, typed);
  }
  rmSync(repo.path('src/api/out'));
  ok(backend.cli('can-edit', '.\\src\\api\\new.js', 'src/api/', './src/web/../api/x', repo.path('src/api/y')));
  refused(backend.cli('can-edit', '.git/hooks/pre-commit'), 'protected-path');
  refused(backend.cli('claim', '.comunicate/registry/claims.json'), 'protected-path');
});

test("a role's block list holds in the hook", () => {
  const own = guarded({ config: { roles: { qa: { block: ['git commit'] } } }, agents: { qa: { domains: ['test'] } } });
  refused(own.as('qa').commit({ 'test/a.js': 'x' }), 'operation-not-allowed', 'git commit');
});

test.run();
