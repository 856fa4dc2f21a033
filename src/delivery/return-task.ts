// `task return`: a person sends work back with a note, and so also says no to an approval.
import { badArgument, type Failure, usage } from '../base/failure.js';
import { type Outcome, shellWord } from '../base/refusal.js';
import { checkText } from '../base/text.js';
import { settleKilledPush } from '../branches/task-work.js';
import { localBase } from '../commits/base.js';
import { commitsBeyond } from '../git/history.js';
import { asksFor, commitAskedFor } from '../mail/mail-rules.js';
import { tell, withdraw } from '../mail/tell.js';
import { type Handoff, isFollowed } from '../records/handoffs.js';
import { hasOpenHandoff } from '../records/history.js';
import type { Approval, Request } from '../records/needs.js';
import { type Task, type TaskState, taskOfApproval } from '../records/tasks.js';
import { followEvents, offerTopic, recordEvent } from '../tasks/events.js';
import { openHandoffOf, readHandoffs } from '../tasks/handoffs.js';
import { leaveMergeQueue } from '../tasks/merge-queue.js';
import { isBeingPushed } from '../tasks/stage-rules.js';
import { readTask, readTasks } from '../tasks/stored.js';
import { findTask, tooLate } from '../tasks/task-rules.js';
import type { Workspace } from '../team/workspace.js';
import { type ReturnCause, returnMessage } from './message-rules.js';
import { stackedOn, stackedText } from './waiting-rules.js';

const COMMITS_NAMED = 10;

export interface Returned {
  /** Absent for an approval of commits that are no task's. */
  task?: Task;
  branch: string;
  warnings?: string[];
}

const short = (commit: string): string => commit.slice(0, 12);

/** A reset is offered only where it would undo these commits and no others. */
function undoStep({ repository }: Workspace, { branch, commits }: Approval): string {
  const oldest = commits.at(-1) ?? '';
  const undone = commitsBeyond(repository, [`refs/heads/${branch}`], [`${oldest}~1`], []);
  const isOnTop =
    undone.length === commits.length && undone.every(({ id, parents }) => commits.includes(id) && parents.length === 1);
  const then = 'and commit what is still needed with the hooks on';
  return isOnTop
    ? `git switch ${shellWord(branch)} && git reset --soft ${short(oldest)}~1  # undoes what was not approved, and keeps its edits: change them, ${then}`
    : `git show --stat ${commits.slice(-COMMITS_NAMED).map(short).join(' ')}  # not approved: take that out of the branch, ${then}`;
}

function causeOf(workspace: Workspace, note: string, approvals: Approval[]): ReturnCause {
  const steps =
    approvals.length > 0
      ? approvals.map((one) => undoStep(workspace, one))
      : ['git status  # make the changes, and commit them'];
  // A full stop follows it in the message.
  return { reason: 'changes-requested', summary: `was sent back by a person: ${note.replace(/\.$/, '')}`, steps };
}

function nothingToReturn({ id, stage, status }: Task): Failure {
  if (stage === 'landed')
    return usage(`${id} has landed already`, `take it back with \`comunicate task revert ${id}\``);
  return usage(
    `${id} is ${stage ?? status}, and has no work that waits to land or to be approved`,
    `to tell those concerned something: \`comunicate task update ${id} --note "<text>"\``,
  );
}

/** Takes the approvals off the person's list, with the messages in which the agent asked for one. */
async function settle(
  { store }: Workspace,
  approvals: Approval[],
  isAnswered: (request: Request) => boolean,
): Promise<void> {
  await store.needs.update((state) => ({
    state: {
      ...state,
      approvals: state.approvals.filter(({ id }) => !approvals.some((one) => one.id === id)),
      requests: state.requests.filter((one) => !isAnswered(one)),
    },
    result: undefined,
  }));
}

async function refuseApproval(workspace: Workspace, approval: Approval, note: string): Promise<Outcome<Returned>> {
  const { agentId: to, branch, commits, id, at } = approval;
  const { reason, summary, steps } = causeOf(workspace, note, [approval]);
  const text = [`Branch ${branch} was returned [${reason}]: it ${summary}.`, 'To go on:', `  ${steps[0]}`].join('\n');
  const told = await tell(workspace, [{ to, text, priority: 'high', key: `returned ${id} ${at}` }]);
  await settle(workspace, [approval], asksFor(commits));
  return { ok: true, branch, ...told };
}

/** `typed` is a task, or the id or branch of an approval on the person's list. */
function named(state: TaskState, approvals: Approval[], typed: string): Task | Approval {
  const approval = approvals.find(({ id, branch }) => typed === id || typed === branch);
  return approval ? (taskOfApproval(state, approval) ?? approval) : findTask(state, typed);
}

/** What is left on the remote of work that has just been returned. */
async function remoteWarning(workspace: Workspace, handoff: Handoff): Promise<string | false> {
  const { branch, stage, pullRequest, request } = handoff;
  if (!isFollowed(handoff) || request?.wait?.kind === 'closed')
    return stage === 'shipped' && `\`${branch}\` stays on the remote: do not merge it`;
  return (await leaveMergeQueue(workspace, handoff))
    ? `${pullRequest} stays open for the next handoff: do not merge it`
    : `GitHub may still merge ${pullRequest}, or has: take it out of the merge queue or auto-merge there, or run \`comunicate land\``;
}

async function warningsFor(
  workspace: Workspace,
  { id, assignee, reverts }: Task,
  handoff?: Handoff,
): Promise<string[]> {
  const above = handoff ? stackedOn(handoff, await readHandoffs(workspace)) : [];
  return [
    handoff !== undefined && (await remoteWarning(workspace, handoff)),
    above.length > 0 && stackedText(above),
    !assignee && !reverts && `${id} has no assignee: \`comunicate task update ${id} --assignee <agent>\``,
  ].filter((one) => one !== false);
}

export async function returnTask(workspace: Workspace, typed: string, given: string): Promise<Outcome<Returned>> {
  const { store, shell } = workspace;
  checkText('note', given, 'textBytes');
  const note = given.trim();
  if (note === '') throw badArgument('note', 'is empty', 'say what has to change');
  const [state, needs] = [await readTasks(store, [typed]), await store.needs.read()];
  const found = named(state, needs.approvals, typed.trim());
  if ('commits' in found) return refuseApproval(workspace, found, note);

  await settleKilledPush(workspace, found);
  const handoff = await openHandoffOf(workspace, found.id);
  const approvals = needs.approvals.filter((one) => taskOfApproval(state, one) === found);
  const isAnswered = asksFor([
    ...approvals.flatMap(({ commits }) => commits),
    ...(await commitsOfTask(workspace, found, needs.requests)),
  ]);
  const branch = handoff?.branch ?? found.branch ?? approvals[0]?.branch;
  const check = (task: Task, now: number): void => {
    if (isBeingPushed(task, now)) throw tooLate(task);
    if (handoff && !hasOpenHandoff(task.stage)) throw nothingToReturn(task);
  };
  if (!branch || !(handoff || approvals.length > 0 || needs.requests.some(isAnswered)))
    throw nothingToReturn(await readTask(store, typed));

  const cause = causeOf(workspace, note, approvals);
  const { reason, summary } = cause;
  // A person needs no telling that the work has come back often.
  const message = () => ({ text: returnMessage({ branch }, cause, 1, shell), priority: 'high' as const });
  const event = {
    event: 'returned' as const,
    by: '(person)',
    reason,
    summary,
    ...(handoff && { handoffId: handoff.id }),
  };
  const recorded = await recordEvent(workspace, found.id, event, { message, check });
  // The same return again finishes one that was killed.
  const task = recorded ?? (await readTask(store, found.id));
  if (!recorded && task.history.at(-1)?.summary !== summary)
    throw usage(`${task.id} was handed off again just now`, `look at it first: \`comunicate task diff ${task.id}\``);
  if (handoff) await withdraw(workspace, [{ topic: offerTopic(handoff.id) }]);
  await settle(workspace, approvals, isAnswered);
  await followEvents(workspace);
  const warnings = await warningsFor(workspace, task, handoff);
  return { ok: true, task, branch, ...(warnings.length > 0 && { warnings }) };
}

/** The unlanded commits on the task's branch, if its holder has asked for any approval. */
async function commitsOfTask(workspace: Workspace, { assignee, branch }: Task, requests: Request[]): Promise<string[]> {
  const { repository } = workspace;
  const hasAsked = requests.some((one) => one.senderId === assignee && commitAskedFor(one));
  const base = hasAsked && branch && repository.isGit ? localBase(workspace) : undefined;
  return base ? commitsBeyond(repository, [`refs/heads/${branch}`], [base.commit], []).map(({ id }) => id) : [];
}
