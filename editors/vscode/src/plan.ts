// Decides which servers to offer. It knows nothing of VS Code, starts nothing and writes nothing.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { checkProgram } from './program.js';

export interface Folder {
  name: string;
  uri: string;
  /** Undefined for a virtual folder. */
  path?: string;
  enabled: boolean;
  adrDirectory: string;
}

export interface Setup {
  trusted: boolean;
  folders: Folder[];
  /** `comunicate.mcp.path` in user or machine settings. */
  program: unknown;
}

export interface Server {
  label: string;
  cwd: string;
  /** Node's arguments: the program, then its own. */
  args: string[];
  version: string;
}

export interface Plan {
  servers: Server[];
  /** Why there is no server, for the window or for a folder. */
  faults: string[];
}

function folderFault({ name, path: root, adrDirectory }: Folder): string | undefined {
  if (!root) return `${name} is a virtual folder, and the server needs one on disk.`;
  const leaves = path.win32.isAbsolute(adrDirectory) || adrDirectory.split(/[\\/]/).includes('..');
  return leaves ? `In ${name}, \`comunicate.mcp.adrDirectory\` must be a relative path inside the folder.` : undefined;
}

function labelOf(folder: Folder, all: readonly Folder[]): string {
  const shared = all.some((other) => other !== folder && other.name === folder.name);
  const suffix = shared ? ` ${createHash('sha256').update(folder.uri).digest('hex').slice(0, 8)}` : '';
  return `comunicate (${folder.name}${suffix})`;
}

export function planServers({ trusted, folders, program: typed }: Setup): Plan {
  if (!trusted) return { servers: [], faults: ['This workspace is not trusted.'] };
  if (folders.length === 0) return { servers: [], faults: ['No folder is open.'] };
  const enabled = folders.filter((folder) => folder.enabled);
  const program = checkProgram(
    typed,
    folders.flatMap((folder) => folder.path ?? []),
  );
  const faults = [
    ...(enabled.length === 0 ? ['No folder is enabled: set `comunicate.mcp.enabled` to true for one.'] : []),
    ...enabled.flatMap((folder) => folderFault(folder) ?? []),
  ];
  if ('fault' in program) return { servers: [], faults: [...faults, program.fault] };
  const servers = enabled.flatMap((folder): Server[] => {
    if (!folder.path || folderFault(folder)) return [];
    const records = folder.adrDirectory ? ['--adr-directory', folder.adrDirectory] : [];
    const args = [program.file, 'mcp', '--repository', folder.path, ...records];
    return [{ label: labelOf(folder, folders), cwd: folder.path, args, version: program.version }];
  });
  return { servers, faults };
}
