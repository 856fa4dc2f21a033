// Every refusal in the log. The log is read whole once, and after that only its end.
import { type FollowedRefusal, followRefusal, type LoggedRefusal, settledBy } from '../../core/board/refusals.js';
import type { AuditEntry } from '../../core/records/audit.js';
import { editFacts } from '../claims/edits.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';

const END_READ = 500;
/** At the first reading: how far back it looks for what settled a refusal. */
const ENTRIES_SEARCHED = 5000;
/** Older refusals than these are no longer expected to be settled. */
const FOLLOWED = 500;

const isRefusal = ({ outcome }: AuditEntry): boolean => outcome === 'refused';
const keyOf = (entry: AuditEntry): string => JSON.stringify(entry);

function extended(known: LoggedRefusal[], added: AuditEntry[], entries: AuditEntry[]): LoggedRefusal[] {
  const all = [...known, ...added.map((entry, index) => ({ ...entry, number: known.length + index + 1 }))];
  return [...all.slice(0, -FOLLOWED), ...all.slice(-FOLLOWED).map((one) => settledBy(one, entries))];
}

/** Gives a function that reads them, newest first. */
export function refusalLog(): (workspace: Workspace) => Promise<LoggedRefusal[]> {
  let copy = { refusals: [] as LoggedRefusal[], end: new Set<string>() };
  return async ({ store: { audit } }) => {
    const before = copy;
    const end = await audit.recent(END_READ);
    const fresh = end.filter((entry) => !before.end.has(keyOf(entry)));
    if (fresh.length < end.length) {
      copy = { refusals: extended(before.refusals, fresh.filter(isRefusal), fresh), end: new Set(end.map(keyOf)) };
    } else {
      const all = await audit.recent(Number.MAX_SAFE_INTEGER, isRefusal);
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
