import path from 'node:path';
import { homeOf, type Repository } from '../git/repository.js';
import { replaceFiles } from '../replace-file.js';

/** Tells the committed launcher (templates/launcher.cjs) where this clone has the program. */
export function recordProgram(repository: Repository, program: string): void {
  replaceFiles([path.join(homeOf(repository), 'program')], `${program}\n`);
}
