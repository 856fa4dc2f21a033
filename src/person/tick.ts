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

const lastTicks = new WeakMap<Store, { at: number; done: Promise<void> }>();
const lastCalls = new WeakMap<Store, number>();

/** Starts `notify.command` for what is new on the person's list. A door calls it after anything that may have added to it. */
export async function callPerson(workspace: Workspace): Promise<void> {
  if (!workspace.policy.notify) return;
  lastCalls.set(workspace.store, performance.now());
  await import('./notify.js').then(({ notifyPerson }) => notifyPerson(workspace)).catch(logIgnored);
}

function ticks({ origin, evidence }: Workspace): boolean {
  return origin !== undefined && !evidence.reviewChild;
}

/** For what time alone adds to the list. Does nothing if this process has just looked. */
export async function callPersonIfDue(workspace: Workspace): Promise<void> {
  const isDue = performance.now() - (lastCalls.get(workspace.store) ?? -Infinity) >= CALL_PERSON_EVERY_MS;
  // A client's hook is a new process after every tool call, and would load the person's list each time.
  if (isDue && ticks(workspace) && workspace.door !== 'guard') await callPerson(workspace);
}

/**
 * Never throws, since the call is about something else and `doctor` reports damage. A process that lives long reads the
 * store once a second at most. `thorough` reads it now, and also ends expired claims. A caller that will call the person
 * afterwards turns `callsPerson` off. Ticks run one after another, so calls that arrive together keep their order.
 */
export function tick(workspace: Workspace, { thorough = false, callsPerson = true } = {}): Promise<void> {
  if (!ticks(workspace)) return Promise.resolve();
  const [now, last] = [performance.now(), lastTicks.get(workspace.store) ?? { at: -Infinity, done: null }];
  const isDue = thorough || now - last.at >= TICK_EVERY_MS;
  const steps = [
    watchBase,
    isDue && endKilledRuns,
    thorough && endExpiredClaims,
    isDue && tellOfFreePaths,
    callsPerson && callPersonIfDue,
  ];
  const done = Promise.resolve(last.done).then(async () => {
    for (const step of steps) if (step) await step(workspace).catch(logIgnored);
  });
  lastTicks.set(workspace.store, { at: isDue ? now : last.at, done });
  return done;
}

/** Goes on ticking until `waiting` ends. A tick may still be under way then: see `closeAfterTicks`. */
export function tickDuring<T>(workspace: Workspace, waiting: Promise<T>): Promise<T> {
  let isTicking = false;
  const timer = setInterval(async () => {
    if (isTicking) return;
    isTicking = true;
    await tick(workspace);
    isTicking = false;
  }, WHILE_WAITING_MS).unref();
  return waiting.finally(() => clearInterval(timer));
}

/** Closes the store once no tick needs it. */
export async function closeAfterTicks(store: Store): Promise<void> {
  await lastTicks.get(store)?.done;
  await store.close();
}
