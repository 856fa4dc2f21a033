import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { client, denied, passes } from '../support/clients.js';
import { ok } from '../support/sandbox.js';
import { followRemedies, judged, lines, project, sharedCheckout } from '../support/unsaved.js';

test("in a shared checkout, git may not discard another agent's changes", () => {
  judged(
    sharedCheckout().as('backend'),
    'destroys-work',
    lines`
    git restore src/api/held.js
    git restore -SW :/
    git restore 'src/*.js'
    cd src && git checkout -- api
    git checkout .
    git checkout HEAD src/api
    git checkout -f main
    git switch --discard-changes -c topic
    git reset --har
    git stash
    git stash push -u -- src/web
    git clean -fd
    git rm -f 'src/*held.js'
    git checkout-index -fa
    git read-tree --reset -u HEAD
    git diff --name-only | xargs git checkout --
    git restore "$file"
    cd "$somewhere" && git reset --hard`,
  );
});

test('patterns, searches and lists are judged by the files that they give', () => {
  const repo = sharedCheckout().write({ '../fix.diff': '--- a/src/api/held.js\n+++ b/src/api/held.js\n' });
  repo.write({ '../copy/held.js': '' });
  judged(
    repo.as('backend'),
    'destroys-work',
    lines`
    rm src/api/*.js
    rm src/web/new.js
    rm -rf src/{api,x}/h?ld.{js,ts}
    sed -i s/a/b/ src/**/h*.js
    for f in src/api/*; do mv "$f" /tmp; done
    find src -name 'held.*' -delete
    find . -name '*.js' -exec sed -i s/a/b/ {} +
    find src/api -type f | sort | while read f; do rm "$f"; done
    grep -rl theirs src | xargs perl -pi -e s/a/b/
    rm $(git ls-files -m)
    ls src/api/*.js | xargs -I{} sh -c 'rm {}'
    cat list | xargs rm
    rm $(find src -name 'h*' | head -1)
    git diff | git apply -R
    cp -r ../copy/. src/api
    rsync -a --delete ../copy/ src/web
    git apply -R ../fix.diff
    patch -p1 < ../fix.diff
    npx prettier --write 'src/api/*.js'`,
  );
  denied(client(repo.as('backend')).tool('PowerShell', { command: 'Remove-Item src\\api\\*.js' }), 'destroys-work');
  assert.is(repo.read('src/api/held.js'), 'theirs\n');
});

test("what passes in a shared checkout leaves the other agent's work as it was", () => {
  const repo = sharedCheckout();
  const commands = lines`
    git restore src/*.js
    git restore src/api/user.js src/web/app.js
    git add src/api/held.js && git restore --staged . && git reset -q
    git checkout -q -b topic && git checkout -q main
    git clean -nd
    git clean -fdX
    git clean -fdx -e src/web
    cd src/api && git clean -f
    git stash push -u -- src/api/user.js
    git submodule foreach git reset --hard
    rm -f src/api/u*.js *.log
    find . -name '*.pyc' -delete
    find src -name held.js -prune -o -path '*/api/*' -type f -exec rm {} +
    grep -rl mine src | xargs sed -i s/a/b/
    find src -name '*.js' | xargs sed -n p
    find dist | grep out | xargs rm -f
    cd "$(mktemp -d)" && git reset --hard`;
  judged(repo.as('backend'), undefined, commands);
  for (const command of commands.slice(0, -1)) repo.run('sh', ['-c', command]);
  assert.equal([repo.read('src/api/held.js'), repo.read('src/web/new.js')], ['theirs\n', 'theirs\n']);
});

test('a refusal names each owner, and its remedies run and lose nothing', () => {
  const repo = sharedCheckout().write({ 'lib/a.js': 'by a person\n', '.claude/settings.json': '{}' });
  const backend = repo.as('backend');
  const before = repo.out('status', '--porcelain');
  const refusal = denied(
    client(backend).shell('git stash -u'),
    'destroys-work',
    'src/api/held.js (claimed by `frontend`)',
    'src/web/new.js (in the domain of `frontend`)',
    'lib/a.js (outside its domains and not claimed)',
    '.claude/settings.json (protected)',
  );
  assert.not.match(refusal.denial, /user\.js|out\.log/);
  followRemedies(backend, refusal);
  assert.is(repo.out('status', '--porcelain'), before);
  passes(client(backend).shell('git restore lib/a.js'));
});

test('with only its own changes there, an agent discards what it likes', () => {
  const repo = project().write({ 'src/api/user.js': 'mine\n', 'src/api/new.js': '', 'out.log': '' });
  judged(repo.as('backend'), undefined, ['git reset --hard', 'git stash -u', 'git clean -fdx', 'git checkout .']);
  repo.write({ 'src/web/new.js': 'theirs\n' });
  judged(repo.as('backend'), undefined, ['git reset --hard', 'git stash']);
  judged(repo.as('backend'), 'destroys-work', ['git add -A && git stash']);
  judged(repo, undefined, ['git reset --hard']);
});

test('files that another commit would put in place are judged too', () => {
  const repo = project();
  ok(repo.git('switch', '-qc', 'topic'));
  ok(repo.commit({ 'src/web/app.js': 'topic\n', 'src/web/new.js': 'topic\n' }));
  ok(repo.git('switch', '-q', 'main'));
  const backend = repo.as('backend');
  judged(backend, 'unclaimed-file', ['git checkout topic -- src', 'git restore -s topic .']);
  repo.write({ 'src/web/new.js': 'theirs\n' });
  judged(backend, 'destroys-work', ['git reset --hard topic', 'git checkout -f -']);
  ok(repo.git('clean', '-fq'));
  repo.write({ 'src/web/other.js': 'theirs\n' });
  judged(backend, undefined, ['git switch topic', 'git switch -m topic', 'git checkout topic -- src/api']);
  repo.write({ 'src/web/app.js': 'theirs\n' });
  judged(backend, 'destroys-work', ['git switch -m topic']);
});

for (const [operation, target, unstaged] of [
  ['merge', 'topic', undefined],
  ['cherry-pick', 'topic', undefined],
  ['rebase', 'topic', 'destroys-work'],
]) {
  test(`a stopped ${operation} can be aborted, until another agent's changes would go with it`, () => {
    const repo = project();
    ok(repo.git('switch', '-qc', 'topic'));
    ok(repo.commit({ 'lib/a.js': 'topic\n', 'src/web/app.js': 'topic\n' }));
    ok(repo.git('switch', '-q', 'main'));
    ok(repo.commit({ 'lib/a.js': 'main\n', 'lib/b.txt': 'main\n' }));
    assert.is(repo.git(operation, target).code, 1);
    const [backend, abort] = [repo.as('backend'), `git ${operation} --abort`];
    judged(backend, undefined, [abort, 'git checkout --theirs lib/a.js']);
    repo.write({ 'src/web/other.js': 'theirs\n' });
    judged(backend, unstaged, [abort]);
    ok(repo.git('add', 'src/web/other.js'));
    judged(backend, 'destroys-work', [abort]);
  });
}

test.run();
