// What the board shows: the overview, with a map and with the messages that only an admin may read.
import path from 'node:path';
import { drawMap, type MapPart } from '../../core/board/map.js';
import { type Territory, territory } from '../../core/board/territory.js';
import { type Thread, threadsOf } from '../../core/board/threads.js';
import type { Topic } from '../../store/store.js';
import { trackedFiles } from '../../system/git/working-files.js';
import type { Overview } from '../status/overview.js';
import type { Workspace } from '../workspace.js';

export interface BoardView extends Omit<Overview, 'agents'> {
  project: { name: string; program: string };
  /** `claims` and `tasks` may be cut short, and these counts are not. */
  agents: (Overview['agents'][number] & { claims: number })[];
  totals: { claims: number; tasks: number };
  map: MapPart;
  threads: Thread[];
}

type Reader = (overview: Overview, workspace: Workspace, changed: ReadonlySet<Topic>) => Promise<BoardView>;

const ROWS_SENT = 500;
const MESSAGES_SEARCHED = 500;
const THREADS_SENT = 50;

/** Keeps a result for as long as it is asked for with the same keys. */
function remembered<T>(): (keys: unknown[], make: () => T) => T {
  let last: { keys: unknown[]; value: T } | undefined;
  return (keys, make) => {
    if (!last?.keys.every((key, index) => key === keys[index])) last = { keys, value: make() };
    return last.value;
  };
}

/** The map and the threads cost the most, so the reader makes them again only when what they rest on has changed. */
export function boardReader({ repository }: Workspace): Reader {
  const { ignoreCase } = repository;
  const name = path.basename(repository.mainRoot);
  const listFiles = trackedFiles(repository);
  const [keptTerritory, keptMap] = [remembered<Territory>(), remembered<MapPart>()];
  let threads: Thread[] = [];

  return async (overview, workspace, changed) => {
    const { policy, store, shell } = workspace;
    const { agents, claims, tasks } = overview;
    if (changed.has('mail')) threads = threadsOf(await store.mail.search({}, MESSAGES_SEARCHED), THREADS_SENT);
    const files = listFiles();
    const domains = JSON.stringify(agents.map(({ id, domains }) => [id, domains]));
    const land = keptTerritory([policy, domains], () => territory(agents, policy, ignoreCase));
    const held = new Map<string, number>();
    for (const { agentId } of claims) held.set(agentId, (held.get(agentId) ?? 0) + 1);
    return {
      ...overview,
      project: { name, program: shell.program },
      agents: agents.map((agent) => ({ ...agent, claims: held.get(agent.id) ?? 0 })),
      claims: claims.slice(0, ROWS_SENT),
      tasks: tasks.slice(0, ROWS_SENT),
      totals: { claims: claims.length, tasks: tasks.length },
      map: keptMap([files, land, JSON.stringify(claims)], () => drawMap(files, claims, land, ignoreCase)),
      threads,
    };
  };
}
