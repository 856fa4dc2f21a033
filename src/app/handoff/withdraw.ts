// `handoff --withdraw`: takes a handoff out of the queue. The branch stays as it is.
import { usage } from '../../core/answers/failure.js';
import { askRemedy } from '../../core/answers/remedy.js';
import { type Outcome, refuse } from '../../core/answers/violation.js';
import { type Handoff, handoffNamed, isWaiting } from '../../core/handoff/handoff.js';
import { type Actor, agentIdOf, identityViolation } from '../../core/team/identity.js';
import { requireGit } from '../../system/git/repository.js';
import { currentBranch } from '../../system/git/run.js';
import { audit } from '../audit.js';
import { notify } from '../mail/messages.js';
import { whoIsActing } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { dropHandoff } from './records.js';

type Withdrawn = Outcome<{ withdrawn: Handoff }>;

async function withdrawAs(workspace: Workspace, actor: Actor, given?: string): Promise<Withdrawn> {
  const { repository, store, shell } = workspace;
  if (actor.kind !== 'agent' && actor.kind !== 'person')
    return refuse(identityViolation(actor, 'withdraw a handoff', shell));
  const name = given ?? currentBranch(repository);
  if (name === undefined) throw usage('HEAD is on no branch', 'name one: `comunicate handoff --withdraw <branch>`');
  const { handoffs } = await store.handoffs.read();
  const own = handoffs.find((one) => one.branch === name && one.agentId === agentIdOf(actor) && isWaiting(one));
  const handoff = own ?? handoffNamed(handoffs, name);
  const { id, branch, agentId, landedAt } = handoff;
  if (!isWaiting(handoff)) throw usage(`\`${branch}\` ${landedAt ? 'has landed' : 'is shipped'} already`);
  const isOwn = agentId === agentIdOf(actor);
  if (!isOwn && actor.kind === 'agent') {
    const reason = `\`${branch}\` was handed off by ${agentId ? `\`${agentId}\`` : 'a person'}`;
    return refuse({
      rule: 'operation-not-allowed',
      reason,
      remedy: askRemedy(shell, agentId ?? '*', 'ask to withdraw it'),
    });
  }
  if (agentId && !isOwn) {
    await notify(workspace, {
      to: agentId,
      text: `A person withdrew your handoff of ${branch}.`,
      once: `withdrawn ${id}`,
    });
  }
  await dropHandoff(workspace, handoff);
  return { ok: true, withdrawn: handoff };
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
