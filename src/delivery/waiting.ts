// The queue as `land` would order it now, with why each of the rest waits. It asks no remote, and changes nothing.
import { logIgnored } from '../base/debug.js';
import { contentsOfHandoff } from '../branches/carried.js';
import { parentName } from '../branches/carried-rules.js';
import { cachedComparison } from '../branches/survey.js';
import { rememberedBase, requireBase } from '../commits/base.js';
import { landSettings } from '../policy/land-settings.js';
import { type Handoff, waitBeforeRequest } from '../records/handoffs.js';
import type { Workspace } from '../team/workspace.js';
import { holdsUpRequest, isFor, orderQueue, type QueueEntry } from './queue-rules.js';
import { behindText } from './waiting-rules.js';

export interface InQueue {
  handoff: Handoff;
  /** Why the next `land` will not take it. */
  waits?: string;
}

/** Git is asked only about a handoff that builds on other work. */
async function entryOf(workspace: Workspace, handoff: Handoff, all: Handoff[]): Promise<QueueEntry & InQueue> {
  const usesRequests = landSettings(workspace.policy).via === 'pull-request';
  const waits = usesRequests ? waitBeforeRequest(handoff)?.text : undefined;
  const plain = { handoff, commits: new Set(handoff.own), parents: [], waits };
  if (handoff.stage !== 'handed-off') return plain;
  try {
    const base = requireBase(rememberedBase(workspace));
    if (!isFor(base.branch, handoff, all))
      return { ...plain, waits: `it is for \`${handoff.baseBranch}\`, so it has to be shipped` };
    if (handoff.borrowed.length === 0) return plain;
    const comparison = cachedComparison(workspace, handoff.commit, handoff.commit, base);
    const { parents, stale } = await contentsOfHandoff(workspace, handoff, base, comparison);
    const [gone] = stale;
    if (gone) return { ...plain, waits: `it builds on ${parentName(gone)}, which was ${gone.cause}` };
    return { ...plain, parents: usesRequests ? parents.filter(holdsUpRequest) : parents };
  } catch (error) {
    // This clone may lack the commits. `land` gets them, and says what is wrong.
    logIgnored(error);
    return plain;
  }
}

/** The handoffs at the stage `handed-off`: first those that can land, in order. */
export async function readQueue(workspace: Workspace, handoffs: Handoff[]): Promise<InQueue[]> {
  const entries: (QueueEntry & InQueue)[] = [];
  for (const handoff of handoffs) entries.push(await entryOf(workspace, handoff, handoffs));
  const free = entries.filter(({ waits }) => !waits);
  const { ready, waiting } = orderQueue(free, {});
  return [
    ...ready,
    ...waiting.map(({ entry, behind }) => ({ ...entry, waits: behindText(behind) })),
    ...entries.filter(({ waits }) => waits),
  ].map(({ handoff, waits }) => ({ handoff, waits }));
}
