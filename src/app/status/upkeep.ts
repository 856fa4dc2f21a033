// Some things come about with no write: a claim expires, a killed run's token ends, an agent falls silent. No process of
// ours is always there to see it, so each door looks at the start of a call. The commit hook does not.

import type { Store } from '../../store/store.js';
import { endExpiredClaims } from '../claims/ended.js';
import { endKilledRuns } from '../claims/killed-runs.js';
import { tellOfFreePaths } from '../claims/refused-paths.js';
import { callPerson } from '../person/call.js';
import type { Workspace } from '../workspace.js';

const LOOK_EVERY_MS = 1000;
const CALL_PERSON_EVERY_MS = 10_000;

const lastLooks = new WeakMap<Store, { at: number; calledAt: number }>();

/**
 * A process that lives long looks once a second. `thorough` is for a caller that is about to show mail or the team: it
 * looks now, and at expired claims too. It never throws, since the call is about something else.
 */
export async function upkeep(workspace: Workspace, { thorough = false } = {}): Promise<void> {
  const { store, origin, evidence, door } = workspace;
  const [now, last] = [performance.now(), lastLooks.get(store) ?? { at: -Infinity, calledAt: -Infinity }];
  if ((!thorough && now - last.at < LOOK_EVERY_MS) || !origin || evidence.reviewChild) return;
  // A client's hook is a new process after every tool call, and would load the person's list each time.
  const callsPerson = door !== 'guard' && now - last.calledAt >= CALL_PERSON_EVERY_MS;
  lastLooks.set(store, { at: now, calledAt: callsPerson ? now : last.calledAt });
  const steps = [endKilledRuns, thorough && endExpiredClaims, tellOfFreePaths, callsPerson && callPerson];
  // `doctor` reports what is damaged.
  for (const step of steps) if (step) await step(workspace).catch(() => {});
}
