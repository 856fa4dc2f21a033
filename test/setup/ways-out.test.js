import { existsSync, rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { landingTeam } from '../support/land.js';
import { guarded, MARKER, ok, refused, repository } from '../support/sandbox.js';

function boundWorktree(repo, id, name = id) {
  const own = repo.worktree(name);
  repo.write({ [`.git/worktrees/${name}/comunicate-agent`]: `${id}\n` });
  return own;
}

test('remove-agent frees its tasks, ends its halt, and takes it out of the config', () => {
  const config =
    '# ours\nagents:\n  backend: { domains: [src] } # the API\n  qa:\nprotected: ci\nreview: { maxIterations: 0 }\n';
  const repo = guarded({ config, agents: { backend: {} } });
  const agent = repo.as('backend');
  ok(agent.cli('start', 'Page the list'));
  ok(agent.commit({ 'src/a.js': `${'<'.repeat(7)} a\n1\n${'='.repeat(7)}\n2\n${'>'.repeat(7)} b\n` }));
  refused(agent.cli('handoff'), 'review-failed');
  ok(repo.cli('allow', 'backend', 'ci'));
  const { freed, halts } = repo.json('remove-agent', 'backend');
  assert.equal([freed, halts], [['T1'], [repo.out('branch', '--show-current')]]);
  const [task] = repo.json('task', 'list').tasks;
  assert.equal([task.status, task.assignee], ['open', undefined]);
  assert.is(repo.read('.comunicaterc'), config.replace(/ {2}backend.*\n/, ''));
  const listed = ok(repo.cli('list-agents'));
  assert.not.match(listed.all, /backend|halted|differs/);
  refused(agent.cli('claim', 'a'), 'invalid-token');
  const { token } = repo.json('create-agent', 'backend');
  refused(repo.with({ COMUNICATE_TOKEN: token }).cli('can-edit', 'ci/run'), 'protected-path');

  repo.write({ '.comunicaterc': `${config}open: [.]\n` });
  assert.match(repo.cli('remove-agent', 'qa').stderr, 'not the one in force');
});

test('its worktrees are unbound, and only one with nothing to lose is removed', () => {
  const repo = guarded({ files: { '.gitignore': '.env\nnode_modules\n' }, hooks: false, remote: true });
  repo.write({ '.env': 'A=1\n' });
  const [clean, edited, committed, ignored, locked] = ['clean', 'edited', 'committed', 'ignored', 'locked'].map(
    (name) => boundWorktree(repo, 'backend', name),
  );
  clean.write({ '.env': 'A=1\n', 'node_modules/a/index.js': '' });
  edited.write({ 'new.js': '' });
  ok(committed.commit({ 'a.js': '' }));
  ignored.write({ '.env': 'A=2\n' });
  ok(repo.git('worktree', 'lock', locked.cwd));

  const { worktrees } = repo.json('remove-agent', 'backend');
  const kept = (shell) => worktrees.find(({ path }) => path === shell.cwd).kept;
  assert.equal([kept(clean), existsSync(clean.cwd)], [undefined, false]);
  for (const [shell, why] of [
    [edited, 'new.js'],
    [committed, '1 commit'],
    [ignored, '.env'],
    [locked, 'locked'],
  ]) {
    assert.match(kept(shell), why);
    assert.not.ok(existsSync(`${shell.out('rev-parse', '--absolute-git-dir')}/comunicate-agent`));
  }
});

test('an edit that git is told to pass over keeps its worktree', () => {
  const repo = guarded({ files: { a: 'a\n', b: 'b\n' }, hooks: false });
  const shells = ['skip-worktree', 'assume-unchanged'].flatMap((flag) =>
    ['edited', 'same'].map((how) => {
      const own = boundWorktree(repo, 'backend', `${flag}-${how}`);
      ok(own.git('update-index', `--${flag}`, 'a', 'b'));
      rmSync(own.path('b'));
      return own.write({ a: how === 'edited' ? 'x\n' : 'a\n' });
    }),
  );
  assert.match(ok(repo.cli('remove-agent', 'backend')).stdout, '1 uncommitted file, such as `a`');
  assert.equal(
    shells.map(({ cwd }) => existsSync(cwd)),
    [true, false, true, false],
  );
});

test('a worktree with submodules is removed, unless they hold something that is nowhere else', () => {
  const repo = guarded({ hooks: false });
  ok(repo.git('submodule', '-q', 'add', repository({ files: { a: '', '.gitignore': '.env\n' } }).cwd, 'deps/lib'));
  ok(repo.git('commit', '-qm', 'Add'));
  const onBranch = 'git switch -qc mine; git commit -q --allow-empty -m Mine; git checkout -q HEAD~';
  const cases = {
    clean: ['true'],
    edited: ['echo x > a', 'deps/lib/a'],
    hidden: ['git update-index --skip-worktree a; echo x > a', 'deps/lib/a'],
    ignored: ['echo x > .env', '.env'],
    committed: [onBranch, 'no remote has'],
    emptied: [`${onBranch}; cd ../..; git submodule -q deinit deps/lib`, 'no remote has'],
    nested: ['git init -q ../../own; touch ../../own/a', 'own/'],
  };
  for (const [name, [script]] of Object.entries(cases)) {
    const own = boundWorktree(repo, 'backend', name);
    ok(own.run('sh', ['-ec', `git submodule -q update --init; cd deps/lib; ${script}`]));
  }
  const { worktrees } = repo.json('remove-agent', 'backend');
  const kept = (name) => worktrees.find(({ path }) => path === repo.path('..', name)).kept;
  for (const [name, [, why]] of Object.entries(cases)) {
    assert.is(existsSync(repo.path('..', name)), why !== undefined, `${name}: ${kept(name)}`);
    if (why) assert.match(kept(name), why);
  }
  ok(repo.run('sh', ['-c', /git -C .*/.exec(kept('edited'))[0]]));
  assert.not.ok(existsSync(repo.path('../edited')));
});

test("uninstall deletes land's checkouts with their copies, and nobody else's folder", () => {
  const { repo, land } = landingTeam({ config: { worktrees: { copy: ['.env'] } } });
  repo.write({ '.env': 'A=1\n' });
  land('--dry-run');
  ok(repo.git('config', 'comunicate.landCheckout', '../chosen'));
  land('--dry-run');
  const folders = ['../work.land', '../chosen'];
  for (const folder of folders) assert.is(repo.read(`${folder}/.env`), 'A=1\n');
  ok(repo.cli('uninstall'));
  assert.equal(
    folders.filter((folder) => existsSync(repo.path(folder))),
    [],
  );
  ok(repo.write({ '../work.land/mine': 'mine\n' }).cli('uninstall'));
  assert.equal([repo.read('../work.land/mine'), repo.read('.env')], ['mine\n', 'A=1\n']);
});

test('it tidies up after an agent that was taken out of the config by hand', () => {
  const repo = guarded({ config: { agents: { web: {} } }, agents: {}, hooks: false });
  const own = boundWorktree(repo, 'web');
  ok(repo.write({ '.comunicaterc': '' }).cli('apply'));
  assert.equal(repo.json('remove-agent', 'web').worktrees, [{ path: own.cwd }]);
  assert.match(repo.cli('remove-agent', 'web').stderr, 'there is no agent');
});

test('after uninstall nothing refuses in any worktree, and it says what stays', () => {
  const repo = repository({ files: { 'src/a.js': '', 'CLAUDE.md': '# Notes\n' }, remote: true });
  ok(repo.cli('setup', '--yes', '--client', 'claude', '--client', 'codex'));
  const own = boundWorktree(repo, 'src', 'agent-src');
  ok(own.commit({ 'src/b.js': '' }));
  ok(own.git('branch', 'agent/earlier'));
  refused(own.commit({ 'other.js': '' }), 'unclaimed-file');
  refused(own.cli('uninstall'), 'admin-only');

  const { stdout } = ok(repo.cli('uninstall'));
  assert.match(stdout, `the store, at ${repo.path('.git/comunicate')}`);
  assert.match(stdout, `agent-src in ${own.cwd}: 1 uncommitted file, such as \`other.js\` and 2 commits`);
  assert.match(stdout, 'agent/earlier: commits that `origin/main` lacks');
  for (const shell of [repo, own]) {
    assert.equal(
      ['.claude', '.codex', '.mcp.json', 'AGENTS.md'].filter((file) => existsSync(shell.path(file))),
      [],
    );
    assert.is(shell.read('CLAUDE.md'), '# Notes\n');
  }
  assert.is(ok(own.with(MARKER).git('commit', '-qam', 'free')).all, '');
  assert.is(own.json('whoami').kind, 'person');
  assert.equal(
    repo.json('uninstall').worktrees.flatMap(({ changes }) => changes),
    [],
  );
  assert.ok(repo.json('setup', '--yes').doctor.healthy);
});

test('a damaged policy and a broken settings file do not keep a person in', () => {
  const repo = guarded({ agents: {} });
  for (const client of ['claude', 'gemini']) ok(repo.cli('connect', client));
  repo.write({
    '.git/comunicate/policy.json': '{',
    '.git/comunicate/spare/policy.json': '{',
    '.mcp.json': '{ "comunicate"',
  });
  const { code, stderr } = repo.cli('uninstall');
  assert.is(code, 3);
  assert.match(stderr, /Claude Code stays connected .*\.mcp\.json/);
  assert.equal(
    ['.gemini', '.git/comunicate-hooks'].filter((file) => existsSync(repo.path(file))),
    [],
  );
});

test.run();
