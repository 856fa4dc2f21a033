// Reads a shell command into its effects. Each simple command goes to the reader for its program.

import { homedir } from 'node:os';
import { runInNewContext } from 'node:vm';
import { errorCode } from '../../base/failure.js';
import { splitFlags } from '../../policy/policy-rules.js';
import { type Effect, isKnown, UNKNOWN } from '../effects.js';
import { readBash } from './bash.js';
import { patchedPaths, readFileCommand } from './files.js';
import { readGit } from './git.js';
import { readCurl, readGh, readGlab } from './github.js';
import { readOptions, splitSetting } from './options.js';
import { listIn, pathsOf } from './paths.js';
import type { Command, Dialect, Disk, Scope, ShellReading, Surroundings } from './scope.js';
import { deeper, locate, noteEnvironment, programName, report, setVariable, spend } from './scope.js';
import { readWindows } from './windows.js';
import { quoted, WRAPPERS } from './wrappers.js';

const UNINSTALLS = /^(lefthook|pre-commit|husky) uninstall$/;
const OWN_UNINSTALLS = /^comunicate (uninstall-hooks|disconnect|bind|unbind)$/;
/** `HUSKY=0 npm ci` only keeps husky from installing itself. */
const INSTALLS = /^(npm|pnpm|yarn|bun) (ci|i|install|add|)$/;
const TESTS = /^\w+ (run )?test(:\S+)?( -|$)/;
/** Text with none of these cannot concern the guard, so it may be zsh, fish or simply wrong. */
const OF_CONCERN = /\b(git|gh|glab|github|comunicate)\b/i;
/** Past this length, thousands of unclosed `$(` could keep the parser busy for minutes. */
const LONG_TEXT = 20_000;

/** For a caller that judges only operations, and not files. */
const NO_DISK: Disk = {
  exists: () => false,
  entriesIn: () => [],
  textOf: () => '',
  isRevision: () => false,
  worktreeNamed: () => undefined,
  listedBy: () => undefined,
};

export interface ShellCall {
  /** A script, or the arguments of one program. */
  command: string | string[];
  dialect: Dialect;
  folder: string;
  /** Half of the time that `connect` gives a hook: a client lets the call through when a hook runs out of it. */
  timeoutMs?: number;
}

/** The shell's own commands that change its state. Returns whether this was one. */
function readBuiltin(program: string, args: string[], scope: Scope): boolean {
  const given = (): ReturnType<typeof readOptions> => readOptions(args);
  if (program === 'cd' || program === 'pushd' || program === 'popd') {
    const [target = '~'] = given().operands;
    scope.folder = program === 'popd' || target === '-' ? undefined : locate(scope.folder, target);
  } else if (/^(export|declare|typeset|local|readonly)$/.test(program)) {
    const hides = (program === 'export' && given().has('-n')) || args.includes('+x');
    for (const [name, value] of given().operands.map(splitSetting)) {
      if (hides || value !== undefined) setVariable(name, hides ? undefined : value, scope);
    }
  } else if (program === 'unset' || program === 'read') {
    const line = listIn(scope.input, scope) ? scope.input : UNKNOWN;
    for (const name of given().operands) setVariable(name, program === 'read' ? line : undefined, scope);
  } else if (program === 'alias') {
    for (const [name, value] of args.map(splitSetting)) if (value) scope.reading.aliases.set(`sh ${name}`, value);
  } else if (program === 'shift') scope.parameters = scope.parameters?.slice(Number(args[0] ?? 1));
  else return false;
  return true;
}

/** A program whose name is computed, as in `$GIT push`, is taken for the one that its arguments suit. */
function likelyProgram([first, second]: string[]): string {
  if (/^(push|commit)$/.test(first ?? '')) return 'git';
  return /^(pr|release) (create|new|merge)$/.test(`${first} ${second}`) ? 'gh' : UNKNOWN;
}

function readCommand(command: Command, scope: Scope): void {
  const [typed = '', ...args] = command.words;
  const { reading } = scope;
  spend(
    scope,
    command.words.reduce((sum, word) => sum + word.length + 1, 0),
  );
  const alias = reading.aliases.get(`sh ${typed}`);
  if (alias) {
    // An alias may use the program that it hides.
    reading.aliases.delete(`sh ${typed}`);
    reading.script(`${alias} ${quoted(args)}`, 'bash', deeper(scope));
    reading.aliases.set(`sh ${typed}`, alias);
    return;
  }
  const name = programName(typed);
  const program = isKnown(name) ? name : likelyProgram(args);
  if (program === 'git' || program === 'hub') readGit(command, scope);
  else if (program.startsWith('git-')) readGit({ words: ['git', program.slice(4), ...args] }, scope);
  else if (program === 'gh') readGh(command, scope);
  else if (program === 'glab') readGlab(command, scope);
  else if (program === 'node' && /(^|[\\/])comunicate(\.cjs)?$/.test(args[0] ?? '')) {
    readCommand({ words: ['comunicate', ...args.slice(1)] }, scope);
  } else if (!readBuiltin(program, args, scope)) readProgram(program, command, scope);
}

function readClaim(args: string[], scope: Scope): void {
  const [action, ...typed] = readOptions(args, { valued: '--minutes --reason --wait' }).operands;
  if (action !== 'claim') return;
  const paths = typed.flatMap((word) => pathsOf(word, scope)).flatMap((file) => locate(scope.folder, file) ?? []);
  report(scope, { kind: 'claim', paths });
}

function readProgram(program: string, command: Command, scope: Scope): void {
  const args = command.words.slice(1);
  report(scope, { kind: 'run', words: [program, ...args.flatMap(splitFlags)], folder: scope.folder });
  const wrapper = WRAPPERS.get(program);
  wrapper?.(command, scope);
  if (program === 'curl') readCurl(command, scope);
  if (/^apply_?patch$/.test(program)) {
    for (const typed of patchedPaths(args[0] ?? command.input ?? '')) {
      const path = locate(scope.folder, typed);
      if (path) report(scope, { kind: 'write', path });
    }
  }
  readFileCommand(program, command, scope);
  if (program === 'comunicate') readClaim(args, scope);

  const action = `${program} ${args.find((word) => !word.startsWith('-')) ?? ''}`;
  if ((UNINSTALLS.test(action) || OWN_UNINSTALLS.test(action)) && !args.includes('--help')) {
    const admin = program === 'comunicate';
    report(scope, { kind: 'bypass', how: `\`${action}\``, admin, folder: admin ? undefined : scope.folder });
  }
  // A package script may commit or push out of the guard's sight.
  const runsScript = /^(npm|pnpm|yarn|bun|make)$/.test(program) && !INSTALLS.test(action);
  // Tests often turn a hook manager off for the repositories that they make.
  const isExcused = TESTS.test(`${program} ${args.join(' ')}`) && !scope.hookSwitch?.startsWith('GIT_');
  if (program === 'comunicate') noteEnvironment(scope);
  else if (runsScript && !isExcused) noteEnvironment({ ...scope, emptiedBy: undefined });
}

function readScript(text: string, dialect: Dialect, scope: Scope): void {
  spend(scope, text.length);
  if (dialect === 'bash') readBash(text.replaceAll(UNKNOWN, '${_}'), scope);
  else readWindows(text, dialect, scope);
}

/** All that a shell command could do, as far as its text tells. None of the command's changes is made. */
export function readShell(
  { command, dialect, folder, timeoutMs = 15_000 }: ShellCall,
  surroundings: Surroundings & Partial<Disk>,
): Effect[] {
  const text = [command].flat().join(' ');
  const reading: ShellReading = {
    effects: [],
    surroundings: { ...NO_DISK, ...surroundings },
    budget: 2_000_000 + 8 * text.length,
    aliases: new Map(),
    functions: new Map(),
    start: folder,
    lists: [],
    unquoted: new Set(),
    added: [],
    created: [],
    run: readCommand,
    script: (inner, innerDialect, outer) => readScript(inner, innerDialect, { ...outer, nested: true }),
  };
  const scope: Scope = { reading, depth: 0, folder, variables: new Map([['HOME', homedir()]]) };
  const read = (): void =>
    typeof command === 'string' ? readScript(command, dialect, scope) : readCommand({ words: command }, scope);
  try {
    if (text.length < LONG_TEXT) read();
    else runInNewContext('read()', { read }, { timeout: timeoutMs });
  } catch (error) {
    const isLate = errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (!isLate && !(error instanceof RangeError)) throw error;
    reading.effects.push({ kind: 'unreadable', why: isLate ? 'it takes too long to read' : (error as Error).message });
  }
  return OF_CONCERN.test(text) ? reading.effects : reading.effects.filter(({ kind }) => kind !== 'unreadable');
}
