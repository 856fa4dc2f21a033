import { appendFileSync, chmodSync, existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { allowedCommit, assertGuards, hookState, log, logged, prepared, script } from '../support/hooks.js';
import { ok, PROJECT, refused } from '../support/sandbox.js';

const NO_LOOP = '[ "$(wc -l < "$HOME/log")" -lt 5 ] || exit 9';
const withLinks = process.platform === 'win32' ? test.skip : test;

test('a hook that was there gets its arguments and stdin, and comes back byte for byte', () => {
  const repo = prepared();
  script(repo, '.git/hooks/pre-push', `${log('"$#" "$1" "$2"')}\ncat >> "$HOME/log"`);
  script(repo, '.git/hooks/prepare-commit-msg', `${log('"$2"')}\necho Signed >> "$1"`);
  script(repo, '.git/hooks/commit-msg', log('untouched'));
  appendFileSync(repo.path('.git/hooks/pre-push'), Buffer.from('# caf\xe9\r\n', 'latin1'));
  const before = hookState(repo);
  assert.equal(repo.json('install-hooks').kept, ['prepare-commit-msg', 'pre-push']);
  const installed = hookState(repo);
  ok(repo.cli('install-hooks'));
  assert.equal(hookState(repo), installed);

  const [old, zeros] = [repo.out('rev-parse', 'HEAD'), '0'.repeat(40)];
  ok(allowedCommit(repo));
  assert.equal(logged(repo), ['message', 'untouched']);
  assert.match(repo.out('log', '-1', '--format=%B'), 'Signed');
  const head = repo.out('rev-parse', 'HEAD');
  const called = `2 origin ${repo.path('../origin.git')}`;
  ok(repo.git('push', 'origin', 'main', 'main:side'));
  assert.equal(logged(repo), [
    called,
    `refs/heads/main ${head} refs/heads/main ${old}`,
    `refs/heads/main ${head} refs/heads/side ${zeros}`,
  ]);
  ok(repo.git('push', 'origin', 'main'));
  assert.equal(logged(repo), [called], 'a push with no refs gives no line');
  refused(repo.as('backend').git('push', 'origin', 'main:other'), 'push-not-allowed');
  assert.equal(logged(repo), [], 'a refused push does not get as far as the hook');

  assert.equal(repo.json('uninstall-hooks').restored, ['prepare-commit-msg', 'pre-push']);
  assert.equal(hookState(repo), before);
});

test('a hook that fails still stops git, and one that was switched off stays off', () => {
  const repo = prepared();
  script(repo, '.git/hooks/pre-commit', 'echo lint failed; exit 7');
  repo.write({ '.git/hooks/pre-push': 'exit 1\n' });
  ok(repo.cli('install-hooks'));
  const commit = allowedCommit(repo);
  assert.is.not(commit.code, 0);
  assert.match(commit.all, 'lint failed');
  ok(repo.git('push', 'origin', 'main:side'));
});

test('what an earlier pre-commit hook stages is judged', () => {
  const repo = prepared();
  script(repo, '.git/hooks/pre-commit', 'echo x > generated.txt; git add generated.txt');
  ok(repo.cli('install-hooks'));
  refused(allowedCommit(repo), 'unclaimed-file', 'generated.txt');
});

withLinks('hooks that go by their name and their neighbours work as before', () => {
  const repo = prepared();
  script(repo, 'tools/linked', log('linked'));
  script(repo, '.git/hooks/pre-commit', 'for part in "$0.d"/*; do "$part"; done; echo x >> "$(dirname "$0")/state"');
  script(repo, '.git/hooks/pre-commit.d/one', log('one'));
  script(repo, '.git/hooks/commit-msg.d/two', log('two'));
  symlinkSync('pre-commit', repo.path('.git/hooks/commit-msg'));
  symlinkSync('../../tools/linked', repo.path('.git/hooks/post-commit'));
  const before = hookState(repo);
  ok(repo.cli('install-hooks'));
  ok(allowedCommit(repo));
  assert.equal(logged(repo), ['one', 'two', 'linked']);
  ok(repo.cli('uninstall-hooks'));
  const after = hookState(repo);
  assert.match(after.hooks.state, 'x\nx\n');
  delete after.hooks.state;
  assert.equal(after, before);
});

test('a hook written over ours is chained by the next install, and the older one is saved', () => {
  const repo = prepared();
  script(repo, '.git/hooks/pre-commit', log('older'));
  ok(repo.cli('install-hooks'));
  script(repo, '.git/hooks/pre-commit', log('newer'));
  assert.match(ok(repo.cli('install-hooks')).stderr, 'pre-commit.set-aside-1');
  assert.match(repo.read('.git/hooks/pre-commit.set-aside-1'), 'older');
  assertGuards(repo);
  assert.equal([...new Set(logged(repo))], ['newer']);
  script(repo, '.git/hooks/pre-commit', log('newest'));
  ok(repo.cli('uninstall-hooks'));
  assert.match(repo.read('.git/hooks/pre-commit'), 'newest');
  assert.match(repo.read('.git/hooks/pre-commit.set-aside-2'), 'newer');
  assert.not(existsSync(repo.path('.git/hooks-before-comunicate')));
});

test('a tool that moves our hook aside and calls it makes no loop', () => {
  const repo = prepared();
  ok(repo.cli('install-hooks'));
  mkdirSync(repo.path('.git/hooks/moved'));
  renameSync(repo.path('.git/hooks/pre-push'), repo.path('.git/hooks/moved/pre-push'));
  script(repo, '.git/hooks/pre-push', `${log('tool')}\n${NO_LOOP}\n"$(dirname "$0")/moved/pre-push" "$@"`);
  for (const command of ['whoami', 'install-hooks']) {
    ok(repo.cli(command));
    refused(repo.as('backend').git('push', 'origin', 'main:side'), 'push-not-allowed');
    logged(repo);
    ok(repo.git('push', 'origin', 'main'));
    assert.equal(logged(repo), ['tool']);
  }
  ok(repo.cli('uninstall-hooks'));
  ok(repo.as('backend').git('push', 'origin', 'main:side'));
});

withLinks('a hook that is an absolute link to another runs that one, once', () => {
  const repo = prepared();
  script(repo, '.git/hooks/pre-commit', log('shared'));
  symlinkSync(repo.path('.git/hooks/pre-commit'), repo.path('.git/hooks/post-commit'));
  ok(repo.cli('install-hooks'));
  ok(allowedCommit(repo));
  assert.equal(logged(repo), ['shared', 'shared']);
});

withLinks("the manual's way of removing the hooks without the program works", () => {
  const repo = prepared();
  script(repo, '.git/hooks/pre-commit', log('mine'));
  const { hooks, config } = hookState(repo);
  ok(repo.cli('install-hooks'));
  const manual = readFileSync(path.join(PROJECT, 'docs', 'troubleshooting.md'), 'utf8');
  ok(repo.run('sh', ['-ec', /```sh\n(git config --unset-all[^`]*)```/.exec(manual)[1]]));
  assert.equal([hookState(repo).hooks, hookState(repo).config], [hooks, config]);
});

test('lines appended to our hook are reported and saved', () => {
  const repo = prepared();
  ok(repo.cli('install-hooks'));
  appendFileSync(repo.path('.git/hooks/pre-commit'), 'npm test\n');
  assert.match(ok(repo.cli('doctor')).stdout, 'are never run');
  ok(repo.cli('install-hooks'));
  assert.match(repo.read('.git/hooks/pre-commit.set-aside-1'), 'npm test');
});

withLinks('a hook without its executable bit is mended', () => {
  const repo = prepared();
  ok(repo.cli('install-hooks'));
  chmodSync(repo.path('.git/hooks/pre-push'), 0o644);
  assert.match(repo.cli('doctor').stdout, /in pre-push: .* is not executable/);
  ok(repo.cli('doctor', '--fix'));
  assertGuards(repo);
});

test.run();
