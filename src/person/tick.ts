// Some things happen with no write of ours: a claim expires, a run is killed, an agent falls silent, a fetch moves the
// base. No process of ours is always there to see it, so each door ticks at the start of a call. The git hooks do not.

import { logIgnored } from '../base/debug.js';
import { watchBase } from '../branches/watch-base.js';
import { endExpiredClaims } from '../claims/claims.js';
import { tellOfFreePaths } from '../claims/edits.js';
import { endKilledRuns } from '../claims/killed-runs.js';
import type { Store } from '../store/store.js';
import type { Workspace } from '../team/workspace.js';

const TICK_EVERY_MS = 1000;
const CALL_PERSON_EVERY_MS = 10_000;
const WHILE_WAITING_MS = 2000;

const lastTicks = new WeakMap<Store, { at: number; calledAt: number; done: Promise<void> }>();

/** Starts `notify.command` for what is new on the person's list. A door calls it after anything that may have added to it. */
export async function callPerson(workspace: Workspace): Promise<void> {
  if (!workspace.policy.notify) return;
  await import('./notify.js').then(({ notifyPerson }) => notifyPerson(workspace)).catch(logIgnored);
}

/**
 * Never throws, since the call is about something else and `doctor` reports damage. A process that lives long reads the
 * store once a second at most. `thorough` reads it now, and also ends expired claims. Ticks run one after another, so
 * calls that arrive together keep their order.
 */
export function tick(workspace: Workspace, { thorough = false } = {}): Promise<void> {
  const { store, origin, evidence, door } = workspace;
  if (!origin || evidence.reviewChild) return Promise.resolve();
  const [now, last] = [performance.now(), lastTicks.get(store) ?? { at: -Infinity, calledAt: -Infinity, done: null }];
  const isDue = thorough || now - last.at >= TICK_EVERY_MS;
  // A client's hook is a new process after every tool call, and would load the person's list each time.
  const callsPerson = isDue && door !== 'guard' && now - last.calledAt >= CALL_PERSON_EVERY_MS;
  const steps = [
    watchBase,
    isDue && endKilledRuns,
    thorough && endExpiredClaims,
    isDue && tellOfFreePaths,
    callsPerson && callPerson,
  ];
  const done = Promise.resolve(last.done).then(async () => {
    for (const step of steps) if (step) await step(workspace).catch(logIgnored);
  });
  lastTicks.set(store, { at: isDue ? now : last.at, calledAt: callsPerson ? now : last.calledAt, done });
  return done;
}

/** Goes on ticking until `waiting` ends. */
export async function tickDuring<T>(workspace: Workspace, waiting: Promise<T>): Promise<T> {
  let ticking: Promise<void> | undefined;
  const timer = setInterval(() => {
    ticking ??= tick(workspace).then(() => {
      ticking = undefined;
    });
  }, WHILE_WAITING_MS).unref();
  try {
    return await waiting;
  } finally {
    clearInterval(timer);
    await ticking;
  }
}
