// What the board shows: the overview, with a map, the work by stage, and the messages that only an admin may read.
// Also what a page asks for later: a whole thread, the rest of a list, a search.
import { basename } from 'node:path';
import { usage } from '../../base/failure.js';
import { quoted } from '../../base/text.js';
import { listClaims } from '../../claims/claims.js';
import { listedWorktrees } from '../../git/worktrees.js';
import { isSupervising } from '../../records/runs.js';
import type { Topic } from '../../store/store.js';
import { outOfAttempts } from '../../tasks/attempt-rules.js';
import { readHandoffs } from '../../tasks/handoffs.js';
import { findTasks } from '../../tasks/tasks.js';
import { listTeam } from '../../team/caller.js';
import type { Workspace } from '../../team/workspace.js';
import type { Overview } from '../overview.js';
import { type WorkCard, workCards } from './card-rules.js';
import { drawMap, type MapPart, type Territory, territory } from './map-rules.js';
import { type FollowedRefusal, type LoggedRefusal, mayBeOpen } from './refusal-rules.js';
import { abridged, type Found, type Some, search, some, type Thread, takesPart } from './search-rules.js';
import { followRefusals, type Sources } from './sources.js';

const ROWS_SENT = 500;
const LATEST_SENT = 50;
const REVISED = ['mail', 'audit', 'tasks', 'claims'] as const;

export interface BoardView extends Omit<Overview, 'agents'> {
  project: { name: string; program: string; allowMinutes: { usual: number; most: number } };
  agents: (Overview['agents'][number] & { claims: number })[];
  /** The lists may be cut short, and these counts are not. */
  totals: Record<'claims' | 'tasks' | 'done' | 'cancelled' | 'refusals' | 'openRefusals' | Thread['kind'], number>;
  /** Each rises when its topic may have changed, so that a page knows when to look something up again. */
  revisions: Record<(typeof REVISED)[number], number>;
  work: WorkCard[];
  /** The tasks for which Retry helps, and whether a `work` is running that would take them. */
  outOfAttempts: string[];
  isSupervised: boolean;
  map: MapPart;
  /** The latest of each kind. */
  threads: Thread[];
  refusals: FollowedRefusal[];
}

type Reader = (overview: Overview, workspace: Workspace, changed: ReadonlySet<Topic>) => Promise<BoardView>;

interface Wanted {
  limit: number;
  /** Only what concerns this agent. */
  agentId?: string;
}

/** Keeps a result for as long as it is asked for with the same keys. */
function lastResultCache<T>(): (keys: unknown[], make: () => T) => T {
  let last: { keys: unknown[]; value: T } | undefined;
  return (keys, make) => {
    if (!last?.keys.every((key, index) => key === keys[index])) last = { keys, value: make() };
    return last.value;
  };
}

function latestThreads(all: Thread[]): { threads: Thread[] } & Record<Thread['kind'], number> {
  const conversations = all.filter(({ kind }) => kind === 'conversation');
  const notices = all.filter(({ kind }) => kind === 'notice');
  const sent = new Set([...conversations.slice(0, LATEST_SENT), ...notices.slice(0, LATEST_SENT)]);
  const threads = all.filter((one) => sent.has(one)).map(abridged);
  return { threads, conversation: conversations.length, notice: notices.length };
}

async function countFinished(workspace: Workspace): Promise<{ done: number; cancelled: number }> {
  const all = await findTasks(workspace, { status: 'all' });
  const count = (wanted: string): number =>
    all.filter(({ status, isShipTask }) => status === wanted && !isShipTask).length;
  return { done: count('done'), cancelled: count('cancelled') };
}

/** The reader makes a costly part again only when what it rests on has changed. */
export function boardReader({ repository }: Workspace, sources: Sources): Reader {
  const { ignoreCase } = repository;
  const name = basename(repository.mainRoot);
  const [cachedTerritory, cachedMap] = [lastResultCache<Territory>(), lastResultCache<MapPart>()];
  const revisions = { mail: 0, audit: 0, tasks: 0, claims: 0 };
  let mail = latestThreads([]);
  let refusals: LoggedRefusal[] = [];
  let finished = { done: 0, cancelled: 0 };

  return async (overview, workspace, changed) => {
    const { policy, store, shell } = workspace;
    const { agents, claims, tasks, landing, now } = overview;
    if (changed.has('mail')) mail = latestThreads(await sources.threads(workspace));
    if (changed.has('audit')) refusals = await sources.refusals(workspace);
    if (changed.has('tasks')) finished = await countFinished(workspace);
    for (const topic of REVISED) if (changed.has(topic)) revisions[topic] = Date.parse(now);
    const files = sources.files(workspace);
    const domains = JSON.stringify(agents.map(({ id, domains }) => [id, domains]));
    const land = cachedTerritory([policy, domains], () => territory(agents, policy, ignoreCase));
    const held = new Map<string, number>();
    for (const { agentId } of claims) held.set(agentId, (held.get(agentId) ?? 0) + 1);
    const { threads, ...threadCounts } = mail;
    const allowMinutes = { usual: policy.claims.defaultMinutes, most: policy.claims.maxMinutes };
    const followed = await followRefusals(
      workspace,
      refusals.filter((one, at) => at < LATEST_SENT || mayBeOpen(one, Date.parse(now))),
    );
    const refusalCounts = {
      refusals: refusals.length,
      openRefusals: followed.filter(({ standing }) => standing === 'open').length,
    };
    const [runs, taskState] = [await store.runs.read(), await store.tasks.read()];
    return {
      ...overview,
      project: { name, program: shell.program, allowMinutes },
      agents: agents.map((agent) => ({ ...agent, claims: held.get(agent.id) ?? 0 })),
      claims: claims.slice(0, ROWS_SENT),
      tasks: tasks.slice(0, ROWS_SENT),
      totals: { claims: claims.length, tasks: tasks.length, ...refusalCounts, ...finished, ...threadCounts },
      revisions: { ...revisions },
      work: workCards(taskState, await readHandoffs(workspace), Date.parse(now), landing.queue),
      outOfAttempts: outOfAttempts(taskState.tasks, runs),
      isSupervised: runs.supervisors.some((one) => isSupervising(one, Date.parse(now))),
      map: cachedMap([files, land, JSON.stringify(claims)], () => drawMap(files, claims, land, ignoreCase)),
      threads,
      refusals: followed.slice(0, LATEST_SENT),
    };
  };
}

export async function wholeThread(workspace: Workspace, sources: Sources, id: string): Promise<Thread> {
  const thread = (await sources.threads(workspace)).find((one) => one.id === id);
  if (!thread) throw usage(`there is no thread ${quoted(id)}`);
  return thread;
}

export async function someThreads(
  workspace: Workspace,
  sources: Sources,
  { kind, agentId, limit }: Wanted & Pick<Thread, 'kind'>,
): Promise<Some<Thread>> {
  const all = await sources.threads(workspace);
  const wanted = all.filter((one) => one.kind === kind && (!agentId || takesPart(agentId, one)));
  return some(wanted, limit, abridged);
}

export async function someRefusals(
  workspace: Workspace,
  sources: Sources,
  { agentId, limit }: Wanted,
): Promise<Some<FollowedRefusal>> {
  const wanted = (await sources.refusals(workspace)).filter(({ actor }) => !agentId || actor === agentId);
  return { items: await followRefusals(workspace, wanted.slice(0, limit)), total: wanted.length };
}

export async function searchBoard(workspace: Workspace, sources: Sources, text: string, limit: number): Promise<Found> {
  const { policy, repository, store } = workspace;
  const { ignoreCase, isGit, root } = repository;
  const searched = {
    files: sources.files(workspace),
    roots: isGit ? listedWorktrees(repository).map((one) => one.root) : [root],
    claims: await listClaims(workspace),
    tasks: await findTasks(workspace, { status: 'all' }),
    threads: await sources.threads(workspace),
    land: territory(await listTeam(workspace), policy, ignoreCase),
    ignoreCase,
    now: await store.now(),
  };
  return search(text, searched, limit);
}
