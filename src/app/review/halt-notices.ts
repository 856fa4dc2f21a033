// Who hears of a halt, and of its end.
import type { Attempts } from '../../core/review/attempts.js';
import { findingLines, haltLine } from '../../core/review/report.js';
import { toPushers } from '../handoff/shippers.js';
import { tell, withdraw } from '../mail/messages.js';
import type { Workspace } from '../workspace.js';

const FINDINGS_IN_MESSAGE = 10;

const topicOf = ({ agentId, branch }: Attempts): string => `halt of ${agentId} on ${branch}`;

export async function announceHalt(workspace: Workspace, halt: Attempts): Promise<void> {
  const text = [`${haltLine(halt)}. A person must look at it.`, ...findingLines(halt.findings, FINDINGS_IN_MESSAGE)];
  const draft = { text: text.join('\n'), priority: 'urgent' as const, topic: topicOf(halt) };
  const others = (await toPushers(workspace, draft)).filter(({ to }) => to !== halt.agentId);
  await tell(workspace, [{ ...draft, to: halt.agentId }, ...others]);
}

export function withdrawHalt(workspace: Workspace, halt: Attempts): Promise<void> {
  return withdraw(workspace, [{ topic: topicOf(halt) }]);
}
