// The `.git` of the checkout that `land` keeps. It is a repository of its own that borrows the project's objects, and no
// linked worktree: so it is nobody's work, and a check cannot reach the project's refs, hooks or settings through it.
import { copyFileSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { asFailure, undecided } from '../../core/answers/failure.js';
import type { Repository } from '../git/repository.js';
import { git, tryGit } from '../git/run.js';
import { withSlashes } from '../program.js';

const MARKER = 'comunicate-land';
const SETTING = 'comunicate.landCheckout';
const REFUSAL = '#!/bin/sh\necho "comunicate: a check cannot commit or push [operation-not-allowed]" >&2\nexit 1\n';

/**
 * It lies beside the project, since inside it Node and others would find the project's own `node_modules` and settings
 * by looking upwards. A folder that holds anything else is never taken over.
 */
export function claimFolder(repository: Repository): string {
  const chosen = tryGit(repository, ['config', '--type=path', SETTING]).stdout.trim();
  const root = chosen ? resolve(repository.mainRoot, chosen) : `${repository.mainRoot}.land`;
  const gitDir = join(root, '.git');
  const help = `name another folder: \`git config ${SETTING} <folder>\``;
  const holds = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
  try {
    if (existsSync(join(gitDir, MARKER))) return realpathSync.native(root);
    if (holds(root).some((name) => name !== '.git') || holds(gitDir).length > 0) throw undecided('it is not empty');
    mkdirSync(gitDir, { recursive: true });
    writeFileSync(join(gitDir, MARKER), 'This checkout belongs to `comunicate land`, and may be deleted.\n');
    return realpathSync.native(root);
  } catch (error) {
    throw undecided(`\`${root}\` cannot be the checkout for the checks: ${asFailure(error).message}`, help);
  }
}

/** Makes it anew with HEAD at the commit, whatever a check did to it. Our own files and the submodules' stay. */
export function resetRepository(repository: Repository, own: Repository, head: string, base: BaseRef): void {
  const { gitDir } = own;
  for (const name of readdirSync(gitDir)) {
    if (!/^(comunicate-|modules$)/.test(name) || name.endsWith('.lock'))
      rmSync(join(gitDir, name), { recursive: true });
  }
  const format = `--object-format=${head.length > 40 ? 'sha256' : 'sha1'}`;
  git(own, ['init', '--quiet', '--template=', format], { env: { GIT_DEFAULT_REF_FORMAT: 'files' } });
  const write = (name: string, text: string, mode?: number): void => {
    mkdirSync(join(gitDir, name, '..'), { recursive: true });
    writeFileSync(join(gitDir, name), text, { mode });
  };
  write('objects/info/alternates', `${withSlashes(join(repository.commonDir, 'objects'))}\n`);
  const shallow = join(repository.commonDir, 'shallow');
  if (existsSync(shallow)) copyFileSync(shallow, join(gitDir, 'shallow'));
  write('HEAD', `${head}\n`);
  // Builds take their version from the tags, and tools that test only what changed compare with the base.
  write('packed-refs', git(repository, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']));
  if (base.ref) write(base.ref, `${base.commit}\n`);
  for (const hook of ['prepare-commit-msg', 'pre-push']) write(`hooks/${hook}`, REFUSAL, 0o755);
  git(own, ['config', 'core.hooksPath', withSlashes(join(gitDir, 'hooks'))]);
}

export interface BaseRef {
  ref?: string;
  remote?: string;
  commit: string;
}
