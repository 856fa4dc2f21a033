import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ok, PROJECT } from '../support/sandbox.js';
import { codex } from './drivers.js';
import { startGithub } from './github.js';
import { appServer, hears, model, play, project, scenario, started, trustCodexHooks, until } from './rig.js';

scenario('in its sandbox, commands work, and ESLint reviews and fixes a commit', async () => {
  const repo = await project(codex, {
    config: { review: { reviewers: [{ preset: 'eslint', on: ['commit'] }], fixer: { preset: 'eslint' } } },
    files: {
      '.gitignore': 'node_modules\n',
      'eslint.config.mjs': "export default [{ rules: { 'prefer-const': 'error', 'no-eval': 'error' } }];\n",
    },
  });
  symlinkSync(path.join(PROJECT, 'test/tools/node_modules'), repo.path('node_modules'));
  const commit = (code) =>
    codex.shell(`mkdir -p src/api && echo '${code}' > src/api/a.js && git add src && git commit -m Add`);
  const script = model.script(
    codex.shell('comunicate claim notes.md && comunicate status && comunicate doctor; touch ../outside'),
    hears('notes.md', 'Read-only file system'),
    commit('let a = 1; export { a };'),
    hears('1 file changed'),
    commit('eval("1");'),
    hears('no-eval'),
  );
  await play(repo, codex, script, { as: ['backend'] });
  assert.is(repo.out('show', 'HEAD:src/api/a.js'), 'const a = 1; export { a };');
});

scenario('in its sandbox, a quick reviewer is heard and a fixer gets its input', async () => {
  const repo = await project(codex, {
    config: {
      review: {
        reviewers: [{ name: 'todo', command: ['sh', 'review.sh'], on: ['commit'] }],
        fixer: { command: ['sh', '-c', 'wc -c | grep -qv "^0" && echo done > src/api/a'] },
      },
    },
    files: { 'review.sh': 'grep -q TODO src/api/a && echo "src/api/a:1: says TODO" && exit 1\nexit 0\n' },
  });
  const commit = codex.shell('mkdir -p src/api && echo TODO > src/api/a && git add src && git commit -m Add');
  await play(repo, codex, model.script(commit, hears('1 file changed')));
  assert.is(repo.out('show', 'agent/backend:src/api/a'), 'done');
});

scenario('a script cannot open a pull request, also from a login shell', async () => {
  const files = { 'release.sh': 'gh pr create --head main --base next --title x --body x\n' };
  const repo = await project(codex, { files });
  const operations = await startGithub(repo);
  const script = model.script(
    codex.shell('sh release.sh'),
    hears('[operation-not-allowed]'),
    codex.shell("bash -lc 'sh release.sh'"),
    hears('[operation-not-allowed]'),
  );
  // With its network on, only we stand between the script and GitHub.
  await play(repo, codex, script, { args: ['-c', 'sandbox_workspace_write.network_access=true'] });
  assert.equal(operations, []);
});

scenario("a server that one agent's run started does not act in another's worktree", async () => {
  const repo = await project(codex);
  ok(repo.cli('run', 'frontend', '--worktree', '--', 'true'));
  const server = await appServer(repo, [
    'comunicate',
    'run',
    'backend',
    '--worktree',
    '--',
    codex.program,
    ...codex.waits,
  ]);
  const cause = 'a run of `backend`, but its worktree is bound to `frontend`';
  const script = model.script(
    hears(cause),
    codex.shell('comunicate claim a'),
    hears(cause),
    codex.mcp('get_briefing'),
    hears(cause),
  );
  const { thread } = await server.ask('thread/start', { cwd: `${repo.cwd}-frontend` });
  await server.ask('turn/start', { threadId: thread.id, input: [{ type: 'text', text: script.prompt }] });
  await until(
    () => script.steps.length === 0,
    () => script.heard.at(-1),
  );
  assert.equal(repo.json('list-claims').claims, []);
  await server.stop();

  // `--help` ends it before the interactive screen, which cannot be kept off the network.
  const { all } = ok(await started(repo, ['comunicate', 'run', 'backend', '--', codex.program, '--help']));
  assert.match(all, 'Codex gets `--no-daemon`');
});

scenario('`doctor` reports the hooks that Codex does not trust, and we trust none for the person', async () => {
  const repo = await project(codex, { trusted: false });
  const before = repo.read('../home/.codex/config.toml');
  assert.match(repo.cli('doctor', '--fix').all, /Codex does not trust .*the PreToolUse hook/);
  assert.is(repo.read('../home/.codex/config.toml'), before);
  await trustCodexHooks(repo);
  assert.not.match(repo.cli('doctor').all, 'Codex');
  repo.write({ '.codex/hooks.json': repo.read('.codex/hooks.json').replace('"timeout": 30', '"timeout": 40') });
  assert.match(repo.cli('doctor').all, 'Codex does not trust the SessionStart hook,');
});

test.run();
