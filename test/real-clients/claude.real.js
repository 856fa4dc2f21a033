import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ok } from '../support/sandbox.js';
import { claude } from './drivers.js';
import { hears, model, play, project, scenario, started, until } from './rig.js';

const sender =
  (repo) =>
  (...words) =>
    void ok(repo.as('frontend').cli('send', 'backend', ...words));

scenario(
  'with conflict markers in package.json, the guard judges, the server answers and a rebase can end',
  async () => {
    const repo = await project(claude, { files: { 'package.json': '{ "version": "1" }\n' }, onPath: false });
    ok(repo.commit({ 'package.json': '{ "version": "2" }\n' }));
    ok(repo.git('switch', '-qc', 'topic', 'HEAD~'));
    ok(repo.commit({ 'package.json': '{ "version": "3" }\n' }));
    repo.git('rebase', 'main');
    const script = model.script(
      { name: 'Read', input: { file_path: repo.path('package.json') } },
      hears('<<<<<<<'),
      claude.mcp('get_briefing'),
      hears('src/api'),
      claude.shell('git push'),
      hears('[push-not-allowed]'),
      claude.shell('git rebase --abort'),
    );
    await play(repo, claude, script, { as: ['backend'] });
    assert.is(repo.read('package.json'), '{ "version": "3" }\n');
  },
);

scenario("a subagent is briefed, leaves its parent's notice, and hands off its own worktree's branch", async () => {
  const repo = await project(claude);
  const subagent = model.script(
    hears('You are `backend`', 'You are a subagent'),
    () => sender(repo)('for the parent'),
    claude.shell('mkdir -p src/api && echo x > src/api/a && git add src && git commit -m Add'),
    hears('1 file changed'),
    (heard) => assert.not.match(heard, 'unread message'),
    claude.mcp('get_context'),
    claude.mcp('handoff'),
    hears('would not see your branch', 'comunicate handoff'),
    claude.shell('comunicate handoff'),
  );
  const input = { description: 'work', prompt: subagent.prompt, isolation: 'worktree', run_in_background: false };
  const script = model.script({ name: 'Agent', input }, hears('You have 1 unread message'));
  await play(repo, claude, script);
  assert.is(subagent.steps.length, 0);
  assert.match(ok(repo.as('devops').cli('inbox')).stdout, 'worktree-agent-');
});

scenario("in a shared checkout, it cannot wipe another agent's unsaved work, but can its own", async () => {
  const repo = await project(claude, { files: { 'shared.js': 'saved\n', 'src/api/a.js': 'saved\n' } });
  ok(repo.as('frontend').cli('claim', 'shared.js'));
  repo.write({ 'shared.js': 'unsaved\n', 'src/api/a.js': 'unsaved\n' });
  const wipes = ['git restore shared.js', 'git reset --hard', 'git stash -u'];
  const script = model.script(
    ...wipes.flatMap((command) => [claude.shell(command), hears('[destroys-work]')]),
    claude.shell('git restore src/api/a.js'),
  );
  await play(repo, claude, script, { as: ['backend'] });
  assert.equal([repo.read('shared.js'), repo.read('src/api/a.js')], ['unsaved\n', 'saved\n']);
});

scenario('started in a subfolder, it is guarded', async () => {
  const repo = await project(claude, { files: { 'src/web/a': 'x\n' } });
  const script = model.script(claude.write(repo.path('src/web/b'), 'x'), hears('[unclaimed-file]'));
  await play(repo.in('src/web'), claude, script, { as: ['backend'] });
});

scenario('in the background, each agent goes on as itself once its run has ended', async () => {
  const repo = await project(claude);
  for (const id of ['backend', 'frontend']) {
    let hasEnded = false;
    const script = model.script(
      () => until(() => hasEnded, 'the run'),
      claude.shell(`comunicate claim ${id}.txt`),
      claude.mcp('claim_file', { filePath: `${id}.md`, reason: 'notes' }),
      hears('expiresAt'),
    );
    const command = [claude.program, ...claude.allowed, '--permission-mode', 'acceptEdits', '--bg', script.prompt];
    ok(await started(repo, ['comunicate', 'run', id, '--worktree', '--', ...command]));
    hasEnded = true;
    await until(
      () => script.steps.length === 0,
      () => `${id}:\n${script.heard.at(-1)}`,
    );
  }
  assert.equal(
    repo.json('list-claims').claims.map(({ agentId, path }) => `${agentId} ${path}`),
    ['backend backend.txt', 'backend backend.md', 'frontend frontend.txt', 'frontend frontend.md'],
  );
});

scenario('idle at its screen, it is woken by urgent mail, and hears of other mail with the next prompt', async () => {
  const repo = await project(claude);
  const tmux = (...args) => ok(repo.run('tmux', ['-S', repo.path('../tmux'), ...args])).stdout;
  const screen = () => tmux('capture-pane', '-p');
  const script = model.script(
    { say: 'First turn over.' },
    hears('from frontend, urgent: "the build is red"'),
    { say: 'Second turn over.' },
    hears('anything new', '1 new unread message from frontend'),
  );
  const command = [claude.program, '--permission-mode', 'acceptEdits', script.prompt];
  tmux('new-session', '-d', '-x', '150', '-y', '50', 'comunicate', 'run', 'backend', '--', ...command);
  const idle = async (words) => {
    await until(() => screen().includes(words), screen);
    await until(() => !/esc to interrupt|running Stop hook/i.test(screen()), screen);
  };
  await idle('First turn over.');
  await until(() => repo.run('sh', ['-c', 'ls .git/comunicate/state/conversations/waits/*/*']).code === 0, 'the waker');
  sender(repo)('the build is red', '--priority', 'urgent');
  await idle('Second turn over.');
  assert.match(script.heard[1], '<task-notification>', 'the turn was held, and not woken');
  sender(repo)('no hurry');
  tmux('send-keys', '-l', 'anything new');
  await until(() => screen().includes('anything new'), screen);
  tmux('send-keys', 'Enter');
  await until(() => script.steps.length === 0, screen);
  tmux('kill-server');
});

scenario('in its sandbox, `git add -A` and a handoff work', async () => {
  const repo = await project(claude);
  const script = model.script(
    claude.shell('test -c .bashrc && mkdir -p src/api && echo x > src/api/a && git add -A && git commit -m Add'),
    hears('1 file changed'),
    claude.shell('comunicate handoff && echo status $?'),
    hears('status 0'),
  );
  const sandbox = { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false };
  await play(repo, claude, script, { args: ['--settings', JSON.stringify({ sandbox })] });
});

test.run();
