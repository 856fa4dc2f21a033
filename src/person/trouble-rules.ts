// Which agents and worktrees are in trouble. `status` and the board show those first.
import type { WorktreeOverview } from '../branches/forecast.js';

interface Signs {
  halts: { agentId: string }[];
  worktrees: WorktreeOverview[];
}

/** A few words in place of "active", for an agent that may well be calling, but gets nowhere. */
export function troubleOf(id: string, { halts, worktrees }: Signs): string | undefined {
  if (halts.some(({ agentId }) => agentId === id)) return 'halted';
  const operation = worktrees.find((one) => one.agentId === id && one.operation)?.operation;
  return operation ? `in a ${operation}` : undefined;
}

export function agentsByTrouble<Agent extends { id: string }>(agents: Agent[], signs: Signs): Agent[] {
  return agents.toSorted((a, b) => Number(!troubleOf(a.id, signs)) - Number(!troubleOf(b.id, signs)));
}

/** A stopped rebase or merge, then what cannot be read, then conflicts. Idle worktrees come last. */
export function worktreesByTrouble(worktrees: WorktreeOverview[]): WorktreeOverview[] {
  const rank = ({ operation, unknown, conflicts, idle }: WorktreeOverview): number =>
    [operation, unknown, conflicts.length > 0, !idle, true].findIndex(Boolean);
  return worktrees.toSorted((a, b) => rank(a) - rank(b));
}
