// Landed work is not undone by accident: not by a resolution, a submodule left behind, or a `sync` that fails.
import { chmodSync, existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { deskTeam, text } from '../support/own-work.js';
import { ok, PROGRAM, refused, repository } from '../support/sandbox.js';

const remedyIn = ({ all }) => /^ {4}(git .*)/m.exec(all)[1];

async function conflicting(file = 'src/text', wrap = (lines) => lines) {
  const team = deskTeam({ files: { [file]: wrap(text()), 'src/other': text() } });
  const bob = await team.begin('bob', 'B', { [file]: wrap(text({ 6: 'bob' })), 'src/other': text({ 2: 'bob' }) });
  await team.finish(
    await team.begin('ann', 'A', {
      [file]: wrap(text({ 6: 'ann', 30: 'landed' })),
      'src/other': text({ 40: 'landed' }),
    }),
  );
  return { ...team, bob };
}

const WAYS = {
  sync: { begin: (bob) => bob.cli('sync'), mine: '--theirs', goOn: ['rebase', '--continue'] },
  merge: { begin: (bob) => bob.git('merge', 'origin/main'), mine: '--ours', goOn: ['commit', '--no-edit'] },
};

for (const [name, { begin, mine, goOn }] of Object.entries(WAYS)) {
  test(`taking one's whole file at a conflict is refused, and the remedy brings the conflict back (${name})`, async () => {
    const { bob, finish, inBase } = await conflicting();
    begin(bob);
    ok(bob.git('checkout', mine, 'src/text'));
    ok(bob.git('add', 'src/text'));
    ok(bob.run('sh', ['-c', remedyIn(refused(bob.git(...goOn), 'undoes-landed', 'src/text'))]));
    assert.match(bob.read('src/text'), /^<{7}.*^landed$/ms);

    bob.stage({ 'src/text': text({ 6: 'bob', 30: 'landed' }), 'src/other': text({ 2: 'bob' }) });
    ok(bob.run('sh', ['-c', remedyIn(refused(bob.git(...goOn), 'undoes-landed', 'src/other'))]));
    ok(bob.git(...goOn));
    ok(bob.commit({ 'src/other': text({ 2: 'bob' }) }));
    await finish(bob);
    assert.equal([inBase('src/text'), inBase('src/other')], [text({ 6: 'bob', 30: 'landed' }), text({ 2: 'bob' })]);
  });
}

test('squashing by a reset to a newer base does not undo what the base gained', async () => {
  const { begin, finish, inBase } = deskTeam();
  const bob = await begin('bob', 'B', { 'src/text': text({ 2: 'bob' }) });
  await finish(await begin('ann', 'A', { 'src/text': text({ 30: 'landed' }), 'src/a': 'a\n' }));
  ok(bob.git('reset', '-q', '--soft', 'origin/main'));
  const { all } = refused(bob.git('commit', '-qm', 'Squashed'), 'undoes-landed', 'src/a', 'src/text');
  for (const [, remedy] of all.matchAll(/^ {4}(git .*)/gm)) ok(bob.run('sh', ['-c', remedy]));
  ok(bob.git('commit', '-qm', 'Squashed'));
  await finish(bob);
  assert.equal([inBase('src/a'), inBase('src/text')], ['a\n', text({ 2: 'bob', 30: 'landed' })]);
});

test('a resolution may take either side of the conflict, and move or edit a landed line', async () => {
  const { bob } = await conflicting();
  const start = bob.out('rev-parse', 'HEAD');
  for (const resolved of [
    text({ 6: 'ann', 30: 'landed' }),
    text({ 6: 'both', 30: 'edited' }),
    `landed\n${text({ 6: 'bob' }).replace('line 30\n', '')}`,
  ]) {
    bob.cli('sync');
    ok(bob.stage({ 'src/text': resolved }).git('rebase', '--continue'));
    ok(bob.git('reset', '-q', '--hard', start));
  }
});

test("a real conflict in a document's block of code is refused, and an example passes", async () => {
  const fenced = (lines) => `# Use\n\n\`\`\`\n${lines}\`\`\`\n`;
  const { bob, finish } = await conflicting('src/use.md', fenced);
  const start = bob.out('rev-parse', 'HEAD');
  bob.cli('sync');
  ok(bob.git('add', '-A'));
  ok(bob.git('rebase', '--continue'));
  refused(bob.cli('handoff'), 'review-failed', 'conflict-marker');

  ok(bob.git('reset', '-q', '--hard', start));
  bob.git('merge', 'origin/main');
  refused(bob.git('commit', '-qam', 'Merge'), 'merge-conflict', 'src/use.md');
  const example = fenced('<<<<<<< HEAD\nyours\n=======\ntheirs\n>>>>>>> 1a2b3c4 (Their commit)\n');
  ok(bob.commit({ 'src/use.md': fenced(text({ 6: 'both', 30: 'landed' })) + example }));
  assert.is((await finish(bob)).landed.length, 1);
});

test('after `merge -s ours` the remedy brings the conflict, too', async () => {
  const { bob } = await conflicting();
  ok(bob.git('fetch', '-q'));
  const { all } = refused(bob.git('merge', '-s', 'ours', '--no-edit', 'origin/main'), 'undoes-landed');
  for (const line of all.match(/(?<=^ {4})git .*/gm)) ok(bob.run('sh', ['-c', line]));
  assert.match(bob.read('src/text'), /<<<<[\s\S]*landed/);
});

test('sync and start move a submodule that the base has moved, so that `commit -a` leaves it there', async () => {
  const { repo, begin, finish, asColleague } = deskTeam();
  const library = repository();
  asColleague(`git submodule -q add '${library.cwd}' lib; git commit -qm Add`);
  const ann = await begin('ann', 'A', { 'src/a': 'a\n' });
  ok(ann.git('submodule', '-q', 'update', '--init'));
  const bump = () => {
    ok(library.git('commit', '-q', '--allow-empty', '-m', 'More'));
    asColleague('git -C lib pull -q; git commit -qam Bump');
    return library.out('rev-parse', 'HEAD');
  };
  const bumped = bump();
  ok(ann.cli('sync'));
  ok(ann.write({ 'src/a': 'more\n' }).git('commit', '-qam', 'More'));
  await finish(ann);
  assert.is(repo.out('rev-parse', 'origin/main:lib'), bumped);
  const again = bump();
  await begin('ann', 'B');
  assert.equal([ann.out('-C', 'lib', 'rev-parse', 'HEAD'), ann.out('status', '-s')], [again, '']);

  const last = bump();
  ok(ann.git('pull', '-q', '--no-recurse-submodules', 'origin', 'main'));
  const commitAll = () => ann.write({ 'src/a': 'last\n' }).git('commit', '-qam', 'Last');
  ok(ann.run('sh', ['-c', remedyIn(refused(commitAll(), 'undoes-landed', 'lib'))]));
  ok(commitAll());
  assert.is(ann.out('rev-parse', 'HEAD:lib'), last);
  ok(ann.git('-C', 'lib', 'checkout', '-q', 'HEAD~'));
  ok(ann.cli('sync'));
  assert.is(ann.out('status', '-s'), '');
  ok(ann.git('-C', 'lib', 'checkout', '-q', 'HEAD~'));
  ok(ann.git('commit', '-qam', 'Back, on purpose'));
});

async function withUnsavedEdits() {
  const big = (changes) => text(changes) + 'padding\n'.repeat(40_000);
  const team = deskTeam({ files: { 'src/big': big(), 'src/gone': 'x\n' } });
  const ann = await team.begin('ann', 'A', { 'src/a': 'a\n' });
  team.asColleague(
    `sed -i 's/^line 2$/base/' src/big src/text; git rm -q src/gone; echo n > src/added; git add -A; git commit -qm Base`,
  );
  ann
    .stage({ 'src/text': text({ 30: 'staged' }) })
    .write({ 'src/big': big({ 50: 'unsaved' }), 'src/text': text({ 30: 'staged', 50: 'unsaved' }) });
  const isSynced = () => {
    assert.equal(
      [ann.read('src/big') === big({ 2: 'base', 50: 'unsaved' }), ann.read('src/text')],
      [true, text({ 2: 'base', 30: 'staged', 50: 'unsaved' })],
    );
    assert.equal(
      [ann.git('status', '-s').stdout, existsSync(ann.path('src/gone'))],
      [' M src/big\nMM src/text\n', false],
    );
  };
  return { ann, isSynced };
}

/** The agent's shell, with a `git` that runs a line of shell in place of each call whose arguments match. */
function withGit(ann, pattern, instead) {
  const real = ok(ann.run('sh', ['-c', 'command -v git'])).stdout.trim();
  ann.write({
    '../bin/git': `#!/bin/sh\ngit='${real}'\ncase "$*" in ${pattern}) ${instead} ;; *) exec "$git" "$@" ;; esac\n`,
  });
  chmodSync(ann.path('../bin/git'), 0o755);
  return ann.with({ PATH: `${ann.path('../bin')}:${ann.env.PATH}` });
}

test('a sync that cannot write its files loses no edit, and its retry completes it', async () => {
  const full = `trap '' XFSZ; ulimit -f 100; exec "$git" "$@"`;
  for (const pattern of ['read-tree\\ -m*', 'read-tree\\ -m*|checkout-index*']) {
    const { ann, isSynced } = await withUnsavedEdits();
    const before = [ann.out('status', '-s'), ann.read('src/big')];
    assert.is(withGit(ann, pattern, full).cli('sync').code, 3);
    if (pattern.includes('|')) assert.match(ann.git('commit', '-qam', 'Half').stderr, 'a `sync` was cut short');
    else assert.ok(ann.out('status', '-s') === before[0] && ann.read('src/big') === before[1]);
    ok(ann.cli('sync'));
    isSynced();
  }
});

test('a sync that is killed at any step is completed by the next', async () => {
  const kill = 'kill -9 $PPID';
  for (const [pattern, instead] of [
    ['update-index\\ -q*', kill],
    ['read-tree\\ -m*', `(ulimit -f 100; exec "$git" "$@"); ${kill}`],
    ['update-ref\\ -m*', kill],
    ['update-ref\\ -m*', `"$git" "$@"; ${kill}`],
  ]) {
    const { ann, isSynced } = await withUnsavedEdits();
    assert.is(withGit(ann, pattern, instead).run(process.execPath, [PROGRAM, 'sync']).code, null, pattern);
    assert.match(ann.cli('handoff').stderr, 'a `sync` was cut short');
    ok(ann.cli('sync'));
    isSynced();
  }
});

test('uninstall asks git no more for many old branches than for few', async () => {
  const calls = [];
  for (const count of [2, 200]) {
    const { repo, notes, lines } = deskTeam();
    const old = repo.out('commit-tree', '-p', 'HEAD', '-m', 'Old', 'HEAD^{tree}');
    const input = Array.from(
      { length: count },
      (_, n) => `create refs/heads/agent/old-${n} ${n % 2 ? old : 'HEAD'}\n`,
    ).join('');
    ok(repo.run('git', ['update-ref', '--stdin'], { input }));
    const { unlanded } = withGit(repo, '*', `echo call >> '${notes}/calls'; exec "$git" "$@"`).json('uninstall');
    assert.is(unlanded.length, count / 2);
    calls.push(lines('calls').length);
  }
  assert.is(calls[1], calls[0]);
});

test.run();
