import { homedir } from 'node:os';
import { type Effect, UNKNOWN } from '../../core/effects.js';
import { readBash } from './bash.js';
import { readCommand } from './command.js';
import { type Dialect, type Reading, type Scope, type Surroundings, spend } from './scope.js';
import { readWindows } from './windows.js';

export interface ShellCall {
  /** A script, or the arguments of one program. */
  command: string | string[];
  dialect: Dialect;
  folder: string;
}

/** Text with none of these cannot concern the guard, so it may be zsh, fish or simply wrong. */
const OF_CONCERN = /\b(git|gh|github|comunicate)\b/i;

function readScript(text: string, dialect: Dialect, scope: Scope): void {
  spend(scope, text.length);
  if (dialect === 'bash') readBash(text.replaceAll(UNKNOWN, '${_}'), scope);
  else readWindows(text, dialect, scope);
}

/** All that a shell command could do, as far as its text tells. It is parsed and never run. */
export function readShell({ command, dialect, folder }: ShellCall, surroundings: Surroundings): Effect[] {
  const text = [command].flat().join(' ');
  const reading: Reading = {
    effects: [],
    surroundings,
    budget: 2_000_000 + 4 * text.length,
    aliases: new Map(),
    functions: new Map(),
    run: readCommand,
    script: (inner, innerDialect, outer) => readScript(inner, innerDialect, { ...outer, nested: true }),
  };
  const scope: Scope = { reading, depth: 0, folder, variables: new Map([['HOME', homedir()]]) };
  try {
    if (typeof command === 'string') readScript(command, dialect, scope);
    else readCommand({ words: command }, scope);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    reading.effects.push({ kind: 'unreadable', why: error.message });
  }
  return OF_CONCERN.test(text) ? reading.effects : reading.effects.filter(({ kind }) => kind !== 'unreadable');
}
