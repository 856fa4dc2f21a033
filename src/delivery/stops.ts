// How long a stop of the queue holds. This file loads none of `land` itself.
import { logIgnored } from '../base/debug.js';
import { rememberedBase } from '../commits/base.js';
import { offline, resolveName } from '../git/run.js';
import { type Handoff, type Stop, waitsForLand } from '../records/handoffs.js';
import type { Workspace } from '../team/workspace.js';

/** How the summary of a stop starts when the checks were run on the base alone. */
export const ON_THE_BASE = 'on the base itself';

export function isAboutBase({ kind, summary }: Stop): boolean {
  return kind === 'red-base' || summary.startsWith(ON_THE_BASE);
}

/** Whether the stop is about the base, and the base is still the commit that failed. `tip` is the base in this clone. */
export function isBaseStillBroken({ repository }: Workspace, stop: Stop, tip: string | undefined): boolean {
  if (!isAboutBase(stop)) return false;
  // A clone that lacks the commit is behind, and has not seen the base move on from it.
  return !tip || tip === stop.commit || !resolveName(offline(repository), `${stop.commit}^{commit}`);
}

function baseTip(workspace: Workspace): string | undefined {
  try {
    return workspace.repository.isGit ? rememberedBase(workspace)?.commit : undefined;
  } catch (error) {
    return logIgnored(error);
  }
}

/** While work is queued, the last stop holds until `land` gets past it. With none, only a broken base counts. */
export async function standingStops(workspace: Workspace, handoffs: Handoff[]): Promise<Stop[]> {
  const { stops } = await workspace.store.landing.read();
  if (handoffs.some(waitsForLand)) return stops;
  return stops.filter((stop) => isBaseStillBroken(workspace, stop, baseTip(workspace)));
}
