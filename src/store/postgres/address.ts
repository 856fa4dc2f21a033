// Where the database is, and how to log in there.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import path from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { undecided } from '../../core/answers/failure.js';
import { settingValue } from '../../core/team/tokens.js';
import { FORM, invalid, type Options, optionsIn, optionsOf, URL_VARIABLE } from './options.js';
import { tlsChoices } from './tls.js';

export { URL_VARIABLE };

const PATIENCE_SECONDS = 5;
const SOCKET_FOLDERS = ['/var/run/postgresql', '/tmp'];
const IS_WINDOWS = process.platform === 'win32';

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
  options: Options & { user: string; dbname: string; passfile: string };
  /** `host:port/database`. This is all of the address that a message may show. */
  name: string;
  /** How long the database may say nothing before it counts as away. */
  patienceMs: number;
}

function hostsIn(options: Options, tls: Host['tls']): Host[] {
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
  const all = { ...optionsOf(env), ...own };
  const lacking =
    all.gssencmode === 'require' ? 'gssencmode=require' : ['service', 'requirepeer'].find((one) => all[one]);
  if (lacking) throw undecided(`comunicate does not support \`${lacking}\` in ${URL_VARIABLE}`, FORM);
  const seconds = Number(
    own.connect_timeout ?? (Number(all.connect_timeout) > 0 ? all.connect_timeout : PATIENCE_SECONDS),
  );
  if (!(seconds > 0)) throw undecided(`\`connect_timeout\` in ${URL_VARIABLE} must be a number of seconds above 0`);

  const home = env.HOME ?? homedir();
  const folder = IS_WINDOWS ? path.join(env.APPDATA ?? home, 'postgresql') : path.join(home, '.postgresql');
  const user = all.user ?? env.USER ?? userInfo().username;
  const passfile = IS_WINDOWS ? path.join(folder, 'pgpass.conf') : path.join(home, '.pgpass');
  const options = { user, dbname: user, passfile, ...all } as Address['options'];
  const hosts = hostsIn(all, tlsChoices(own, all, folder, env));
  const name = `${hosts.map(({ host, port }) => `${host}:${port}`)}/${options.dbname}`;
  if (!all.host && !all.hostaddr) {
    // With no host, `psql` takes the socket.
    const socket = SOCKET_FOLDERS.find((one) => existsSync(`${one}/.s.PGSQL.${hosts[0]?.port}`));
    if (socket) hosts.push(...hostsIn({ ...all, host: socket }, []));
  }
  return { hosts, options, name, patienceMs: seconds * 1000 };
}

/** From the address, PGPASSWORD or the password file. Otherwise `why` may say what is wrong with that file. */
export function passwordFor({ options }: Address, { host, port }: Host): { password?: string; why?: string } {
  const { password, passfile, dbname, user } = options;
  if (password || !existsSync(passfile)) return { password };
  if (!IS_WINDOWS && statSync(passfile).mode & 0o077) {
    return { why: `${passfile} is ignored while others can read it: \`chmod 600\` it` };
  }
  const wanted = [SOCKET_FOLDERS.includes(host) ? [host, 'localhost'] : [host], [`${port}`], [dbname], [user]];
  const plain = (field = ''): string => field.replace(/\\(.)/g, '$1');
  const line = readFileSync(passfile, 'utf8')
    .split(/\r?\n/)
    .map((text) => Array.from(`:${text}`.matchAll(/:((?:\\.|[^:])*)/g), ([, field]) => field))
    .find((fields) => fields[4] && wanted.every((any, at) => fields[at] === '*' || any.includes(plain(fields[at]))));
  return { password: line && plain(line[4]) };
}
