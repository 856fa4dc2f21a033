// Where `land` runs the checks, and what makes that place look like a fresh clone to them.
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { asFailure, undecided } from '../../core/answers/failure.js';
import { settingsMatching } from '../git/kept-checkout.js';
import type { Repository } from '../git/repository.js';
import { git, tryGit } from '../git/run.js';

const MARKER = 'comunicate-land';
const SETTING = 'comunicate.landCheckout';

/**
 * The checkout is beside the project: inside, Node and others would find the project's own `node_modules` and settings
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

export interface BaseRef {
  ref?: string;
  remote?: string;
  branch?: string;
  commit: string;
}

/** What a partial clone needs to fetch the objects that it lacks. */
const FOR_FETCHING =
  '^(remote\\..*\\.(promisor|partialclonefilter)|credential\\..*|http\\..*|url\\..*|core\\.sshcommand)$';

/** The base's remote, and each that holds objects which this clone lacks. With no remote, the project stands for one. */
export function remoteSettings(repository: Repository, { remote }: BaseRef): [string, string][] {
  const { mainRoot } = repository;
  const own = [...settingsMatching(repository, FOR_FETCHING, ['--local'])];
  const promisors = own.flatMap(([key]) => /^remote\.(.*)\.promisor$/.exec(key)?.[1] ?? []);
  const addressOf = (name?: string): string => {
    const url = (name && tryGit(repository, ['remote', 'get-url', '--', name]).stdout.trim()) || mainRoot;
    return url.startsWith('.') ? resolve(mainRoot, url) : url;
  };
  // A submodule's address may be relative to that of `origin`.
  const urls = new Map([['origin', remote], ...promisors.map((name) => [name, name] as const)]);
  return [
    ...[...urls].map(([name, real]): [string, string] => [`remote.${name}.url`, addressOf(real)]),
    ...(promisors.length > 0 ? own : []),
  ];
}

/** Builds take their version from the tags, and tools that test only what changed compare with the base. */
export function cloneFiles(
  repository: Repository,
  head: string,
  { ref, branch, commit }: BaseRef,
): Record<string, string> {
  const shallow = join(repository.commonDir, 'shallow');
  const names = [ref ?? [], branch ? [`refs/heads/${branch}`, `refs/remotes/origin/${branch}`] : []].flat();
  return {
    HEAD: `${head}\n`,
    'packed-refs': git(repository, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags']),
    ...Object.fromEntries(names.map((name) => [name, `${commit}\n`])),
    ...(branch && { 'refs/remotes/origin/HEAD': `ref: refs/remotes/origin/${branch}\n` }),
    ...(existsSync(shallow) && { shallow: readFileSync(shallow, 'utf8') }),
  };
}
