// The merge queue of `work`. It lands as an agent with devops's rights, so no rule is waived as it would be for a person.
import { asFailure } from '../base/failure.js';
import type { Refusal } from '../base/refusal.js';
import { MINUTE } from '../base/text.js';
import { newRunId } from '../claims/runs.js';
import { leaseToken } from '../clients/lease.js';
import { land } from '../delivery/land.js';
import { watchQueue } from '../delivery/watch.js';
import type { WorkStop } from '../records/runs.js';
import type { Workspace } from '../team/workspace.js';

export type Problem = Omit<WorkStop, 'at'>;

/** `seen` is the `queueState` for which the queue has done what it can. */
export type QueueNews = { ready: true } | { seen: string } | { failure: string } | { stop: Problem };

export interface QueueSettings {
  agentId: string;
  /** First tries the base, and says `ready` only if that passes. */
  rehearse: boolean;
  allowRedBase: boolean;
}

function refusalProblem({ violations: [first] }: Refusal): Problem {
  return { kind: 'work-stopped', problem: `the queue may not land: ${first?.reason} [${first?.rule}]` };
}

async function baseProblem(
  workspace: Workspace,
  allowRedBase: boolean,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  const outcome = await land(workspace, { dryRun: true, baseOnly: true, signal });
  if (!outcome.ok) return refusalProblem(outcome);
  if (!outcome.stopped || (outcome.stopped.kind === 'red-base' && allowRedBase)) return undefined;
  const { kind, summary: problem, log } = outcome.stopped;
  return kind === 'red-base'
    ? { kind, problem, log, help: 'mend the base, or add --allow-red-base if the backlog does that' }
    : { kind: 'work-stopped', problem, log };
}

/** Ends with the signal, or after news of a stop or of a refusal. */
export async function runQueue(
  opened: Workspace,
  { agentId, rehearse, allowRedBase }: QueueSettings,
  send: (news: QueueNews) => void,
  signal: AbortSignal,
): Promise<void> {
  const lease = await leaseToken(opened, { id: newRunId(), agentId });
  const workspace = { ...opened, evidence: { token: lease.token } };
  try {
    const problem = rehearse && (await baseProblem(workspace, allowRedBase, signal));
    if (problem) return send({ stop: problem });
    send({ ready: true });
    const refusal = await watchQueue(workspace, {
      signal,
      // The supervisor reads what happened from the tasks.
      onReport: async () => {},
      idleEveryMs: 5 * MINUTE,
      onRest: (seen) => send({ seen }),
      onFailure: ({ message }) => send({ failure: message }),
    });
    // After the machine has slept, the token may have expired for a moment. The next process has a new one.
    if (refusal) send({ failure: refusalProblem(refusal).problem });
  } catch (error) {
    const { message: problem, help } = asFailure(error);
    if (!signal.aborted) send({ stop: { kind: 'work-stopped', problem, help } });
  } finally {
    await lease.end();
  }
}
