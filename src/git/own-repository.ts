// The `.git` of a kept checkout. It is a repository of its own that borrows the project's objects, and no linked
// worktree: so it is nobody's work, and a tool cannot reach the project's refs, hooks or settings through it. The
// folder is written anew for each tree, file by file, since a tool may have changed it and each start of git takes
// time.
import { copyFileSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { ownStatsOf } from '../base/disk.js';
import type { KeptCheckout } from './kept-checkout.js';
import type { Repository } from './repository.js';

const REFUSAL =
  '#!/bin/sh\necho "comunicate: a reviewer, fixer or check cannot commit or push [operation-not-allowed]" >&2\nexit 1\n';
const SHA1_LENGTH = 40;

interface OwnRepository {
  /** A later setting outranks an earlier one. */
  settings: [key: string, value: string][];
  /** By their names in the git dir, such as `HEAD`. */
  files: Record<string, string>;
  /** The names in the git dir that are left as they are. */
  kept?: RegExp;
}

function configText(settings: [string, string][]): string {
  const quoted = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return settings
    .map(([key, value]) => {
      const [section, ...rest] = key.split('.');
      const name = rest.pop();
      return `[${section}${rest.length > 0 ? ` ${quoted(rest.join('.'))}` : ''}]\n\t${name} = ${quoted(value)}\n`;
    })
    .join('');
}

export function writeGitFiles({ place }: KeptCheckout, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    const file = join(place.root, '.git', name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode: name.startsWith('hooks') ? 0o755 : 0o644 });
  }
}

/** Writes the repository of a checkout that has finished moving. */
export function writeOwnRepository(real: Repository, checkout: KeptCheckout, own: OwnRepository): void {
  writeAllButIndex(real, checkout, checkout.state?.tree ?? '', own);
  copyIndex(checkout);
}

/** May run while the checkout moves to `tree`, whose id tells the hash function. Call `copyIndex` afterwards. */
export function writeAllButIndex(
  real: Repository,
  checkout: KeptCheckout,
  tree: string,
  { settings, files, kept }: OwnRepository,
): void {
  const gitDir = join(checkout.place.root, '.git');
  const isPartlyKept = kept && ownStatsOf(gitDir)?.isDirectory();
  const old = isPartlyKept ? readdirSync(gitDir).filter((name) => !kept.test(name)) : ['.'];
  for (const name of old) rmSync(join(gitDir, name), { recursive: true, force: true });
  mkdirSync(join(gitDir, 'refs', 'heads'), { recursive: true });

  const remotes = settings.flatMap(([key]) => /^(remote\..*)\.url$/.exec(key)?.[1] ?? []);
  const fixed = {
    ...(tree.length > SHA1_LENGTH && {
      'core.repositoryFormatVersion': '1',
      'extensions.objectFormat': 'sha256',
    }),
    ...Object.fromEntries(remotes.map((remote) => [`${remote}.pushurl`, join(gitDir, 'nowhere')])),
    'core.hooksPath': '.git/hooks',
    'core.fsmonitor': 'false',
    'core.sparseCheckout': 'false',
  };
  const objects = resolve(real.root, real.env.GIT_OBJECT_DIRECTORY ?? join(real.commonDir, 'objects'));
  // A relative path also holds for a git that runs in WSL.
  const shared = relative(join(gitDir, 'objects'), realpathSync.native(objects));
  writeGitFiles(checkout, {
    ...files,
    config: configText([...settings, ...Object.entries(fixed)]),
    'objects/info/alternates': `${shared.replaceAll('\\', '/')}\n`,
    'hooks/prepare-commit-msg': REFUSAL,
    'hooks/pre-push': REFUSAL,
  });
}

/** Makes the repository's index show the tree that the checkout holds. */
export function copyIndex({ index, place }: KeptCheckout): void {
  copyFileSync(index, join(place.root, '.git', 'index'));
}
