// Keeps the overview up to date, for `status --watch` and the board.
import { asFailure, type Failure } from '../base/failure.js';
import { readWork, type WorkOverview } from '../branches/forecast.js';
import type { StopWatching, Topic } from '../store/store.js';
import { forCall, type Workspace } from '../team/workspace.js';
import { type Overview, readOverview } from './overview.js';
import { tick } from './tick.js';

const TOPICS: Topic[] = [
  'agents',
  'claims',
  'tasks',
  'mail',
  'reviews',
  'landing',
  'needs',
  'allowances',
  'runs',
  'audit',
];
/** No watch reports a heartbeat, an expiry or a new policy. */
const POLL_EVERY_MS = 2000;
const LEAST_REST_MS = 100;
/** A slow read is followed by a longer rest, so that a busy team's board does not starve its tool calls. */
const REST_FACTOR = 4;
/** Reading the worktrees runs git in each, and gets at most this share of the time: one part in so many. */
const SURVEY_REST_FACTOR = 20;

export interface Follower {
  /** Only an admin will see the overview, whoever started this process. */
  forPerson?: boolean;
  /** `changed` holds the topics that may have changed since the last read that succeeded. */
  look(overview: Overview, workspace: Workspace, changed: ReadonlySet<Topic>): Promise<void> | void;
  /** Reading is retried, so the next call of `look` means that the failure is over. */
  failed(failure: Failure): void;
}

/** Reads the overview at once, soon after each change, and every few seconds; never twice at a time. Ends with `signal`. */
export async function follow(workspace: Workspace, follower: Follower, signal: AbortSignal): Promise<void> {
  const watches = new Map<Topic, StopWatching>();
  let changed = new Set(TOPICS);
  let overview: Overview | undefined;
  let work: WorkOverview | undefined;
  let nextSurvey = 0;
  let wake = (): void => {};
  const rest = (milliseconds: number, wakesOnChange: boolean): Promise<void> =>
    new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', end);
        resolve();
      };
      const timer = setTimeout(end, signal.aborted ? 0 : milliseconds);
      signal.addEventListener('abort', end);
      if (wakesOnChange) wake = end;
    });
  const watch = (topic: Topic): Promise<StopWatching> =>
    workspace.store.watch(topic, () => {
      changed.add(topic);
      wake();
    });

  while (!signal.aborted) {
    const started = performance.now();
    try {
      for (const topic of TOPICS) if (!watches.has(topic)) watches.set(topic, await watch(topic));
      const seen = changed;
      changed = new Set();
      const current = forCall(workspace);
      await tick(current, { thorough: true });
      if (started >= nextSurvey) {
        work = await readWork(current);
        nextSurvey = started + (performance.now() - started) * SURVEY_REST_FACTOR;
      }
      const refusals = seen.has('audit') ? undefined : overview?.refusals;
      overview = await readOverview(current, { work, refusals, forPerson: follower.forPerson });
      await follower.look(overview, current, seen);
      const earned = Math.min(POLL_EVERY_MS, (performance.now() - started) * REST_FACTOR);
      await rest(Math.max(LEAST_REST_MS, earned), false);
      if (changed.size === 0) await rest(POLL_EVERY_MS, true);
    } catch (error) {
      if (!signal.aborted) follower.failed(asFailure(error));
      changed = new Set(TOPICS);
      await rest(POLL_EVERY_MS, false);
    }
  }
  for (const stop of watches.values()) stop();
}
