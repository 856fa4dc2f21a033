// What `land` shows of itself in the store: the check under way, and why the queue has stopped.
import { randomUUID } from 'node:crypto';
import { MINUTE, timestamp } from '../../core/answers/duration.js';
import type { Run } from '../../core/land/records.js';
import { actorName } from '../../core/team/identity.js';
import type { Landing } from './landing.js';

const RENEW_EVERY_MS = 20_000;

/** Gives the function that ends it. It is only for show, so a write that fails stops nothing. */
export function showRun(landing: Landing): () => Promise<void> {
  const { workspace, actor } = landing;
  const id = randomUUID();
  let shown: Pick<Run, 'step' | 'branches' | 'since'> | undefined;
  let writing = Promise.resolve();
  const write = (): Promise<void> => {
    const next = () =>
      workspace.store.landing.update((state, now) => {
        const others = state.runs.filter((run) => run.id !== id && Date.parse(run.until) > now);
        const own = shown ? [{ id, by: actorName(actor), ...shown, until: timestamp(now + MINUTE) }] : [];
        return { state: { ...state, runs: [...others, ...own] }, result: undefined };
      });
    writing = writing.then(next).catch(() => {});
    return writing;
  };
  const timer = setInterval(() => shown && write(), RENEW_EVERY_MS).unref();
  landing.onStep = (step, branches) => {
    shown = { step, branches, since: timestamp(Date.now()) };
    return write();
  };
  return async () => {
    clearInterval(timer);
    if (!shown) return;
    shown = undefined;
    await write();
  };
}

/** Keeps the report's stop for the person's list. Without one, it clears the last. */
export async function recordStop({ workspace: { store }, base, report }: Landing): Promise<void> {
  if (!report.stopped && (await store.landing.read()).stops.length === 0) return;
  await store.landing.update((state, now) => {
    const { kind, summary = '', log } = report.stopped ?? {};
    const at = state.stops.find((last) => last.kind === kind)?.at ?? timestamp(now);
    const stops = kind ? [{ kind, base: base.name, commit: base.commit, summary, log, at }] : [];
    return { state: { ...state, stops }, result: undefined };
  });
}
