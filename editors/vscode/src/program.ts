// Which file may be started. A repository must never get to choose it, or to change it.
import { lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';

const SETTING = '`comunicate.mcp.path`';
const PROGRAM = 'comunicate.cjs';

export type Program = { file: string; version: string } | { fault: string };

function real(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}

function holds(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

/** `typed` comes from user or machine settings. `folders` are all that are open, enabled or not. */
export function checkProgram(typed: unknown, folders: readonly string[]): Program {
  // Windows' "Copy as path" adds the quotes.
  const given = typeof typed === 'string' ? typed.trim().replace(/^"(.*)"$/, '$1') : '';
  if (!given) return { fault: `Set ${SETTING} in your user settings to the absolute path of dist/${PROGRAM}.` };
  const fault = (what: string): Program => ({ fault: `${SETTING} is ${given}, which ${what}.` });
  if (/^[\\/]{2}/.test(given)) return fault('is a network path');
  if (!path.isAbsolute(given)) return fault('is not absolute (`~` and variables are not expanded)');

  let stats: ReturnType<typeof lstatSync>;
  try {
    stats = lstatSync(given);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return fault(code === 'ENOENT' || code === 'ENOTDIR' ? 'does not exist' : `cannot be read (${code})`);
  }
  const file = real(given);
  const open = folders.find((folder) => holds(folder, given) || holds(real(folder), file));
  if (open) return fault(`is inside the open folder ${open}: install comunicate outside it`);
  if (stats.isSymbolicLink()) return fault(`is a symbolic link: use the file that it leads to, ${file}`);
  if (!stats.isFile()) return fault('is not a regular file');
  if (path.basename(file) !== PROGRAM) return fault(`is not dist/${PROGRAM}`);
  // VS Code lists a server's tools anew when its version changes.
  return { file, version: `${stats.size}-${Math.round(Number(stats.ctimeMs))}` };
}
