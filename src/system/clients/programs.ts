import { located } from '../review/tools.js';

/** A program's full path, if it is installed. On Windows that may be a `.cmd` file. */
export function findProgram(name: string, cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  try {
    return located([name], cwd, env)[0];
  } catch {
    return undefined;
  }
}
