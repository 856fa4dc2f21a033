// Returns a handoff to its author. The message is stored with the return, so a run that is killed still owes it.

import { timestamp } from '../../core/answers/duration.js';
import type { Handoff } from '../../core/handoff/handoff.js';
import { type Fault, returnMessage } from '../../core/land/returns.js';
import { audit } from '../audit.js';
import { changeHandoff, offerTopic } from '../handoff/records.js';
import { notify, withdrawTopics } from '../mail/messages.js';
import type { Workspace } from '../workspace.js';
import { type Landing, named } from './landing.js';

export async function tellOfReturn(workspace: Workspace, handoff: Handoff): Promise<void> {
  const { id, agentId, returns, returned } = handoff;
  if (!returned?.unsent) return;
  const once = `returned ${id} ${returns}`;
  if (agentId) await notify(workspace, { to: agentId, text: returned.unsent, priority: 'high', once });
  await changeHandoff(workspace, id, (one) =>
    one.returned && one.returns === returns ? { returned: { ...one.returned, unsent: undefined } } : undefined,
  );
}

/** One that was tried again by name, and fails as before, is not counted or told again. */
export async function sendBack(landing: Landing, handoff: Handoff, fault: Fault): Promise<void> {
  const { workspace, actor, options, report, decided } = landing;
  const { steps: _, ...shown } = fault;
  const { reason, summary } = fault;
  decided.set(handoff.id, 'returned');
  report.returned.push({ ...named(handoff), ...shown });
  if (options.dryRun) return;
  options.onProgress?.(`returning ${handoff.branch}`);
  const changed = await changeHandoff(workspace, handoff.id, (one, now) => {
    if (one.landedAt || one.returned?.reason === reason) return undefined;
    const returns = (one.returns ?? 0) + 1;
    const unsent = returnMessage(one, fault, returns, workspace.shell);
    return { returns, returned: { at: timestamp(now), reason, summary, unsent } };
  });
  if (!changed) return;
  await tellOfReturn(workspace, changed);
  await withdrawTopics(workspace, [offerTopic(changed.taskId)]);
  await audit(workspace, actor, { action: 'return', subjects: [handoff.branch, reason] });
}
