import { deepStrictEqual as same } from 'node:assert';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openPostgresStore } from '../../src/store/postgres/index.js';
import { hashToken } from '../../src/team/identity-rules.js';
import { cloneOf, guardedOn, newProjectId, startPostgres, twoClones } from '../support/postgres.js';
import { MARKER, ok, PROGRAM, refused, repository } from '../support/sandbox.js';
import { agent, put } from '../support/store-samples.js';

const server = await startPostgres();

test('a claim in one clone refuses a commit in the other, until it is released', () => {
  const [one, two] = twoClones(server);
  ok(one.as('backend').cli('claim', 'src/web/page.ts', '--reason', 'new API'));
  refused(two.as('frontend').commit({ 'src/web/page.ts': '1' }), 'claimed-by-other', 'backend', 'new API');
  assert.match(two.as('frontend').json('inbox').messages[0].content, 'src/web/page.ts');
  ok(one.as('backend').cli('release'));
  assert.is(ok(two.as('frontend').commit({ 'src/web/page.ts': '1' })).all, '');
});

test("the database's clock decides expiry, not the caller's", () => {
  const [one, two] = twoClones(server);
  const withClock = (shell, days) => {
    shell.write({ [`../clock${days}.cjs`]: `const { now } = Date; Date.now = () => now() + ${days} * 86_400_000;` });
    return shell.with({ NODE_OPTIONS: `--require ${shell.path(`../clock${days}.cjs`)}` });
  };
  ok(withClock(one.as('backend'), -1).cli('claim', 'src/web/late.ts'));
  refused(withClock(two.as('frontend'), 1).cli('claim', 'src/web/late.ts'), 'claimed-by-other');
  refused(withClock(two.as('frontend'), 1).commit({ 'src/web/late.ts': '1' }), 'claimed-by-other');
  ok(two.git('reset', '-q'));
  ok(one.as('backend').cli('release'));
});

test("a new clone's first `init` or `install-hooks` neither takes over the project nor resets it", async () => {
  const one = guardedOn(server);
  const store = openPostgresStore(server.env(), one.project);
  ok(one.as('backend').cli('claim', 'kept.ts'));
  const state = async () => [await store.agents.read(), await store.claims.read()];
  const before = await state();
  assert.is(cloneOf(one).json('init').adminToken, undefined);
  refused(cloneOf(one).with(MARKER).cli('init'), 'admin-only');
  const installed = cloneOf(one).with(MARKER);
  ok(installed.cli('install-hooks'));
  refused(installed.cli('init'), 'admin-only');
  same(await state(), before);
  ok(installed.with({ COMUNICATE_ADMIN_TOKEN: one.adminToken }).cli('update-agent', 'devops', '--capability', 'k8s'));
});

test('after `install-hooks` only a person starts a project that the database lacks', () => {
  const one = guardedOn(server, { agents: { backend: {} }, hooks: false });
  const config = `store: { postgres: true, project: ${newProjectId()} }`;
  const repo = repository({ files: { '.comunicaterc': config } }).with(server.env());
  ok(repo.cli('install-hooks'));
  for (const { code, stderr } of [repo.with(MARKER).commit({ 'a.ts': '1' }), repo.with(MARKER).cli('init')]) {
    assert.is.not(code, 0);
    assert.match(stderr, 'holds no project');
  }
  assert.match(repo.json('init').adminToken, /^[0-9a-f]{32}$/);
  same(repo.json('list-claims').claims, []);
  refused(repo.with(one.as('backend').env).cli('claim', 'a.ts'), 'invalid-token');
  ok(repo.cli('doctor'));
});

test('32 processes in two clones race for overlapping claims, and one wins', async () => {
  const first = guardedOn(server, { agents: {}, hooks: false });
  const clones = [first, cloneOf(first)];
  ok(clones[1].cli('init'));
  const ids = Array.from({ length: 32 }, (_, at) => `racer-${at}`);
  const store = openPostgresStore(server.env(), first.project);
  await put(store.agents, { agents: ids.map((id) => agent(id, { tokenHash: hashToken(id) })) });
  const runs = await Promise.all(
    ids.map((id, at) => {
      const { cwd, env } = clones[at % 2].with({ COMUNICATE_TOKEN: id });
      const args = [PROGRAM, 'claim', `own/${id}`, ['lib', 'lib/db', 'lib/db/pool.ts'][at % 3]];
      return execa(process.execPath, args, { cwd, env, extendEnv: false, reject: false, all: true });
    }),
  );
  const winners = ids.filter((_, at) => runs[at].exitCode === 0);
  assert.is(winners.length, 1);
  for (const { exitCode: code, all } of runs) if (code !== 0) refused({ code, all }, 'claimed-by-other');
  same(
    first.json('list-claims').claims.map(({ agentId }) => agentId),
    [...winners, ...winners],
  );
});

test.run();
