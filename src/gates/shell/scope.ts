// The state of a shell while its command is read, including the variables that say who is acting or whether hooks run.

import { homedir } from 'node:os';
import { isAbsolute, resolve, sep } from 'node:path';
import type { SyntaxNode } from 'unbash';
import { MARKERS, NAME_VARIABLES, WEAK_MARKER } from '../../team/identity-rules.js';
import { type Effect, isKnown } from '../effects.js';

const MAX_DEPTH = 64;
/** What AIOX's own hook reads, beside the name that we read. */
const AIOX_NAMES = /^(AIO[XS]_(ACTIVE_|CURRENT_)?AGENT|ACTIVE_AGENT|CLAUDE_AGENT_NAME|CLAUDE_CODE_AGENT)$/;
const OURS = /^COMUNICATE_(TOKEN|ADMIN_TOKEN|REVIEW_CHILD)$/;

const HOOK_SWITCHES =
  /^(GIT_CONFIG(_\w+)?|HUSKY(_SKIP_HOOKS)?|LEFTHOOK(_EXCLUDE|_BIN|_CONFIG)?|SKIP_SIMPLE_GIT_HOOKS)$/;

export type Dialect = 'bash' | 'powershell' | 'cmd';

/** What only the machine can tell. Each is asked only when a command needs it. */
export interface Surroundings {
  gitAlias(name: string, folder: string | undefined): string | undefined;
  ghAlias(name: string): string | undefined;
  isFolder(path: string): boolean;
  /** What `git rev-parse` prints for these arguments, which ask for a path. */
  gitPath(args: string[], folder: string | undefined): string | undefined;
}

/** Questions to the disk, which show the files that a command would hit. */
export interface Disk {
  exists(path: string): boolean;
  /** Empty for what is no folder. A link does not count as a folder here. */
  entriesIn(folder: string): { name: string; isFolder: boolean }[];
  /** Empty for what is no file. */
  textOf(file: string): string;
  isRevision(name: string, folder: string | undefined): boolean;
  /** The root of the one linked worktree whose path ends in this name. */
  worktreeNamed(name: string): string | undefined;
  /** Runs a command that only prints the names of files. Undefined if it fails or times out. */
  listedBy(words: string[], folder: string): string[] | undefined;
}

/** A simple command, after expansion. */
export interface Command {
  words: string[];
  /** The command's input, where the script spells that out. */
  input?: string;
  /** The file that it reads, after `<`. */
  inputFile?: string;
  /** Where each word ends in the tool call's own text. Absent in a nested shell. */
  ends?: (number | undefined)[];
}

/** The files that one command hands to another. */
export interface FileList {
  files(): string[] | undefined;
  /** A folder that holds them all. */
  under?: string;
}

/** What one reading of a tool call shares. */
export interface ShellReading {
  effects: Effect[];
  surroundings: Surroundings & Disk;
  /** Characters left to expand. Functions and variables could otherwise multiply the work without end. */
  budget: number;
  /** Aliases that the script itself defines, by `sh <name>`, `git <name>` or `gh <name>`. */
  aliases: Map<string, string>;
  functions: Map<string, SyntaxNode>;
  /** The folder in which the call starts. */
  start: string;
  lists: FileList[];
  /** The words that were typed as patterns outside quotes. */
  unquoted: Set<string>;
  /** What `git add` has been given since the last commit. */
  added: { folder?: string; pathspecs: string[] }[];
  /** The roots of the repositories that the call itself creates. */
  created: string[];
  run(command: Command, scope: Scope): void;
  script(text: string, dialect: Dialect, scope: Scope): void;
}

/** The state of one shell. A subshell gets a copy. */
export interface Scope {
  reading: ShellReading;
  depth: number;
  folder: string | undefined;
  variables: Map<string, string>;
  /** `$1` and on, where they are known. */
  parameters?: string[];
  /** Positions in the text being read are not those of the tool call's own text. */
  nested?: boolean;
  inLoop?: boolean;
  /** What is piped into the loop or group being read. */
  input?: string;
  /** A variable that turns hooks off, set for this command alone. */
  hookSwitch?: string;
  /** The wrapper that emptied the environment, and with it the identity. */
  emptiedBy?: string;
}

export function spend(scope: Scope, characters: number): void {
  scope.reading.budget -= characters + 8;
  if (scope.reading.budget < 0) throw new RangeError('it expands to too much text');
}

export function deeper(scope: Scope, changes: Partial<Scope> = {}): Scope {
  if (scope.depth >= MAX_DEPTH) throw new RangeError('it is nested too deeply');
  return { ...scope, depth: scope.depth + 1, ...changes };
}

export function subshell(scope: Scope, changes: Partial<Scope> = {}): Scope {
  spend(scope, scope.variables.size);
  return deeper(scope, { variables: new Map(scope.variables), ...changes });
}

export function report(scope: Scope, effect: Effect): void {
  scope.reading.effects.push(effect);
}

/** The absolute form of a typed path, if it can be known. */
export function locate(folder: string | undefined, typed: string | undefined): string | undefined {
  if (!isKnown(typed) || typed.length > 4096) return undefined;
  const home = typed.replace(/^~(?=[\\/]|$)/, () => homedir());
  // Git Bash writes `C:\` as `/c/`.
  const native = sep === '\\' ? home.replace(/^\/([a-z])(\/|$)/i, '$1:/') : home;
  if (isAbsolute(native)) return resolve(native);
  return folder && folder.length <= 4096 ? resolve(folder, native) : undefined;
}

/** `C:\Program Files\Git\cmd\Git.exe` is `git`. Windows and macOS find a program in any case. */
export function programName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  return name.toLowerCase().replace(/\.(exe|cmd|bat|com|ps1)$/, '');
}

function noteIdentity(variable: string, value: string | undefined, scope: Scope): void {
  const how = `${value === undefined ? 'unsetting' : 'setting'} \`${variable}\``;
  if (NAME_VARIABLES.includes(variable) || AIOX_NAMES.test(variable)) {
    report(scope, { kind: 'identity', how, name: isKnown(value) ? value : undefined });
  } else if (OURS.test(variable) || variable === WEAK_MARKER || MARKERS.includes(variable)) {
    report(scope, { kind: 'identity', how });
  }
}

/**
 * Our settings are in the repository's own config, so leaving out the user's or the system's changes nothing. Another
 * file in their place could name other hooks. For a lasting change, a later call could still write that into it.
 */
function isPlainConfig(variable: string, value: string | undefined, isLasting: boolean, scope: Scope): boolean {
  if (variable === 'GIT_CONFIG_NOSYSTEM') return true;
  if (!/^GIT_CONFIG_(GLOBAL|SYSTEM)$/.test(variable)) return false;
  if (!value || /^(\/dev\/null|nul)$/i.test(value)) return true;
  const { effects, surroundings } = scope.reading;
  const file = locate(undefined, value);
  if (isLasting || !file || /^\/(dev|proc)\//.test(file)) return false;
  const isWritten = effects.some((effect) => effect.kind === 'write' && file.startsWith(effect.path));
  return !isWritten && !/hook|include/i.test(surroundings.textOf(file));
}

/** Returns the variable's name if the change can turn hooks off. No `value` unsets it. */
function change(name: string, value: string | undefined, isLasting: boolean, scope: Scope): string | undefined {
  scope.variables.set(name, value ?? '');
  // Windows reads the names in any case.
  const variable = process.platform === 'win32' ? name.toUpperCase() : name;
  noteIdentity(variable, value, scope);
  const turnsOn = /^(HUSKY|LEFTHOOK)$/.test(variable) && (value === undefined || value === '1');
  return HOOK_SWITCHES.test(variable) && !turnsOn && !isPlainConfig(variable, value, isLasting, scope)
    ? variable
    : undefined;
}

/** A change that lasts, and so reaches the commands of later tool calls. */
export function setVariable(name: string, value: string | undefined, scope: Scope): void {
  const hookSwitch = change(name, value, true, scope);
  if (hookSwitch) report(scope, { kind: 'bypass', how: `changing \`${hookSwitch}\`` });
}

/** A change for one command, which then decides whether it matters. `scope` is that command's own. */
export function setForCommand(name: string, value: string | undefined, scope: Scope): void {
  scope.hookSwitch = change(name, value, false, scope) ?? scope.hookSwitch;
}

/** Reports what a command that may reach the hooks has been stripped of. `folder` is where git looks for them. */
export function noteEnvironment(scope: Scope, folder?: string): void {
  if (scope.hookSwitch) report(scope, { kind: 'bypass', how: `changing \`${scope.hookSwitch}\``, folder });
  if (scope.emptiedBy)
    report(scope, { kind: 'identity', how: `emptying the environment with \`${scope.emptiedBy}\``, folder });
}
