// Landing at a glance, for `status` and the board. This file loads none of `land` itself.
import type { Handoff, Run, Stop } from '../records/handoffs.js';
import { readHandoffs } from '../tasks/handoffs.js';
import type { Workspace } from '../team/workspace.js';
import { type Flake, recentFlakes } from './search-rules.js';
import { standingStops } from './stops.js';
import { readQueue } from './waiting.js';
import { asItsTaskIs } from './waiting-rules.js';

const RESULTS_KEPT = 20;

type HandoffLabel = Pick<Handoff, 'branch' | 'agentId' | 'title'>;

export interface LandingOverview {
  /** In the order of landing. Those that cannot land now come last, and `waits` says why. */
  queue: (HandoffLabel & Pick<Handoff, 'taskId' | 'createdAt'> & { waits?: string })[];
  /** The checks under way: one for each clone that is landing. With no `branches`, it is the base that is checked. */
  checking: Pick<Run, 'by' | 'step' | 'branches' | 'since'>[];
  stopped?: Stop;
  flakes: Flake[];
  /** Every returned handoff, and the latest that landed. Newest first. */
  results: (HandoffLabel & {
    stage: 'landed' | 'returned';
    at: string;
    reason?: string;
    summary?: string;
    returns: number;
  })[];
}

export async function readLanding(workspace: Workspace): Promise<LandingOverview> {
  const { store } = workspace;
  const [handoffs, { runs }, { tasks }, now] = await Promise.all([
    readHandoffs(workspace),
    store.landing.read(),
    store.tasks.read(),
    store.now(),
  ]);
  const named = (handoff: Handoff): HandoffLabel => {
    const { branch, agentId, title } = asItsTaskIs(handoff, tasks);
    return { branch, agentId, title };
  };
  const queue = (await readQueue(workspace, handoffs)).map(({ handoff, waits }) => ({
    ...named(handoff),
    taskId: handoff.taskId,
    createdAt: handoff.createdAt,
    ...(waits && { waits }),
  }));
  const results = handoffs.flatMap((one): LandingOverview['results'] => {
    const { stage, since: at, returned, returns } = one;
    if (stage !== 'landed' && stage !== 'returned') return [];
    return [
      { ...named(one), stage, at, ...(returned && { reason: returned.reason, summary: returned.summary }), returns },
    ];
  });
  return {
    queue,
    checking: runs.filter(({ until }) => Date.parse(until) > now).map(({ id, until, ...shown }) => shown),
    stopped: (await standingStops(workspace, handoffs))[0],
    flakes: recentFlakes(tasks, now),
    results: results
      .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
      .filter(({ stage }, at) => at < RESULTS_KEPT || stage === 'returned'),
  };
}
