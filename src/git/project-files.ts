// Changes files that belong to the user, and keeps how each was saved: its BOM, line ends, mode and links.
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { usage } from '../base/failure.js';
import { replaceFiles } from '../base/replace-file.js';
import type { Repository } from './repository.js';
import { editedPath } from './typed-path.js';

export interface FileChange {
  file: string;
  change: 'created' | 'updated' | 'removed';
}

type Edits = { file: string; edit(text: string): string }[];

/** The text of a file with its BOM, or '' if there is none. `name` is for errors. */
function savedText(file: string, name: string): string {
  if (!existsSync(file)) return '';
  if (!statSync(file).isFile()) throw usage(`${name} is no file`);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
  } catch (error) {
    throw error instanceof TypeError ? usage(`${name} is not UTF-8 text`, 'save it as UTF-8') : error;
  }
}

export function readUserFile(root: string, file: string): string {
  return savedText(join(root, file), file).replace(/^\ufeff/, '');
}

/** Whether two paths lead to one file, as when CLAUDE.md is a link to AGENTS.md. */
export function isSameFile(root: string, one: string, other: string): boolean {
  const [a, b] = [one, other].map((file) => join(root, file)) as [string, string];
  return existsSync(a) && existsSync(b) && realpathSync(a) === realpathSync(b);
}

function removeWithEmptyFolders(root: string, file: string): void {
  rmSync(file);
  for (let folder = dirname(file); folder !== root && readdirSync(folder).length === 0; folder = dirname(folder)) {
    rmdirSync(folder);
  }
}

/** The files that the edits would change, with their new text. */
export function planEdits(repository: Repository, edits: Edits): { file: string; target: string; text: string }[] {
  const { root } = repository;
  return [...new Set(edits.map(({ file }) => file))].flatMap((file) => {
    const saved = savedText(join(root, file), file);
    const bom = saved.startsWith('\ufeff') ? '\ufeff' : '';
    const isCrlf = saved.includes('\r\n') && !/(?<!\r)\n/.test(saved);
    const before = saved.slice(bom.length).replaceAll(isCrlf ? '\r\n' : '\n', '\n');
    const after = edits.reduce((text, next) => (next.file === file ? next.edit(text) : text), before);
    if (after === before) return [];
    const real = editedPath(repository, root, file);
    if (!real) throw usage(`${file} leads out of the repository through a link`, 'make it a file of the project');
    return { file, target: join(root, real), text: after && bom + after.replaceAll('\n', isCrlf ? '\r\n' : '\n') };
  });
}

/** Works out every edit before it writes any, so one unreadable file changes none. Empty text removes a file. */
export function editProjectFiles(repository: Repository, edits: Edits): FileChange[] {
  const { root } = repository;
  return planEdits(repository, edits).map(({ file, target, text }) => {
    const stats = statSync(target, { throwIfNoEntry: false });
    if (text === '' && !lstatSync(join(root, file)).isSymbolicLink()) {
      removeWithEmptyFolders(root, target);
      return { file, change: 'removed' };
    }
    replaceFiles([target], text, { mode: stats && stats.mode & 0o777 });
    return { file, change: stats ? 'updated' : 'created' };
  });
}
