// A real PostgreSQL on a loopback port and in a folder of its own. It ends, and its folder goes, when the process does.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  chownSync,
  existsSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { emptyFolder, ok, repository, TEAM } from './sandbox.js';

const DEBIAN = '/usr/lib/postgresql';

/** The folder of the server's programs, if it is installed. Debian keeps them off the PATH. */
export function postgresPrograms() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  return [
    ...process.env.PATH.split(path.delimiter),
    ...versions.map((version) => path.join(DEBIAN, version, 'bin')),
  ].find((folder) => ['initdb', 'postgres'].every((program) => existsSync(path.join(folder, program))));
}

/** PostgreSQL refuses to run as root. */
function serverUser() {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  return { uid, gid };
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

function signal(pids, name) {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}

class Server {
  password = `secret-${randomBytes(8).toString('hex')}`;
  #frozen = [];

  constructor(programs, port, settings) {
    const folder = mkdtempSync(path.join(tmpdir(), 'comunicate-postgres-'));
    Object.assign(this, {
      programs,
      port,
      settings,
      folder,
      options: { ...serverUser(), cwd: folder, env: { LC_ALL: 'C' } },
    });
    process.on('exit', () => {
      this.thaw();
      this.child?.kill('SIGQUIT');
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    });
    for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => process.exit(1));
    if (this.options.uid) chownSync(folder, this.options.uid, this.options.gid);
    writeFileSync(path.join(folder, 'password'), this.password, { mode: 0o644 });
    const flags = [
      '-D',
      'data',
      '-U',
      'tester',
      '-A',
      'scram-sha-256',
      '--pwfile',
      'password',
      '-E',
      'UTF8',
      '--no-sync',
    ];
    execFileSync(path.join(programs, 'initdb'), flags, this.options);
  }

  /** By default a client is patient, so that a busy machine is not taken for a silent database. */
  url({ database = 'postgres', user = 'tester', password = this.password, patience = 120, port = this.port } = {}) {
    return `postgres://${user}:${password}@127.0.0.1:${port}/${database}?connect_timeout=${patience}`;
  }

  env(options) {
    return { COMUNICATE_DATABASE_URL: this.url(options) };
  }

  async sql(text, values, options) {
    const client = new pg.Client(this.url(options)).on('error', () => {});
    try {
      await client.connect();
      return (await client.query(text, values)).rows;
    } finally {
      await client.end();
    }
  }

  /** Resolves once it answers. After a kill it may take several starts, while the last of its processes end. */
  async start() {
    const log = path.join(this.folder, 'log');
    const settings = { listen_addresses: '127.0.0.1', port: this.port, unix_socket_directories: '', ...this.settings };
    const flags = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
    const stdio = ['ignore', 'ignore', openSync(log, 'a')];
    for (const deadline = Date.now() + 180_000; Date.now() < deadline; await sleep(100)) {
      if (!this.child) {
        this.child = spawn(path.join(this.programs, 'postgres'), ['-D', 'data', ...flags], { ...this.options, stdio });
        this.child.on('exit', () => (this.child = undefined)).unref();
      }
      if (await this.sql('select').catch(() => false)) return this;
    }
    throw new Error(`PostgreSQL did not start:\n${readFileSync(log, 'utf8').slice(-2000)}`);
  }

  async #processes() {
    const rows = await this.sql('select pid from pg_stat_activity where pid <> pg_backend_pid()');
    return [this.child.pid, ...rows.map(({ pid }) => pid)];
  }

  async #end(pids, name) {
    this.child.ref();
    const ended = once(this.child, 'exit');
    signal(pids, name);
    await ended;
  }

  stop() {
    return this.#end([this.child.pid], 'SIGINT');
  }

  /** SIGKILL for all of its processes, so that whatever they held only in memory is gone. */
  async kill() {
    await this.#end(await this.#processes(), 'SIGKILL');
  }

  /** The system still accepts connections and data for it, and it says nothing. */
  async freeze() {
    this.#frozen = await this.#processes();
    signal(this.#frozen, 'SIGSTOP');
  }

  thaw() {
    signal(this.#frozen.splice(0), 'SIGCONT');
  }
}

/** `settings` are the server's own, such as `{ max_connections: 10 }`. */
export async function startPostgres(settings = {}) {
  const programs = postgresPrograms();
  if (!programs) throw new Error("these tests need PostgreSQL's `initdb` and `postgres`: apt-get install postgresql");
  return new Server(programs, await freePort(), settings).start();
}

/** PgBouncer in front of the server, in this `pool_mode`. Gives its port. It ends when the process does. */
export async function startPooler(server, mode) {
  const port = await freePort();
  writeFileSync(path.join(server.folder, 'users'), `"tester" "${server.password}"\n`);
  const settings = [
    `[databases]\n* = host=127.0.0.1 port=${server.port}\n[pgbouncer]`,
    `listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =`,
    `auth_type = scram-sha-256\nauth_file = users\npool_mode = ${mode}\nserver_round_robin = 1\n`,
  ];
  writeFileSync(path.join(server.folder, `${mode}.ini`), settings.join('\n'));
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn('pgbouncer', [`${mode}.ini`], { ...server.options, env, stdio: 'ignore' });
  await once(child, 'spawn');
  child.unref();
  process.on('exit', () => child.kill('SIGKILL'));
  while (!(await server.sql('select', [], { port }).catch(() => false))) {
    if (child.exitCode !== null) throw new Error('PgBouncer did not start');
    await sleep(50);
  }
  return port;
}

export function newProjectId() {
  return `project-${randomBytes(4).toString('hex')}`;
}

/** Like `guarded`, with an `origin`, on a new project in the server. */
export function guardedOn(server, { config = {}, files = {}, agents = TEAM, hooks = true } = {}) {
  const project = newProjectId();
  const settings = JSON.stringify({ ...config, store: { postgres: true, project } });
  const repo = repository({
    remote: true,
    files: { 'README.md': 'hello\n', '.comunicaterc': settings, ...files },
  }).with(server.env());
  repo.adminToken = repo.json('init').adminToken;
  if (hooks) ok(repo.cli('install-hooks'));
  for (const [id, { role, domains = [] }] of Object.entries(agents)) {
    const flags = [...(role ? ['--role', role] : []), ...domains.flatMap((domain) => ['--domain', domain])];
    repo.tokens[id] = repo.json('create-agent', id, ...flags).token;
  }
  return Object.assign(repo, { project });
}

/** A fresh clone of the repository's `origin` under another HOME, as on another machine. It knows the same tokens. */
export function cloneOf(repo) {
  const clone = emptyFolder().with({ COMUNICATE_DATABASE_URL: repo.env.COMUNICATE_DATABASE_URL });
  ok(clone.git('clone', '-q', '--no-local', repo.path('../origin.git'), '.'));
  return Object.assign(clone, { tokens: repo.tokens, adminToken: repo.adminToken, project: repo.project });
}

export function twoClones(server, options) {
  const one = guardedOn(server, options);
  const two = cloneOf(one);
  ok(two.cli('install-hooks'));
  return [one, two];
}
