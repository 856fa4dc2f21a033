// Finds an installed program, on PATH or in WSL.
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, resolve } from 'node:path';
import type which from 'which';

/** One config serves every system. Debian and macOS have no `python`, and Windows has a `python3` that opens its store. */
function namesOf(program: string): string[] {
  if (process.platform === 'win32') return /^python3?$/.test(program) ? ['python', 'py'] : [program];
  return program === 'python' ? ['python', 'python3'] : [program];
}

/** A program's full path, if it is installed. On Windows that may be a `.cmd` file. */
export function findProgram(program: string, cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  // Loaded here, since most runs of a hook look for no program.
  const { sync }: typeof which = createRequire(import.meta.url)('which');
  const name = program.replace(/^~(?=[\\/])/, () => env.HOME ?? homedir());
  // `which` would start a relative path from this process's folder.
  const folders = (env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean);
  const path = folders.map((folder) => resolve(cwd, folder)).join(delimiter);
  const isPath = /[\\/]/.test(name);
  if (!isPath && !path) return undefined;
  const find = (one: string): string | null => sync(one, { path, pathExt: env.PATHEXT, nothrow: true });
  return (isPath ? [resolve(cwd, name)] : namesOf(name)).map(find).find(Boolean) ?? undefined;
}

/** A login shell finds what is in `~/.local/bin`. The words stay arguments: the script never holds them. */
export function throughWsl(command: string[]): string[] {
  return ['wsl', '--exec', 'bash', '-lc', 'exec "${0/#\\~/$HOME}" "$@"', ...command];
}
