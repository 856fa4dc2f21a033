// Commands that look like a way around the hooks and are none, each beside its twin that is one.
import { symlinkSync } from 'node:fs';
import { test } from 'uvu';
import { client, denied, passes } from '../support/clients.js';
import { ok } from '../support/sandbox.js';
import { boundWorktree, judged, lines, project, sharedCheckout } from '../support/unsaved.js';

test("leaving out the user's git config is no bypass, and naming other hooks in its place is", () => {
  const repo = project().write({ '../plain': '[user]\nname = A\n', '../hooked': '[core]\nhooksPath = /x\n' });
  judged(repo.as('backend'), undefined, [
    'GIT_CONFIG_GLOBAL=/dev/null npm test',
    'export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1; git commit -m x',
    'GIT_CONFIG_GLOBAL=$(mktemp) make check',
    `GIT_CONFIG_SYSTEM=${repo.path('../plain')} git commit -m x`,
    'HUSKY=0 npm test',
  ]);
  judged(repo.as('backend'), 'hook-bypass', [
    `GIT_CONFIG_GLOBAL=${repo.path('../hooked')} npm test`,
    `cp ../hooked ../plain; GIT_CONFIG_GLOBAL=${repo.path('../plain')} git commit -m x`,
    `export GIT_CONFIG_GLOBAL=${repo.path('../plain')}`,
    'GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0= GIT_CONFIG_NOSYSTEM=1 npm test',
  ]);
});

test("an unrelated repository's hooks are not ours to guard", () => {
  const repo = project();
  ok(repo.git('init', '-q', '../fixture'));
  repo.worktree('linked');
  judged(
    repo.as('backend'),
    undefined,
    lines`
    git -C ../fixture commit --no-verify -m x
    cd ../fixture && git config core.hooksPath .hooks && HUSKY=0 env -i git commit -m x
    git init tmp/new && cd tmp/new && git commit -n -m x && git reset --hard
    cd "$(mktemp -d)" && git init && git commit --no-verify -m x`,
  );
  judged(repo.as('backend'), 'hook-bypass', [
    ...lines`
    git -C ../linked commit --no-verify
    git -C ../fixture --git-dir=../work/.git commit --no-verify
    (cd ../fixture); git commit --no-verify
    cd ../missing; git commit --no-verify
    git init && git commit --no-verify
    git init .. && git commit --no-verify
    git -C ../fixture config --global core.hooksPath /x`,
    `git -C ${project().cwd} commit --no-verify`,
  ]);
});

test('a claim counts for the commands after it, if it could be granted', () => {
  const backend = sharedCheckout().as('backend');
  judged(backend, undefined, [
    'comunicate claim lib/a.js --reason "a fix" && sed -i s/a/b/ lib/a.js',
    'cd lib && npx comunicate claim --minutes 5 . && rm *.js',
  ]);
  judged(backend, 'unclaimed-file', [
    'sed -i s/a/b/ lib/a.js && comunicate claim lib/a.js',
    'comunicate claim lib/b.txt --reason lib/a.js && sed -i s/a/b/ lib/a.js',
  ]);
  judged(backend, 'claimed-by-other', ['comunicate claim src/api/held.js; rm src/api/held.js']);
  judged(backend, 'protected-path', ['comunicate claim .comunicaterc; rm .comunicaterc']);
});

test("everyday files in git's folder may be changed, and the rest may not", () => {
  const repo = project().write({ '.git/modules/libs/old/HEAD': '' });
  const backend = repo.as('backend');
  judged(backend, undefined, [
    'echo notes >> .git/info/exclude',
    'echo Fix > .git/COMMIT_MSG && git commit -F .git/COMMIT_MSG && rm .git/COMMIT_MSG',
    'rm -rf .git/modules/libs/old',
  ]);
  passes(client(backend).edit('.git/pr-body.md'));
  judged(boundWorktree(repo, 'backend'), undefined, ['echo Fix > "$(git rev-parse --git-dir)/MERGE_MSG"']);
  symlinkSync(repo.path('.git/hooks'), repo.path('.git/notes.txt'), 'junction');
  judged(backend, 'hook-bypass', ['rm .git/hooks/commit-msg', 'rm -r .git/modules/a/hooks']);
  judged(backend, 'protected-path', [
    'echo > .git/HEAD',
    'rm .git/notes.txt/pre-push',
    'echo > .git/info/attributes',
    'rm -r .git/modules',
  ]);
  denied(client(backend).shell('rm .git/index.lock'), 'protected-path', 'doctor --fix');
});

test.run();
