// `connect` and `disconnect`, and whether the files that `connect` wrote still guard.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Fields } from '../base/collections.js';
import type { Outcome } from '../base/refusal.js';
import { packageFile } from '../git/program.js';
import { editProjectFiles, type FileChange, isSameFile, planEdits, readUserFile } from '../git/project-files.js';
import { hookHome, type Repository, requireGit } from '../git/repository.js';
import { launcherText, recordProgram } from '../hooks/scripts.js';
import { type Client, launcherFile, oldLauncherFiles } from '../policy/clients/client.js';
import { CLIENTS, clientNamed } from '../policy/clients/index.js';
import { readSettings } from '../policy/clients/settings-file.js';
import type { StoreFault } from '../store/store.js';
import { asAdmin } from '../team/caller.js';
import { isPersonInCharge } from '../team/identity-rules.js';
import type { CallContext, Workspace } from '../team/workspace.js';
import { forgetPlaceholders } from './placeholders.js';
import { connectEdits, disconnectEdits, type FileEdit, namesFile, ourHooks } from './settings.js';

export const DESKTOP = 'claude-desktop';

interface Connection {
  client: string;
  changes: FileChange[];
}

export function isConnected(root: string, client: Client): boolean {
  return ourHooks(readUserFile(root, client.hooks.file), client.hooks.file).length > 0;
}

function startsOldLauncher(root: string, client: Client): boolean {
  return oldLauncherFiles(client).some((old) => namesFile(readUserFile(root, client.hooks.file), old));
}

/** The first of the client's settings files in the home folder, or in the folder that its variable names. */
export function homeSettings({ home }: Client, env: NodeJS.ProcessEnv): Fields {
  const [file = ''] = home?.settings ?? [];
  const folder = env[home?.variable ?? ''] || join(env.HOME ?? homedir(), dirname(file));
  return readSettings(readUserFile(folder, basename(file)), join(folder, basename(file)));
}

function editsFor({ repository, shell }: CallContext, client: Client): FileEdit[] {
  // On Windows the program's name is a `.cmd` file, which clients cannot start without a shell.
  const onPath = shell.program === 'comunicate' && process.platform !== 'win32';
  const manifest = join(repository.root, 'package.json');
  const indent = existsSync(manifest) ? /^[ \t]+(?=")/m.exec(readFileSync(manifest, 'utf8'))?.[0] : undefined;
  const instructions = readFileSync(packageFile('templates', 'agent-instructions.md'), 'utf8').replaceAll('\r\n', '\n');
  return connectEdits(client, { launcher: launcherText(), instructions, onPath, indent });
}

/** Of the hooks and the launcher, the files that `connect` would change. */
function outdatedFiles(context: CallContext, client: Client): string[] {
  const edits = editsFor(context, client).filter(({ file }) =>
    [client.hooks.file, launcherFile(client)].includes(file),
  );
  return planEdits(context.repository, edits).map(({ file }) => file);
}

export function connectClient(context: CallContext, name: string): Connection & { notices: string[] } {
  const { repository, clone, evidence } = context;
  const client = clientNamed(name, DESKTOP);
  requireGit(repository);
  // A running client may go on starting the old launcher, or distrust the new hooks, and would then be unguarded.
  const isOld = startsOldLauncher(repository.root, client);
  if (isOld && !isPersonInCharge(evidence))
    return { client: name, changes: [], notices: [`a person can renew its files: \`comunicate connect ${name}\``] };
  // Copilot CLI and VS Code share a folder, and the one that is renewed last deletes the old launcher there.
  const isStillStarted = (file: string): boolean =>
    oldLauncherFiles(client).includes(file) &&
    CLIENTS.some((other) => other !== client && namesFile(readUserFile(repository.root, other.hooks.file), file));
  const edits = editsFor(context, client).filter(({ file }) => !isStillStarted(file));
  const changes = editProjectFiles(repository, edits);
  if (clone.hasPolicy()) recordProgram(repository, packageFile('dist', 'comunicate.cjs'));

  const notices = [];
  if (!clone.hasPolicy())
    notices.push('nothing is guarded in this clone until you run `comunicate init` and `comunicate install-hooks`');
  else if (!existsSync(join(hookHome(repository), 'guard.sh')))
    notices.push('the git hooks are not installed: run `comunicate install-hooks`');
  return { client: name, changes, notices };
}

export function disconnectClient(workspace: Workspace, name: string): Promise<Outcome<Connection>> {
  const client = clientNamed(name, DESKTOP);
  const { repository } = workspace;
  return asAdmin(workspace, { action: 'disconnect', subjects: [name] }, async () => {
    const others = CLIENTS.filter((other) => other !== client);
    const isShared = (file: string): boolean =>
      others.some(
        (other) =>
          [other.instructions.file, launcherFile(other), ...oldLauncherFiles(other)].some((its) =>
            isSameFile(repository.root, file, its),
          ) && isConnected(repository.root, other),
      );
    const edits = disconnectEdits(client).filter(({ file }) => !isShared(file));
    if (client.placeholders) forgetPlaceholders(repository);
    return { ok: true, client: name, changes: editProjectFiles(repository, edits) };
  });
}

/** Claude Desktop has no project settings and no hooks, and starts a server with neither a folder nor a shell's PATH. */
export function desktopSettings({ repository }: CallContext): object {
  const args = [packageFile('dist', 'comunicate.cjs'), 'mcp', '--repository', repository.root];
  return {
    mcpServers: { comunicate: { command: process.execPath, args, env: { COMUNICATE_TOKEN: "<the agent's token>" } } },
  };
}

/** A worktree's conversations use the hooks, and the trust, of the main checkout. */
export function trustFaults({ mainRoot: root, env }: Repository, client: Client): StoreFault[] {
  const { file } = client.hooks;
  const hooks = client.untrusted ? ourHooks(readUserFile(root, file), file) : [];
  if (hooks.length === 0) return [];
  const untrusted = client.untrusted?.(homeSettings(client, env), { root, file: join(root, file), hooks }) ?? [];
  const problem = `${client.title} does not trust ${untrusted.join(', ')}, and skips such hooks in silence`;
  return untrusted.length > 0 ? [{ problem, help: client.steps[0] }] : [];
}

/** For `doctor`: the client's files that are out of date, and the hooks that it does not trust. */
export function connectionFaults(context: CallContext, client: Client): StoreFault[] {
  const { repository, evidence } = context;
  const { root } = repository;
  if (!repository.isGit || !isConnected(root, client)) return [];
  const outdated = outdatedFiles(context, client);
  if (outdated.length === 0) return trustFaults(repository, client);
  const state = (file: string): string => `${file} is ${existsSync(join(root, file)) ? 'out of date' : 'gone'}`;
  const problem = `${client.title}'s files need renewing: ${outdated.map(state).join(', ')}`;
  if (!isPersonInCharge(evidence)) return [{ problem, help: `a person can run \`comunicate connect ${client.id}\`` }];
  const repair = async (): Promise<string> => {
    const files = connectClient(context, client.id).changes.map(({ file }) => file);
    return `renewed ${files.join(', ')}: commit them, and restart ${client.title}`;
  };
  return [{ problem, repair }, ...trustFaults(repository, client)];
}
