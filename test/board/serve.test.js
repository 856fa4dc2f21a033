import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Passes } from '../../src/doors/board/passes.js';
import { callContext, within } from '../../src/team/workspace.js';
import { inStore, letter } from '../support/busy-team.js';
import { guarded, MARKER, ok, repository } from '../support/sandbox.js';
import { asked, eventually, feed, serving, stopAll } from '../support/serve.js';

const repo = guarded({ hooks: false });
test.after.each(stopAll);

const signIn = ({ url }, token) => asked(`${url}board/pass`, { method: 'POST', token });
const passFor = async (server, token) => JSON.parse((await signIn(server, token)).text).pass;
const codeOf = ({ link }) => link.split('#code=')[1];

test('it listens on loopback, and the page holds no data and may load nothing from outside', async () => {
  const server = await serving(repo);
  assert.equal([server.board, server.mcp, server.stderr], [server.url, `${server.url}mcp`, '']);
  const page = await asked(server.url);
  assert.match(page.headers['content-security-policy'], "default-src 'none'; script-src 'self'");
  assert.not.match(page.text, 'backend');
  assert.is((await asked(`${server.url}board/..%2f..%2fpackage.json`)).status, 404);
  assert.is((await asked(server.url, { method: 'POST' })).status, 405);
});

test('the link opens the board once, the admin token always, and an agent never', async () => {
  const server = await serving(repo);
  const statuses = [];
  for (const token of [
    undefined,
    repo.tokens.backend,
    codeOf(server),
    codeOf(server),
    repo.adminToken,
    repo.adminToken,
  ]) {
    statuses.push((await signIn(server, token)).status);
  }
  assert.equal(statuses, [401, 401, 200, 401, 200, 200]);
  for (const token of [undefined, repo.tokens.backend]) assert.is((await feed(server, token)).status, 401);
  assert.is((await signIn(server, await passFor(server, repo.adminToken))).status, 401);
});

test('a link is too old after an hour', () =>
  within(callContext({ cwd: repo.cwd, env: repo.env, door: 'cli' }), async (workspace) => {
    const passes = new Passes(workspace);
    const code = await passes.newCode(0);
    assert.is(await passes.issue(code, 3_600_000), undefined);
    assert.ok(await passes.issue(code, 3_599_000));
  }));

test('an agent that starts the server gets no link', async () => {
  assert.is((await serving(repo.as('backend'))).link, null);
  assert.is((await serving(repo.with({ ...MARKER, COMUNICATE_ADMIN_TOKEN: 'its own choice' }))).link, null);
  assert.ok((await serving(repo.with({ ...MARKER, COMUNICATE_ADMIN_TOKEN: repo.adminToken }))).link);
});

test('the feed sends what changed: claims, files, messages, damage and its repair', async () => {
  const server = await serving(repo);
  const stream = await feed(server, await passFor(server, codeOf(server)));
  await eventually(() => stream.view().agents?.length === 3);
  ok(repo.as('backend').cli('claim', 'README.md'));
  await eventually(() => stream.view().map.parts.some(({ claim }) => claim?.agentId === 'backend'));
  repo.stage({ 'src/api/new.ts': '' });
  await eventually(() => stream.view().map.files === 3);
  await inStore(repo, ({ mail }) => mail.deliver(letter('backend', 'frontend', 'hello'), ['frontend']));
  await eventually(() => stream.view().threads[0]?.posts[0].content === 'hello');
  assert.is(stream.updates().filter((update) => update.project).length, 1);
  assert.is(await inStore(repo, ({ mail }) => mail.unreadCount('frontend')), 1);
  assert.not.match(stream.text, /Hash/);

  const file = '.git/comunicate/registry/claims.json';
  const sound = repo.read(file);
  repo.write({ [file]: '' });
  await eventually(() => stream.view().failure?.message.includes('claims.json'));
  repo.write({ [file]: sound });
  await eventually(() => stream.view().failure === null);
  const code = await server.stop();
  if (process.platform !== 'win32') assert.is(code, 0);
});

test('signing out, and a new admin token, end a pass and its feed', async () => {
  const own = guarded({ hooks: false, agents: {} });
  const server = await serving(own);
  const passes = [await passFor(server, own.adminToken), await passFor(server, own.adminToken)];
  const [first, second] = await Promise.all(passes.map((pass) => feed(server, pass)));
  assert.is((await asked(`${server.url}board/pass`, { method: 'DELETE', token: passes[0] })).status, 204);
  await first.ended;
  const { adminToken } = own.json('rotate-token', '--admin');
  await second.ended;
  for (const pass of passes) assert.is((await feed(server, pass)).status, 401);
  for (const old of [own.adminToken, codeOf(server)]) assert.is((await signIn(server, old)).status, 401);
  assert.is((await signIn(server, adminToken)).status, 200);
});

test('Host and Origin are checked on every route, and --url adds a name', async () => {
  const server = await serving(repo, '--url', 'https://agents.example.com/team');
  assert.match(server.link, /^https:\/\/agents.example.com\/team\/#code=/);
  for (const route of ['', 'mcp', 'board/feed']) {
    for (const headers of [{ Host: 'other.example' }, { Origin: 'https://other.example' }]) {
      assert.is((await asked(server.url + route, { headers, token: repo.tokens.backend })).status, 403);
    }
  }
  const headers = { Host: 'agents.example.com', Origin: 'https://agents.example.com' };
  assert.is((await asked(server.url, { headers })).status, 200);
});

test('wrong tokens are bounded, also when they come at once, and those already in stay in', async () => {
  const server = await serving(repo);
  const pass = await passFor(server, repo.adminToken);
  (await feed(server, pass)).close();
  const answers = await Promise.all(Array.from({ length: 25 }, (_, index) => signIn(server, `wrong-${index}`)));
  assert.equal(
    [401, 429].map((code) => answers.filter(({ status }) => status === code).length),
    [10, 15],
  );
  assert.ok(Number(answers.find(({ status }) => status === 429).headers['retry-after']) > 0);
  assert.is((await feed(server, pass)).status, 200);
});

test('bad flags, a port in use and a repository that is not set up are named', async () => {
  const { port } = await serving(repo);
  const cases = [
    [repo, ['--port', '70000'], 2, '0 to 65535'],
    [repo, ['--timeout-seconds', '0'], 2, '1 to 300'],
    [repo, ['--url', 'example.com'], 2, '`--url` takes'],
    [repo, ['--host', ''], 2, '`--host` is empty'],
    [repo, ['--port', String(port)], 3, `port ${port} is in use`],
    [repository(), [], 2, 'init'],
  ];
  for (const [shell, flags, code, text] of cases) {
    const run = shell.cli('serve', ...flags);
    assert.is(run.code, code, run.all);
    assert.match(run.stderr, text);
  }
});

test.run();
