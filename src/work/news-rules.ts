// The lines that `work` prints as things happen.
import type { TaskEvent } from '../records/history.js';
import type { Task } from '../records/tasks.js';

function eventText({ event, reason, summary, commit }: TaskEvent): string | undefined {
  const texts: Partial<Record<TaskEvent['event'], string>> = {
    'handed-off': 'handed off',
    returned: `returned [${reason}]: it ${summary}`,
    held: `held for you: it ${summary}`,
    shipped: 'shipped',
    landed: `landed${commit ? ` in ${commit.slice(0, 12)}` : ''}`,
    reverted: 'reverted',
    cancelled: 'cancelled',
  };
  return texts[event];
}

/** What has happened to the tasks between two readings, oldest first. */
export function newsOf(before: Task[], after: Task[]): string[] {
  const known = new Map(before.map((task) => [task.id, task]));
  const news = after.flatMap(({ id, history, attempts = [] }) => {
    const earlier = known.get(id);
    const events = history.slice(earlier?.history.length).map((event) => ({ at: event.at, text: eventText(event) }));
    const endings = attempts
      .slice(earlier?.attempts?.length)
      .map(({ endedAt = '', agentId, cause }) => ({ at: endedAt, text: cause && `${agentId} ${cause}` }));
    return [...events, ...endings].flatMap(({ at, text }) => (text ? { at, line: `${id}: ${text}` } : []));
  });
  return news.sort((a, b) => a.at.localeCompare(b.at)).map(({ line }) => line);
}
