// For `doctor`: what roles and agent definitions name, and this machine or project lacks.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { asFailure } from '../../core/answers/failure.js';
import { CLIENTS } from '../../core/clients/index.js';
import { toolKey, toolPrograms } from '../../core/rules/tools.js';
import { serversIn } from '../../formats/clients/settings.js';
import type { StoreFault } from '../../store/store.js';
import { readUserFile } from '../../system/clients/project-files.js';
import { findProgram } from '../../system/programs/find-program.js';
import { readDefinitions } from '../setup/definitions.js';
import type { Workspace } from '../workspace.js';
import { connectionFaults } from './connections.js';

/** A file that cannot be read is a finding, and hides no other. */
function attempt<T>(findings: StoreFault[], read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    const { message, help } = asFailure(error);
    if (!findings.some(({ problem }) => problem === message)) findings.push({ problem: message, help });
    return [];
  }
}

function missingTools({ policy, repository: { root, env } }: Workspace, findings: StoreFault[]): StoreFault[] {
  const roles = Object.entries(policy.roles);
  const labels = [...new Set(roles.flatMap(([, { tools }]) => tools))];
  if (labels.length === 0) return [];
  const namesIn = (folder: string, { file, key }: { file: string; key: string }): string[] =>
    Object.keys(serversIn(readUserFile(folder, file), file, key));
  const servers = [
    ...CLIENTS.flatMap((client) => attempt(findings, () => namesIn(root, client.server))),
    ...CLIENTS.flatMap(({ home, server }) =>
      attempt([], () => (home ? namesIn(env.HOME ?? homedir(), { ...server, file: home.servers }) : [])),
    ),
  ].map(toolKey);
  const isInstalled = (name: string): boolean =>
    [name, `node_modules/.bin/${name}`].some((program) => findProgram(program, root, env));
  return labels
    .filter((label) => !servers.includes(toolKey(label)) && !toolPrograms(label).some(isInstalled))
    .map((label) => ({
      problem: `the tool \`${label}\` (${roles.flatMap(([role, { tools }]) => (tools.includes(label) ? role : [])).join(', ')}) is neither on PATH nor in a client's MCP settings`,
      help: 'install it, add its MCP server, or take it out of the role',
    }));
}

function missingFiles({ policy, repository: { root } }: Workspace): StoreFault[] {
  const found = policy.agentDefinitions ? readDefinitions(root, policy.agentDefinitions) : undefined;
  if (!found) return [];
  const beside = (...segments: string[]): string => path.posix.join(found.folder, '..', ...segments);
  const places = {
    tasks: [beside('tasks')],
    checklists: [beside('checklists'), beside('..', 'product', 'checklists')],
  };
  return found.definitions.flatMap((definition) =>
    (['tasks', 'checklists'] as const).flatMap((kind) => {
      const exists = (name: string): boolean =>
        places[kind].some((folder) => [name, `${name}.md`].some((file) => existsSync(path.join(root, folder, file))));
      const missing = definition[kind].filter((name) => !exists(name));
      const problem = `${definition.file} names ${kind} that are not in ${places[kind].join(' or ')}: ${missing.join(', ')}`;
      return missing.length > 0 ? { problem, help: 'add the files, or take them out of the definition' } : [];
    }),
  );
}

export async function definitionFindings(workspace: Workspace): Promise<StoreFault[]> {
  const unreadable: StoreFault[] = [];
  const findings = [
    ...CLIENTS.flatMap((client) => attempt(unreadable, () => connectionFaults(workspace, client))),
    ...missingTools(workspace, unreadable),
    ...attempt(unreadable, () => missingFiles(workspace)),
  ];
  return [...unreadable, ...findings];
}
