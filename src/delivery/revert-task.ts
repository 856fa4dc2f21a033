// `task revert`: makes the commits that take a landed task back, with no checkout, and hands them off as the person's.
import { type Failure, usage } from '../base/failure.js';
import { type Outcome, refuse } from '../base/refusal.js';
import { checkText, fitted, shortList, timestamp } from '../base/text.js';
import { applyChange, commitOfLanding, landedChange, reversed } from '../branches/task-change.js';
import { watchBase } from '../branches/watch-base.js';
import { freshBase } from '../commits/fetch-base.js';
import { recordReceipts } from '../commits/receipts.js';
import type { Base } from '../git/base.js';
import { commitTree, deleteUnusedBranches, putBranch } from '../git/branches.js';
import { readRef } from '../git/history.js';
import { baseCommits } from '../git/landed-commits.js';
import type { Controls } from '../git/network.js';
import { requireGit } from '../git/repository.js';
import { changedPaths, isAncestor } from '../git/run.js';
import { treeOf } from '../git/trees.js';
import { PERSON } from '../mail/mail-rules.js';
import { hasOpenHandoff, isQueued, landingsOf } from '../records/history.js';
import { isFinished, type Task, type TaskState } from '../records/tasks.js';
import { followEvents, recordEvent } from '../tasks/events.js';
import { blockedNote, builtOnText, revertAgain } from '../tasks/revert-rules.js';
import { readTask, readTasks } from '../tasks/stored.js';
import { addTask, findTask } from '../tasks/task-rules.js';
import type { Workspace } from '../team/workspace.js';
import { offer } from './offer.js';

const PATHS_NAMED = 5;

export interface Reverting {
  /** The revert's own task. */
  task: Task;
  notices: string[];
}

interface Built {
  /** One for each landing, newest first. */
  commits: string[];
  conflicted: string[];
  reverts: NonNullable<Task['reverts']>;
}

function nothingToRevert({ id, stage, status, history }: Task): Failure {
  if (landingsOf(history).length > 0 && !hasOpenHandoff(stage)) return usage(`${id} has been reverted already`);
  return usage(
    `${id} is ${stage ?? status}, and no handoff of it is in the base`,
    hasOpenHandoff(stage) ? `send it back with \`comunicate task return ${id} --note "<why>"\`` : undefined,
  );
}

const revertOf = ({ tasks }: TaskState, { id }: Task): Task | undefined =>
  tasks.findLast((task) => task.reverts?.taskId === id && !isFinished(task));

/** Undoes each of the task's landings that the base still has, the newest first. */
async function build(workspace: Workspace, target: Task, base: Base, note: string): Promise<Built> {
  const { repository, store } = workspace;
  const landings = landingsOf(target.history).filter(({ reverted }) => !reverted);
  if (landings.length === 0) throw nothingToRevert(target);
  const [commits, paths]: [string[], string[]] = [[], []];
  let [conflicted, first]: [string[], string] = [[], base.commit];
  for (const landing of landings.toReversed()) {
    first = commitOfLanding(repository, landing, base);
    if (!isAncestor(repository, first, base.commit))
      throw usage(
        `${target.id} landed in ${first.slice(0, 12)}, which \`${base.name}\` lacks`,
        'only work in the base can be reverted',
      );
    const change = await landedChange(workspace, target, landing, first);
    for (const path of changedPaths(repository, change.from, change.to)) paths.push(path);
    if (conflicted.length > 0) continue;
    const tip = commits[0] ?? base.commit;
    const undone = applyChange(repository, tip, reversed(change), base.commit);
    conflicted = undone.conflicted;
    if (conflicted.length > 0 || undone.tree === treeOf(repository, tip)) continue;
    // Git's own words, by which other clones and tools know a revert.
    const message = [`Revert "${target.title.replace(/\s+/g, ' ')}"`, note, `This reverts commit ${first}.`];
    commits.unshift(commitTree(repository, undone.tree, [tip], message.filter(Boolean).join('\n\n')));
  }
  if (conflicted.length === 0 && commits.length === 0)
    throw usage(`\`${base.name}\` has nothing left of what ${target.id} changed`);
  const [touching = [], later = []] = [conflicted.length > 0 ? conflicted : paths, []].map((only) =>
    baseCommits(repository, first, base.commit, only),
  );
  const builtOn = builtOnText(target.id, (await readTasks(store, 'all')).tasks, { touching, later });
  const handoffIds = landings.map(({ handoffId }) => handoffId);
  return { commits, conflicted, reverts: { taskId: target.id, handoffIds, builtOn } };
}

/** A task has one unfinished revert, which each try uses again. One that is queued stays as it is. */
function storeRevert(
  { store, shell }: Workspace,
  target: Task,
  description: string,
  fields: Partial<Task>,
): Promise<Task> {
  return store.tasks.update((old, now) => {
    const found = revertOf(old, target);
    if (found && isQueued(found.stage)) return { result: found };
    const title = fitted(`Revert ${target.id}: ${target.title}`, 'titleBytes');
    const { state, result: before } = found
      ? { state: old, result: found }
      : addTask(old, { title }, { by: PERSON, agentIds: [], now, shell });
    const task = { ...before, ...fields, description, updatedAt: timestamp(now) };
    return { state: { tasks: state.tasks.map((each) => (each === before ? task : each)) }, result: task };
  });
}

async function queue(workspace: Workspace, task: Task, base: Base, commits: string[]): Promise<string[]> {
  const { repository } = workspace;
  const [commit = ''] = commits;
  // Each try has a branch of its own, since somebody may have worked on the last one.
  const branchAt = (tip: string): string => `revert-${task.reverts?.taskId.toLowerCase()}-${tip.slice(0, 8)}`;
  const branch = branchAt(commit);
  recordReceipts(
    repository,
    commits.map((id, at) => ({ commit: id, actor: PERSON, head: commits[at + 1] ?? base.commit, branch })),
  );
  if (!readRef(repository, `refs/heads/${branch}`)) putBranch(repository, branch, commit);
  const started = await recordEvent(workspace, task.id, { event: 'started', by: PERSON, branch, commit: base.commit });
  // Another call has queued it meanwhile.
  if (!started) return [];
  await followEvents(workspace);
  const title = task.title.replace(/\s+/g, ' ');
  const offered = { branch, commit, baseBranch: base.branch, title, own: commits, borrowed: [], documented: [] };
  const { warnings = [] } = await offer(workspace, { branch, task: started, isPersons: true }, base.commit, offered);
  const tried = task.history.flatMap((one) => (one.event === 'handed-off' && one.commit) || []);
  const untouched = tried.filter((id) => id !== commit && readRef(repository, `refs/heads/${branchAt(id)}`) === id);
  deleteUnusedBranches(repository, untouched.map(branchAt));
  return warnings;
}

export async function revertTask(
  workspace: Workspace,
  typed: string,
  { note: given = '', ...controls }: Controls & { note?: string },
): Promise<Outcome<Reverting>> {
  const { repository, store, shell } = workspace;
  requireGit(repository);
  checkText('note', given, 'reasonBytes');
  // A wrong id fails before the fetch.
  await readTask(store, typed);
  const { base, notices } = await freshBase(workspace, controls);
  await watchBase(workspace);
  const state = await readTasks(store, [typed]);
  const target = findTask(state, typed);
  const earlier = revertOf(state, target);
  if (earlier && isQueued(earlier.stage))
    return { ok: true, task: earlier, notices: [...notices, `the revert of ${target.id} was queued already`] };

  const note = given.trim() || (earlier?.description ?? '');
  const { commits, conflicted, reverts } = await build(workspace, target, base, note);
  if (conflicted.length > 0) {
    const why = blockedNote(reverts.builtOn, `conflicts in ${shortList(conflicted, PATHS_NAMED)}`);
    const { id } = await storeRevert(workspace, target, note, { reverts, status: 'blocked', note: why });
    return refuse({
      rule: 'merge-conflict',
      reason: why,
      remedy: revertAgain(id, target.id, shell),
    });
  }
  const task = await storeRevert(workspace, target, note, { reverts, status: 'in_progress' });
  notices.push(...(await queue(workspace, task, base, commits)));
  if (reverts.builtOn) notices.push(reverts.builtOn);
  return { ok: true, task: await readTask(store, task.id), notices };
}
