// Installing the package as its users do, with the real npm, which needs the registry or its cache for the dependencies.
import { cpSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { execaSync } from 'execa';
import { ok, PROJECT, repository } from './sandbox.js';

const NETWORK = /^((https?|no)_proxy|node_extra_ca_certs|ssl_cert_file|npm_config_(registry|cafile|userconfig))$/i;
export const NPM_ENV = {
  npm_config_cache: execaSync('npm', ['config', 'get', 'cache']).stdout,
  npm_config_userconfig: path.join(homedir(), '.npmrc'),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name))),
};

/** A repository with this project's sources. Packing builds, and other tests are using the project's own dist/. */
export function sourceCopy() {
  const copy = repository({ files: {} });
  const wanted = (file) => !['.git', 'node_modules', 'dist'].includes(path.basename(file));
  for (const name of readdirSync(PROJECT).filter(wanted)) {
    cpSync(path.join(PROJECT, name), copy.path(name), { recursive: true, filter: wanted });
  }
  ok(copy.git('add', '.'));
  ok(copy.git('commit', '-qm', 'sources'));
  return copy;
}
