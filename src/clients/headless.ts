// Starts an agent's program with nobody watching.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { entry } from '../base/collections.js';
import { textIfPresent } from '../base/disk.js';
import { asFailure, usage } from '../base/failure.js';
import { clipped, quoted, safe } from '../base/text.js';
import { withUnlandedSetup } from '../branches/own-commits.js';
import { localBase } from '../commits/base.js';
import { tryGit } from '../git/run.js';
import { hasHooks } from '../hooks/scripts.js';
import { type Client, optionAmong } from '../policy/clients/client.js';
import type { Driver, EventReader, Fault, Launch, Usage } from '../policy/clients/driver.js';
import { DRIVERS } from '../policy/clients/drivers.js';
import { placeOf, writeFlagFiles } from '../policy/clients/settings-file.js';
import { findProgram } from '../process/find-program.js';
import { spawnSync } from '../process/spawn.js';
import type { Workspace } from '../team/workspace.js';
import { allowedCommands, allReviewers } from './command-rules.js';
import { trustFaults } from './connect.js';
import { checkedStart, clientIn, clientStart } from './start.js';

const PROBE_MS = 30_000;
const SHOWN_CHARACTERS = 200;
const BUBBLEWRAP = 'bwrap --ro-bind / / --unshare-net --unshare-pid --dev /dev --proc /proc true'.split(' ');

export interface HeadlessRequest {
  command: string[];
  /** A private folder that lasts as long as the run. */
  folder: string;
  /** The conversation to go on with, and what it has used so far. */
  resume?: Usage & { session: string };
}

export interface HeadlessStart {
  /** To be started at the worktree's top, with the prompt on stdin. */
  command: string[];
  /** Added to the run's environment. */
  env: Record<string, string>;
  reader: EventReader;
}

interface Driven {
  client: Client;
  driver: Driver;
  /** The words up to the one that names the client, and those after it. */
  program: string[];
  args: string[];
}

function drivenBy(command: string[]): Driven | undefined {
  const found = clientIn(command);
  const driver = found && entry(DRIVERS, found.client.id);
  if (!driver) return undefined;
  return { client: found.client, driver, program: command.slice(0, found.at + 1), args: command.slice(found.at + 1) };
}

/** What a command printed, if it failed. One that is still running after `PROBE_MS` has not. */
function failureOf([program = '', ...args]: string[], env: NodeJS.ProcessEnv): string | undefined {
  const options = { cwd: tmpdir(), env, timeout: PROBE_MS, encoding: 'utf8', windowsHide: true } as const;
  const { status, stderr } = spawnSync(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  return status ? clipped(stderr.trim().split('\n').at(-1) || `it exited with ${status}`, SHOWN_CHARACTERS) : undefined;
}

function launchOf(workspace: Workspace, { program, args }: Driven, folder: string, resume?: string): Launch {
  const { repository, policy, shell } = workspace;
  const { root, mainRoot, env } = repository;
  return {
    ...placeOf(env, folder),
    args,
    root,
    mainRoot,
    commands: allowedCommands(policy, shell.program),
    resume,
    freshId: randomUUID(),
    hasRemoteStore: policy.store.postgres === true,
    hasModelReviewer: allReviewers(policy).some(({ client }) => client),
    sandboxFault(...programs) {
      if (process.platform !== 'linux') return process.platform === 'darwin' ? undefined : 'this system has none';
      const missing = ['bwrap', ...programs].find((name) => !findProgram(name, root, env));
      return missing ? `\`${missing}\` is not installed` : failureOf(BUBBLEWRAP, env);
    },
    failureOf: (words) => failureOf([...program, ...words], env),
  };
}

/** Throws if the client would run unguarded in this checkout, or could do no work. */
function checkClient({ repository }: Workspace, { client, driver, args }: Driven, launch: Launch): void {
  const unfit = optionAmong(args, ...driver.unfit);
  if (unfit) {
    const why = "each agent gets its task on stdin, in its own worktree, and is resumed by its conversation's id";
    throw usage(`${client.title} cannot be given \`${unfit}\` here: ${why}`, `leave out \`${unfit}\``);
  }
  const { root, mainRoot } = repository;
  // A client that must trust each hook takes those of the main checkout, which may have gone to another branch.
  const checkouts = client.untrusted && existsSync(join(mainRoot, '.git')) ? [root, mainRoot] : [root];
  const unguarded = checkouts.find((checkout) => !hasHooks(checkout, client));
  if (unguarded) {
    const help = `run \`comunicate connect ${client.id}\` there, and commit what it writes`;
    throw usage(`${client.title} would run unguarded: in ${unguarded}, ${client.hooks.file} lacks our hooks`, help);
  }
  const fault = driver.fault(launch);
  if (fault) throw usage(`${client.title} ${fault.problem}`, fault.help);
  const [untrusted] = trustFaults(repository, client);
  if (untrusted) throw usage(untrusted.problem, untrusted.help);
}

/** A path is the caller's, and the program starts in another folder. */
function withFullPath({ cwd, repository }: Workspace, [typed = '', ...args]: string[]): string[] {
  return [(/[\\/]/.test(typed) && findProgram(typed, cwd, repository.env)) || typed, ...args];
}

/** `workspace.repository` is the agent's worktree. Throws if the client would run unguarded there. */
export function headlessStart(workspace: Workspace, request: HeadlessRequest): HeadlessStart {
  const { repository } = workspace;
  const { folder, resume } = request;
  const command = withFullPath(workspace, request.command);
  const driven = drivenBy(command);
  if (!driven) {
    const read = (line: string): string => safe(clipped(line, SHOWN_CHARACTERS).trim()) || '…';
    return { command, env: {}, reader: { read, isInCall: false, end: () => ({}) } };
  }
  const launch = launchOf(workspace, driven, folder, resume?.session);
  checkClient(workspace, driven, launch);
  const flags = driven.driver.start(launch);
  const { args, env = {}, session } = flags;
  writeFlagFiles(folder, flags);
  const asked = { command: [...driven.program, ...args], cwd: repository.root, canAsk: false };
  const started = clientStart({ ...repository, env: { ...repository.env, ...env } }, asked, () => {});
  const written = (name: string): string => textIfPresent(join(folder, name)) ?? '';
  const reader = driven.driver.reader({ before: resume, session, now: Date.now, written });
  return { command: started.command, env, reader };
}

/** Worktrees start from the base, with the person's commits that set us up. */
function checkCommitted(workspace: Workspace, { id, title, hooks }: Client): void {
  const base = localBase(workspace);
  const start = base ? withUnlandedSetup(workspace, base) : 'HEAD';
  if (tryGit(workspace.repository, ['show', `${start}:${hooks.file}`]).stdout.includes(` guard ${id}`)) return;
  throw usage(
    `${title} would run unguarded: worktrees start from \`${base?.name ?? start}\`, where ${hooks.file} lacks our hooks`,
    `commit what \`comunicate connect ${id}\` wrote${base?.remote ? ', and push it' : ''}`,
  );
}

/** Asked in the person's checkout, before any worktree exists: why the program would run unguarded, or not at all. */
export function headlessFault(workspace: Workspace, command: string[]): Fault | undefined {
  const { repository, cwd } = workspace;
  const [typed = ''] = command;
  if (!findProgram(typed, cwd, repository.env)) {
    const help = 'install it, and give the command after `--` with each word apart';
    return { problem: `the program ${quoted(typed)} was not found`, help };
  }
  const driven = drivenBy(withFullPath(workspace, command));
  if (!driven) return undefined;
  try {
    const launch = launchOf(workspace, driven, tmpdir());
    checkClient(workspace, driven, launch);
    const { args, env } = driven.driver.start(launch);
    const place = { cwd, canAsk: false, program: driven.program, args };
    checkedStart({ ...repository, env: { ...repository.env, ...env } }, driven.client, place);
    checkCommitted(workspace, driven.client);
    return undefined;
  } catch (error) {
    const { kind, message, help = 'correct it, then try again' } = asFailure(error);
    if (kind !== 'usage') throw error;
    return { problem: message, help };
  }
}

export function reportsCost(command: string[]): boolean {
  return drivenBy(command)?.driver.reportsCost === true;
}
