import { homedir } from 'node:os';
import { runInNewContext } from 'node:vm';
import { errorCode } from '../../core/answers/failure.js';
import { type Effect, UNKNOWN } from '../../core/rules/effects.js';
import { readBash } from './bash.js';
import { readCommand } from './command.js';
import { type Dialect, type Disk, type Reading, type Scope, type Surroundings, spend } from './scope.js';
import { readWindows } from './windows.js';

export interface ShellCall {
  /** A script, or the arguments of one program. */
  command: string | string[];
  dialect: Dialect;
  folder: string;
  /** Half of the time that `connect` gives a hook: a client lets the call through when a hook runs out of it. */
  timeoutMs?: number;
}

/** Text with none of these cannot concern the guard, so it may be zsh, fish or simply wrong. */
const OF_CONCERN = /\b(git|gh|github|comunicate)\b/i;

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

function readScript(text: string, dialect: Dialect, scope: Scope): void {
  spend(scope, text.length);
  if (dialect === 'bash') readBash(text.replaceAll(UNKNOWN, '${_}'), scope);
  else readWindows(text, dialect, scope);
}

/** All that a shell command could do, as far as its text tells. It is parsed, and none of its changes is made. */
export function readShell(
  { command, dialect, folder, timeoutMs = 15_000 }: ShellCall,
  surroundings: Surroundings & Partial<Disk>,
): Effect[] {
  const text = [command].flat().join(' ');
  const reading: Reading = {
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
