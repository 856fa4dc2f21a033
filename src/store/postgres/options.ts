// An address in either of the forms that `psql` takes, as its options. No message here quotes the address: where it is
// malformed, any part of it may be the password.
import { undecided } from '../../core/answers/failure.js';

export const URL_VARIABLE = 'COMUNICATE_DATABASE_URL';
export const FORM = 'it looks like postgres://user:password@host:5432/database';
const ENCODING = `${FORM}; in a name or password write / ? # @ as %2F %3F %23 %40`;

/** By libpq's names. `host`, `hostaddr` and `port` are lists with commas. */
export type Options = Record<string, string | undefined>;

const PAIR = /(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|((?:\\.|[^\s'\\])*))(?:\s+|$)/gy;

export function invalid(): Error {
  return undecided(`${URL_VARIABLE} is no valid URL`, ENCODING);
}

/** A `%` that starts no escape stands for itself. */
function decoded(text = ''): string {
  try {
    return text.replace(/(%[0-9a-f]{2})+/gi, decodeURIComponent);
  } catch {
    throw invalid();
  }
}

function fromUrl(authority: string, afterHost: string): Options {
  // Otherwise the start of the password would be read as the port, and the rest shown as the database.
  if (/[@#]/.test(afterHost.replace(/(?<=[?&])(user|password)=[^&#]*/g, ''))) {
    throw undecided(`${URL_VARIABLE} has a character that must be encoded`, ENCODING);
  }
  const [, user, password, hosts = ''] = /^(?:([^:]*)(?::(.*))?@)?([^@]*)$/s.exec(authority) ?? [];
  const places = hosts.split(',').map((place) => {
    const [, bracketed, host, port = ''] = /^(?:\[(.+)\]|([^:[\]]*))(?::(\d*))?$/.exec(place) ?? [];
    if (bracketed === undefined && host === undefined) throw invalid();
    return { host: bracketed ?? host, port };
  });
  const [, dbname, query] = /^\/?([^?]*)\??(.*)$/s.exec(afterHost) ?? [];
  const [host, port] = [places.map(({ host }) => host).join(), places.map(({ port }) => port).join()];
  const parts = Object.entries({ user, password, host, port, dbname }).map(([name, value]) => [name, decoded(value)]);
  return Object.fromEntries([...parts, ...new URLSearchParams(query)].filter(([, value]) => value));
}

export function optionsIn(address: string): Options {
  const [, authority, afterHost] = /^postgres(?:ql)?:\/\/([^/?#]*)(.*)$/.exec(address) ?? [];
  if (authority !== undefined) return fromUrl(authority, afterHost ?? '');
  const pairs = [...address.matchAll(PAIR)];
  if (pairs.map(([all]) => all).join('') !== address) {
    throw undecided(`${URL_VARIABLE} does not start with postgres://, and is no list of name=value`, FORM);
  }
  const options = pairs.map(([, name, quoted, bare]) => [name, (quoted ?? bare)?.replace(/\\(.)/g, '$1')]);
  return Object.fromEntries(options.filter(([, value]) => value));
}

/** The options that `psql` would take from the environment. The rest of a name is as in the address, in capitals. */
export function optionsOf(env: NodeJS.ProcessEnv): Options {
  const same = `host hostaddr port user password passfile options connect_timeout gssencmode requirepeer
    sslmode sslrootcert sslcert sslkey sslcrl sslcrldir sslnegotiation`.split(/\s+/);
  const variables = {
    ...Object.fromEntries(same.map((name) => [name, name.toUpperCase()])),
    dbname: 'DATABASE',
    application_name: 'APPNAME',
    channel_binding: 'CHANNELBINDING',
    require_auth: 'REQUIREAUTH',
    ssl_min_protocol_version: 'SSLMINPROTOCOLVERSION',
    ssl_max_protocol_version: 'SSLMAXPROTOCOLVERSION',
  };
  const options = Object.entries(variables).map(([name, variable]) => [name, env[`PG${variable}`]]);
  return Object.fromEntries(options.filter(([, value]) => value));
}
