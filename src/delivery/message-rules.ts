// What `land` writes: why work is returned, and the messages of its commits.

import { type CallerShell, remedy, shellWord, type Violation } from '../base/refusal.js';
import { shortList } from '../base/text.js';
import type { AuthoredCommit, BaseCommit } from '../git/landed-commits.js';
import { HANDOFF_TRAILER, type LandedWork } from '../git/trailer-rules.js';
import type { Handoff } from '../records/handoffs.js';
import type { TaskEvent } from '../records/history.js';
import { SQUASH } from '../records/reviews.js';
import type { Breakage } from '../toolchain/commands.js';

export const RETURNS_BEFORE_A_PERSON = 3;
const NAMED = 20;
const CO_AUTHOR = /^Co-authored-by: *(.+?) *$/gim;
/** A picked or amended commit may carry the trailer of an earlier landing. */
const OUR_TRAILER = new RegExp(`^${HANDOFF_TRAILER}:.*$`, 'gim');

/** A forge reads these on a push's last commit, and then skips CI for all that the push brings. */
const SKIPS_CI =
  /[ \t]*(\[(skip[ _-](ci|actions|azp|azurepipelines|tests?)|(ci|actions|azp|azurepipelines)[ _-]skip|no[ _-]ci)\]|\*\*\*NO_CI\*\*\*|^skip-checks: *true *$)/gim;

export interface ReturnCause extends Pick<Breakage, 'reason' | 'paths' | 'output' | 'log'> {
  /** Follows the branch's name, as in "conflicts with `paging` in a.ts". */
  summary: string;
  /** The branches whose change it collides with. The base stands for what came into it without a handoff. */
  with?: string[];
  /** What to run on the branch before handing it off again. */
  steps: string[];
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
export function returnMessage(
  { branch }: Pick<Handoff, 'branch'>,
  cause: ReturnCause,
  returns: number,
  shell: CallerShell,
): string {
  const { reason, summary, output = [], log, steps } = cause;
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

/** Names the handoff in its commit, so that any clone can tell what has landed. */
function trailer({ commit, branch, agentId }: LandedWork): string {
  return `${HANDOFF_TRAILER}: ${[commit, branch, agentId ?? []].flat().join(' ')}`;
}

/** Changes what agents wrote in a message, and neither its trailers nor the addresses in them. */
type Clean = (text: string) => string;

export function mergeMessage(handoff: Handoff, clean: Clean = String): string {
  const text = `Merge branch '${handoff.branch}'\n\n${handoff.title.replace(SKIPS_CI, '').trim()}`;
  return `${clean(text)}\n\n${trailer(handoff)}\n`;
}

/** `commits` come oldest first. The first one's author is the squash's, and every other is credited in a trailer. */
export function squashMessage(handoff: Handoff, commits: AuthoredCommit[], clean: Clean = String): string {
  const credited = commits.flatMap(({ author, message }) => [
    author,
    ...[...message.matchAll(CO_AUTHOR)].map(([, name]) => name),
  ]);
  const others = [...new Set(credited)].slice(1).map((name) => `Co-authored-by: ${name}`);
  const messages = commits.map(({ message }) => message.replace(CO_AUTHOR, '').replace(OUR_TRAILER, '').trim());
  const body = messages.length === 1 ? messages : [handoff.title, ...messages.map((message) => `* ${message}`)];
  const text = body.join('\n\n').replace(SKIPS_CI, '').trim() || `Squash branch '${handoff.branch}'`;
  return `${[clean(text), [...others, trailer(handoff)].join('\n')].join('\n\n')}\n`;
}
