// What landing needs a person for.
import { type CallerShell, remedy, shellWord } from '../answers/remedy.js';
import { type Handoff, nameAmong } from '../handoff/handoff.js';
import type { Need } from '../person/needs.js';
import type { Stop } from './records.js';
import { RETURNS_BEFORE_A_PERSON } from './returns.js';

function stopNeed({ kind, base, at, summary, log }: Stop, shell: CallerShell): Need {
  return {
    id: `${kind}-${Date.parse(at)}`,
    kind,
    text: `nothing can land in \`${base}\`: ${summary}${log ? `; the whole log: ${log}` : ''}`,
    command: remedy(shell, 'land', { note: 'once that is mended' }),
    since: at,
  };
}

function returnNeed(handoff: Handoff, name: string, shell: CallerShell): Need | undefined {
  const { id, branch, agentId, returned, returns } = handoff;
  if (!returned || returns < RETURNS_BEFORE_A_PERSON) return undefined;
  return {
    id: `returned-${id}-${returns}`,
    kind: 'returned-often',
    text: `\`${branch}\` of ${agentId ?? 'a person'} was returned ${returns} times: it ${returned.summary}`,
    command: remedy(shell, `handoff --withdraw ${shellWord(name)}`, { note: 'or help its author' }),
    since: returned.at,
    agentId,
    branch,
  };
}

/** The command names the commit, so that it approves nothing that was handed off after the person looked. */
function heldNeed({ id, taskId, title, branch, agentId, commit, own, held, since }: Handoff, shell: CallerShell): Need {
  const range = `${taskId}@${commit.slice(0, 12)}`;
  const look = `first look: git show ${(own ?? [commit])
    .map((one) => one.slice(0, 12))
    .reverse()
    .join(' ')}`;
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

/** A stop counts only while something waits. */
export function landingNeeds({ handoffs, stops }: { handoffs: Handoff[]; stops: Stop[] }, shell: CallerShell): Need[] {
  const returned = handoffs.filter(({ stage }) => stage === 'returned');
  return [
    ...(handoffs.some(({ stage }) => stage === 'handed-off') ? stops.map((stop) => stopNeed(stop, shell)) : []),
    ...handoffs.filter(({ stage }) => stage === 'held').map((one) => heldNeed(one, shell)),
    ...returned.flatMap((one) => returnNeed(one, nameAmong(handoffs, one), shell) ?? []),
  ];
}
