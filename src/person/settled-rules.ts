// Whether a refused caller has got through since, as far as the log tells.
import type { RuleId } from '../base/refusal.js';
import { type AuditEntry, ITEMS_LOGGED } from '../records/team.js';

/** A handoff is the next step after these rules, whichever door refused. */
const PUSH_RULES: RuleId[] = ['push-not-allowed', 'protected-branch'];
/** The log names branches for these, and never the file that a finding was in. */
const ON_BRANCHES = ['push', 'review', 'handoff', 'ship', 'land', 'sync'];

/** What the caller was allowed later. `how` is absent if the log has too little of that commit to tell. */
export interface Settled {
  at: string;
  how?: 'went-through' | 'handed-off' | 'left-out';
}

export interface SettledRefusal extends AuditEntry {
  settled?: Settled;
}

export function refusedPaths({ violations = [] }: AuditEntry): string[] {
  return violations.flatMap(({ path }) => path ?? []);
}

function isMendedByHandoff({ action, violations = [] }: AuditEntry): boolean {
  return action === 'push' || action === 'review' || violations.some(({ rule }) => PUSH_RULES.includes(rule));
}

/** `entries` are oldest first. A commit that left the paths out settles it too, but other work of the same kind does not. */
export function settledBy<Refusal extends SettledRefusal>(refusal: Refusal, entries: AuditEntry[]): Refusal {
  const { actor, action, at, subjects = [], settled } = refusal;
  if (settled?.how === 'went-through' || settled?.how === 'handed-off') return refusal;
  const later = entries.filter((one) => one.outcome === 'allowed' && one.actor === actor && one.at >= at);
  const again = later.filter((one) => one.action === action);
  const paths = ON_BRANCHES.includes(action) ? [] : refusedPaths(refusal);
  const wanted = paths.length > 0 ? paths : subjects;
  const same = again.find((one) => wanted.length === 0 || one.subjects?.some((each) => wanted.includes(each)));
  if (same) return { ...refusal, settled: { at: same.at, how: 'went-through' } };
  const handoff = isMendedByHandoff(refusal) && later.find((one) => one.action === 'handoff');
  if (handoff) return { ...refusal, settled: { at: handoff.at, how: 'handed-off' } };
  const [next] = again;
  if (!next || action !== 'commit' || settled) return refusal;
  const isWhole = (next.subjects?.length ?? 0) < ITEMS_LOGGED;
  return { ...refusal, settled: { at: next.at, ...(isWhole && { how: 'left-out' }) } };
}

export function settledText({ how }: Settled): string {
  return how ? `settled: ${how.replace('-', ' ')}` : 'settled';
}
