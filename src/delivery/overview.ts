// Landing at a glance, for `status` and the board. This file loads none of `land` itself.
import type { Handoff, Run, Stop } from '../records/handoffs.js';
import { readHandoffs } from '../tasks/handoffs.js';
import type { Workspace } from '../team/workspace.js';
import { type Flake, recentFlakes } from './search-rules.js';

const RESULTS_KEPT = 20;

type Named = Pick<Handoff, 'branch' | 'agentId' | 'title'>;

export interface LandingOverview {
  /** Oldest first. */
  queue: (Named & Pick<Handoff, 'createdAt'>)[];
  /** The checks under way: one for each clone that is landing. With no `branches`, it is the base that is checked. */
  checking: Pick<Run, 'by' | 'step' | 'branches' | 'since'>[];
  stopped?: Stop;
  flakes: Flake[];
  /** Every returned handoff, and the latest that landed. Newest first. */
  results: (Named & { stage: 'landed' | 'returned'; at: string; reason?: string; summary?: string; returns: number })[];
}

export async function readLanding(workspace: Workspace): Promise<LandingOverview> {
  const { store } = workspace;
  const [handoffs, { runs, stops }, { tasks }, now] = await Promise.all([
    readHandoffs(workspace),
    store.landing.read(),
    store.tasks.read(),
    store.now(),
  ]);
  const named = ({ branch, agentId, title }: Handoff): Named => ({ branch, agentId, title });
  const queue = handoffs
    .filter((one) => one.stage === 'handed-off')
    .map((one) => ({ ...named(one), createdAt: one.createdAt }))
    .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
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
    stopped: queue.length > 0 ? stops[0] : undefined,
    flakes: recentFlakes(tasks, now),
    results: results
      .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
      .filter(({ stage }, at) => at < RESULTS_KEPT || stage === 'returned'),
  };
}
