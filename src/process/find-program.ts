// Finds an installed program, on PATH or in WSL.
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, resolve } from 'node:path';
import type which from 'which';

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
  return sync(isPath ? resolve(cwd, name) : name, { path, pathExt: env.PATHEXT, nothrow: true }) ?? undefined;
}

/** A login shell finds what is in `~/.local/bin`. The words stay arguments: the script never holds them. */
export function throughWsl(command: string[]): string[] {
  return ['wsl', '--exec', 'bash', '-lc', 'exec "${0/#\\~/$HOME}" "$@"', ...command];
}
