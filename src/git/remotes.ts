// What this clone knows of its remotes.
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { textIfPresent } from '../base/disk.js';
import { cloneRecords } from './places.js';
import type { Repository } from './repository.js';
import { type GitPlace, git, SILENCE_SECONDS, splitLines, sshWithoutPrompts, tryGit } from './run.js';

const TIPS_READ = 2000;

export function listRemotes(place: GitPlace): string[] {
  return splitLines(git(place, ['remote']));
}

export function hasTrackingBranches(place: GitPlace, remote: string): boolean {
  return tryGit(place, ['config', `remote.${remote}.fetch`]).status === 0;
}

/** Reads `git ls-remote --symref <remote> HEAD`: `ref: refs/heads/trunk TAB HEAD`, then the commit if there is one. */
export function headBranchIn(listing: string): string | undefined {
  return /^ref: refs\/heads\/(.+)\tHEAD\n[0-9a-f]/m.exec(listing)?.[1];
}

/** The default branch that a remote, named or given by URL, has now. For a hook, which is about to push there. */
export function askDefaultBranch(place: GitPlace, remote: string): string | undefined {
  const options = { seconds: SILENCE_SECONDS, env: place.mayPrompt ? {} : sshWithoutPrompts(place) };
  return headBranchIn(tryGit(place, ['ls-remote', '--symref', '--', remote, 'HEAD'], options).stdout);
}

/** Where branches are pushed, unless the caller says. In a fork that is not the base's remote. */
export function pushRemote(place: GitPlace): string {
  const remotes = listRemotes(place);
  return remotes.includes('origin')
    ? 'origin'
    : (remotes.find((name) => name !== 'upstream') ?? remotes[0] ?? 'origin');
}

/** A remote's URL as git uses it, and then as the config has it, before any `insteadOf`. */
export function addressesOf(place: GitPlace, remote: string, { forPush }: { forPush: boolean }): string[] {
  const used = tryGit(place, ['remote', 'get-url', ...(forPush ? ['--push'] : []), '--', remote]);
  return splitLines(used.stdout + tryGit(place, ['config', `remote.${remote}.url`]).stdout);
}

function linesOf(file: string): string[] {
  return splitLines(textIfPresent(file) ?? '');
}

function rememberedFile(repository: Repository): string {
  return join(cloneRecords(repository, 'receipts'), 'tips');
}

/** Records commits that are trusted with all their history, so that they stay trusted after their branch is deleted. */
export function rememberTips(repository: Repository, tips: string[]): void {
  if (tips.length === 0) return;
  mkdirSync(dirname(rememberedFile(repository)), { recursive: true });
  appendFileSync(rememberedFile(repository), tips.map((tip) => `\n${tip}`).join(''));
}

/** The URL as git writes it to FETCH_HEAD: without the user, a last slash or `.git`. */
function fetchedName(url: string): string {
  return url
    .trim()
    .replace(/^(\w+:\/\/)?[^/]*@/, '$1')
    .replace(/\/+$/, '')
    .replace(/\.git$/, '');
}

/** A shallow or bare clone has no tracking branch for what `git pull origin topic` brings. */
function justFetched(repository: Repository, remotes: string[]): string[] {
  const urls = remotes.map((name) => fetchedName(tryGit(repository, ['remote', 'get-url', '--', name]).stdout));
  // 1a2b… TAB TAB branch 'topic' of https://example.com/shop
  return linesOf(join(repository.gitDir, 'FETCH_HEAD'))
    .filter((line) => urls.some((url) => url !== '' && line.endsWith(`' of ${url}`)))
    .map((line) => line.slice(0, line.indexOf('\t')));
}

/** Commits that a remote has held, though no remote-tracking branch shows them now. */
export function formerRemoteTips(repository: Repository, remotes: string[]): string[] {
  const reflogs = [
    'rev-list',
    '--walk-reflogs',
    `--max-count=${TIPS_READ}`,
    ...remotes.map((name) => `--remotes=${name}`),
  ];
  return [
    ...linesOf(rememberedFile(repository)).slice(-TIPS_READ),
    ...(remotes.length > 0 ? splitLines(tryGit(repository, reflogs).stdout) : []),
    ...justFetched(repository, remotes),
  ].filter((tip) => /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(tip));
}
