import type { Workspace } from '../team/workspace.js';
import type { StrandedFacts } from './stranded-rules.js';

/** What tells whether somebody is moving a task. */
export async function strandedFacts({ store, shell }: Workspace): Promise<StrandedFacts> {
  // A run moves to its task as it ends, so the runs are read first.
  const runs = await store.runs.read();
  const [{ tasks }, { agents: records }, landing, lastSeen, now] = await Promise.all([
    store.tasks.read(),
    store.agents.read(),
    store.landing.read(),
    store.presence.read(),
    store.now(),
  ]);
  const isLanding = landing.runs.some(({ until }) => Date.parse(until) > now);
  return { ...runs, tasks, records, lastSeen, isLanding, now, shell };
}
