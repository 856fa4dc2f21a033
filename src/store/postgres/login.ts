// Tries each host of an address, with and without TLS as it allows, and reports the real cause if none will do.
import { createReadStream, existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isIP, type Socket } from 'node:net';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import pg, { type Client, type ClientConfig } from 'pg';
import { logIgnored } from '../../base/debug.js';
import { errorCode } from '../../base/failure.js';
import { type Address, type Host, SOCKET_FOLDERS, URL_VARIABLE } from './address.js';
import { DatabaseFailure, explained, LOGIN, silence } from './failures.js';

const TICK_MS = 500;
const METHODS = { CleartextPassword: 'password', MD5Password: 'md5', SASL: 'scram-sha-256' };
const NO_TLS = `turn \`ssl\` on there or, on a network that you trust, put \`sslmode=disable\` in ${URL_VARIABLE}`;
const NEEDS_TLS = `it may need TLS: put \`sslmode=require\` in ${URL_VARIABLE}; otherwise its pg_hba.conf must let you in`;
const NOT_ADMITTED = 'its pg_hba.conf must let this user in from this machine';

export const socketOf = (client: Client): Socket => client.connection.stream as Socket;

/** Silence is counted in ticks, not by the clock: time that this process spends blocked is not the database's. */
export function withSilenceTimeout<T>(
  client: Client,
  timeoutMs: number,
  answer: Promise<T>,
  onTimeout: () => void,
): Promise<T> {
  const tickMs = Math.min(TICK_MS, timeoutMs / 10);
  let [heard, quietMs] = [socketOf(client).bytesRead, 0];
  const watchdog = setInterval(() => {
    quietMs = socketOf(client).bytesRead === heard ? quietMs + tickMs : 0;
    heard = socketOf(client).bytesRead;
    if (quietMs >= timeoutMs) onTimeout();
  }, tickMs);
  return answer.finally(() => clearInterval(watchdog));
}

/** A failure that is no network's and no database's, but came of asking for TLS or of leaving it out. */
function tlsFailure(error: Error, name: string, tried: Host['tls'][number]): DatabaseFailure | undefined {
  const failure = (text: string, help: string): DatabaseFailure =>
    new DatabaseFailure('final', `the database at ${name} ${text}`, help);
  const { message } = error;
  if (message.includes('does not support SSL')) return failure('offers no TLS, which the address asks for', NO_TLS);
  if (error instanceof pg.DatabaseError) {
    const isAboutEntry = /pg_hba\.conf|\b(SSL|TLS)\b|insecure/.test(message);
    return isAboutEntry ? failure(`says: ${message}`, tried ? NOT_ADMITTED : NEEDS_TLS) : undefined;
  }
  const code = errorCode(error) ?? '';
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return failure(`has a certificate for another name: ${message}`, `use a name that it lists in ${URL_VARIABLE}`);
  }
  if (/^ERR_(O?SSL|TLS)/.test(code)) {
    const help = `check \`sslcert\`, \`sslkey\` and the TLS versions in ${URL_VARIABLE}`;
    return failure(`cannot be reached with TLS: ${Reflect.get(error, 'reason') ?? message}`, help);
  }
  if (!/CERT|CRL|SIGNATURE|INVALID_(CA|PURPOSE)/.test(code)) return undefined;
  const help = `it must be valid, and from an authority that \`sslrootcert=<file>\` names in ${URL_VARIABLE}`;
  return failure(`has a certificate that fails the check: ${message}`, help);
}

/** `channel_binding` and `require_auth`, which are asked before any password is sent. */
function checkMethod({ options }: Address, name: string, method: string, isBound: boolean): void {
  const listed = options.require_auth?.split(',') ?? [method];
  const isAllowed = listed[0]?.startsWith('!') ? !listed.includes(`!${method}`) : listed.includes(method);
  const unmet = !isAllowed ? 'require_auth' : options.channel_binding === 'require' && !isBound && 'channel_binding';
  if (!unmet) return;
  const problem = `the database at ${name} has a way to log in, \`${method}\`, that does not meet \`${unmet}\``;
  throw new DatabaseFailure('final', problem, `change its pg_hba.conf, or \`${unmet}\` in ${URL_VARIABLE}`);
}

/** From the address, PGPASSWORD or the password file. */
async function passwordFor({ options }: Address, { host, port }: Host, name: string): Promise<string> {
  const { password, passfile, dbname: database, user } = options;
  if (password) return password;
  const missing = (help: string): DatabaseFailure =>
    new DatabaseFailure('final', `the database at ${name} asks for a password, and none is given`, help);
  if (!existsSync(passfile)) throw missing(LOGIN);
  if (process.platform !== 'win32' && statSync(passfile).mode & 0o077) {
    throw missing(`${passfile} is ignored while others can read it: \`chmod 600\` it`);
  }
  // The package's main function finds the file through `process.env`, which need not be the caller's environment.
  const { getPassword } = createRequire(import.meta.url)('pgpass/lib/helper.js');
  for (const one of SOCKET_FOLDERS.includes(host) ? [host, 'localhost'] : [host]) {
    const found = await new Promise<string | undefined>((resolve) =>
      getPassword({ host: one, port, database, user }, createReadStream(passfile), resolve),
    );
    if (found) return found;
  }
  throw missing(LOGIN);
}

async function attempt(address: Address, target: Host, tls: Host['tls'][number]): Promise<Client> {
  const { options, timeoutMs, hosts } = address;
  const { host, hostaddr, port } = target;
  const name = hosts.length > 1 ? `${host}:${port}/${options.dbname}` : address.name;
  const bindsChannel = tls !== false && options.channel_binding === 'require';
  let [method, isBound, isReplica] = ['none', false, false];
  const byName = hostaddr && {
    servername: isIP(host) ? undefined : host,
    checkServerIdentity: (_: string, certificate: PeerCertificate) => checkServerIdentity(host, certificate),
  };
  const client = new pg.Client({
    host: hostaddr ?? host,
    port,
    user: options.user,
    database: options.dbname,
    options: options.options,
    application_name: options.application_name ?? 'comunicate',
    statement_timeout: Number(options.statement_timeout) || undefined,
    ssl: tls && { ...byName, ...tls },
    sslnegotiation: tls && options.sslnegotiation === 'direct' ? 'direct' : 'postgres',
    enableChannelBinding: bindsChannel,
    pipeline: true,
    password() {
      checkMethod(address, name, method, isBound);
      return passwordFor(address, target, name);
    },
  } as ClientConfig).on('error', logIgnored);
  for (const [event, asked] of Object.entries(METHODS)) {
    client.connection.on(`authentication${event}`, ({ mechanisms }) => {
      [method, isBound] = [asked, bindsChannel && mechanisms?.includes('SCRAM-SHA-256-PLUS')];
    });
  }
  client.connection.on('parameterStatus', ({ parameterName, parameterValue }) => {
    isReplica ||= /^(in_hot_standby|default_transaction_read_only)$/.test(parameterName) && parameterValue === 'on';
  });
  try {
    const onTimeout = (): unknown => socketOf(client).destroy(silence({ name, timeoutMs }));
    await withSilenceTimeout(client, timeoutMs, client.connect(), onTimeout);
    checkMethod(address, name, method, isBound);
    if (!isReplica || !options.host?.includes(',')) return client;
    throw new DatabaseFailure('final', `the database at ${name} is read-only`, `${URL_VARIABLE} must name the primary`);
  } catch (error) {
    socketOf(client).destroy();
    const known = error instanceof DatabaseFailure ? error : tlsFailure(error as Error, name, tls);
    const failure = known ?? explained(error, { name });
    const isAway =
      failure.trouble === 'silent' || /^(connect|getaddrinfo)$/.test(Reflect.get(error as Error, 'syscall'));
    throw Object.assign(failure, { isAway: isAway || error instanceof AggregateError });
  }
}

/** Of one host's failures, with and without TLS, the real cause and not the one that says a way is not offered. */
function realCause(failures: DatabaseFailure[]): DatabaseFailure {
  const rank = ({ help = '' }: DatabaseFailure): number => [NOT_ADMITTED, NEEDS_TLS, NO_TLS].indexOf(help);
  const [best] = failures.sort((a, b) => rank(a) - rank(b)) as [DatabaseFailure];
  // There is no TLS to turn to.
  return best.help === NEEDS_TLS && failures.length > 1
    ? new DatabaseFailure('final', best.message, NOT_ADMITTED)
    : best;
}

/** The host that worked last is tried first, since one that is silent costs a wait each time. */
export async function logIn(address: Address): Promise<Client> {
  const ofHosts: DatabaseFailure[] = [];
  for (const host of [...address.hosts]) {
    const failures: DatabaseFailure[] = [];
    for (const tls of host.tls) {
      try {
        const client = await attempt(address, host, tls);
        address.hosts = [host, ...address.hosts.filter((other) => other !== host)];
        return client;
      } catch (error) {
        if (!(error instanceof DatabaseFailure)) throw explained(error, address);
        failures.push(error);
        if (Reflect.get(error, 'isAway') || error.trouble === 'busy') break;
      }
    }
    ofHosts.push(realCause(failures));
  }
  const order = ['busy', 'silent', 'final', 'stale'];
  const [{ trouble, help }] = [...ofHosts].sort((a, b) => order.indexOf(a.trouble) - order.indexOf(b.trouble)) as [
    DatabaseFailure,
  ];
  throw new DatabaseFailure(trouble, ofHosts.map(({ message }) => message).join('; '), help);
}
