// What an author is told of a handoff that goes back.

import { shortList } from '../answers/arguments.js';
import { type CallerShell, remedy, shellWord } from '../answers/remedy.js';
import type { RuleId, Violation } from '../answers/violation.js';
import type { Handoff } from '../handoff/handoff.js';
import { SQUASH } from '../review/finding.js';
import type { TaskEvent } from '../work/history.js';
import type { LandedWork } from './commit-message.js';

export const RETURNS_BEFORE_A_PERSON = 3;
const NAMED = 20;

export interface ReturnCause extends Pick<Breakage, 'reason' | 'paths' | 'output' | 'log'> {
  /** Goes on from the branch's name, as in "conflicts with `paging` in a.ts". */
  summary: string;
  /** The branches whose change it collides with. The base stands for what came into it without a handoff. */
  with?: string[];
  /** What to run on the branch before handing it off again. */
  steps: string[];
}

/** A commit of the base: a handoff that landed, or else somebody's own. */
export interface BaseCommit {
  id: string;
  author: string;
  landed?: LandedWork;
}

function collision(base: string, commits: BaseCommit[]): { with?: string[]; whose: string } {
  const nameOf = ({ id, author, landed }: BaseCommit): string =>
    landed ? `\`${landed.branch}\` of ${landed.agentId ?? 'a person'}` : `${id.slice(0, 12)} of ${author}`;
  const branches = [...new Set(commits.map(({ landed }) => landed?.branch ?? base))];
  return {
    with: commits.length > 0 ? branches : undefined,
    whose: shortList([...new Set(commits.map(nameOf))], NAMED),
  };
}

const syncStep = (shell: CallerShell, note: string): string => remedy(shell, 'sync', { tool: 'sync_branch', note });

export function conflictFault(base: string, paths: string[], others: BaseCommit[], shell: CallerShell): ReturnCause {
  const { whose, ...sides } = collision(base, others);
  const summary = `conflicts with ${whose || `\`${base}\``} in ${shortList(paths, NAMED)}`;
  const steps = [syncStep(shell, 'stops at the conflict, and says how to go on')];
  return { reason: 'merge-conflict', summary, paths, with: sides.with ?? [base], steps };
}

/** What went wrong with a candidate. `summary` is a whole clause, such as "the check `tests` failed". */
export interface Breakage {
  reason: RuleId;
  summary: string;
  paths?: string[];
  /** The end of what failed, and the file that holds all of it. */
  output?: string[];
  log?: string;
  /** The command that shows it. */
  command?: string[];
  /** It could not be started, was killed or timed out. On the base, that says nothing of the code. */
  isInconclusive?: boolean;
  /** The review found a secret, which a further commit cannot take back. */
  hasSecret?: boolean;
}

export function breakageFault(base: string, breakage: Breakage, others: BaseCommit[], shell: CallerShell): ReturnCause {
  const { reason, paths, output, log, command } = breakage;
  const { whose, ...sides } = collision(base, others);
  const partner = whose && `. It passes alone, and collides with ${others.length > 1 ? 'one of ' : ''}${whose}`;
  const steps = [
    breakage.hasSecret
      ? remedy(shell, SQUASH, {
          tool: 'sync_branch',
          note: 'once no file has the secret, this takes it out of the commits too',
        })
      : syncStep(shell, `brings in ${base}`),
    `${command?.map(shellWord).join(' ') ?? `${shell.program} review --committed`}  # fix what it shows, and commit`,
  ];
  const summary = `cannot go into \`${base}\`: ${breakage.summary}${partner}`;
  return { reason, summary, paths, ...sides, output, log, steps };
}

export function unguardedFault(commits: string[], shell: CallerShell): ReturnCause {
  const ids = commits.map((id) => id.slice(0, 12));
  const approval = `the person has been told, and you get a message once they run: ${shell.program} approve ${ids[0]}`;
  return {
    reason: 'unguarded-commit',
    summary: `has commits that did not pass through the guard: ${shortList(ids, NAMED)}`,
    steps: [`git show --stat ${ids[0]}  # ${approval}`],
  };
}

/** For what `carriedViolations` found. The first rule names the return, and the steps settle them all. */
export function carriedFault(violations: [Violation, ...Violation[]], parents: string[]): ReturnCause {
  const [{ rule, reason }, ...more] = violations;
  const others = more.filter((one) => one.rule === rule).length;
  return {
    reason: rule,
    summary: `${reason}${others > 0 ? `, and ${others} more like it` : ''}`,
    with: parents.length > 0 ? parents : undefined,
    steps: [...new Set(violations.map((one) => one.remedy))],
  };
}

/** Whether a return is one that `approve` ends, with no new handoff. */
export function isSettledByApproval({ reason }: TaskEvent): boolean {
  return reason === 'unguarded-commit' || reason === 'foreign-commit';
}

export function unreadableFault(cause: string): ReturnCause {
  return { reason: 'unreadable-handoff', summary: `cannot be read where it is to land: ${cause}`, steps: [] };
}

/** `returns` counts this one. */
export function returnMessage({ branch }: Handoff, fault: ReturnCause, returns: number, shell: CallerShell): string {
  const { reason, summary, output = [], log, steps } = fault;
  const again = remedy(shell, 'handoff', { tool: 'handoff', note: 'queues it again' });
  return [
    `Branch ${branch} was returned [${reason}]: it ${summary}.`,
    ...output.map((line) => `| ${line}`),
    ...(log ? [`The whole log: ${log}`] : []),
    'To go on:',
    ...[`git switch ${shellWord(branch)}`, ...steps, again].map((step) => `  ${step}`),
    ...(returns >= RETURNS_BEFORE_A_PERSON ? [`It has come back ${returns} times, so a person has been told.`] : []),
  ].join('\n');
}
