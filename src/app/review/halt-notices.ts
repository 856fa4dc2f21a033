// Who hears of a halt, and of its end.
import type { Attempts } from '../../core/review/attempts.js';
import { findingLines, haltLine } from '../../core/review/report.js';
import { shippers, tell } from '../handoff/shippers.js';
import { withdrawTopics } from '../mail/messages.js';
import { callPerson } from '../person/call.js';
import type { Workspace } from '../workspace.js';

const FINDINGS_IN_MESSAGE = 10;

const topicOf = ({ agentId, branch }: Attempts): string => `halt of ${agentId} on ${branch}`;

export async function announceHalt(workspace: Workspace, halt: Attempts): Promise<void> {
  await callPerson(workspace);
  const text = [`${haltLine(halt)}. A person must look at it.`, ...findingLines(halt.findings, FINDINGS_IN_MESSAGE)];
  const note = { text: text.join('\n'), priority: 'urgent' as const, topic: topicOf(halt) };
  await tell(workspace, [halt.agentId, ...(await shippers(workspace))], note);
}

export function withdrawHalt(workspace: Workspace, halt: Attempts): Promise<void> {
  return withdrawTopics(workspace, [topicOf(halt)]);
}
