// docs/backlog.md: "A backlog" and "A task's paths".
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PROTOCOLS } from '../support/clients.js';
import { branches, handOff, landingTeam, mail, through } from '../support/land.js';
import { guarded, MARKER, ok, PROGRAM, refused } from '../support/sandbox.js';
import { own } from '../support/work.js';

const BACKLOG =
  '\ufeff- [ ] Page, and sort\r\n  Twenty.\r\n  paths: src\\api\\\r\n- [ ] Show\r\n  after: Page, and sort\r\n';

function edit(repo, file, change) {
  const path = `.git/comunicate/registry/${file}.json`;
  const stored = JSON.parse(repo.read(path));
  change(stored[file]);
  repo.write({ [path]: JSON.stringify(stored) });
}

/** `ann` and `bob` are workers, each in a worktree of its own. */
async function workers(backlog) {
  const made = landingTeam({ config: { open: [], protected: ['secret'] } });
  const { repo } = made;
  edit(repo, 'agents', (agents) => {
    for (const agent of agents) if (['ann', 'bob'].includes(agent.id)) agent.isWorker = true;
  });
  repo.write({ '../backlog.md': backlog });
  await through(repo, (workspace) => workspace.importTasks('../backlog.md'));
  return { ...made, ann: own(repo, 'ann'), bob: own(repo, 'bob') };
}

const rules = async (shell, paths, options) =>
  (await through(shell, (workspace) => workspace.canEdit(paths, options))).violations.map(({ rule }) => rule);

test('a backlog is imported once, whole or not at all, even after its tasks are archived', async () => {
  const repo = guarded({ hooks: false }).write({ 'b.md': BACKLOG });
  refused(repo.as('backend').cli('task', 'import', 'b.md'), 'admin-only');
  assert.equal(
    repo.json('task', 'import', 'b.md').tasks.map((one) => [one.title, one.description, one.paths, one.dependencies]),
    [
      ['Page, and sort', 'Twenty.', ['src/api'], []],
      ['Show', '', undefined, ['T1']],
    ],
  );
  repo.write({ 'bad.md': '- Fine\n- Lost\n  after: Nothing\n', 'wide.md': Buffer.from(BACKLOG, 'utf16le') });
  repo.write({ 'big.md': 'x'.repeat(2 ** 20 + 1), 'none.md': '# Empty\n' });
  for (const [file, cause] of Object.entries({
    bad: 'line 2',
    wide: 'UTF-8',
    big: '1 MiB',
    none: 'no list',
    gone: 'no file',
  })) {
    const { code, stderr } = repo.cli('task', 'import', `${file}.md`);
    assert.equal([code, stderr.includes(cause)], [2, true], stderr);
  }

  const more = Array.from({ length: 210 }, (_, at) => `- Old ${at}\n`).join('');
  assert.is(repo.write({ 'b.md': BACKLOG + more }).json('task', 'import', 'b.md').tasks[0].id, 'T3');
  edit(repo, 'tasks', (tasks) => {
    for (const task of tasks) task.status = 'done';
  });
  ok(repo.cli('task', 'create', 'Sets the archive going'));
  assert.not.match(repo.read('.git/comunicate/registry/tasks.json'), 'Twenty');
  repo.write({ 'b.md': `${BACKLOG}${more}- New\n  after: Page, and sort\n` });
  assert.match(ok(repo.cli('task', 'import', 'b.md')).stdout, /T214 +T1 .*New\nAdded 1 task. 212 items had a task/);
  assert.equal(repo.json('task', 'show', 'T214').task.waitsOn, []);
});

test('only a person or the admin token sets paths', () => {
  const repo = guarded({ hooks: false });
  const [agent, admin] = [repo.as('backend'), repo.with({ ...MARKER, COMUNICATE_ADMIN_TOKEN: repo.adminToken })];
  refused(agent.cli('task', 'create', 'Mine', '--paths', '.'), 'admin-only');
  const { task } = admin.json('task', 'create', 'Theirs', '--paths', './docs/, *.{md,txt}', '--assignee', 'backend');
  assert.equal([task.id, task.paths], ['T1', ['docs', '*.{md,txt}']]);
  refused(agent.cli('task', 'update', 'T1', '--paths', ''), 'admin-only');
  refused(agent.cli('can-edit', 'docs/a'), 'unclaimed-file');
  ok(agent.cli('task', 'take', 'T1'));
  ok(agent.cli('can-edit', 'docs/a', 'src/api/a'));
  assert.match(repo.cli('task', 'update', 'T1', '--paths', '../x').stderr, '`--paths`: `../x` cannot be used');
  assert.is(repo.json('task', 'update', 'T1', '--paths', '').task.paths, undefined);
  refused(agent.cli('can-edit', 'docs/a'), 'unclaimed-file');
});

test('the task of its branch is a worker’s domain at every door, through a return and a change of holder', async () => {
  const { repo, ann, bob, land } = await workers('- Api\n  paths: src/api\n- Anything\n');
  const isDenied = (file) => {
    const input = JSON.stringify(PROTOCOLS.claude.edit(ann.cwd, ann.path(file)));
    return ann.run(process.execPath, [PROGRAM, 'guard', 'claude'], { input }).stdout.includes('[unclaimed-file]');
  };
  ok(ann.cli('start', 'T1'));
  assert.equal([isDenied('src/api/a'), isDenied('src/web/a')], [false, true]);
  assert.equal((await through(ann, (workspace) => workspace.briefing())).agent.domains, ['src/api']);
  ok(ann.commit({ 'src/api/a': 'BAD\n' }));
  refused(ann.commit({ 'src/web/a': '\n' }), 'unclaimed-file');
  ok(ann.git('reset', '-q', '--hard'));
  const { branch } = await handOff(ann);

  ok(ann.cli('start', 'T2'));
  ok(repo.as('cy').cli('claim', 'held'));
  assert.equal(await rules(ann, ['src/web/a', 'held', 'secret']), ['claimed-by-other', 'protected-path']);
  ok(ann.commit({ 'src/web/a': '\n' }));
  ok(ann.git('switch', '-q', branch));
  assert.equal(await rules(ann, ['src/api/a', 'src/web/a']), ['unclaimed-file']);
  assert.equal(await rules(repo, ['src/api/a', 'src/web/a'], { agentId: 'ann' }), ['unclaimed-file']);
  ok(ann.git('switch', '-q', '-'));

  assert.equal(branches(land().returned), [branch]);
  ok(repo.cli('task', 'update', 'T1', '--assignee', 'bob'));
  ok(bob.cli('start', 'T1'));
  ok(bob.git('switch', '-q', '-c', 'taken-along'));
  ok(bob.commit({ 'src/api/a': 'good\n' }));
  await handOff(bob);
  assert.equal(branches(land().landed), ['taken-along']);
  assert.equal(await rules(bob, 'src/api/a'), ['unclaimed-file']);
});

test('a holder hears of claims in the paths that its task names, and of no others', async () => {
  const { repo, ann, bob } = await workers('- List\n  paths: src/list.txt\n- Anything\n');
  for (const [at, shell] of [ann, bob].entries()) {
    ok(shell.cli('start', `T${at + 1}`));
    await mail(shell.write({ 'src/list.txt': `${at}\n` }));
  }
  ok(repo.as('cy').cli('claim', 'src'));
  assert.match((await mail(ann)).join(), '`cy` claimed `src` in your domain');
  assert.equal(await mail(bob), []);
  ok(ann.git('commit', '-qam', 'as it was at the claim'));
});

test.run();
