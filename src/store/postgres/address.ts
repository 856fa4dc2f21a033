// Reads the database's address as `psql` does, with the `PG*` variables and `~/.postgresql/`. No message here quotes
// the address: where it is malformed, any part of it may be the password.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions, SecureVersion } from 'node:tls';
import { parse } from 'pg-connection-string';
import { errorCode, undecided } from '../../base/failure.js';
import { settingValue } from '../../base/text.js';

export const URL_VARIABLE = 'COMUNICATE_DATABASE_URL';
export const SOCKET_FOLDERS = ['/var/run/postgresql', '/tmp'];
const FORM = 'it looks like postgres://user:password@host:5432/database';
const ENCODING = `${FORM}; in a name or password write / ? # @ as %2F %3F %23 %40`;
const TIMEOUT_SECONDS = 5;
const IS_WINDOWS = process.platform === 'win32';

/** By libpq's names. `host`, `hostaddr` and `port` are lists with commas. */
type LibpqOptions = Record<string, string | undefined>;

export interface Host {
  host: string;
  /** Where to connect, if not to `host`, which is still the name that a certificate must bear. */
  hostaddr?: string;
  port: number;
  /** The ways to try, in order. `false` is plain text. */
  tls: (ConnectionOptions | false)[];
}

export interface Address {
  /** In the order to try them. */
  hosts: Host[];
  options: LibpqOptions & { user: string; dbname: string; passfile: string };
  /** `host:port/database`. This is all of the address that a message may show. */
  name: string;
  /** How long the database may say nothing before a timeout. */
  timeoutMs: number;
}

const URL_PARTS = /^postgres(?:ql)?:\/\/([^/?#]*@)?([^/?#]*)([^?]*)\??(.*)$/;
const PAIR = /(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|((?:\\.|[^\s'\\])*))(?:\s+|$)/gy;
const FROM_ENVIRONMENT =
  `host hostaddr port dbname user password passfile service options application_name connect_timeout
  gssencmode requirepeer channel_binding require_auth sslmode sslrootcert sslcert sslkey sslcrl sslcrldir sslnegotiation
  ssl_min_protocol_version ssl_max_protocol_version`.split(/\s+/);
const IRREGULAR_VARIABLES: LibpqOptions = {
  dbname: 'PGDATABASE',
  application_name: 'PGAPPNAME',
  connect_timeout: 'PGCONNECT_TIMEOUT',
};

const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const SSL_OPTIONS =
  /^ssl(|mode|rootcert|cert|certmode|key|password|crl|crldir|sni|compression|negotiation|_m(in|ax)_protocol_version)$/;
/** The driver's own `ssl=`. */
const SSL_SWITCH: LibpqOptions = { true: 'verify-full', 1: 'verify-full', 0: 'disable', false: 'disable' };

const variableFor = (option: string): string =>
  IRREGULAR_VARIABLES[option] ?? `PG${option.replaceAll('_', '').toUpperCase()}`;
const invalid = (): Error => undecided(`${URL_VARIABLE} is no valid URL`, ENCODING);
const nonEmpty = (options: (string | undefined)[][]): LibpqOptions =>
  Object.fromEntries(options.filter(([, value]) => value));

/** The library takes one host, so it is asked for each. It is not given the query, whose `ssl…` options it would act on. */
function urlOptions([, login = '', hosts = '', database = '', query = '']: string[]): LibpqOptions {
  // Otherwise the start of the password would be read as the port, and the rest shown as the database.
  if (/[@#]/.test(`${database}?${query}`.replace(/(?<=[?&])(user|password)=[^&#]*/g, ''))) {
    throw undecided(`${URL_VARIABLE} has a character that must be encoded`, ENCODING);
  }
  try {
    // A URL cannot have a port without a host.
    const places = hosts
      .split(',')
      .map((place) => parse(`postgres://${login}${place.startsWith(':') ? `/?port=${place.slice(1)}` : `${place}/`}`));
    return nonEmpty([
      ['user', places[0]?.user],
      ['password', places[0]?.password],
      ['host', places.map(({ host }) => host).join()],
      ['port', places.map(({ port }) => port).join()],
      ['dbname', decodeURIComponent(database.slice(1))],
      ...new URLSearchParams(query.replaceAll('+', '%2B')),
    ]);
  } catch {
    throw invalid();
  }
}

function optionsIn(address: string): LibpqOptions {
  // A space, and a `%` that starts no escape, stand for themselves.
  const url = URL_PARTS.exec(address.replace(/ |%(?![0-9a-f]{2})/gi, encodeURIComponent));
  if (url) return urlOptions(url);
  const pairs = [...address.matchAll(PAIR)];
  if (pairs.map(([all]) => all).join('') !== address) {
    throw undecided(`${URL_VARIABLE} does not start with postgres://, and is no list of name=value`, FORM);
  }
  return nonEmpty(pairs.map(([, name, quoted, bare]) => [name, (quoted ?? bare)?.replace(/\\(.)/g, '$1')]));
}

function modeOf(own: LibpqOptions, { sslmode: inherited, sslrootcert, sslnegotiation }: LibpqOptions): string {
  const asked = own.sslmode ?? SSL_SWITCH[own.ssl ?? ''] ?? own.ssl ?? (own.requiressl === '1' ? 'require' : undefined);
  // `psql` would go on in plain text after a failed check, but whoever names an authority wants it to count.
  const implied =
    own.sslrootcert || sslrootcert === 'system' || sslnegotiation === 'direct' ? 'verify-full' : undefined;
  const mode =
    asked ?? (implied && SSL_MODES.slice(0, 3).includes(inherited ?? 'prefer') ? implied : inherited) ?? 'prefer';
  if (mode !== 'no-verify' && !SSL_MODES.includes(mode)) {
    throw undecided(`\`sslmode\` in ${URL_VARIABLE} or PGSSLMODE must be one of ${SSL_MODES.join(', ')}`);
  }
  if (sslrootcert === 'system' && mode !== 'verify-full') {
    throw undecided(
      `\`sslrootcert=system\` in ${URL_VARIABLE} needs \`sslmode=verify-full\``,
      'anyone can get a certificate from a public authority, so the name in it must be checked',
    );
  }
  return mode;
}

function readTlsFiles(option: string, file: string): string[] {
  try {
    const files = option === 'sslcrldir' ? readdirSync(file).map((name) => join(file, name)) : [file];
    return files.map((one) => readFileSync(one, 'utf8'));
  } catch (error) {
    throw undecided(`the database's \`${option}\`, ${file}, cannot be read: ${errorCode(error)}`);
  }
}

/**
 * The ways to connect, in the order to try them. `false` is plain text. `own` is what the address itself says, and
 * `all` includes the environment. `folder` is where `psql` looks for the files that are not named.
 */
function tlsChoices(
  own: LibpqOptions,
  all: LibpqOptions,
  folder: string,
  env: NodeJS.ProcessEnv,
): (ConnectionOptions | false)[] {
  if (Object.keys(own).some((name) => /^ssl/i.test(name) && !SSL_OPTIONS.test(name))) {
    throw undecided(`${URL_VARIABLE} has an unknown option that starts with \`ssl\``, 'check its spelling');
  }
  const mode = modeOf(own, all);
  if (mode === 'disable') return [false];
  const mayBePlain = mode === 'allow' || mode === 'prefer';
  const read = (option: string, usual?: string): string[] | undefined => {
    const file = all[option] ?? (usual && join(folder, usual));
    const isNeeded = own[option] || (all[option] && !mayBePlain);
    return file && (isNeeded || existsSync(file)) ? readTlsFiles(option, file) : undefined;
  };
  const isSystem = all.sslrootcert === 'system';
  const systemCa = isSystem && env.SSL_CERT_FILE ? readTlsFiles('SSL_CERT_FILE', env.SSL_CERT_FILE) : undefined;
  const ca = isSystem ? systemCa : read('sslrootcert', 'root.crt');
  if (mode === 'verify-ca' && !ca) {
    throw undecided(`\`sslmode=verify-ca\` needs \`sslrootcert=<file>\` in ${URL_VARIABLE}`);
  }
  const lists = [...(read('sslcrl', 'root.crl') ?? []), ...(read('sslcrldir') ?? [])];
  const cert = all.sslcertmode === 'disable' ? undefined : read('sslcert', 'postgresql.crt');
  const tls: ConnectionOptions = {
    ca,
    // Node reads only the first list in a text.
    crl: lists.flatMap((text) => text.split(/(?=-----BEGIN X509 CRL)/).filter((part) => part.startsWith('-----'))),
    cert,
    key: cert && read('sslkey', 'postgresql.key'),
    passphrase: all.sslpassword,
    minVersion: all.ssl_min_protocol_version as SecureVersion,
    maxVersion: all.ssl_max_protocol_version as SecureVersion,
    // Always given, so that NODE_TLS_REJECT_UNAUTHORIZED has no say.
    rejectUnauthorized: mode === 'verify-full' || (ca !== undefined && mode !== 'no-verify'),
    ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  if (lists.length > 0 && !tls.crl?.length) throw undecided("the database's `sslcrl` holds no revocation list in PEM");
  return mode === 'allow' ? [false, tls] : mayBePlain ? [tls, false] : [tls];
}

function hostsIn(options: LibpqOptions, tls: Host['tls']): Host[] {
  const [names = [], numbers = [], ports = []] = [options.host, options.hostaddr, options.port].map((list) =>
    list?.split(',').map((item) => item.trim()),
  );
  const count = Math.max(names.length, numbers.length, 1);
  if (ports.length > 1 && ports.length !== count) throw undecided(`${URL_VARIABLE} has not one port for each host`);
  return Array.from({ length: count }, (_, at) => {
    const port = Number((ports[at] ?? ports[0]) || 5432);
    if (!Number.isInteger(port) || port < 1 || port > 65_535) throw invalid();
    const host = names[at] || numbers[at] || 'localhost';
    // As in `psql`, a socket has no TLS.
    return { host, hostaddr: numbers[at] || undefined, port, tls: host.startsWith('/') ? [false as const] : tls };
  });
}

export function readAddress(env: NodeJS.ProcessEnv): Address {
  const text = settingValue(env[URL_VARIABLE]);
  if (!text) {
    throw undecided(
      `this project's store is in PostgreSQL, and ${URL_VARIABLE} is not set`,
      `set it to the address of the team's database: ${FORM}`,
    );
  }
  const own = optionsIn(text);
  const all = { ...nonEmpty(FROM_ENVIRONMENT.map((name) => [name, env[variableFor(name)]])), ...own };
  const option = all.gssencmode === 'require' ? 'gssencmode' : ['service', 'requirepeer'].find((one) => all[one]);
  if (option) {
    const source = own[option] ? URL_VARIABLE : variableFor(option);
    throw undecided(`comunicate does not support \`${option}\` as ${source} sets it`, FORM);
  }
  const seconds = Number(
    own.connect_timeout ?? (Number(all.connect_timeout) > 0 ? all.connect_timeout : TIMEOUT_SECONDS),
  );
  if (!(seconds > 0)) throw undecided(`\`connect_timeout\` in ${URL_VARIABLE} must be a number of seconds above 0`);

  const home = env.HOME ?? homedir();
  const folder = IS_WINDOWS ? join(env.APPDATA ?? home, 'postgresql') : join(home, '.postgresql');
  const user = all.user ?? env.USER ?? userInfo().username;
  const passfile = IS_WINDOWS ? join(folder, 'pgpass.conf') : join(home, '.pgpass');
  const options = { user, dbname: user, passfile, ...all } as Address['options'];
  const hosts = hostsIn(all, tlsChoices(own, all, folder, env));
  const name = `${hosts.map(({ host, port }) => `${host}:${port}`)}/${options.dbname}`;
  if (!all.host && !all.hostaddr) {
    // With no host, `psql` takes the socket.
    const socket = SOCKET_FOLDERS.find((one) => existsSync(`${one}/.s.PGSQL.${hosts[0]?.port}`));
    if (socket) hosts.push(...hostsIn({ ...all, host: socket }, []));
  }
  return { hosts, options, name, timeoutMs: seconds * 1000 };
}
