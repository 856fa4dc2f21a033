// Addresses against real servers, with and without TLS, and behind a pooler.
import { deepStrictEqual as same } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { chownSync, copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readAddress } from '../../src/store/postgres/address.js';
import { openPostgresStore } from '../../src/store/postgres/index.js';
import { DatabaseSession } from '../../src/store/postgres/session.js';
import { freePort, guardedOn, newProjectId, startPooler, startPostgres } from '../support/postgres.js';
import { emptyFolder, ok } from '../support/sandbox.js';
import { claim, fill, letter } from '../support/store-samples.js';

const [plain, secure] = await Promise.all([startPostgres(), startPostgres()]);
const file = (name) => path.join(secure.folder, name);

/** Each is its own authority. The server's is for `db.test` and 127.0.0.1. */
for (const name of ['server', 'other', 'tester']) {
  const flags = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}
    -addext subjectAltName=DNS:db.test,IP:127.0.0.1 -keyout ${name}.key -out ${name}.crt`;
  execFileSync('openssl', flags.split(/\s+/), { cwd: secure.folder, stdio: 'ignore' });
}
writeFileSync(file('index'), '');
writeFileSync(file('ca.cnf'), '[ca]\ndefault_ca=own\n[own]\ndatabase=index\ndefault_md=sha256\ndefault_crl_days=2\n');
for (const action of ['-gencrl -out empty.crl', '-revoke server.crt', '-gencrl -out revoked.crl']) {
  const flags = `ca -config ca.cnf -cert server.crt -keyfile server.key ${action}`;
  execFileSync('openssl', flags.split(' '), { cwd: secure.folder, stdio: 'ignore' });
}
if (secure.options.uid) chownSync(file('server.key'), secure.options.uid, secure.options.gid);
const RULES = { postgres: 'host', tls: 'hostssl', notls: 'hostnossl' };
const rules = Object.entries(RULES).map(([database, kind]) => `${kind} ${database} all 127.0.0.1/32 scram-sha-256`);
writeFileSync(
  file('data/pg_hba.conf'),
  [...rules, 'hostssl certs all 127.0.0.1/32 cert', 'local all all trust', ''].join('\n'),
);
for (const database of ['tls', 'notls', 'certs']) await secure.sql(`create database ${database}`);
await plain.sql('create database tls');
await plain.sql('alter database tls set default_transaction_read_only = on');
await plain.sql(`alter user tester password '${secure.password}'`);
plain.password = secure.password;
await secure.stop();
Object.assign(secure.settings, {
  ssl: 'on',
  ssl_cert_file: file('server.crt'),
  ssl_key_file: file('server.key'),
  ssl_ca_file: file('tester.crt'),
  unix_socket_directories: secure.folder,
});
await secure.start();

const LOGIN = `tester:${secure.password}@`;
const at = (rest, { login = LOGIN, host = `127.0.0.1:${secure.port}` } = {}) => `postgres://${login}${host}/${rest}`;
const root = (name) => `sslrootcert=${file(`${name}.crt`)}`;
const BY_OTHER_NAME = `host=other.test&hostaddr=127.0.0.1&port=${secure.port}`;

/** `TLS`, `plain text`, or the failure and its help. */
async function outcomeOf(url, env) {
  const session = new DatabaseSession(
    readAddress({ COMUNICATE_DATABASE_URL: url, HOME: file('none'), PGCONNECT_TIMEOUT: '120', ...env }),
  );
  try {
    await session.connect();
    const [{ ssl }] = await session.query('select ssl from pg_stat_ssl where pid = pg_backend_pid()');
    return ssl ? 'TLS' : 'plain text';
  } catch ({ message, help }) {
    assert.not.match(message + help, /secret-|hunter2/);
    return `${message}; ${help}`;
  } finally {
    session.end();
  }
}

async function check(cases) {
  const wrong = [];
  for (const [url, expected, env] of cases) {
    const outcome = await outcomeOf(url, env);
    if (expected.test ? !expected.test(outcome) : outcome !== expected) wrong.push({ url, env, outcome });
  }
  same(wrong, []);
}

test('TLS is used where it can be, and left out only where the address allows', () =>
  check([
    [at('tls'), 'TLS'],
    [at('postgres'), 'TLS'],
    [at('notls'), 'plain text'],
    [at('postgres?sslmode=allow'), 'plain text'],
    [at('tls?sslmode=allow'), 'TLS'],
    [at('tls'), 'TLS', { PGSSLMODE: 'require' }],
    [at('tls?sslmode=no-verify'), 'TLS'],
    [at('tls?sslmode=disable'), /no encryption; it may need TLS/],
    [at('notls?sslmode=require'), /pg_hba\.conf must let/],
    [`${plain.url()}&sslmode=prefer`, 'plain text'],
    [`${plain.url()}&sslmode=require`, /offers no TLS/],
    [plain.url(), /offers no TLS/, { PGSSLMODE: 'require' }],
  ]));

test('a certificate is checked as far as the address asks', () => {
  const home = file('home');
  mkdirSync(path.join(home, '.postgresql'), { recursive: true });
  copyFileSync(file('other.crt'), path.join(home, '.postgresql/root.crt'));
  const UNTRUSTED = /certificate that fails the check: self.signed/;
  return check([
    [at(`tls?sslmode=verify-full&${root('server')}`), 'TLS'],
    [at('tls?sslmode=verify-full'), UNTRUSTED],
    [at('tls?sslmode=verify-full'), UNTRUSTED, { PGSSLMODE: 'disable' }],
    [at('tls?ssl=true'), UNTRUSTED],
    [at('postgres'), UNTRUSTED, { PGSSLMODE: 'verify-full' }],
    [at('tls'), 'TLS', { PGSSLMODE: 'verify-full', PGSSLROOTCERT: file('server.crt') }],
    [at(`postgres?${root('other')}`), UNTRUSTED],
    [at(`tls?sslmode=require&${root('other')}`), UNTRUSTED],
    [at('tls?sslmode=require'), UNTRUSTED, { HOME: home }],
    [at(`tls?sslmode=verify-ca&${root('other')}`), UNTRUSTED],
    [at(`tls?sslmode=verify-ca&${root('server')}&${BY_OTHER_NAME}`), 'TLS'],
    [at(`tls?sslmode=verify-full&${root('server')}&${BY_OTHER_NAME}`), /certificate for another name/],
    [at(`tls?sslmode=verify-full&${root('server')}&${BY_OTHER_NAME.replace('other', 'db')}`), 'TLS'],
    [at('postgres?sslrootcert=system'), UNTRUSTED],
    [at('tls?sslrootcert=system'), 'TLS', { SSL_CERT_FILE: file('server.crt') }],
    [at(`tls?${root('server')}&sslcrl=${file('empty.crl')}`), 'TLS'],
    [at(`tls?${root('server')}&sslcrl=${file('revoked.crl')}`), /revoked/],
  ]);
});

test('a login is made as the address asks, or fails with its own cause', () =>
  check([
    [at('tls', { login: 'tester:hunter2@' }), /password authentication failed/],
    [at('notls', { login: 'tester:hunter2@' }), /password authentication failed/],
    [at('tls', { login: 'tester@' }), /asks for a password/],
    [at('tls', { login: '' }), 'TLS', { PGUSER: 'tester', PGPASSWORD: secure.password }],
    [at(`certs?sslcert=${file('tester.crt')}&sslkey=${file('tester.key')}`, { login: 'tester@' }), 'TLS'],
    [at('certs'), /requires a valid client certificate/],
    [at('tls?sslmode=require&channel_binding=require'), 'TLS'],
    [`${plain.url()}&channel_binding=require`, /does not meet `channel_binding`/],
    [at('tls?require_auth=scram-sha-256'), 'TLS'],
    [at('tls?require_auth=md5'), /does not meet `require_auth`/],
    [`host=127.0.0.1 port=${secure.port} dbname=tls user=tester password='${secure.password}'`, 'TLS'],
    [`postgres://tester@${encodeURIComponent(secure.folder)}:${secure.port}/tls?sslmode=require`, 'plain text'],
  ]));

test('of several hosts the first that can be written to is used', async () => {
  const [away, readOnly, sound] = [await freePort(), plain.port, secure.port].map((port) => `127.0.0.1:${port}`);
  await check([
    [at('tls', { host: `${away},${readOnly},${sound}` }), 'TLS'],
    [at('tls', { host: `${away},${readOnly}` }), /ECONNREFUSED.*is read-only/],
  ]);
});

test('the password file is read without a word, and named if it is ignored', async () => {
  const repo = guardedOn(secure, { agents: {}, hooks: false });
  const { cwd: HOME } = emptyFolder();
  await secure.sql("create user odd superuser password 'a:b\\c+d'");
  const lines =
    "# the team's\r\n127.0.0.1:1:*:*:wrong\r\n127.0.0.1:*:postgres:odd:a\\:b\\\\c+d\r\n*:*:*:*:too late\r\n";
  writeFileSync(path.join(HOME, '.pgpass'), lines, { mode: 0o600 });
  const url = at('postgres', { login: 'odd@' });
  assert.is(ok(repo.with({ HOME, COMUNICATE_DATABASE_URL: url }).cli('list-claims')).stderr, '');
  writeFileSync(file('open'), lines, { mode: 0o644 });
  await check([
    [url, /chmod 600/, { PGPASSFILE: file('open') }],
    [`${url}?passfile=${path.join(HOME, '.pgpass')}`, 'TLS'],
    [`${url}?password=a:b\\c+d`, 'TLS'],
  ]);
});

test('`doctor` notices a pooler that drops notifications, behind which all else works', async () => {
  // Behind a pooler, a lone statement has the database's own isolation.
  await plain.sql('create database strict');
  await plain.sql("alter database strict set default_transaction_isolation = 'repeatable read'");
  for (const mode of ['session', 'transaction']) {
    const [env, project] = [plain.env({ database: 'strict', port: await startPooler(plain, mode) }), newProjectId()];
    const stores = Array.from({ length: 4 }, () => openPostgresStore(env, project));
    const [store] = stores;
    await store.create();
    await fill(store);
    const { sequence: first } = await store.claims.read();
    const announced = [];
    const work = async (one, who) => {
      for (let round = 0; round < 5; round++) {
        one.beginCall();
        await one.claims.update(({ sequence, claims }) => ({
          state: { sequence: sequence + 1, claims: [...claims, claim(sequence + 1)] },
        }));
        await one.presence.touch(`agent-${who}`);
        await one.mail.deliver(letter(`${who}-${round}`), ['cy']);
        announced.push(...(await one.mail.announce('cy')));
      }
    };
    await Promise.all(stores.map(work));
    store.beginCall();
    same([(await store.claims.read()).sequence, await store.mail.unreadCount('cy')], [first + 20, 20]);
    assert.is(announced.length + (await store.mail.announce('cy')).length, 20);
    same(
      (await store.inspect()).map(({ problem }) => /notifications .* do not arrive/.test(problem)),
      mode === 'session' ? [] : [true],
    );
    await Promise.all(stores.map((one) => one.close()));
  }
});

test.run();
