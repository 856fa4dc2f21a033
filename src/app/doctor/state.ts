// The policy, the store, and the agents that they name.

import { asFailure } from '../../core/answers/failure.js';
import { shellWord } from '../../core/answers/remedy.js';
import { landSettings } from '../../core/land/settings.js';
import { importProblem } from '../../core/records/contents.js';
import { weakCommands } from '../../core/setup/weak-commands.js';
import { readWork } from '../../store/contents.js';
import type { StoreFault } from '../../store/store.js';
import { readBinding } from '../../system/binding.js';
import { hasTrackingBranches, listRemotes } from '../../system/git/remotes.js';
import { worktreesOf } from '../../system/git/worktrees.js';
import { notifierProgram } from '../../system/notifier.js';
import { definitionFindings } from '../clients/findings.js';
import { worktreeFaults } from '../clients/ready-worktree.js';
import { leftoverSnapshots } from '../review/leftovers.js';
import { missingPrograms } from '../review/missing-programs.js';
import { driftNotice } from '../setup/drift.js';
import { compileSources } from '../setup/policy.js';
import { readProject } from '../setup/project.js';
import { listTeam } from '../team/caller.js';
import type { CallContext, Workspace } from '../workspace.js';
import { type Area, checked, type DoctorFinding } from './finding.js';

const APPLY = 'a person can run `comunicate apply`';

function warning(area: Area, problem: string, help?: string): DoctorFinding {
  return { area, level: 'warning', problem, help };
}

function warnings(area: Area, faults: StoreFault[]): DoctorFinding[] {
  return faults.map((fault) => ({ area, level: 'warning', ...fault }));
}

function errors(area: Area, faults: StoreFault[]): DoctorFinding[] {
  return faults.map((fault) => ({ area, level: 'error', ...fault }));
}

export function cloneFindings({ clone }: CallContext): DoctorFinding[] {
  return errors('policy', clone.inspect());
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
      return warning(
        'policy',
        `the remote \`${remote}\` is newer than the policy, so its commits are not trusted`,
        APPLY,
      );
    }
    if (hasTrackingBranches(repository, remote)) return [];
    const fix = ['git', 'remote', 'set-branches', remote, '*'].map(shellWord).join(' ');
    return warning(
      'git',
      `the remote \`${remote}\` has no tracking branches, so what it holds may not be trusted`,
      `run \`${fix}\`, and fetch`,
    );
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
    ...(await checked('agents', async () => warnings('agents', await definitionFindings(workspace)))),
    ...(await checked('git', () => warnings('git', worktreeFaults(workspace)))),
    ...(await checked('policy', async () => warnings('policy', await missingPrograms(workspace)))),
    ...(await checked('policy', () => commandFindings(workspace))),
    ...notifierFindings(workspace),
    ...leftoverSnapshots(workspace).map((fault): DoctorFinding => ({ area: 'git', level: 'warning', ...fault })),
    // A damaged store would only be reported a second time.
    ...(inStore.some(({ level }) => level === 'error') ? [] : await checked('agents', () => agentFindings(workspace))),
  ];
}
