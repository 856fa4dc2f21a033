// All that waits for a person. Each item is worked out from the state that causes it, so it leaves once that is settled.

import { type CallerShell, pathWords, remedy, shellWord } from '../base/refusal.js';
import { clipped, counted, pathList } from '../base/text.js';
import { RETURNS_BEFORE_A_PERSON } from '../delivery/message-rules.js';
import { asItsTaskIs } from '../delivery/waiting-rules.js';
import { commitAskedFor, isCut } from '../mail/mail-rules.js';
import { type Handoff, nameAmong, type Stop, waitsForLand } from '../records/handoffs.js';
import { PRIORITIES, type Priority } from '../records/messages.js';
import type { Approval, Request } from '../records/needs.js';
import type { Attempts } from '../records/reviews.js';
import { isDone, isFinished, type Task, type TaskState } from '../records/tasks.js';
import { findingLine, haltLine } from '../review/report-rules.js';
import { revertAgain } from '../tasks/revert-rules.js';
import type { DeadAgent } from '../team/liveness-rules.js';

const LONGEST_QUOTE = 200;
const PATHS_GIVEN = 100;

export type NeedKind =
  | 'request'
  | 'halt'
  | 'approval'
  | 'held'
  | 'red-base'
  | 'no-verdict'
  | 'cannot-push'
  | 'returned-often'
  | 'blocked-task'
  | 'dead-agent'
  | 'pull-request'
  | 'stranded'
  | 'work-stopped';

export interface Need {
  /** The same for as long as the item waits. Should its cause come back, that is a new item. */
  id: string;
  kind: NeedKind;
  /** The cause. It may quote an agent, so it is escaped wherever it is shown. */
  text: string;
  /** A command line that settles it. Anything more follows as a `#` comment. */
  command: string;
  since: string;
  agentId?: string;
  /** `request`: what a reply names. */
  messageId?: string;
  threadId?: string;
  branch?: string;
  /** `halt`: what a waiver names. */
  findingIds?: string[];
  /** `approval`, `held`, and a `request` for an approval: what `approve` takes. `approval`: the commits in it. */
  range?: string;
  commits?: string[];
  /** `request`: the protected paths that it names. `dead-agent`: the first of its claims. */
  paths?: string[];
  taskId?: string;
  /** `request`: its priority, if that is above `normal`. */
  priority?: Priority;
  /** `request`: it shows no sign of a question. */
  isNote?: boolean;
  /** `request`: the person has replied, and only its paths are left to decide. */
  isAnswered?: boolean;
}

/** What is urgent comes first, and messages that ask nothing last. Otherwise the oldest is first. */
export function inOrder(needs: Need[]): Need[] {
  const rank = ({ priority, isNote }: Need): number => PRIORITIES.indexOf(priority ?? (isNote ? 'low' : 'normal'));
  return needs.toSorted((a, b) => rank(b) - rank(a) || Date.parse(a.since) - Date.parse(b.since));
}

/** Without `forPerson` the item only says who wrote, since the text is the person's mail. */
export function requestNeed(request: Request, shell: CallerShell, forPerson: boolean): Need {
  const { id, threadId, senderId, preview, paths, untilRead, priority, isAnswered, at } = request;
  const isNote = request.isNote || untilRead;
  const isAgent = !senderId.startsWith('(');
  const who = isAgent ? `\`${senderId}\`` : 'an agent with no identity';
  const reply = `send ${senderId} "<answer>" --reply-to ${id}`;
  const commit = commitAskedFor(request);
  const command = (): string => {
    if (untilRead) return remedy(shell, 'inbox');
    if (!isAgent) return remedy(shell, `inbox --dismiss ${id}`, { note: 'once you have given it an identity' });
    if (!forPerson) return remedy(shell, reply);
    const allow = paths.length > 0 && `allow ${senderId} ${pathWords(shell, paths)}`;
    if (allow && isAnswered)
      return remedy(shell, allow, { note: `or leave it: ${remedy(shell, `inbox --dismiss ${id}`)}` });
    const answer = `answer: ${remedy(shell, reply)}`;
    // The paths are all that the message names, and its unseen end may say that it does not want one of them.
    if (allow && isCut(request))
      return remedy(shell, `inbox --thread ${threadId}`, {
        note: `read it all; then name what it needs: ${remedy(shell, allow)}, or ${answer}`,
      });
    if (allow) return remedy(shell, allow, { note: `or ${answer}` });
    if (commit) return remedy(shell, `approve ${commit}`, { note: `first look: git show ${commit}; or ${answer}` });
    return remedy(shell, reply, {
      note: isCut(request) ? `all of it: ${remedy(shell, `inbox --thread ${threadId}`)}` : undefined,
    });
  };
  const text = isAnswered
    ? `${who} has your reply, but may not change ${pathList(paths)} yet. It asked: ${preview}`
    : `${who} ${untilRead ? 'writes' : 'asks'}: ${preview}`;
  return {
    id,
    kind: 'request',
    text: forPerson ? text : `${who} has written to the person`,
    command: command(),
    since: at,
    ...(isAgent && { agentId: senderId }),
    messageId: id,
    threadId,
    ...(forPerson && paths.length > 0 && { paths }),
    ...(forPerson && commit && { range: commit }),
    ...(priority && { priority }),
    ...(isNote && { isNote }),
    ...(isAnswered && { isAnswered }),
  };
}

/** Only a person is told how to clear a halt: to an agent that would be a way around it. */
export function haltNeed(halt: Attempts & { haltedAt: string }, shell: CallerShell, forPerson: boolean): Need {
  const { agentId, branch, findings, haltedAt } = halt;
  const [first] = findings;
  const waive = first && remedy(shell, `review --accept ${shellWord(first.id)} --reason "<why>"`);
  return {
    id: `halt-${agentId}-${Date.parse(haltedAt)}`,
    kind: 'halt',
    text: `${haltLine(halt)}${first ? `: ${clipped(findingLine(first), LONGEST_QUOTE)}` : ''}`,
    command: !forPerson
      ? remedy(shell, 'status', { note: 'run by a person, it says how' })
      : remedy(shell, `review --reset ${shellWord(agentId)}`, {
          note: waive && `or waive a false finding: ${waive}`,
        }),
    since: haltedAt,
    agentId,
    branch,
    findingIds: findings.map(({ id }) => id),
  };
}

export function approvalNeed({ id, agentId, branch, commits, at }: Approval, shell: CallerShell): Need {
  const [newest, oldest] = [commits[0], commits.at(-1)].map((commit) => commit?.slice(0, 12));
  const range = commits.length > 1 ? `${oldest}~1..${newest}` : `${newest}`;
  return {
    id,
    kind: 'approval',
    text: `${counted(commits.length, 'commit')} on \`${branch}\` did not pass through the guard, so \`${agentId}\` cannot go on`,
    command: remedy(shell, `approve ${shellWord(range)}`, { note: `first look: git show --stat ${shellWord(range)}` }),
    since: at,
    agentId,
    branch,
    range,
    commits,
  };
}

export function blockedNeed(
  { id, title, assignee, note, branch, updatedAt, reverts, stage }: Task,
  shell: CallerShell,
): Need {
  const whose = assignee ? ` of \`${assignee}\`` : '';
  return {
    id: `blocked-${id}`,
    kind: 'blocked-task',
    text: `the task ${id} (${title})${whose} is blocked${note ? `: ${clipped(note, LONGEST_QUOTE * (reverts ? 4 : 1))}` : ''}`,
    command:
      reverts && !assignee
        ? revertAgain(id, reverts.taskId, shell)
        : remedy(shell, `task update ${id} --status ${assignee ? 'in_progress' : 'open'} --note "<how to go on>"`, {
            note:
              stage === 'reverted'
                ? `or leave it undone: ${remedy(shell, `task update ${id} --status cancelled`)}`
                : undefined,
          }),
    since: updatedAt,
    agentId: assignee,
    branch,
    taskId: id,
  };
}

/** Tasks that cannot go on because a dependency was cancelled. One that is marked as blocked has its own item. */
export function cancelledDependencyNeeds({ tasks }: TaskState, shell: CallerShell): Need[] {
  const cancelled = new Map(
    tasks.filter((one) => one.status === 'cancelled' && !isDone(one)).map((one) => [one.id, one]),
  );
  return tasks.flatMap((task): Need | [] => {
    const { id, title, assignee, branch, dependencies } = task;
    const [gone] = dependencies.flatMap((each) => cancelled.get(each) ?? []);
    if (!gone || isFinished(task) || task.status === 'blocked') return [];
    const left = dependencies.filter((each) => !cancelled.has(each)).join(',');
    return {
      id: `blocked-${id}-by-${gone.id}`,
      kind: 'blocked-task',
      text: `the task ${id} (${title}) depends on ${gone.id} (${gone.title}), which was cancelled`,
      command: remedy(shell, `task update ${id} --depends-on ${shellWord(left)}`, {
        note: `lets it go on without that; or cancel it too: ${remedy(shell, `task update ${id} --status cancelled`)}`,
      }),
      since: gone.updatedAt,
      agentId: assignee,
      branch,
      taskId: id,
    };
  });
}

export function deadAgentNeed({ agentId, paths, since, cause }: DeadAgent, shell: CallerShell): Need {
  return {
    id: `dead-${agentId}-${Date.parse(since)}`,
    kind: 'dead-agent',
    text: `\`${agentId}\` still holds ${pathList(paths)}, and ${cause}`,
    command: remedy(shell, `release --force --agent ${agentId}`, { note: 'or start it again' }),
    since,
    agentId,
    paths: paths.slice(0, PATHS_GIVEN),
  };
}

/** `land` runs no check while the queue is empty, and its dry run then tries the base. */
function stopNeed({ kind, base, at, summary, log }: Stop, hasQueue: boolean, shell: CallerShell): Need {
  return {
    id: `${kind}-${Date.parse(at)}`,
    kind,
    text: `nothing can land in \`${base}\`: ${summary}${log ? `; the whole log: ${log}` : ''}`,
    command: remedy(shell, hasQueue ? 'land' : 'land --dry-run', { note: 'once that is mended' }),
    since: at,
  };
}

function returnNeed(handoff: Handoff, name: string, shell: CallerShell): Need | undefined {
  const { id, taskId, branch, agentId, returned, returns } = handoff;
  if (!returned || returns < RETURNS_BEFORE_A_PERSON) return undefined;
  return {
    id: `returned-${id}-${returns}`,
    kind: 'returned-often',
    text: `\`${branch}\` of ${agentId ?? 'a person'} was returned ${returns} times: it ${returned.summary}`,
    command: remedy(shell, `handoff --withdraw ${shellWord(name)}`, { note: 'or help its author' }),
    since: returned.at,
    agentId,
    branch,
    taskId,
  };
}

/** The command names the commit, so that it approves nothing that was handed off after the person looked. */
function heldNeed({ id, taskId, title, branch, agentId, commit, held, since }: Handoff, shell: CallerShell): Need {
  const range = `${taskId}@${commit.slice(0, 12)}`;
  const look = `first look: ${remedy(shell, `task diff ${taskId}`)}`;
  return {
    id: `held-${id}`,
    kind: 'held',
    text: `${taskId} (${title}) on \`${branch}\` passed the checks, and waits for approval: it ${held}`,
    command: remedy(shell, `approve ${range}`, { note: look }),
    since,
    agentId,
    branch,
    range,
    taskId,
  };
}

/** `stops` are those that still hold. */
export function landingNeeds(
  { handoffs, stops, tasks = [] }: { handoffs: Handoff[]; stops: Stop[]; tasks?: Task[] },
  shell: CallerShell,
): Need[] {
  const at = (stage: Handoff['stage']): Handoff[] => handoffs.filter((one) => one.stage === stage);
  return [
    ...stops.map((stop) => stopNeed(stop, handoffs.some(waitsForLand), shell)),
    ...at('held').map((one) => heldNeed(asItsTaskIs(one, tasks), shell)),
    ...at('returned').flatMap((one) => returnNeed(asItsTaskIs(one, tasks), nameAmong(handoffs, one), shell) ?? []),
  ];
}
