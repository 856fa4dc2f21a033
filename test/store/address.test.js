// The database's address, and a database that is not there. None of it needs PostgreSQL.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readAddress } from '../../src/store/postgres/address.js';
import { openPostgresStore } from '../../src/store/postgres/index.js';
import { MARKER, ok, repository } from '../support/sandbox.js';
import { failureOf } from '../support/store-samples.js';

const addressOf = (url, env) => readAddress({ COMUNICATE_DATABASE_URL: url, HOME: import.meta.dirname, ...env });

async function silentServer() {
  const sockets = [];
  const server = createServer((socket) => sockets.push(socket.on('error', () => {}).unref()));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `postgres://me:hunter2@127.0.0.1:${server.address().port}/team?connect_timeout=0.5`;
  return { server, sockets, env: { COMUNICATE_DATABASE_URL: url } };
}

test('an address is named without its user, password or options', () => {
  const names = {
    ' postgresql://me:hunter2@db.example:6543/team\r\n': 'db.example:6543/team',
    'postgres://me:hun@ter2@db.example:1/team': 'db.example:1/team',
    'postgres://me:100%hunter2@db.example:1/team': 'db.example:1/team',
    'postgres://db.example:1/team?password=hunter2&sslmode=require': 'db.example:1/team',
    'postgres://me:hunter2@:6543/team?host=db.example': 'db.example:6543/team',
    'postgres://me@%2Frun%2FDb:1/team': '/run/Db:1/team',
    'postgres://me@/team?host=/run/db&port=1': '/run/db:1/team',
    'postgres://me:hunter2@one.example:1,[::1],two.example:2/team': 'one.example:1,::1:5432,two.example:2/team',
    'postgres://db.example/team?user=me@corp&password=hunter2': 'db.example:5432/team',
    "host=db.example port = 1 password='hunter2 \\' x' dbname=team": 'db.example:1/team',
  };
  for (const [url, name] of Object.entries(names)) assert.is(addressOf(url).name, name);
});

test('`+` and a space stand for themselves, and escapes are decoded once', () => {
  const logins = {
    'postgres://a+b:c+d@db.example/e+f': ['a+b', 'c+d', 'e+f'],
    'postgres://db.example?user=a+b&password=c+d&dbname=e+f': ['a+b', 'c+d', 'e+f'],
    'postgres://a b:c %2Fd@db.example/e f': ['a b', 'c /d', 'e f'],
    'postgres://a%40b:100%c%252F@db.example/e%2Ff%2540': ['a@b', '100%c%2F', 'e/f%40'],
  };
  for (const [url, login] of Object.entries(logins)) {
    const { user, password, dbname } = addressOf(url).options;
    assert.equal([user, password, dbname], login, url);
  }
});

test('the `PG*` variables fill in what the address leaves out, and `PGSERVICE` is refused by name', () => {
  const env = {
    PGHOST: 'db.example',
    PGPORT: '1',
    PGDATABASE: 'team',
    PGCONNECT_TIMEOUT: '7',
    PGCHANNELBINDING: 'require',
  };
  const { name, timeoutMs, options } = addressOf('postgres://', env);
  assert.equal([name, timeoutMs, options.channel_binding], ['db.example:1/team', 7000, 'require']);
  assert.is(addressOf('postgres://other:2/own', env).name, 'other:2/own');
  assert.throws(() => addressOf('postgres://db.example/team', { PGSERVICE: 'team' }), /`service` as PGSERVICE sets it/);
});

test('a malformed address is refused with the cause, and none of it is shown', () => {
  const causes = {
    '': 'is not set',
    '${COMUNICATE_DATABASE_URL}': 'is not set',
    '"postgres://me:hunter2@db.example/team"': 'does not start with postgres://',
    "host=db.example password='hunter2": 'no list of name=value',
    'postgres://me:hunter2@db.example/team?sslmode=verify_full': 'must be one of',
    'postgres://me:hunter2@db.example/team?sslmod=verify-full': 'unknown option',
    'postgres://me:hunter2@db.example/team?sslmode=require&sslrootcert=system': 'needs `sslmode=verify-full`',
    'postgres://me:hunter2@db.example/team?sslmode=verify-ca': 'needs `sslrootcert',
    'postgres://me:hunter2@db.example/team?gssencmode=require': 'does not support',
    'postgres://me:hunter2@/team?host=a,b,c&port=1,2': 'one port for each host',
    'postgres://me:12?a=hunter2@db.example/team': 'must be encoded',
    'service=team': 'does not support `service`',
    'postgres://me:12/hunter2@db.example/team': 'must be encoded',
    'postgres://me:12?hunter2@db.example/team': 'must be encoded',
    'postgres://me:#hunter2@db.example/team': 'must be encoded',
    'postgres://me:hunter2/team': 'no valid URL',
    'postgres://me:hunter2%ff@db.example/team': 'no valid URL',
    'postgres://me:hunter2@db.example/team?connect_timeout=0': 'above 0',
    'postgres://me:hunter2@db.example/team?sslrootcert=absent.pem': 'absent.pem',
  };
  for (const [url, cause] of Object.entries(causes)) {
    assert.throws(
      () => addressOf(url),
      ({ message, help }) => message.includes(cause) && !`${message} ${help}`.includes('hunter2'),
      url,
    );
  }
});

test('calls that wait on a silent database fail together, and are not each tried', async () => {
  const { sockets, env } = await silentServer();
  const store = openPostgresStore(env, 'shop');
  const failures = await Promise.all(Array.from({ length: 32 }, () => failureOf(store.claims.read())));
  for (const { message } of failures) assert.match(message, 'did not answer within 0.5 s');
  assert.ok(sockets.length < 32, `${sockets.length} connections`);
});

test('without the database the hooks install, an agent is refused with the cause, and a person is warned', async () => {
  const repo = repository({ remote: true, files: { '.comunicaterc': 'store: { postgres: true, project: shop }' } });
  const { server, env } = await silentServer();
  ok(repo.cli('install-hooks'));
  ok(repo.with(env).cli('install-hooks'));
  const check = (shell, cause) => {
    const refusals = [shell.with(MARKER).commit({ 'a.txt': cause })];
    const warning = ok(shell.commit({ 'a.txt': cause }));
    refusals.push(shell.with(MARKER).git('push', 'origin', 'main'), shell.cli('doctor'));
    for (const { code } of refusals) assert.is.not(code, 0);
    for (const { all } of [...refusals, warning]) {
      assert.match(all, cause, all);
      assert.not.match(all, 'hunter2');
    }
    ok(shell.git('push', 'origin', 'main'));
  };
  check(repo, 'COMUNICATE_DATABASE_URL is not set');
  check(repo.with(env), 'did not answer');
  server.close();
  check(repo.with(env), 'ECONNREFUSED');
});

test('a policy that names a database which is not there does not come into force', () => {
  const repo = repository();
  const { store } = repo.json('init');
  repo.write({ '.comunicaterc': 'store: { postgres: true, project: shop }' });
  assert.is(repo.cli('apply').code, 3);
  assert.is(repo.json('init').store, store);
});

test.run();
