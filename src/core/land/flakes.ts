// Checks that failed and then passed on the same tree. They blame nobody, but somebody should repair them.
import { counted, MINUTE } from '../answers/duration.js';
import type { Task } from '../teamwork/tasks.js';

const COUNTED_FOR = 7 * 24 * 60 * MINUTE;

export interface Flake {
  summary: string;
  times: number;
}

/** Those of the last week, the most frequent first. */
export function recentFlakes(tasks: Task[], now: number): Flake[] {
  const counts = new Map<string, number>();
  for (const { event, at, summary = '' } of tasks.flatMap(({ history }) => history)) {
    if (event === 'flaked' && now - Date.parse(at) < COUNTED_FOR) counts.set(summary, (counts.get(summary) ?? 0) + 1);
  }
  return [...counts].map(([summary, times]) => ({ summary, times })).sort((a, b) => b.times - a.times);
}

export function flakeText(summary: string, times: number): string {
  return `${summary}, and then passed on the same tree: ${counted(times, 'time')} in the last week`;
}
