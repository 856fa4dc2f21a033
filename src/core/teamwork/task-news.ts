import type { Draft } from '../mail/messages.js';
import { hasOpenHandoff } from '../work/history.js';
import { canBeBuiltOn, editedFields, isFinished, type Task, type TaskState, waitsOn } from './tasks.js';

function whatChanged(before: Task | undefined, task: Task): string[] {
  if (!before) return [`created, and assigned to ${task.assignee}`];
  const edited = editedFields(before, task).filter((key) => key !== 'assignee' && key !== 'status');
  return [
    before.assignee !== task.assignee && (task.assignee ? `assigned to ${task.assignee}` : 'free again'),
    before.status !== task.status && `now ${task.status}`,
    edited.length > 0 && `new ${edited.join(' and ')}`,
  ].filter((part) => part !== false);
}

/**
 * What to tell whom after a change: the task's creator and its assignees old and new, and whoever has a task that
 * waited only on this one. Never the one who made the change.
 */
export function taskNews(
  state: TaskState,
  { before, task, by, note }: { before?: Task; task: Task; by: string; note?: string },
): Draft[] {
  const changes = whatChanged(before, task);
  const headline = `Task ${task.id} (${task.title})${changes.length > 0 ? `: ${changes.join('; ')}` : ''}.`;
  const news = new Map<string | undefined, string[]>();
  if (changes.length > 0 || note) for (const id of [task.createdBy, before?.assignee, task.assignee]) news.set(id, []);
  if (before && !canBeBuiltOn(before) && canBeBuiltOn(task)) {
    const waiting = waitsOn(state, canBeBuiltOn);
    const from = hasOpenHandoff(task.stage) && task.branch;
    const how = (id: string): string => (from ? `, from the branch \`${from}\`: \`comunicate start ${id}\`` : '.');
    for (const next of state.tasks) {
      if (isFinished(next) || !next.dependencies.includes(task.id) || waiting(next).length > 0) continue;
      const id = next.assignee ?? next.createdBy;
      news.set(id, [...(news.get(id) ?? []), `Task ${next.id} (${next.title}) can start${how(next.id)}`]);
    }
  }
  // A later status makes an earlier one stale. Anything else that is said must be read.
  const isStatusOnly = before && !note && editedFields(before, task).join() === 'status';
  const topicOf = (more: string[]) => (isStatusOnly && more.length === 0 ? { topic: `status of ${task.id}` } : {});
  return [...news].flatMap(([to, more]) =>
    to && to !== by ? [{ to, text: [headline, ...more, ...(note ? [note] : [])].join('\n'), ...topicOf(more) }] : [],
  );
}
