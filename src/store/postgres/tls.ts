// What `sslmode` and its kin ask for, as `psql` reads them.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { ConnectionOptions, SecureVersion } from 'node:tls';
import { errorCode, undecided } from '../../core/answers/failure.js';
import { type Options, URL_VARIABLE } from './options.js';

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const KNOWN =
  /^ssl(|mode|rootcert|cert|certmode|key|password|crl|crldir|sni|compression|negotiation|_m(in|ax)_protocol_version)$/;
/** The driver's own `ssl=`. */
const SWITCH: Options = { true: 'verify-full', 1: 'verify-full', 0: 'disable', false: 'disable' };

function modeOf(own: Options, { sslmode: inherited, sslrootcert, sslnegotiation }: Options): string {
  const asked = own.sslmode ?? SWITCH[own.ssl ?? ''] ?? own.ssl ?? (own.requiressl === '1' ? 'require' : undefined);
  // `psql` would go on in plain text after a failed check, but whoever names an authority wants it to count.
  const implied =
    own.sslrootcert || sslrootcert === 'system' || sslnegotiation === 'direct' ? 'verify-full' : undefined;
  const mode =
    asked ?? (implied && MODES.slice(0, 3).includes(inherited ?? 'prefer') ? implied : inherited) ?? 'prefer';
  if (mode !== 'no-verify' && !MODES.includes(mode)) {
    throw undecided(`\`sslmode\` in ${URL_VARIABLE} or PGSSLMODE must be one of ${MODES.join(', ')}`);
  }
  if (sslrootcert === 'system' && mode !== 'verify-full') {
    throw undecided(
      `\`sslrootcert=system\` in ${URL_VARIABLE} needs \`sslmode=verify-full\``,
      'anyone can get a certificate from a public authority, so the name in it must be checked',
    );
  }
  return mode;
}

function contents(option: string, file: string): string[] {
  try {
    const files = option === 'sslcrldir' ? readdirSync(file).map((name) => path.join(file, name)) : [file];
    return files.map((one) => readFileSync(one, 'utf8'));
  } catch (error) {
    throw undecided(`the database's \`${option}\`, ${file}, cannot be read: ${errorCode(error)}`);
  }
}

/**
 * The ways to connect, in the order to try them. `false` is plain text. `own` is what the address itself says, and
 * `all` includes the environment. `folder` is where `psql` looks for the files that are not named.
 */
export function tlsChoices(
  own: Options,
  all: Options,
  folder: string,
  env: NodeJS.ProcessEnv,
): (ConnectionOptions | false)[] {
  if (Object.keys(own).some((name) => /^ssl/i.test(name) && !KNOWN.test(name))) {
    throw undecided(`${URL_VARIABLE} has an unknown option that starts with \`ssl\``, 'check its spelling');
  }
  const mode = modeOf(own, all);
  if (mode === 'disable') return [false];
  const mayBePlain = mode === 'allow' || mode === 'prefer';
  const read = (option: string, usual?: string): string[] | undefined => {
    const file = all[option] ?? (usual && path.join(folder, usual));
    const isNeeded = own[option] || (all[option] && !mayBePlain);
    return file && (isNeeded || existsSync(file)) ? contents(option, file) : undefined;
  };
  const systemFile = env.SSL_CERT_FILE ? contents.bind(null, 'SSL_CERT_FILE', env.SSL_CERT_FILE) : () => undefined;
  const ca = all.sslrootcert === 'system' ? systemFile() : read('sslrootcert', 'root.crt');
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
