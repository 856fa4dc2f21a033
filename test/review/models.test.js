// A script stands in for Claude Code, and prints its events. test/real-clients runs the clients themselves.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { brokenReviewers } from '../../src/review/health.ts';
import { callContext, within } from '../../src/team/workspace.ts';
import { closeSessions, connect } from '../support/mcp.js';
import { tool, withTools } from '../support/reviewers.js';
import { guarded, MARKER, ok, refused } from '../support/sandbox.js';

const A = 'src/api/a.js';
const config = { review: { reviewers: [{ preset: 'claude' }] } };

/** It finds fault with a change that adds BAD, in the file that calls it. */
const CLAUDE = `
if (process.env.FAILS) {
  print({ type: 'assistant', error: process.env.FAILS, message: { content: [{ type: 'text', text: 'it says no' }] } });
  process.exit(1);
}
if (fs.existsSync('.env')) throw new Error('it can read .env');
const finding = { severity: 'critical', path: process.cwd() + '/caller.js', line: 1, message: 'its call now fails' };
const result = process.env.SAYS ?? JSON.stringify({ findings: input.includes('+BAD') ? [finding] : [] });
print({ type: 'result', is_error: false, result });`;

function onTask(files) {
  const claude = tool(CLAUDE, 'claude');
  const repo = withTools(
    guarded({ config, files: { '.gitignore': '.env\n', 'caller.js': 'a();\n', 'src/api/old.js': 'moved\n' } }),
    claude,
  );
  repo.write({ '.env': 'KEY=secret\n' });
  ok(repo.cli('task', 'create', 'Page the list', '--description', 'Twenty to a page', '--assignee', 'backend'));
  const backend = repo.as('backend').with({ ...MARKER, CLAUDECODE: '1' });
  ok(backend.cli('start', 'T1'));
  ok(backend.commit(files));
  return { repo, backend, claude };
}

test('a model gets the task and the change, and its finding counts in a file that did not change', () => {
  const { repo, backend, claude } = onTask({ [A]: 'BAD\n', 'src/api/.gitattributes': '* binary\n' });
  refused(backend.cli('handoff'), 'review-failed', 'caller.js', 'its call now fails');
  const [{ input, env }] = claude.calls();
  assert.match(input, 'Page the list\n\nTwenty to a page');
  assert.equal([env.COMUNICATE_TOKEN, env.CODEX_THREAD_ID, env.CLAUDECODE], [undefined, undefined, undefined]);

  ok(backend.git('mv', 'src/api/old.js', 'src/api/new.js'));
  ok(backend.commit({ [A]: 'good\n', 'src/api/yarn.lock': 'locked\n', 'src/api/a.png': '\0' }));
  const { unread } = backend.json('review', '--committed').review;
  assert.equal(
    unread.map(({ path }) => path),
    ['src/api/a.png', 'src/api/new.js', 'src/api/yarn.lock'],
  );
  assert.match(claude.calls()[1].input, 'rename from src/api/old.js');
  ok(backend.cli('review', '--committed'));
  assert.is(claude.calls().length, 2, 'the same change for the same task was asked about again');
  ok(repo.cli('task', 'update', 'T1', '--description', 'Ten to a page'));
  ok(backend.cli('handoff'));
  assert.match(claude.calls()[2].input, 'Ten to a page');
});

test('prose, a failed client and a sandbox are inconclusive, and a large change is read whole', () => {
  const lines = Array.from({ length: 30_000 }, (_, at) => `line ${at}\n`).join('');
  const { backend, claude } = onTask({ [A]: `${lines}BAD\n` });
  const inconclusive = (env, ...texts) => refused(backend.with(env).cli('handoff'), 'review-inconclusive', ...texts);
  inconclusive({ SAYS: 'Looks good to me.' }, 'its answer is not findings: Looks good');
  inconclusive({ FAILS: 'rate_limit' }, 'it is rate limited: it says no');
  inconclusive({ SANDBOX_RUNTIME: '1' }, 'call the MCP tool `handoff`');
  assert.is(claude.calls().length, 2);
  refused(backend.cli('handoff'), 'review-failed', 'its call now fails');
  const given = claude
    .calls()
    .slice(2)
    .map(({ input }) => input.match(/^\+line \d+$/gm).length);
  assert.equal([given.length, given[0] + given[1]], [2, 30_000]);
});

test('an MCP server that lacks the key sends the agent to its shell', async () => {
  const { backend } = onTask({ [A]: 'good\n' });
  const { raw } = await connect(backend.with({ FAILS: 'authentication_failed', SANDBOX_RUNTIME: '1' }));
  let answer;
  do answer = (await raw('handoff')).structuredContent;
  while (answer.state === 'running');
  const [{ rule, remedy }] = answer.violations;
  assert.is(rule, 'review-inconclusive');
  assert.match(remedy, / handoff {2}# in your shell/);
  ok(backend.run('sh', ['-c', remedy]));
});

test('`doctor` asks no model, and a rehearsal finds one that is signed out but not one that is busy', async () => {
  const claude = tool(CLAUDE, 'claude');
  const plain = guarded({ config });
  assert.match(plain.cli('doctor').all, 'the reviewer `claude` cannot run');
  const repo = withTools(plain, claude);
  assert.not.match(repo.cli('doctor').all, 'the reviewer');
  assert.equal(claude.calls(), []);
  const problems = async (FAILS) => {
    const context = callContext({ cwd: repo.cwd, env: { ...repo.env, FAILS }, door: 'cli' });
    const faults = await within(context, (workspace) => brokenReviewers(workspace, { asksModels: true }));
    return faults.map(({ problem }) => problem.replace(/.*refused: /, ''));
  };
  assert.equal(await problems('authentication_failed'), ['it is signed out: it says no']);
  assert.equal([await problems('server_error'), await problems('')], [[], []]);
});

test.after(closeSessions);
test.run();
