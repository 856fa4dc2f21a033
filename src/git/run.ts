// Runs git. Synchronous and on node:child_process, because hooks cannot afford to load simple-git, and need the
// GIT_INDEX_FILE that it drops.
import { once } from 'node:events';
import { closeSync, openSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { errorCode, type Failure, undecided } from '../base/failure.js';
import { maskAddresses } from '../base/masking-rules.js';
import { spawn, spawnSync } from '../process/spawn.js';

/** Options of `git diff-tree` under which no setting hides or quotes a path. */
export const EVERY_PATH = ['-r', '-z', '--no-renames', '--ignore-submodules=none', '--name-only'];

/** Makes git run the command that follows. An alias with a space runs in git's sh, which on Windows is not on PATH. */
export const IN_SHELL = ['-c', 'alias.comunicate-exec=! exec', 'comunicate-exec'];

/** How long a call that uses the network may be silent. */
export const SILENCE_SECONDS = 60;

/** Keeps a partial clone from fetching the blobs that it lacks. */
export const OFFLINE = { GIT_ALLOW_PROTOCOL: 'none' };

export interface GitPlace {
  root: string;
  env: NodeJS.ProcessEnv;
  /** Git may ask for a password: this is a person's own command, at a terminal. */
  mayPrompt?: boolean;
}

interface GitOptions {
  /** Ends git after this long, which then counts as failed. */
  seconds?: number;
  input?: string | Buffer;
  /** Added to the place's environment. */
  env?: NodeJS.ProcessEnv;
}

export interface GitResult<Output = string> {
  status: number;
  stdout: Output;
  stderr: string;
}

/** The environment of a git that may use the network. In a partial clone any git may, to fetch missing objects. */
export function networkEnvironment({ env, mayPrompt }: GitPlace): NodeJS.ProcessEnv {
  const limited = { GIT_HTTP_LOW_SPEED_LIMIT: '1', GIT_HTTP_LOW_SPEED_TIME: `${SILENCE_SECONDS}`, ...env };
  return mayPrompt ? limited : { ...limited, GIT_TERMINAL_PROMPT: '0', GCM_INTERACTIVE: 'never' };
}

/** SSH opens the terminal by itself, unless it is made to ask a program. */
export function sshWithoutPrompts({ env }: GitPlace): NodeJS.ProcessEnv {
  return env.SSH_ASKPASS_REQUIRE === 'force' ? {} : { SSH_ASKPASS_REQUIRE: 'force', SSH_ASKPASS: 'false' };
}

/**
 * A nameless file to read the input from. Node's pipes are sockets, and a sandbox without a network, such as Codex's,
 * forbids shutting one: git would wait for the end of its input for ever.
 */
function inputFile(input: string | Buffer): number | undefined {
  const file = join(tmpdir(), `comunicate-input-${process.pid}-${process.hrtime.bigint()}`);
  const bytes = Buffer.from(input);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'wx+', 0o600);
    unlinkSync(file);
    // Writing at a position leaves the file's own at the start, where git begins to read.
    for (let at = 0; at < bytes.length; ) at += writeSync(descriptor, bytes, at, bytes.length - at, at);
    return descriptor;
  } catch (error) {
    // Use a pipe if the temporary folder is full or missing.
    logIgnored(error);
    if (descriptor !== undefined) closeSync(descriptor);
    return undefined;
  }
}

function cannotStart({ root }: GitPlace, error: Error): never {
  throw undecided(`could not run git in \`${root}\`: ${error.message}`, 'check that git is on PATH');
}

function run(place: GitPlace, args: string[], options: GitOptions): GitResult<Buffer> {
  const stdin = options.input?.length ? (inputFile(options.input) ?? 'pipe') : 'ignore';
  const { error, status, stdout, stderr } = spawnSync('git', args, {
    cwd: place.root,
    env: { ...networkEnvironment(place), ...options.env },
    timeout: options.seconds && options.seconds * 1000,
    stdio: [stdin, 'pipe', 'pipe'],
    input: stdin === 'pipe' ? options.input : undefined,
    maxBuffer: 1024 ** 3,
    windowsHide: true,
  });
  if (typeof stdin === 'number') closeSync(stdin);
  // EPIPE only says that git ended without reading all of its input. Its status tells the rest, as after a timeout.
  if (error && errorCode(error) !== 'EPIPE' && errorCode(error) !== 'ETIMEDOUT') cannotStart(place, error);
  return { status: status ?? 128, stdout, stderr: stderr.toString() };
}

/** Runs a command whose exit status is an answer, and so does not throw on it. */
export function tryGit(place: GitPlace, args: string[], options: GitOptions = {}): GitResult {
  const result = run(place, args, options);
  return { ...result, stdout: result.stdout.toString() };
}

/** Git's own words, on one line, without its hints and without the credentials of an address. */
export function gitReason(stderr: string): string {
  const lines = stderr.split(/\s*\n\s*/).filter((line) => line && !line.startsWith('hint:'));
  return maskAddresses(lines.join('; '));
}

export function commandOf(args: string[]): string | undefined {
  return args.find((word, at) => !word.startsWith('-') && args[at - 1] !== '-c');
}

export function gitFailure(args: string[], stderr: string): Failure {
  return undecided(`\`git ${commandOf(args)}\` failed: ${gitReason(stderr)}`);
}

export function gitBytes(place: GitPlace, args: string[], options: GitOptions = {}): Buffer {
  const { status, stdout, stderr } = run(place, args, options);
  if (status !== 0) throw gitFailure(args, stderr);
  return stdout;
}

/** Git's whole output, untrimmed. */
export function git(place: GitPlace, args: string[], options: GitOptions = {}): string {
  return gitBytes(place, args, options).toString();
}

/** The fields of `-z` output. */
export function splitNul(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

/** Input for a command that takes `-z --stdin`. */
export function joinNul(paths: string[]): string {
  return paths.map((path) => `${path}\0`).join('');
}

export function splitLines(output: string): string[] {
  return output.split('\n').filter(Boolean);
}

/** The object that a name stands for, if there is one. */
export function resolveName(place: GitPlace, name: string): string | undefined {
  return tryGit(place, ['rev-parse', '--quiet', '--verify', '--end-of-options', name]).stdout.trim() || undefined;
}

export function isAncestor(place: GitPlace, ancestor: string, descendant: string): boolean {
  return tryGit(place, ['merge-base', '--is-ancestor', ancestor, descendant]).status === 0;
}

/** The short name of the branch that is checked out, if one is. */
export function currentBranch(place: GitPlace): string | undefined {
  const { stdout } = tryGit(place, ['symbolic-ref', '--quiet', 'HEAD']);
  return stdout.trim().replace(/^refs\/heads\//, '') || undefined;
}

/** The paths that differ between two trees: both sides of a rename, mode changes and submodule moves too. */
export function changedPaths(place: GitPlace, from: string, to: string): string[] {
  return splitNul(git(place, ['diff-tree', ...EVERY_PATH, from, to]));
}

/** Where git finds the hooks when nothing overrides it. */
export function hooksFolder(place: GitPlace): string {
  return resolve(place.root, git(place, ['rev-parse', '--git-path', 'hooks']).replace(/\n$/, ''));
}

export function isIgnored(place: GitPlace, path: string): boolean {
  // Without `./`, a leading colon would be pathspec magic.
  return tryGit(place, ['check-ignore', '--quiet', '--', `./${path}`]).status === 0;
}

export function gitVersion(place: GitPlace): string {
  return git(place, ['version']).trim();
}

export function emptyTree(place: GitPlace): string {
  return git(place, ['hash-object', '-t', 'tree', '--stdin']).trim();
}

/** Runs git while this process does other work. Worth it only for a call that walks a whole working tree. */
export async function gitInBackground(place: GitPlace, args: string[]): Promise<string> {
  const env = networkEnvironment(place);
  const child = spawn('git', args, { cwd: place.root, env, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.setEncoding('utf8').on('data', (text: string) => {
      printed[stream] += text;
    });
  }
  const [status] = await once(child, 'close').catch((error) => cannotStart(place, error));
  if (status !== 0) throw gitFailure(args, printed.stderr);
  return printed.stdout;
}

/** Like `Promise.all`, but rejects only once every job has ended, so that none still works in a folder being removed. */
export async function allFinished<Jobs extends readonly unknown[] | []>(jobs: Jobs) {
  await Promise.allSettled(jobs);
  return Promise.all(jobs);
}

export function offline({ root, env }: GitPlace): GitPlace {
  return { root, env: { ...env, ...OFFLINE } };
}
