// What accepted records ask of a commit.

import { askPerson, askRemedy, type CallerShell, remedy, shellWord, type Violation } from '../base/refusal.js';
import type { Actor } from '../team/identity-rules.js';
import { type Decision, type DecisionSet, faultIn, IMPACT_FILE, isRecordPath, SIDE_FILES } from './decision.js';

const DECIDING_ROLE = 'architect';
const LINE_FEED = 10;

/** Text that a record forbids, in a line that a change adds. */
export interface ForbiddenText {
  /** The record's id. */
  decision: string;
  /** The record's path. */
  record: string;
  path: string;
  line: number;
  text: string;
  message: string;
}

export function mayDecide(actor: Actor): boolean {
  return actor.kind === 'person' || (actor.kind === 'agent' && actor.agent.role === DECIDING_ROLE);
}

export function isEnforced(decision: Decision): boolean {
  return decision.status === 'accepted' && (decision.forbid.length > 0 || faultIn(decision, 'forbid') !== undefined);
}

export function forbiddenReason({ decision, record, text, message }: ForbiddenText): string {
  return `${decision} (${record}) forbids \`${text}\`${message && `: ${message}`}`;
}

export function forbiddenViolation(found: ForbiddenText, shell: CallerShell): Violation {
  return {
    rule: 'decision-violated',
    path: found.path,
    reason: `line ${found.line}: ${forbiddenReason(found)}`,
    remedy: remedy(shell, `adr show ${shellWord(found.record.replace(/^-/, './-'))}`, {
      tool: 'get_adr',
      note: `then change ${shellWord(`${found.path}:${found.line}`)} and stage it`,
    }),
  };
}

/** For a path under an accepted record whose rules cannot be read: not knowing is no pass. */
export function unreadableRuleViolation(decision: Decision, path: string, shell: CallerShell): Violation {
  return {
    rule: 'decision-violated',
    path,
    reason: `cannot be checked against ${decision.id} (${decision.path}): ${faultIn(decision, 'forbid')?.message}`,
    remedy: askRemedy(
      shell,
      `role:${DECIDING_ROLE}`,
      'ask to repair the record',
      `or: ${remedy(shell, askPerson('Please repair the decision record <which>'))}`,
    ),
  };
}

/** What keeps rules from being enforced as they were meant, which must not go unsaid. */
export function enforcementWarnings({ decisions, problems }: DecisionSet): string[] {
  const faults = decisions.flatMap((decision) => {
    const fault = faultIn(decision, 'record') ?? (isEnforced(decision) && faultIn(decision, 'governs', 'forbid'));
    return fault ? [{ path: decision.path, message: fault.message }] : [];
  });
  return [...problems.filter(({ severity }) => severity === 'error'), ...faults].map(
    ({ path, message }) => `\`${path}\`: ${message}`,
  );
}

/** A record that cannot be read may be an accepted one. */
function isSettled(decision: Decision | undefined): decision is Decision {
  return decision !== undefined && (decision.status === 'accepted' || faultIn(decision, 'record') !== undefined);
}

function settledName({ status, id }: Decision): string {
  return `the ${status === 'accepted' ? 'accepted' : 'unreadable'} record ${id}`;
}

function notToDecide(path: string, change: string, shell: CallerShell): Violation {
  return {
    rule: 'decision-violated',
    path,
    reason: `only the role \`${DECIDING_ROLE}\` or a person may ${change}`,
    remedy: askRemedy(
      shell,
      `role:${DECIDING_ROLE}`,
      'ask for the decision',
      'or add a record with `status: proposed`',
    ),
  };
}

function describeChange(old: Decision | undefined, now: Decision | undefined, direct: boolean): string | undefined {
  if (!isSettled(old)) {
    if (!isSettled(now)) return undefined;
    const fault = faultIn(now, 'record');
    return fault ? `commit a record that cannot be read (${fault.message})` : `accept ${now.id}`;
  }
  const name = settledName(old);
  if (!now) return direct ? `delete or move ${name}` : `take ${name} (${old.path}) out of force`;
  if (old.version !== now.version || old.status !== now.status) return `change ${name}`;
  return `${old.governs.toSorted()}` === `${now.governs.toSorted()}` ? undefined : `change what ${name} governs`;
}

/**
 * Compares what is in force before and after a change by an actor that may not decide. Comparing the outcome also
 * catches what leaves every record untouched: pointing `.adr-dir` elsewhere, or starting a folder that is found first.
 */
export function judgeRecordChanges(
  before: DecisionSet,
  after: DecisionSet,
  paths: readonly string[],
  shell: CallerShell,
): Violation[] {
  const [old, now] = [before, after].map(({ decisions }) => new Map(decisions.map((one) => [one.path, one])));
  const changed = new Set(paths.map((path) => path.normalize('NFC')));
  const moved = before.directory !== after.directory;
  const indirectCause =
    (moved ? SIDE_FILES : [IMPACT_FILE, ...SIDE_FILES]).find((file) => changed.has(file)) ??
    (moved ? paths.find((path) => isRecordPath(path, after.directory ?? '.')) : undefined);
  return [...new Set([...before.decisions, ...after.decisions].map(({ path }) => path))].flatMap((record) => {
    const direct = changed.has(record.normalize('NFC'));
    const path = direct ? record : indirectCause;
    const change = describeChange(old?.get(record), now?.get(record), direct);
    return path && change ? notToDecide(path, change, shell) : [];
  });
}

/** What `judgeRecordChanges` would say to an edit of these paths, as far as that is known before the edit. */
export function judgeRecordEdits(set: DecisionSet, paths: readonly string[], shell: CallerShell): Violation[] {
  const asked = new Set(paths);
  return set.decisions.flatMap((decision) => {
    if (!asked.has(decision.path.normalize('NFC')) || !isSettled(decision)) return [];
    return notToDecide(decision.path, `change ${settledName(decision)}`, shell);
  });
}

/**
 * Gives the numbers of the lines that hold `text`, in either Unicode form. The search is on bytes, so the rest of a
 * file may be in any encoding.
 */
export function lineFinder(text: string): (content: Buffer) => number[] {
  const forms = [...new Set([text.normalize('NFC'), text.normalize('NFD')])].map((form) => Buffer.from(form));
  return (content) => {
    const lines: number[] = [];
    for (const form of forms) {
      let line = 0;
      let nextLine = 0;
      for (let at = content.indexOf(form); at >= 0; at = content.indexOf(form, nextLine)) {
        for (; nextLine <= at; line++) nextLine = content.indexOf(LINE_FEED, nextLine) + 1 || content.length;
        lines.push(line);
      }
    }
    return lines.length > 1 ? [...new Set(lines)] : lines;
  };
}
