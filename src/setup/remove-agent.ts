// `remove-agent`: ends an agent and all that waits on it, and loses none of its work.

import { entry } from '../base/collections.js';
import { logIgnored } from '../base/debug.js';
import { usage } from '../base/failure.js';
import type { Outcome } from '../base/refusal.js';
import { endClaims } from '../claims/claims.js';
import { removeWorktree } from '../clients/worktree-removal.js';
import { editProjectFiles } from '../git/project-files.js';
import { listedWorktrees, readBinding, type Worktree, writeBinding } from '../git/worktrees.js';
import { parseConfig } from '../policy/config.js';
import { editConfig } from '../policy/config-edit.js';
import { configFilesIn } from '../policy/sources.js';
import { alterTask, findTasks } from '../tasks/tasks.js';
import { findAgent } from '../team/agents.js';
import { listTeam } from '../team/caller.js';
import { compileSources } from '../team/definitions.js';
import { changedSource } from '../team/drift.js';
import type { Workspace } from '../team/workspace.js';

export interface Removed {
  id: string;
  /** The paths of its claims. */
  released: string[];
  /** The ids of its unfinished tasks. */
  freed: string[];
  /** The branches on which its review had halted. */
  halts: string[];
  /** The worktrees that were bound to the agent. `kept` says why one was not removed. */
  worktrees: { path: string; kept?: string }[];
  notices: string[];
}

const BY_HAND = 'take it out of `agents` there, run `comunicate apply`, and then this command again';

function isWithout(file: string, text: string, id: string): boolean {
  try {
    return !entry(parseConfig(file, text).agents ?? {}, id);
  } catch (error) {
    logIgnored(error);
    return false;
  }
}

/** Only where the config is the one in force: compiling it must not bring in any other change. */
async function undeclare(workspace: Workspace, id: string): Promise<string> {
  const { repository, clone, policy } = workspace;
  const [file] = configFilesIn(repository.root);
  if (!file || changedSource(workspace).file) {
    throw usage(`the config declares \`${id}\`, and the one here is not the one in force`, BY_HAND);
  }
  if (policy.identity.unidentified === id) {
    throw usage(`the config's \`identity.unidentified\` names \`${id}\``, 'change that, then run `comunicate apply`');
  }
  const edit = (text: string): string => {
    const edited = editConfig(file, text, ['agents', id]);
    // YAML's anchors and merge keys can tie its entry to others.
    if (isWithout(file, edited, id)) return edited;
    throw usage(`\`${id}\` cannot be taken out of ${file} alone`, BY_HAND);
  };
  editProjectFiles(repository, [{ file, edit }]);
  await clone.putPolicy(await compileSources(repository), { first: false });
  return `\`${id}\` is taken out of ${file}: commit that`;
}

/** The agent's mail, branches and handoffs stay. Also cleans up after an agent that was taken out of the config. */
export async function removeAgent(workspace: Workspace, id: string): Promise<Outcome<Removed>> {
  const { policy, store, repository } = workspace;
  const isIts = ({ agentId }: { agentId: string }): boolean => agentId === id;
  const isBound = ({ gitDir }: Worktree): boolean => readBinding(gitDir) === id;
  const bound = repository.isGit ? listedWorktrees(repository).filter(isBound) : [];
  const tasks = id === '' ? [] : await findTasks(workspace, { assignee: id });
  const record = (await store.agents.read()).agents.find((one) => one.id === id);
  const hasLeftovers = record || bound.length + tasks.length > 0 || (await store.reviews.read()).attempts.some(isIts);
  if (!hasLeftovers) findAgent(await listTeam(workspace), id);

  const notices = entry(policy.agents, id) ? [await undeclare(workspace, id)] : [];
  const isRunning = await store.agents.update((registry, now) => ({
    state: { ...registry, agents: registry.agents.filter((one) => one.id !== id) },
    result: record?.runTokens?.some(({ expiresAt }) => Date.parse(expiresAt) > now) ?? false,
  }));
  const after = { ...workspace, ...workspace.clone.policy() };
  const released = (await endClaims(after, isIts)).filter(isIts).map((claim) => claim.path);
  // An agent that is made later under the same id must not inherit them.
  await store.allowances.update((state) => ({
    state: state.allowances.some(isIts)
      ? { ...state, allowances: state.allowances.filter((one) => !isIts(one)) }
      : undefined,
    result: undefined,
  }));
  for (const task of tasks)
    await alterTask(after, task.id, { assignee: '' }, undefined, { isTold: (reader) => reader !== id });
  const halts = await store.reviews.update((ledger) => ({
    state: { ...ledger, attempts: ledger.attempts.filter((one) => !isIts(one)) },
    result: ledger.attempts.filter((one) => isIts(one) && one.haltedAt).map(({ branch }) => branch),
  }));
  const worktrees = bound.map((worktree) => {
    writeBinding(worktree.gitDir, undefined);
    return {
      path: worktree.root,
      kept: isRunning ? 'its agent is still running' : removeWorktree(workspace, worktree),
    };
  });
  return { ok: true, id, released, freed: tasks.map((task) => task.id), halts, worktrees, notices };
}
