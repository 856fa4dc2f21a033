// What a page asks for beyond the feed: a whole thread, the rest of a list, a search.
import { quoted } from '../../core/answers/arguments.js';
import { usage } from '../../core/answers/failure.js';
import type { FollowedRefusal } from '../../core/board/refusals.js';
import { type Found, type Some, search, some } from '../../core/board/search.js';
import { territory } from '../../core/board/territory.js';
import { abridged, type Thread, takesPart } from '../../core/board/threads.js';
import { commitsNamed, pathsOfCommit, subjectOf } from '../../system/git/history.js';
import { listClaims } from '../claims/claims.js';
import { untrustedCommits } from '../gates/trust.js';
import { listTeam } from '../team/caller.js';
import { findTasks } from '../teamwork/tasks.js';
import type { Workspace } from '../workspace.js';
import { followRefusals } from './refusal-log.js';
import type { Sources } from './sources.js';

interface Wanted {
  limit: number;
  /** Only what concerns this agent. */
  agentId?: string;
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

export interface CommitSummary {
  id: string;
  subject: string;
  paths: string[];
}

/** The commits that `approve` would vouch for, newest first. */
export function commitsToApprove(workspace: Workspace, range: string, limit: number): Some<CommitSummary> {
  const { repository } = workspace;
  const tips = commitsNamed(repository, range);
  if (!tips) throw usage(`this clone does not have ${quoted(range)}`, 'approve it in the clone where it was made');
  return some(untrustedCommits(workspace, { tips, tipsOnly: true }), limit, (commit) => ({
    id: commit.id,
    subject: subjectOf(repository, commit.id),
    paths: pathsOfCommit(repository, commit),
  }));
}

export async function searchBoard(workspace: Workspace, sources: Sources, text: string, limit: number): Promise<Found> {
  const { policy, repository, store } = workspace;
  const { ignoreCase, root } = repository;
  const searched = {
    files: sources.files(),
    claims: await listClaims(workspace),
    tasks: await findTasks(workspace, { status: 'all' }),
    threads: await sources.threads(workspace),
    land: territory(await listTeam(workspace), policy, ignoreCase),
    ignoreCase,
    now: await store.now(),
  };
  // An editor copies a file's whole path.
  return search(text.replace(`${root}/`, ''), searched, limit);
}
