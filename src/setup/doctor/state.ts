// `doctor`'s checks of the policy, the store and the agents, and of the tools and files that they name.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { asFailure } from '../../base/failure.js';
import { shellWord } from '../../base/refusal.js';
import { connectionFaults } from '../../clients/connect.js';
import { serversIn } from '../../clients/settings.js';
import { worktreeFaults } from '../../clients/worktree.js';
import { readUserFile } from '../../git/project-files.js';
import { hasTrackingBranches, listRemotes } from '../../git/remotes.js';
import { readBinding, worktreesOf } from '../../git/worktrees.js';
import { notifierProgram } from '../../person/notify.js';
import { CLIENTS } from '../../policy/clients/index.js';
import { landSettings } from '../../policy/land-settings.js';
import { findProgram } from '../../process/find-program.js';
import { importProblem } from '../../records/contents.js';
import { brokenReviewers, leftoverSnapshots, missingPrograms } from '../../review/health.js';
import { readWork } from '../../store/contents.js';
import type { StoreFault } from '../../store/store.js';
import { listTeam } from '../../team/caller.js';
import { compileSources, readDefinitions } from '../../team/definitions.js';
import { driftNotice } from '../../team/drift.js';
import { toolKey, toolPrograms } from '../../team/role-rules.js';
import type { Workspace } from '../../team/workspace.js';
import { readProject } from '../plan.js';
import { weakCommands } from '../weak-command-rules.js';
import { checked, type DoctorFinding, errors, warning, warnings } from './finding.js';

const APPLY = 'a person can run `comunicate apply`';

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
  const beside = (...segments: string[]): string => posix.join(found.folder, '..', ...segments);
  const places = {
    tasks: [beside('tasks')],
    checklists: [beside('checklists'), beside('..', 'product', 'checklists')],
  };
  return found.definitions.flatMap((definition) =>
    (['tasks', 'checklists'] as const).flatMap((kind) => {
      const exists = (name: string): boolean =>
        places[kind].some((folder) => [name, `${name}.md`].some((file) => existsSync(join(root, folder, file))));
      const missing = definition[kind].filter((name) => !exists(name));
      const problem = `${definition.file} names ${kind} that are not in ${places[kind].join(' or ')}: ${missing.join(', ')}`;
      return missing.length > 0 ? { problem, help: 'add the files, or take them out of the definition' } : [];
    }),
  );
}

function definitionFindings(workspace: Workspace): StoreFault[] {
  const unreadable: StoreFault[] = [];
  const findings = [
    ...CLIENTS.flatMap((client) => attempt(unreadable, () => connectionFaults(workspace, client))),
    ...missingTools(workspace, unreadable),
    ...attempt(unreadable, () => missingFiles(workspace)),
  ];
  return [...unreadable, ...findings];
}

async function sourceFindings(workspace: Workspace): Promise<DoctorFinding[]> {
  try {
    await compileSources(workspace.repository);
  } catch (error) {
    const { message, help } = asFailure(error);
    return [{ area: 'policy', level: 'error', problem: message, help: help ?? `correct it; then ${APPLY}` }];
  }
  const notices = [...(workspace.origin?.notices ?? []), driftNotice(workspace)];
  return notices.flatMap((notice) => (notice ? warning('policy', notice) : []));
}

function remoteFindings({ repository, policy, origin }: Workspace): DoctorFinding[] {
  if (!origin || !repository.isGit) return [];
  return listRemotes(repository).flatMap((remote) => {
    if (!policy.remotes.includes(remote)) {
      const problem = `the remote \`${remote}\` is newer than the policy, so its commits are not trusted`;
      return warning('policy', problem, APPLY);
    }
    if (hasTrackingBranches(repository, remote)) return [];
    const fix = ['git', 'remote', 'set-branches', remote, '*'].map(shellWord).join(' ');
    const problem = `the remote \`${remote}\` has no tracking branches, so what it holds may not be trusted`;
    return warning('git', problem, `run \`${fix}\`, and fetch`);
  });
}

function notifierFindings({ repository, policy: { notify } }: Workspace): DoctorFinding[] {
  if (!notify || notifierProgram(repository, notify.command)) return [];
  const problem = `\`${notify.command[0]}\` of \`notify.command\` was not found, so nobody hears of what needs a person`;
  return [warning('policy', problem, `install it, or correct the config; then ${APPLY}`)];
}

function commandFindings({ repository, policy }: Workspace): DoctorFinding[] {
  if (!repository.isGit) return [];
  return warnings(
    'policy',
    weakCommands(() => readProject(repository), landSettings(policy), policy.worktrees),
  );
}

async function agentFindings(workspace: Workspace): Promise<DoctorFinding[]> {
  const { repository, store, origin } = workspace;
  const known = new Set((await listTeam(workspace)).map(({ id }) => id));
  const findings = (repository.isGit ? worktreesOf(repository) : []).flatMap((worktree): DoctorFinding[] => {
    const bound = readBinding(worktree.gitDir);
    if (!bound || known.has(bound)) return [];
    const problem = `\`${worktree.root}\` is bound to \`${bound}\`, which is no agent, so commits there are refused`;
    const help = 'in that worktree a person can run `comunicate bind <agent>` or `comunicate unbind`';
    return errors('agents', [{ problem, help }]);
  });
  if (origin && !(await store.agents.read()).adminTokenHash) {
    const problem = 'there is no admin token yet, and whoever runs `init` first gets it';
    findings.push(warning('agents', problem, 'a person can run `comunicate init`'));
  }
  return findings;
}

async function storeFindings({ store }: Workspace): Promise<DoctorFinding[]> {
  const faults = await store.inspect();
  const problem = faults.length === 0 && importProblem(await readWork(store));
  const help = 'upgrade comunicate if a newer one wrote it; otherwise correct it by hand while no agent runs';
  return problem ? [warning('store', problem, help)] : errors('store', faults);
}

export async function workspaceFindings(workspace: Workspace): Promise<DoctorFinding[]> {
  const inStore = await checked('store', () => storeFindings(workspace));
  return [
    ...inStore,
    ...(await checked('policy', () => sourceFindings(workspace))),
    ...(await checked('policy', () => remoteFindings(workspace))),
    ...(await checked('agents', () => warnings('agents', definitionFindings(workspace)))),
    ...(await checked('git', () => warnings('git', worktreeFaults(workspace)))),
    ...(await checked('policy', async () => warnings('policy', await missingPrograms(workspace)))),
    ...(await checked('policy', async () => errors('policy', await brokenReviewers(workspace)))),
    ...(await checked('policy', () => commandFindings(workspace))),
    ...notifierFindings(workspace),
    ...warnings('git', leftoverSnapshots(workspace)),
    // A damaged store would only be reported a second time.
    ...(inStore.some(({ level }) => level === 'error') ? [] : await checked('agents', () => agentFindings(workspace))),
  ];
}
