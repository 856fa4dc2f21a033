// Joins an agent client to the project, and parts them again.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Outcome } from '../../core/answers/violation.js';
import type { Client } from '../../core/clients/client.js';
import { CLIENTS, clientNamed } from '../../core/clients/index.js';
import { connectEdits, disconnectEdits, hasOurHooks } from '../../formats/clients/settings.js';
import { recordProgram } from '../../system/clients/launcher.js';
import { editProjectFiles, type FileChange, isSameFile, readUserFile } from '../../system/clients/project-files.js';
import { requireGit } from '../../system/git/repository.js';
import { hookHome } from '../../system/hook-scripts.js';
import { packageFile } from '../../system/program.js';
import { asAdmin } from '../team/caller.js';
import type { Visit, Workspace } from '../workspace.js';

export const DESKTOP = 'claude-desktop';

export interface Connection {
  client: string;
  changes: FileChange[];
}

export function isConnected(root: string, client: Client): boolean {
  return hasOurHooks(client, readUserFile(root, client.hooks.file));
}

export function connectClient({ repository, shell, clone }: Visit, name: string): Connection & { notices: string[] } {
  const client = clientNamed(name, DESKTOP);
  requireGit(repository);
  const template = (file: string): string =>
    readFileSync(packageFile('templates', file), 'utf8').replaceAll('\r\n', '\n');
  // On Windows the program's name is a `.cmd` file, which clients cannot start without a shell.
  const onPath = shell.program === 'comunicate' && process.platform !== 'win32';
  const ours = { launcher: template('launcher.cjs'), instructions: template('agent-instructions.md'), onPath };
  const changes = editProjectFiles(repository, connectEdits(client, ours));
  if (clone.hasPolicy()) recordProgram(repository, packageFile('dist', 'comunicate.cjs'));

  const notices = [];
  if (!clone.hasPolicy())
    notices.push('nothing is guarded in this clone until you run `comunicate init` and `comunicate install-hooks`');
  else if (!existsSync(path.join(hookHome(repository), 'guard.sh')))
    notices.push('the git hooks are not installed: run `comunicate install-hooks`');
  return { client: name, changes, notices };
}

export function disconnectClient(workspace: Workspace, name: string): Promise<Outcome<Connection>> {
  const client = clientNamed(name, DESKTOP);
  const { repository } = workspace;
  const { file } = client.instructions;
  return asAdmin(workspace, { action: 'disconnect', subjects: [name] }, async () => {
    const isShared = CLIENTS.some(
      (other) =>
        other !== client &&
        isSameFile(repository.root, file, other.instructions.file) &&
        isConnected(repository.root, other),
    );
    const edits = disconnectEdits(client).filter((edit) => !isShared || edit.file !== file);
    return { ok: true, client: name, changes: editProjectFiles(repository, edits) };
  });
}

/** Claude Desktop has no project settings and no hooks, and starts a server with neither a folder nor a shell's PATH. */
export function desktopSettings({ repository }: Visit): object {
  const args = [packageFile('dist', 'comunicate.cjs'), 'mcp', '--repository', repository.root];
  return {
    mcpServers: { comunicate: { command: process.execPath, args, env: { COMUNICATE_TOKEN: "<the agent's token>" } } },
  };
}
