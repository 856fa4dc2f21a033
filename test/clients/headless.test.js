// The rehearsal and the start of a headless client, in a real repository. Scripts stand in for the clients.
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { headlessFault, headlessStart, reportsCost } from '../../src/clients/headless.ts';
import { callContext, within } from '../../src/team/workspace.ts';
import { tool, withTools } from '../support/reviewers.js';
import { guarded, ok, scratchFolder } from '../support/sandbox.js';

const inWorkspace = ({ cwd, env }, work) =>
  within(callContext({ cwd, env, door: 'cli' }), async (workspace) => work(workspace));

async function faultOf(shell, ...command) {
  const fault = await inWorkspace(shell, (workspace) => headlessFault(workspace, command));
  return fault ? `${fault.problem}: ${fault.help}` : 'none';
}

test('the rehearsal names each step that a client still needs, and does not start it', async () => {
  const claude = tool('', 'claude');
  const plain = guarded({ remote: true });
  assert.match(await faultOf(plain, 'no-such-client'), '`no-such-client` was not found');
  const repo = withTools(plain, claude);
  assert.match(await faultOf(repo, 'claude'), /unguarded: .* `comunicate connect claude`/);
  ok(repo.cli('connect', 'claude'));
  assert.match(await faultOf(repo, 'claude'), /worktrees start from `origin\/main`.*commit what/);
  ok(repo.git('add', '-A'));
  ok(repo.git('commit', '-qm', 'Connect'));
  assert.is(await faultOf(repo, 'claude', '--model', 'opus'), 'none');
  assert.match(await faultOf(repo, 'claude', '--bare'), 'leave out `--bare`');
  assert.match(await faultOf(repo, 'claude', '--continue'), 'leave out `--continue`');
  repo.in(repo.env.HOME).write({ '.claude/settings.json': '{ "sandbox": ' });
  assert.match(await faultOf(repo, 'claude'), '.claude/settings.json');
  assert.equal(claude.calls(), []);
});

test('no trust is given for the person', async () => {
  const clients = ['codex', 'gemini', 'copilot'];
  const repo = withTools(guarded(), ...clients.map((name) => tool('', name)));
  for (const client of clients) {
    ok(repo.cli('connect', client));
    assert.match(await faultOf(repo, client), 'does not trust');
    const start = (workspace) => headlessStart(workspace, { command: [client], folder: scratchFolder() });
    await inWorkspace(repo, (workspace) => assert.throws(() => start(workspace), /does not trust/));
    assert.not.ok(existsSync(`${repo.env.HOME}/.${client}`));
  }
});

test('Codex is unguarded in a worktree while the main checkout lacks the hooks', async () => {
  const repo = withTools(guarded(), tool('', 'codex'));
  const own = repo.worktree('topic');
  ok(own.cli('connect', 'codex'));
  assert.match(await faultOf(own, 'codex'), `in ${repo.cwd}, .codex/hooks.json lacks our hooks`);
});

test('another program runs as given, and each of its lines is progress', async () => {
  const command = ['node', 'agent.js', '--resume'];
  const repo = guarded();
  assert.is(await faultOf(repo, ...command), 'none');
  const request = { command, folder: scratchFolder(), resume: { session: 'a' } };
  const { reader, ...start } = await inWorkspace(repo, (workspace) => headlessStart(workspace, request));
  assert.equal(start, { command, env: {} });
  assert.equal([reader.read('a\u001b', 'stderr'), reader.read('', 'stdout'), reader.end(1)], ['a\\u001b', '…', {}]);
  assert.equal([command, ['codex'], ['npx', '@anthropic-ai/claude-code']].map(reportsCost), [false, false, true]);
});

test.run();
