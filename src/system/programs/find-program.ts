import { homedir } from 'node:os';
import { delimiter, resolve } from 'node:path';
import { isFile } from '../disk.js';

/** A program's full path, if it is installed. On Windows that may be a `.cmd` file. */
export function findProgram(program: string, cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  const name = program.replace(/^~(?=[\\/])/, () => env.HOME ?? homedir());
  const folders = /[\\/]/.test(name) ? [cwd] : (env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean);
  const extensions = process.platform === 'win32' ? [...(env.PATHEXT ?? '.COM;.EXE;.BAT;.CMD').split(';'), ''] : [''];
  return folders
    .flatMap((folder) => extensions.map((extension) => resolve(cwd, folder, name + extension)))
    .find(isFile);
}
