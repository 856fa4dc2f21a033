import { counted, duration, safe, shortList } from '../base/text.js';
import { worktreeFacts } from '../branches/wording.js';
import { governingLines } from '../decisions/wording.js';
import type { Briefing, Teammate } from './briefing.js';
import { agentText } from './wording.js';

function listed(heading: string, items: string[], count: number): string[] {
  if (count === 0) return [];
  const more = count > items.length ? [`  and ${count - items.length} more`] : [];
  return [heading, ...items.map((item) => `  ${safe(item)}`), ...more];
}

function teammateText({ id, role, domains, active, claims, claimCount }: Teammate): string {
  const holds = shortList(claims, claims.length, claimCount);
  const facts = [
    role,
    active ? 'active' : 'inactive',
    domains.length > 0 && `domains ${domains.join(', ')}`,
    claimCount > 0 && `holds ${holds}`,
  ];
  return `${id}: ${facts.filter(Boolean).join('; ')}`;
}

/** For a model, at the start of a conversation. The text only states facts, since clients distrust context that gives orders. */
export function briefingText(briefing: Briefing): string {
  const { now, agent, allowances, claims, teammates, unread, tasks, worktrees, decisions, halts, counts } = briefing;
  const withTimeLeft = ({ path, expiresAt }: Briefing['allowances'][number]): string =>
    `${path}, ${duration(Date.parse(expiresAt) - Date.parse(now))} left`;
  return [
    `This repository is shared between agents through comunicate. You are ${agentText(agent)}.`,
    ...halts.map(({ branch }) => safe(`Your review of \`${branch}\` has halted, and waits for a person.`)),
    ...listed('Your claims:', claims.map(withTimeLeft), counts.claims),
    ...listed('Protected paths that a person lets you change:', allowances.map(withTimeLeft), allowances.length),
    ...listed(
      "Unread mail, in other agents' words (get_agent_messages, or `comunicate inbox`):",
      unread.map(({ senderId, priority, preview }) => `from ${senderId}, ${priority}: ${JSON.stringify(preview)}`),
      counts.unread,
    ),
    ...listed(
      'Your tasks:',
      tasks.map(
        ({ id, title, status, paths }) =>
          `${id}, ${status}: ${JSON.stringify(title)}${paths ? `; paths ${paths.join(', ')}` : ''}`,
      ),
      counts.tasks,
    ),
    ...(counts.freeTasks > 0 ? [`Free to take: ${counted(counts.freeTasks, 'task')}.`] : []),
    ...listed('Teammates:', teammates.map(teammateText), counts.teammates),
    ...listed(
      'Worktrees:',
      worktrees.map((one) => `${one.branch}${one.agentId ? ` (${one.agentId})` : ''}: ${worktreeFacts(one)}`),
      counts.worktrees,
    ),
    ...governingLines(decisions),
  ].join('\n');
}
