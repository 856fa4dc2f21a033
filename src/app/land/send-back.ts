// Returns a handoff to its author, or holds it for a person. The message is stored with the return, so a run that is killed still owes it.

import type { Handoff } from '../../core/handoff/handoff.js';
import type { Hold } from '../../core/land/holds.js';
import { holdSummary } from '../../core/land/holds.js';
import { type ReturnCause, returnMessage } from '../../core/land/returns.js';
import { audit } from '../audit.js';
import { followEvents, offerTopic, recordEvent } from '../handoff/records.js';
import { withdraw } from '../mail/messages.js';
import { type Landing, named } from './landing.js';

/** One that was tried again by name, and fails as before, is not counted or told again. */
export async function sendBack(landing: Landing, handoff: Handoff, fault: ReturnCause): Promise<void> {
  const { workspace, actor, options, report, decided } = landing;
  const { steps: _, ...shown } = fault;
  const { reason, summary } = fault;
  decided.set(handoff.id, 'returned');
  report.returned.push({ ...named(handoff), ...shown });
  if (options.dryRun) return;
  options.onProgress?.(`returning ${handoff.branch}`);
  const message = () => ({
    text: returnMessage(handoff, fault, handoff.returns + 1, workspace.shell),
    priority: 'high' as const,
  });
  await withdraw(workspace, [{ topic: offerTopic(handoff.id) }]);
  const event = { event: 'returned' as const, handoffId: handoff.id, reason, summary };
  if (!(await recordEvent(workspace, handoff.taskId, event, { message }))) return;
  await followEvents(workspace);
  await audit(workspace, actor, { action: 'return', subjects: [handoff.branch, reason] });
}

/** Its author was told at the handoff, and can do nothing about it. The person's list follows from the stage. */
export async function hold(landing: Landing, handoff: Handoff, holds: Hold[]): Promise<void> {
  const { workspace, actor, options, report, decided } = landing;
  const { id: handoffId, taskId, branch } = handoff;
  const summary = holdSummary(holds);
  decided.set(handoffId, 'held');
  report.held.push({ ...named(handoff), taskId, summary, paths: holds.map(({ path }) => path) });
  if (options.dryRun) return;
  await withdraw(workspace, [{ topic: offerTopic(handoffId) }]);
  if (await recordEvent(workspace, taskId, { event: 'held', handoffId, summary }))
    await audit(workspace, actor, { action: 'hold', subjects: [branch] });
}
