// `handoff --withdraw`: takes a handoff out of the queue. The branch stays as it is.
import { usage } from '../base/failure.js';
import { askRemedy, type Outcome, refuse } from '../base/refusal.js';
import { settleKilledPush } from '../branches/task-work.js';
import { requireGit } from '../git/repository.js';
import { currentBranch } from '../git/run.js';
import { type Handoff, handoffNamed, isWaiting, withStage } from '../records/handoffs.js';
import type { Task } from '../records/tasks.js';
import { followEvents, recordEvent } from '../tasks/events.js';
import { readHandoffs } from '../tasks/handoffs.js';
import { isBeingPushed } from '../tasks/stage-rules.js';
import { findTask, tooLate } from '../tasks/task-rules.js';
import { audit, whoIsActing } from '../team/caller.js';
import { type Actor, actorName, agentIdOf, identityViolation } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { stackedOn, stackedText } from './waiting-rules.js';

type Withdrawn = Outcome<{ withdrawn: Handoff; warnings?: string[] }>;

async function withdrawAs(workspace: Workspace, actor: Actor, given?: string): Promise<Withdrawn> {
  const { repository, store, shell } = workspace;
  if (actor.kind !== 'agent' && actor.kind !== 'person')
    return refuse(identityViolation(actor, 'withdraw a handoff', shell));
  const name = given ?? currentBranch(repository);
  if (name === undefined) throw usage('HEAD is on no branch', 'name one: `comunicate handoff --withdraw <branch>`');
  for (const task of (await store.tasks.read()).tasks) await settleKilledPush(workspace, task);
  const handoffs = await readHandoffs(workspace);
  const own = handoffs.find((one) => one.branch === name && one.agentId === agentIdOf(actor) && isWaiting(one));
  const handoff = own ?? handoffNamed(handoffs, name);
  const { id: handoffId, taskId, branch, agentId } = handoff;
  const check = (task: Task, now: number): void => {
    if (isBeingPushed(task, now)) throw tooLate(task);
    const current = withStage(handoff, task);
    if (!current || isWaiting(current) || (current.stage === 'shipped' && current.pullRequest)) return;
    throw usage(
      `it is too late to take \`${branch}\` back: it ${task.stage === 'shipped' ? 'is shipped' : 'has landed'} already`,
    );
  };
  const task = findTask(await store.tasks.read(), taskId);
  const isOwn = [agentId, task.assignee ?? agentId].includes(agentIdOf(actor));
  if (!isOwn && actor.kind === 'agent') {
    const reason = `\`${branch}\` was handed off by ${agentId ? `\`${agentId}\`` : 'a person'}`;
    return refuse({
      rule: 'operation-not-allowed',
      reason,
      remedy: askRemedy(shell, agentId ?? '*', 'ask to withdraw it'),
    });
  }
  const message = () =>
    isOwn ? undefined : { text: `A person withdrew your handoff of ${branch}.`, priority: 'normal' as const };
  const event = { event: 'withdrawn' as const, by: actorName(actor), handoffId };
  if (!(await recordEvent(workspace, taskId, event, { message, check })))
    throw usage(`\`${branch}\` was withdrawn or handed off again just now`, 'see `comunicate status`');
  await followEvents(workspace);
  const above = stackedOn(handoff, handoffs);
  return { ok: true, withdrawn: handoff, ...(above.length > 0 && { warnings: [stackedText(above)] }) };
}

/** By default the branch that is checked out. */
export async function withdrawHandoff(workspace: Workspace, branch?: string): Promise<Withdrawn> {
  requireGit(workspace.repository);
  const actor = await whoIsActing(workspace);
  const outcome = await withdrawAs(workspace, actor, branch);
  await audit(workspace, actor, {
    action: 'withdraw',
    ...(outcome.ok ? { subjects: [outcome.withdrawn.branch] } : outcome),
  });
  return outcome;
}
