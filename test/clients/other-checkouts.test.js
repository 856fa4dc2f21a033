import { symlinkSync } from 'node:fs';
import { test } from 'uvu';
import { client, denied, passes } from '../support/clients.js';
import { ok } from '../support/sandbox.js';
import { boundWorktree, followRemedies, judged, lines, project, sharedCheckout } from '../support/unsaved.js';

const DISCARDS = ['git reset --hard', 'git checkout .', 'git stash -u', 'git clean -fdx', 'rm src/web/new.js'];

test('in its own worktree, bound or not, an agent discards whatever is there', () => {
  const repo = sharedCheckout();
  ok(repo.as('frontend').cli('claim', 'src/web'));
  for (const own of [boundWorktree(repo, 'backend'), repo.worktree('spare').as('backend')]) {
    own.write({ 'src/api/held.js': 'stray\n', 'src/web/new.js': 'stray\n', '.comunicaterc': 'stray\n' });
    judged(own, undefined, DISCARDS);
  }
});

test('its own worktree gives an agent no way to bring in other hook settings', () => {
  const repo = project();
  ok(repo.commit({ '.claude/settings.json': '{}' }));
  judged(boundWorktree(repo, 'backend'), 'protected-path', ['git restore --source HEAD~ .']);
});

test("in its own worktree an agent may clean away ignored files, but not an ignored copy of a client's hooks", () => {
  const own = boundWorktree(project(), 'backend').write({
    '.gitignore': '.claude\n',
    '.claude/settings.local.json': '{}',
  });
  judged(own, undefined, ['git clean -fdX']);
  judged(own.write({ '.claude/settings.json': '{}' }), 'destroys-work', ['git clean -fdX']);
});

test('an agent with a worktree of its own changes no other checkout', () => {
  const repo = project().write({ 'dist/out.js': '' });
  const own = boundWorktree(repo, 'backend');
  const refusal = denied(client(own).edit(repo.path('src/api/user.js')), 'destroys-work', own.path('src/api/user.js'));
  followRemedies(own, refusal);
  judged(
    own,
    'destroys-work',
    lines`
    sed -i s/a/b/ ../work/src/api/user.js
    cd ../work && git switch -c topic
    git -C ../work stash
    git --work-tree=../work checkout -- .`,
  );
  symlinkSync(repo.path('dist'), own.path('dist'), 'junction');
  judged(own, undefined, ['git -C ../work status', 'cp ../work/lib/a.js src/api', 'rm dist/out.js', 'rm dist']);
  const wandered = client(repo.as('backend').with({ CLAUDE_PROJECT_DIR: own.cwd }));
  denied(wandered.edit('src/api/user.js'), 'destroys-work');
  passes(wandered.edit(own.path('src/api/user.js')));
});

test("another agent's worktree is not edited, nor removed while it holds work", () => {
  const repo = project();
  const [theirs, backend] = [boundWorktree(repo, 'frontend'), repo.as('backend')];
  followRemedies(backend, denied(client(backend).edit(theirs.path('src/api/user.js')), 'destroys-work', '`frontend`'));
  judged(backend, undefined, ['git worktree remove -f ../frontend']);
  theirs.write({ 'notes.txt': 'theirs\n' });
  const removals = ['git worktree remove -f ../frontend', 'git worktree remove --force frontend', 'rm -rf ../front*'];
  judged(backend, 'destroys-work', [...removals, 'git -C ../frontend clean -f']);
});

test('a worktree inside the checkout is safe from the removal of its folder', () => {
  const repo = project();
  ok(repo.git('worktree', 'add', '-q', 'dist/trees/a'));
  ok(repo.in('dist/trees/a').write({ 'src/api/user.js': 'theirs\n' }).cli('bind', 'frontend'));
  judged(repo.as('backend'), 'destroys-work', ['rm -rf dist', 'git clean -ffdx']);
  judged(repo.as('backend'), undefined, ['git clean -fdx']);
});

test("another worktree's stash entry is not popped or dropped", () => {
  const repo = project();
  const [own, theirs] = [boundWorktree(repo, 'backend'), boundWorktree(repo, 'frontend')];
  ok(own.write({ 'src/api/user.js': 'mine\n' }).git('stash'));
  ok(own.git('switch', '-qc', 'next'));
  judged(own, undefined, ['git stash pop']);
  ok(theirs.write({ 'src/web/app.js': 'theirs\n' }).git('stash', 'push', '-m', 'half: done'));
  followRemedies(own, denied(client(own).shell('git stash pop'), 'destroys-work', '`frontend`', "'stash@{1}'"));
  const pair = 'git stash && git pull && git stash pop';
  judged(own, 'destroys-work', ['git stash drop -q 0', 'git stash clear', 'git stash branch b', pair]);
  judged(own, undefined, [
    "git stash pop 'stash@{1}'",
    'git stash drop stash@{1}',
    'git stash apply',
    'git stash list',
  ]);
  judged(own.write({ 'src/api/user.js': 'more\n' }), undefined, [pair]);
  judged(theirs, undefined, ['git stash pop']);
});

test("in a shared checkout, a stash of another agent's files may be put back but not dropped", () => {
  const repo = sharedCheckout();
  ok(repo.git('stash'));
  judged(repo.as('backend'), 'destroys-work', ['git stash drop']);
  judged(repo.as('backend'), undefined, ['git stash pop']);
});

test.run();
