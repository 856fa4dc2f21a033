// A snapshot's own git repository: some tools ask git for the change, and some refuse to run outside a repository.
// It is written anew for each tree, file by file, since a tool may have changed it and each start of git takes time.
import { copyFileSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { Repository } from '../git/repository.js';
import { type GitPlace, git } from '../git/run.js';

/** The change is staged on top of this branch. */
export const BASE_BRANCH = 'base';

const REFUSAL =
  '#!/bin/sh\necho "comunicate: a reviewer or fixer cannot commit or push [operation-not-allowed]" >&2\nexit 1\n';
const SHA1_LENGTH = 40;

/** They outrank the user's own settings. A tool that parses `git diff`, as gitleaks does, reads nothing in another form. */
const FIXED_SETTINGS = {
  'core.hooksPath': '.git/hooks',
  'core.fsmonitor': 'false',
  'core.sparseCheckout': 'false',
  'core.bigFileThreshold': '512m',
  'color.ui': 'never',
  'color.diff': 'never',
  'diff.noprefix': 'false',
  'diff.mnemonicPrefix': 'false',
  'diff.srcPrefix': 'a/',
  'diff.dstPrefix': 'b/',
};

export interface OwnRepository {
  /** A tree or a commit. */
  base: string;
  /** The index file that holds what is reviewed. */
  index: string;
  /** Paths that are in the snapshot and no part of the project. */
  lent: string[];
  /** The real repository's, by lowercase key. */
  settings: Map<string, string>;
}

function configText(settings: [string, string][]): string {
  const quoted = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const section = (key: string): string => key.slice(0, key.lastIndexOf('.'));
  return settings.map(([key, value]) => `[${section(key)}]\n\t${key.split('.').at(-1)} = ${quoted(value)}\n`).join('');
}

export function writeOwnRepository(
  real: Repository,
  own: GitPlace,
  { base, index, lent, settings }: OwnRepository,
): void {
  const gitDir = join(own.root, '.git');
  const write = (name: string, text: string): void => {
    mkdirSync(dirname(join(gitDir, name)), { recursive: true });
    writeFileSync(join(gitDir, name), text, { mode: name.startsWith('hooks') ? 0o755 : 0o644 });
  };
  rmSync(gitDir, { recursive: true, force: true });
  mkdirSync(join(gitDir, 'refs', 'heads'), { recursive: true });
  write('HEAD', 'ref: refs/heads/review\n');

  // CodeRabbit tells the organisation by the remote.
  const origin = settings.get('remote.origin.url');
  const config = {
    ...(base.length > SHA1_LENGTH && { 'core.repositoryFormatVersion': '1', 'extensions.objectFormat': 'sha256' }),
    ...(origin && { 'remote.origin.url': origin, 'remote.origin.pushurl': join(gitDir, 'nowhere') }),
    ...FIXED_SETTINGS,
  };
  write('config', configText([...[...settings].filter(([key]) => key.startsWith('core.')), ...Object.entries(config)]));

  const objects = resolve(real.root, real.env.GIT_OBJECT_DIRECTORY ?? join(real.commonDir, 'objects'));
  // A relative path also holds for a git that runs in WSL.
  const shared = relative(join(gitDir, 'objects'), realpathSync.native(objects));
  write('objects/info/alternates', `${shared.replaceAll('\\', '/')}\n`);
  write('info/exclude', lent.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/\n/g, '?')}\n`).join(''));
  // No `-diff`, `binary` or diff driver of the project hides a text file from such a tool.
  write('info/attributes', '* !diff\n');
  write('hooks/prepare-commit-msg', REFUSAL);
  write('hooks/pre-push', REFUSAL);
  copyFileSync(index, join(gitDir, 'index'));

  const identity = ['-c', 'user.name=comunicate', '-c', 'user.email=comunicate@localhost'];
  const args = [...identity, 'commit-tree', '--no-gpg-sign', '-m', 'Before the change', `${base}^{tree}`];
  const commit = git(own, args, { env: { GIT_DIR: gitDir } });
  for (const branch of ['review', BASE_BRANCH]) write(`refs/heads/${branch}`, commit);
}
