// Ends the claims of runs that were killed. The hooks load this file, so the code that releases them is loaded late.
import { logIgnored } from '../base/debug.js';
import type { Violation } from '../base/refusal.js';
import { listTeam } from '../team/caller.js';
import { hasLiveRun } from '../team/liveness-rules.js';
import type { Workspace } from '../team/workspace.js';
import { isHeldByOther } from './edits.js';
import { changeRun, isRunning, removeRun, runsOfClone } from './runs.js';

/**
 * Ends the claims of this clone's killed runs, once their token has expired: until then, what the run started may
 * still be at work. An agent that has been started again keeps them. Gives whether any ended, and never throws.
 */
export async function endKilledRuns(workspace: Workspace): Promise<boolean> {
  const { store } = workspace;
  let hasEnded = false;
  try {
    for (const run of await runsOfClone(workspace)) {
      // In a sandbox every other process can look gone, so the token decides.
      if (isRunning(run.pid) || (run.taskId && !run.claims?.length)) continue;
      const record = (await store.agents.read()).agents.find(({ id }) => id === run.agentId);
      if (hasLiveRun(record, await store.now())) continue;
      const agent = (await listTeam(workspace)).find(({ id }) => id === run.agentId);
      const { endRunClaims } = await import('./run-claims.js');
      if (agent && (await endRunClaims(workspace, agent, run.claims ?? [], run)).released[0]) hasEnded = true;
      // The next `work` saves what a killed attempt left.
      await (run.taskId ? changeRun(workspace, run.id, { claims: [] }) : removeRun(workspace, run.id));
    }
  } catch (error) {
    // The claims then expire as usual, and meanwhile are on the person's list.
    logIgnored(error);
  }
  return hasEnded;
}

/** For the hooks, which do not tick: a refusal must not rest on the claim of a run that was killed. */
export async function judgeWithoutKilledRuns<Decision extends { violations: Violation[] }>(
  workspace: Workspace,
  judge: () => Promise<Decision>,
): Promise<Decision> {
  const first = await judge();
  return first.violations.some(isHeldByOther) && (await endKilledRuns(workspace)) ? judge() : first;
}
