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

/** A stop counts only while something waits. */
export function landingNeeds({ handoffs, stops }: { handoffs: Handoff[]; stops: Stop[] }, shell: CallerShell): Need[] {
  const returned = handoffs.filter(({ stage }) => stage === 'returned');
  return [
    ...(handoffs.some(({ stage }) => stage === 'handed-off') ? stops.map((stop) => stopNeed(stop, shell)) : []),
    ...returned.flatMap((one) => returnNeed(one, nameAmong(handoffs, one), shell) ?? []),
  ];
}
