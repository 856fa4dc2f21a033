// A project under the real git-crypt, which looks for its keys in each checkout's own git dir.
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { branches, landingTeam } from '../support/land.js';
import { ok } from '../support/sandbox.js';

test('an agent works on an encrypted file, it lands encrypted, and the keys outlast the checkouts', () => {
  const { repo, land, inBase } = landingTeam({
    check: 'grep second src/secret && touch src/secret && git diff --quiet',
  });
  ok(repo.run('git-crypt', ['init']));
  ok(repo.commit({ '.gitattributes': 'secret filter=git-crypt diff=git-crypt\n', 'src/secret': 'first\n' }));
  ok(repo.git('push', '-q'));
  const script =
    'cat src/secret; comunicate start One >&2; echo second >> src/secret; git commit -qam More; comunicate handoff >&2';
  assert.is(ok(repo.cli('run', 'ann', '--worktree', '--', 'sh', '-ec', script)).stdout, 'first\n');
  assert.equal(branches(land().landed), ['agent/ann-t1-one']);
  assert.match(inBase('src/secret'), /^\0GITCRYPT/);

  assert.equal(repo.json('remove-agent', 'ann').worktrees, [{ path: repo.path('../work-ann') }]);
  ok(repo.cli('uninstall'));
  assert.ok(existsSync(repo.path('.git/git-crypt/keys/default')));
});

test.run();
