// Unlanded work in words.

import { VIOLATIONS_SHOWN } from '../base/refusal.js';
import { safeBlock } from '../base/terminal.js';
import { counted, safe } from '../base/text.js';
import type { Conflict, Forecast, WorktreeOverview } from './forecast.js';
import type { Started } from './start.js';
import type { Synced } from './sync.js';

function pathLines(paths: string[], line: (path: string) => string = (path) => path): string[] {
  const more = paths.length > VIOLATIONS_SHOWN ? [`and ${paths.length - VIOLATIONS_SHOWN} more`] : [];
  return [...paths.slice(0, VIOLATIONS_SHOWN).map(line), ...more].map((one) => `  ${safe(one)}`);
}

function conflictLines({ branches, agents, paths, diffs }: Conflict, base: string): string[] {
  const [a, b] = branches.map((branch, at) => `\`${branch}\`${agents[at] ? ` (${agents[at]})` : ''}`);
  return [
    safe(`${a} conflicts with ${branches[1] === base && !agents[1] ? `the base, ${b}` : b}:`),
    ...pathLines(paths),
    ...(diffs ?? []).flatMap((diff, at) => [safe(`What \`${branches[at]}\` changes:`), safeBlock(diff.trimEnd())]),
  ];
}

export function forecastText({ base, conflicts, unknown }: Forecast): string {
  const unread = unknown.map(({ branch, path, reason }) =>
    safe(`Unknown: \`${branch}\`${path ? ` in ${path}` : ''}: ${reason}`),
  );
  const none = unknown.length > 0 ? 'No conflicts in the work that could be read.' : 'No conflicts.';
  return [...(conflicts.length > 0 ? conflicts.flatMap((one) => conflictLines(one, base)) : [none]), ...unread].join(
    '\n',
  );
}

export function startedText({ task, branch, from }: Started): string {
  return safe(
    `${task.id} (${task.title}) is yours, on ${from ? `the new branch \`${branch}\`, from ${from}` : `its branch \`${branch}\``}.`,
  );
}

export function syncedText({
  branch,
  base,
  on = base,
  conflicts,
  otherSide = [],
  next,
  back,
  moved,
  dropped,
}: Synced): string {
  const landed = dropped > 0 ? ` Dropped ${counted(dropped, 'commit')}.` : '';
  if (conflicts.length === 0)
    return safe(
      moved ? `\`${branch}\` is now on top of \`${on}\`.${landed}` : `\`${branch}\` has all of \`${on}\` already.`,
    );
  const line = (path: string): string => {
    const other = otherSide.find((one) => one.path === path);
    return other ? `${path}  changed by ${other.by} in ${other.commit.slice(0, 12)}: ${other.subject}` : path;
  };
  return [
    safe(`comunicate: \`${branch}\` conflicts with \`${on}\` in ${counted(conflicts.length, 'file')} [merge-conflict]`),
    ...pathLines(conflicts, line),
    safe(`To go on: ${next}`),
    ...(back ? [safe(`To go back: ${back}`)] : []),
  ].join('\n');
}

/** A worktree's facts, apart from its agent and branch. The text is not escaped. */
export function worktreeFacts({
  taskId,
  stage,
  idle,
  ahead,
  behind,
  dirty,
  operation,
  conflicts,
  unknown,
}: WorktreeOverview): string {
  const facts = [
    operation && `in the middle of a ${operation}`,
    taskId,
    idle ? 'idle' : stage,
    ahead !== null && `${ahead} ahead, ${behind} behind`,
    dirty && `${counted(dirty, 'uncommitted file')}`,
    ...conflicts.map(
      (one) =>
        `conflicts with ${one.with} in ${one.paths[0]}${one.paths.length > 1 ? ` and ${one.paths.length - 1} more` : ''}`,
    ),
    unknown && `unknown: ${unknown}`,
  ];
  return facts.filter(Boolean).join('; ');
}
