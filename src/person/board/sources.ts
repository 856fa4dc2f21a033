// What the board keeps in memory: the base's files, the mail, and the log of refusals.

import { groupBy } from '../../base/collections.js';
import { logIgnored } from '../../base/debug.js';
import { editFacts } from '../../claims/edits.js';
import { rememberedBase } from '../../commits/base.js';
import { trackedFiles } from '../../git/index-files.js';
import { git, offline, splitNul } from '../../git/run.js';
import { inboxOf, PERSON } from '../../mail/mail-rules.js';
import type { Message } from '../../records/messages.js';
import type { AuditEntry } from '../../records/team.js';
import type { Mail } from '../../store/store.js';
import { listTeam } from '../../team/caller.js';
import { forCall, type Workspace } from '../../team/workspace.js';
import { settledBy } from '../settled-rules.js';
import { type FollowedRefusal, followRefusal, type LoggedRefusal } from './refusal-rules.js';
import { type Thread, threadsOf } from './search-rules.js';

const ALL = Number.MAX_SAFE_INTEGER;

const END_READ = 500;
/** At the first reading: how far back it looks for what settled a refusal. */
const ENTRIES_SEARCHED = 5000;
/** Older refusals than these are no longer expected to be settled. */
const FOLLOWED = 500;

/** The costly readers, which the feed and the look-ups share. Each keeps what it has read. */
export interface Sources {
  files: ReturnType<typeof projectFiles>;
  threads: ReturnType<typeof mailCopy>;
  refusals: ReturnType<typeof refusalLog>;
}

/**
 * Returns a function that lists the base's files, and new ones that are staged: the same array until either changes.
 * Landing does not move the server's checkout, whose files are only for a project with no base.
 */
function projectFiles({ repository }: Workspace): (workspace: Workspace) => string[] {
  const readIndex = trackedFiles(repository);
  const listed = (...args: string[]): string[] => splitNul(git(offline(repository), args));
  let last: { commit: string; index: string[]; files: string[] } | undefined;
  return (workspace) => {
    const index = readIndex();
    try {
      const commit = repository.isGit ? rememberedBase(workspace)?.commit : undefined;
      if (!commit) return index;
      if (last?.commit === commit && last.index === index) return last.files;
      const inBase = listed('ls-tree', '-r', '-z', '--name-only', commit);
      const staged = listed('diff-index', '--cached', '-z', '--name-only', '--diff-filter=A', 'HEAD', '--');
      last = { commit, index, files: [...new Set([...inBase, ...staged])] };
      return last.files;
    } catch (error) {
      // The list of worktrees says what is wrong with the base.
      logIgnored(error);
      return index;
    }
  };
}

/** `known` is oldest first, and so is the result. */
async function inboxNow(mail: Mail, recipientId: string, known: Message[]): Promise<Message[]> {
  const firstUnread = known.findIndex(({ readAt }) => !readAt);
  const settled = firstUnread < 0 ? known : known.slice(0, firstUnread);
  const last = settled.at(-1);
  const fresh = (await mail.search({ recipientId, after: last && last.sequence - 1 }, ALL)).toReversed();
  // The last message that was read is asked for again: if it is gone, an import has replaced the inbox.
  return !last || fresh[0]?.id === last.id ? [...settled.slice(0, -1), ...fresh] : inboxNow(mail, recipientId, []);
}

/**
 * Returns a function that reads every thread, the latest first. True counts need all of the mail, so the first call
 * reads it whole, and later calls read from each inbox's first unread message on.
 */
function mailCopy(): (workspace: Workspace) => Promise<Thread[]> {
  let inboxes: Map<string, Message[]> | undefined;
  return async (workspace) => {
    const { mail } = workspace.store;
    let next = new Map<string, Message[]>();
    if (inboxes) {
      const ids = [...inboxes.keys(), ...(await listTeam(workspace)).map(({ id }) => id), inboxOf(PERSON)];
      for (const id of new Set(ids)) next.set(id, await inboxNow(mail, id, inboxes.get(id) ?? []));
    } else {
      next = groupBy(await mail.everything(), ({ recipientId }) => [recipientId]);
    }
    inboxes = next;
    const dated = [...next.values()].flat().map((message) => ({ message, at: Date.parse(message.sentAt) }));
    return threadsOf(
      dated
        .sort((a, b) => a.at - b.at)
        .map(({ message }) => message)
        .reverse(),
    );
  };
}

const isRefusal = ({ outcome }: AuditEntry): boolean => outcome === 'refused';
const keyOf = (entry: AuditEntry): string => JSON.stringify(entry);

function extended(known: LoggedRefusal[], added: AuditEntry[], entries: AuditEntry[]): LoggedRefusal[] {
  const all = [...known, ...added.map((entry, index) => ({ ...entry, number: known.length + index + 1 }))];
  return [...all.slice(0, -FOLLOWED), ...all.slice(-FOLLOWED).map((one) => settledBy(one, entries))];
}

/** Returns a function that reads every refusal, newest first. The log is read whole once, and later only its end. */
function refusalLog(): (workspace: Workspace) => Promise<LoggedRefusal[]> {
  let copy = { refusals: [] as LoggedRefusal[], end: new Set<string>() };
  return async ({ store: { audit } }) => {
    const before = copy;
    const end = await audit.recent(END_READ);
    const fresh = end.filter((entry) => !before.end.has(keyOf(entry)));
    if (fresh.length < end.length) {
      copy = { refusals: extended(before.refusals, fresh.filter(isRefusal), fresh), end: new Set(end.map(keyOf)) };
    } else {
      const all = await audit.recent(ALL, isRefusal);
      // What was logged between the two readings is in `all`, and must not be added again by the next one.
      const seen = new Set([...end, ...all.slice(-END_READ)].map(keyOf));
      copy = { refusals: extended([], all, await audit.recent(ENTRIES_SEARCHED)), end: seen };
    }
    return copy.refusals.toReversed();
  };
}

export async function followRefusals(workspace: Workspace, refusals: LoggedRefusal[]): Promise<FollowedRefusal[]> {
  if (refusals.length === 0) return [];
  const team = await listTeam(workspace);
  // The server's folder, and a merge under way in its worktree, say nothing of the refused agent's.
  const shell = { program: workspace.shell.program, folder: '' };
  const facts = { ...(await editFacts(workspace)), shell, isConflicted: undefined };
  return refusals.map((refusal) => followRefusal(refusal, team, facts));
}

export function boardSources(workspace: Workspace): Sources {
  return { files: projectFiles(workspace), threads: mailCopy(), refusals: refusalLog() };
}

/** A page that is signed in is the person, whoever started the server and in whichever folder. */
export function forPage(server: Workspace): Workspace {
  return { ...forCall(server), door: 'board', evidence: {}, cwd: server.repository.root };
}
