// `start`: takes or makes a task, and gives it a branch of its own.

import { badArgument, usage } from '../base/failure.js';
import { askPersonHelp, type Outcome, shellWord } from '../base/refusal.js';
import { checkText, counted } from '../base/text.js';
import { editRule } from '../claims/edit-rules.js';
import { editFacts } from '../claims/edits.js';
import { freshBase } from '../commits/fetch-base.js';
import { recordReceipts } from '../commits/receipts.js';
import type { Base } from '../git/base.js';
import { switchBranch } from '../git/checkout.js';
import { compareWithBase, hasLanded } from '../git/comparison.js';
import { excludeCopies } from '../git/copied-files.js';
import { commitsAhead, pastTips } from '../git/history.js';
import { mergeInto } from '../git/merges.js';
import { checkNoUnfinishedMove } from '../git/move-journal.js';
import type { Controls } from '../git/network.js';
import { requireGit } from '../git/repository.js';
import { isAncestor, resolveName } from '../git/run.js';
import { followSubmodules } from '../git/submodules.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { takeUpUnfinished } from '../git/unfinished-work.js';
import { noteAgent } from '../git/worktrees.js';
import { branchFor, type Task } from '../records/tasks.js';
import { followEvents, recordEvent } from '../tasks/events.js';
import { handoffsOnTheirWay, openHandoffOf } from '../tasks/handoffs.js';
import { alterTask, findTasks, openTask } from '../tasks/tasks.js';
import { type AgentActor, audit } from '../team/caller.js';
import type { Workspace } from '../team/workspace.js';
import { removeLandedBranches } from './follow-base.js';
import { keepReady } from './keep-ready.js';
import { withUnlandedSetup } from './own-commits.js';
import { findTarget, handoffTarget, namedTarget, type Target, unfinishedOperation } from './target.js';
import { watchBase } from './watch-base.js';

export interface Started {
  task: Task;
  branch: string;
  /** What the branch was made from. Absent when the task had its branch already. */
  from?: string;
  notices: string[];
}

/** Edits go along to the new branch only if they can be neither the last piece of work's nor another agent's. */
async function checkLeaving(workspace: Workspace, actor: AgentActor, base: Base, to?: string): Promise<string[]> {
  const { repository } = workspace;
  const { branch, head, operation, dirty, untracked } = worktreeStatus(repository);
  if (operation) throw unfinishedOperation(operation);
  checkNoUnfinishedMove(repository);
  if (!head || (branch && branch === to)) return [];
  const edited = dirty.filter((path) => !untracked.includes(path));
  const judge = editRule(actor, await editFacts(workspace));
  const isShared = repository.gitDir === repository.commonDir && !workspace.evidence.binding;
  const foreign = isShared && edited.find(judge);
  if (foreign) {
    const help = `if it is yours, claim it; else ${askPersonHelp(`Please start me in a worktree of my own: comunicate run ${actor.agent.id} --worktree`)}`;
    throw usage(
      `\`${foreign}\` has uncommitted edits that may be another's, and a new branch here would be theirs too`,
      help,
    );
  }
  if (hasLanded(compareWithBase(repository, head, base.commit))) return [];
  if (!branch)
    throw usage('HEAD is on no branch, and has commits that would be left behind', 'keep them: `git switch -c <name>`');
  if (edited[0])
    throw usage(`\`${edited[0]}\` has uncommitted edits, on top of the work on \`${branch}\``, 'commit them first');
  if (branch === base.branch || (await handoffsOnTheirWay(workspace)).some(({ commit }) => commit === head)) return [];
  return [
    `\`${branch}\` has work that is not handed off: it stays there, and \`git switch ${shellWord(branch)}\` goes back to it`,
  ];
}

/** The base, or the work of the task's dependencies that has not landed. */
async function startingPoint(
  workspace: Workspace,
  agentId: string,
  task: Task | undefined,
  base: Base,
): Promise<Target> {
  const { repository } = workspace;
  const handoffs = await handoffsOnTheirWay(workspace);
  let point: Target = base;
  for (const id of task?.dependencies ?? []) {
    const handoff = handoffs.find(({ taskId }) => taskId === id);
    if (!handoff) continue;
    // What was handed off is what will land, whatever the branch has gained since.
    const { name: branch, commit } = await handoffTarget(workspace, handoff);
    if (hasLanded(compareWithBase(repository, commit, base.commit)) || isAncestor(repository, commit, point.commit))
      continue;
    if (point === base || isAncestor(repository, point.commit, commit)) {
      point = { name: branch, commit };
      continue;
    }
    const merged = mergeInto(repository, point.commit, commit, `Merge ${branch} into ${point.name}`);
    if (Array.isArray(merged))
      throw usage(
        `\`${point.name}\` and \`${branch}\` conflict, and ${task?.id} depends on both`,
        'wait until they have landed, or start from one with `--on <branch>`',
      );
    recordReceipts(repository, [{ commit: merged.tip, actor: agentId, head: point.commit }]);
    point = { name: `${point.name} and ${branch}`, commit: merged.tip };
  }
  return point;
}

/** Going on from a branch that another clone has handed off since would drop that clone's commits. */
async function checkNotOvertaken(workspace: Workspace, { id }: Task, { name, commit: tip }: Target): Promise<void> {
  const { repository, policy } = workspace;
  const commit = policy.store.postgres ? (await openHandoffOf(workspace, id))?.commit : undefined;
  if (!commit || isAncestor(repository, commit, tip) || pastTips(repository, name).includes(commit)) return;
  throw usage(
    `${id} was last handed off from another clone, and \`${name}\` here lacks that work`,
    `put this branch aside, and start again: \`git branch -m ${shellWord(name)} ${shellWord(`${name}-earlier`)}\``,
  );
}

/** Work that has landed goes on from a fresh branch: its old one would hide that the base has changed it since. */
async function branchToResume(workspace: Workspace, task: Task, base: Base): Promise<Target | undefined> {
  const { branch, stage } = task;
  const found = branch && stage !== 'landed' && stage !== 'reverted' ? await findTarget(workspace, branch) : undefined;
  if (found) await checkNotOvertaken(workspace, task, found);
  // With no stage it was finished by hand, and reopened.
  return found && !stage && hasLanded(compareWithBase(workspace.repository, found.commit, base.commit))
    ? undefined
    : found;
}

/** `T7`, `#7` or `7` is a task. Other text is a title: of an unfinished task that is free or the caller's, or of a new one. */
async function taskNamed(workspace: Workspace, agentId: string, typed: string): Promise<Task | undefined> {
  if (/^[t#]?\d+$/i.test(typed)) return (await findTasks(workspace, { id: typed }))[0];
  return (await findTasks(workspace)).find(({ title, assignee = agentId }) => title === typed && assignee === agentId);
}

/** `on` is a branch to start from, in place of the base. */
export async function startTask(
  workspace: Workspace,
  actor: AgentActor,
  task: string,
  { on, ...controls }: Controls & { on?: string },
): Promise<Outcome<Started>> {
  const { repository } = workspace;
  requireGit(repository);
  checkText('task', task, 'titleBytes');
  const typed = task.trim();
  if (typed === '') throw badArgument('task', 'is empty');
  const { id: agentId } = actor.agent;
  const { base: fetched, notices } = await freshBase(workspace, controls);
  const base = { ...fetched, commit: withUnlandedSetup(workspace, fetched) };
  await watchBase(workspace);
  const known = await taskNamed(workspace, agentId, typed);
  const own = known && (await branchToResume(workspace, known, base));
  notices.push(...(await checkLeaving(workspace, actor, base, own?.name)));
  const point =
    own ?? (await (on === undefined ? startingPoint(workspace, agentId, known, base) : namedTarget(workspace, on)));

  const { id } = known ?? (await openTask(workspace, { title: typed, assignee: agentId }, agentId)).task;
  const taken = await alterTask(workspace, id, { take: true }, agentId);
  await audit(workspace, actor, {
    action: 'start a task',
    subjects: [id],
    violations: taken.ok ? [] : taken.violations,
  });
  if (!taken.ok) return taken;
  const branch = own?.name ?? branchFor(taken.task, agentId);
  const left = resolveName(repository, 'HEAD');
  const getReady = keepReady(workspace);
  await switchBranch(repository, branch, point.commit);
  notices.push(...(await followSubmodules(repository, left)));
  if (own && takeUpUnfinished(repository))
    notices.push('what was left unfinished here is uncommitted again: see `git status`');
  excludeCopies(repository);
  noteAgent(repository, agentId);

  const unpushed =
    point === base && base.remote ? commitsAhead(repository, `refs/heads/${base.branch}`, base.commit) : 0;
  if (unpushed > 0) {
    notices.push(
      `\`${base.branch}\` has ${counted(unpushed, 'commit')} that neither \`${base.name}\` nor this branch has. If you need that, ask the person to push it`,
    );
  }
  if (own && on !== undefined)
    notices.push(`${id} has its branch already. To build it on another: \`comunicate sync --on ${shellWord(on)}\``);
  const started = await recordEvent(workspace, id, {
    event: 'started',
    by: agentId,
    branch,
    ...(!own && { commit: point.commit }),
  });
  await followEvents(workspace);
  await removeLandedBranches(workspace, fetched);
  if (known?.stage === 'reverted')
    notices.push(`the earlier work of ${id} was reverted, so this branch lacks it: see \`comunicate task show ${id}\``);
  // Last, so that the task has started whatever becomes of the install.
  notices.push(...(await getReady(controls)));
  return {
    ok: true,
    task: started ?? taken.task,
    branch,
    from: own ? undefined : point.name,
    notices: [...notices, ...(taken.warnings ?? [])],
  };
}
