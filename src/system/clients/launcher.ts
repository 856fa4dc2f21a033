import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Client } from '../../core/clients/client.js';
import { isFile } from '../disk.js';
import { homeOf, type Repository } from '../git/repository.js';
import { replaceFiles } from '../replace-file.js';

/** Whether the client's settings call the guard. It parses nothing, so it is quick, and a broken file is no failure. */
export function hasHooks(root: string, { id, hooks }: Client): boolean {
  const file = path.join(root, hooks.file);
  return isFile(file) && readFileSync(file, 'utf8').includes(` guard ${id}`);
}

/** Tells the commands in clients' settings where this clone has the program. */
export function recordProgram(repository: Repository, program: string): void {
  replaceFiles([path.join(homeOf(repository), 'program')], `${program}\n`);
}
