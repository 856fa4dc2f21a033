import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { closeSessions, connect, eventually } from '../support/mcp.js';
import { FIND_WORDS, FIX_WORDS, reviewed } from '../support/reviewers.js';
import { ok, scratchFolder } from '../support/sandbox.js';

const A = 'src/api/a.txt';
const AT_GATE = `const wait = () => { if (!fs.existsSync(process.env.GATE)) return setTimeout(wait, 20); ${FIND_WORDS} }; wait();`;

test.after.each(closeSessions);

test('the tools review, heal and hand off as the agent whose token they are given', async () => {
  const { repo, backend } = reviewed({ fixer: FIX_WORDS, on: ['handoff'], remote: true });
  const token = repo.tokens.backend;
  ok(repo.git('switch', '-qc', 'feature'));
  ok(backend.commit({ [A]: 'BAD\n' }));
  const server = await connect(repo, ['--timeout-seconds', '300']);
  await server.refused('handoff', {}, 'unidentified-agent');
  assert.is((await server.refused('run_review', { token, fix: false }, 'review-failed')).state, 'failed');
  assert.match(await server.failed('handoff', { token, story: 'none.md' }), 'story');

  const { state, fixed, handoff } = await server.call('handoff', { token });
  assert.equal([state, fixed.length, handoff.commit], ['clean', 1, repo.out('rev-parse', 'HEAD')]);
  ok(repo.as('devops').cli('ship', '--no-pr'));

  const ours = (await server.client.listTools()).tools.filter(({ name }) => ['run_review', 'handoff'].includes(name));
  assert.ok(
    JSON.stringify(ours.map(({ name, description, inputSchema }) => [name, description, inputSchema])).length <= 1800,
  );
});

test('a long review outlives the call, and a pass that waited is not given for newer files', async () => {
  const GATE = path.join(scratchFolder(), 'gate');
  const { repo, backend, reviewer } = reviewed({ reviewer: AT_GATE });
  const server = await connect(backend.stage({ [A]: 'fine\n' }).with({ GATE }), ['--timeout-seconds', '4']);
  const args = { scope: 'staged' };
  for (const _ of [1, 2]) assert.is((await server.call('run_review', args)).state, 'running');
  writeFileSync(GATE, '');
  await eventually(() => ok(repo.cli('log', '--json')).stdout.includes('"action": "review"'));
  assert.is(reviewer.calls().length, 1);

  backend.stage({ [A]: 'BAD\n' });
  let state;
  await eventually(async () => {
    ({ state } = (await server.raw('run_review', args)).structuredContent);
    return state !== 'running';
  });
  assert.is(state, 'failed');
});

test('a review ends with its server', async () => {
  const [GATE, TMPDIR] = [path.join(scratchFolder(), 'gate'), scratchFolder()];
  const { backend, reviewer } = reviewed({ reviewer: AT_GATE });
  const server = await connect(backend.stage({ [A]: 'fine\n' }).with({ GATE, TMPDIR }), ['--timeout-seconds', '2']);
  await server.raw('run_review');
  await eventually(() => reviewer.calls().length === 1);
  assert.is(readdirSync(TMPDIR).length, 1);
  await closeSessions();
  await eventually(() => readdirSync(TMPDIR).length === 0, 'the snapshot to be removed');
});

test.run();
