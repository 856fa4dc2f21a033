// The pull requests that cannot move without a person.
import { type CallerShell, remedy, shellWord } from '../base/refusal.js';
import {
  type Handoff,
  isReadyToMerge,
  latestHandoffs,
  mustLeaveQueue,
  needsPerson,
  type Stop,
  type StoredHandoff,
} from '../records/handoffs.js';
import type { Task } from '../records/tasks.js';
import type { Need } from './needs-rules.js';

const view = (url: string, note: string): string => `gh pr view --web ${shellWord(url)}  # ${note}`;

function commandFor({ taskId, branch, pushedTo = 'origin', pullRequest, request, stage }: Handoff, shell: CallerShell) {
  const kind = request?.wait?.kind;
  const again = request?.byLand || stage === 'handed-off' ? 'land' : `ship ${shellWord(branch)}`;
  const sendBack = (note: string, more: string): string =>
    remedy(shell, `task return ${taskId} --note ${note}`, { note: more });
  if (kind === 'no-access') return `gh auth login  # or mend what it says; then: ${remedy(shell, again)}`;
  if (kind === 'stranger') {
    const pull = shellWord(`Take in what was pushed: git pull --no-rebase ${pushedTo} ${shellWord(branch)}`);
    const replace = `or discard it: ${remedy(shell, `ship ${shellWord(branch)} --force`)}`;
    return sendBack(pull, stage === 'shipped' ? 'or merge the request yourself' : replace);
  }
  if (kind === 'closed')
    return sendBack(
      '"<what to change>"',
      `or reopen it, or: ${remedy(shell, `task update ${taskId} --status cancelled`)}`,
    );
  if (kind === 'dequeued') return remedy(shell, `land ${shellWord(branch)}`, { note: 'puts it back' });
  if (!pullRequest || kind === 'pushed' || kind === 'ready' || kind === 'busy') return remedy(shell, again);
  return view(pullRequest, `once it is settled there: ${remedy(shell, again)}`);
}

/** Held and returned work has its own items. */
export function pullRequestNeeds(
  { stored, tasks, stops }: { stored: StoredHandoff[]; tasks: Task[]; stops: Stop[] },
  now: number,
  shell: CallerShell,
): Need[] {
  const waiting = latestHandoffs(stored, tasks).flatMap((handoff): Need | [] => {
    const { id, taskId, title, branch, agentId, pullRequest, request } = handoff;
    // GitHub would take the merge, but the queue that checks it first has stopped.
    const stop = isReadyToMerge(handoff) ? stops[0] : undefined;
    if (!request?.wait || !(stop || needsPerson(handoff, now))) return [];
    const [text, since] = [stop?.summary ?? request.wait.text, request.wait.since];
    return {
      id: `pull-request-${id}-${Date.parse(since)}`,
      kind: 'pull-request',
      text: `${taskId} (${title}) waits${pullRequest ? ` in ${pullRequest}` : ''}: ${text}`,
      command: commandFor(handoff, shell),
      since,
      agentId,
      branch,
      taskId,
    };
  });
  const queued = stored.flatMap((handoff): Need | [] => {
    const { id, taskId, branch, pullRequest = '', createdAt } = handoff;
    const task = tasks.find((one) => one.id === taskId);
    if (!mustLeaveQueue(handoff, task)) return [];
    return {
      id: `merge-queue-${id}`,
      kind: 'pull-request',
      text: `\`${branch}\` of ${taskId} must not merge, and could not be taken out of GitHub's merge queue or auto-merge: ${pullRequest}`,
      command: view(pullRequest, `take it out there, or: ${remedy(shell, 'land')}`),
      since: task?.updatedAt ?? createdAt,
      branch,
      taskId,
    };
  });
  return [...queued, ...waiting];
}
