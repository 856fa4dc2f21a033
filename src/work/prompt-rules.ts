// What an agent is told as an attempt starts.
import { askPerson, type CallerShell, shellWord } from '../base/refusal.js';
import { clipped } from '../base/text.js';
import type { Message } from '../records/messages.js';
import type { AgentRun } from '../records/runs.js';
import type { Task } from '../records/tasks.js';
import { lastStarted, openReturn, usesAttempt } from '../tasks/attempt-rules.js';

const MESSAGE_CHARACTERS = 8000;

export interface PromptFacts {
  task: Task;
  agentId: string;
  /** The conversation goes on, so the agent knows the task. */
  isResumed: boolean;
  checks: string[][];
  /** The mail that bears on the task, oldest first. */
  mail: Message[];
  /** What `start` had to say. */
  notices: string[];
  shell: CallerShell;
}

/** The conversation that a run of this program, as this agent, can go on with. It lies with the agent's worktree. */
export function conversationOf(
  task: Task,
  { agentId, program }: AgentRun,
): { session: string; runs: AgentRun[] } | undefined {
  const { attempts = [], history } = task;
  const isLost = ({ ending }: AgentRun): boolean => ending === 'context-full' || ending === 'unknown-session';
  const last = attempts.findLast((run) => run.session || isLost(run));
  if (!last?.session || isLost(last) || last.agentId !== agentId || last.program !== program) return undefined;
  if (history.some(({ event, at }) => event === 'landed' && at > last.startedAt)) return undefined;
  return { session: last.session, runs: attempts.filter(({ session }) => session === last.session) };
}

/** Whether a message, read or not, is one that the task's agent must act on now. */
export function bearsOn(task: Task, { content, threadId, sentAt }: Message): boolean {
  const { attempts = [], branch } = task;
  const since = attempts.findLastIndex(usesAttempt);
  const returned = openReturn(task);
  if (returned && sentAt >= returned.at && content.startsWith(`Branch ${branch} `)) return true;
  return attempts.slice(since + 1).some(({ asked }) => asked?.includes(threadId));
}

function indented(text: string): string {
  return text.replace(/^/gm, '  ');
}

function reasons({ task, mail, notices }: PromptFacts): string[] {
  const [last, returned] = [lastStarted(task), openReturn(task)];
  const aside = last?.savedOn?.filter((branch) => branch !== task.branch) ?? [];
  const isUnanswered = last?.ending === 'asked' && !mail.some(({ threadId }) => last.asked?.includes(threadId));
  return [
    returned && `The work was returned [${returned.reason}]: it ${returned.summary}.`,
    last?.cause && `In the last attempt, the agent ${last.cause}.`,
    isUnanswered && 'The person has closed the question without an answer. Go on as you think best.',
    aside.length > 0 &&
      `Work that was left off the task's branch, or in a rebase or merge that is now undone, is on ${aside.join(' and ')}.`,
    ...notices.map((notice) => `Note: ${notice}.`),
    ...mail.map(({ senderId, content }) => `Mail from ${senderId}:\n${indented(clipped(content, MESSAGE_CHARACTERS))}`),
  ].filter((line) => typeof line === 'string');
}

export function promptFor(facts: PromptFacts): string {
  const { task, agentId, isResumed, checks, shell } = facts;
  const { id, title, description, paths = [], note, branch } = task;
  const about = [
    isResumed ? `Go on with task ${id}: ${title}` : `You are the agent \`${agentId}\`. Your task is ${id}: ${title}`,
    description,
    paths.length > 0 && `It is expected to work in: ${paths.join(', ')}. Claim any other file before you change it.`,
    note && `The latest note on it:\n${indented(note)}`,
  ];
  const commands = checks.map((words) => `\`${words.map(shellWord).join(' ')}\``).join(', ');
  const rules = [
    `- You are on the task's branch, \`${branch}\`. Stay on it, and do only this task. Leave mail about other tasks alone.`,
    commands && `- These checks must pass: ${commands}. Do not weaken a test or a check to get there.`,
    `- When you are done, commit your work and run \`${shell.program} handoff\`. Only a handoff finishes the task. Do not push.`,
    '- If a command is refused, do what the refusal says.',
    `- Nobody is watching. If only a person can decide something, run \`${shell.program} ${askPerson('<question>')}\`, and end your turn. You will be resumed with the answer.`,
  ];
  return `${[...about, ...reasons(facts), rules.filter(Boolean).join('\n')].filter(Boolean).join('\n\n')}\n`;
}
