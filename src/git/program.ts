// Where this program is, and how a caller's shell can start it.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join, relative, sep } from 'node:path';
import { type CallerShell, shellWord } from '../base/refusal.js';
import type { Repository } from './repository.js';

export function withSlashes(file: string): string {
  return file.replaceAll(sep, '/');
}

/** A file that ships with the package, such as `packageFile('hooks', 'guard.sh')`. */
export function packageFile(...segments: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve('comunicate/package.json')), ...segments);
}

function programCommand({ root, env }: Repository): string {
  const holdsUs = (folder: string): boolean => existsSync(join(folder, 'comunicate'));
  // npm and hook managers put `node_modules/.bin` on PATH for us, but it is not on the caller's.
  const folders = (env.PATH ?? env.Path ?? '').split(delimiter).filter((f) => f && !f.includes('node_modules'));
  if (folders.some(holdsUs)) return 'comunicate';
  if (holdsUs(join(root, 'node_modules', '.bin'))) return 'npx comunicate';
  return `node ${shellWord(withSlashes(packageFile('dist', 'comunicate.cjs')))}`;
}

/** `cwd` is the caller's folder. The program is looked for only when a remedy is written. */
export function callerShell(repository: Repository, cwd: string): CallerShell {
  let program: string | undefined;
  return {
    folder: withSlashes(relative(repository.root, cwd)),
    get program(): string {
      program ??= programCommand(repository);
      return program;
    },
  };
}
