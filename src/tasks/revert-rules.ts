// The task that takes another's landed work back, and what its events mean for both.
import { type CallerShell, remedy } from '../base/refusal.js';
import { clipped, shortList } from '../base/text.js';
import type { BaseCommit } from '../git/landed-commits.js';
import type { TaskEvent } from '../records/history.js';
import { landingsIn, type Task } from '../records/tasks.js';

const NAMED = 5;
const TITLE_CHARACTERS = 30;

/**
 * Says what was built on a task: the work that depends on it, and the base's later commits on its files (`touching`).
 * Any of the `later` commits may call its code, which only the checks can tell. Empty if there is nothing.
 */
export function builtOnText(
  id: string,
  tasks: Task[],
  { touching, later }: Record<'touching' | 'later', BaseCommit[]>,
): string {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const owners = new Map(
    landingsIn({ tasks }).flatMap((one) => [one.commit, one.tip].map((key) => [key, one] as const)),
  );
  const nameOf = (task: Task): string => `${task.id} (${clipped(task.title, TITLE_CHARACTERS)})`;
  const namesOf = (commits: BaseCommit[]): string[] =>
    commits.flatMap((commit) => {
      const landing = owners.get(commit.landed?.commit ?? commit.id);
      const task = byId.get(landing?.taskId ?? '');
      if (!task) return `${commit.id.slice(0, 12)} of ${commit.author}`;
      return task.id === id || task.reverts || landing?.reverted ? [] : nameOf(task);
    });
  const dependents = tasks.filter(
    ({ dependencies, stage }) => dependencies.includes(id) && stage && stage !== 'reverted',
  );
  const built = new Set([...namesOf(touching), ...dependents.map(nameOf)]);
  const others = [...new Set(namesOf(later))].filter((name) => !built.has(name));
  const parts = [
    built.size > 0 && `built on ${id}: ${shortList([...built], NAMED)}`,
    others.length > 0 && `landed after ${id}, and may need it: ${shortList(others, NAMED)}`,
  ];
  return parts.filter(Boolean).join('; ');
}

/** The note of a revert that cannot land. `what` follows the words "the revert". */
export function blockedNote(builtOn: string, what = ''): string {
  return `${builtOn && `${builtOn}; `}the revert ${what}`;
}

/** The next step for the revert `id` of `target`, which cannot land. */
export function revertAgain(id: string, target: string, shell: CallerShell): string {
  const giveUp = remedy(shell, `task update ${id} --status cancelled`);
  return remedy(shell, `task revert ${target}`, {
    note: `once what was built on it is reverted; or give up: ${giveUp}`,
  });
}

/** No agent mends a revert, so one that leaves the queue is blocked, which puts it on the person's list. */
export function revertConsequences({ reverts }: Task, { event, summary }: TaskEvent): Partial<Task> {
  if (!reverts) return {};
  if (event === 'handed-off') return { status: 'in_progress', note: undefined };
  if (event === 'withdrawn') return { status: 'blocked', note: 'its handoff was withdrawn' };
  // The work is back, so nothing is left to decide.
  if (event === 'reverted') return { status: 'cancelled' };
  if (event === 'landed') return { note: undefined };
  return event === 'returned' ? { status: 'blocked', note: blockedNote(reverts.builtOn, summary) } : {};
}

/** The events that the landing of `revert` is for the task that it takes back. */
export function revertedEvents({ id, reverts, description }: Task, { at, commit }: TaskEvent): TaskEvent[] {
  const summary = `its work was reverted by ${id}${description ? `: ${description}` : ''}`;
  return (reverts?.handoffIds ?? []).map((handoffId) => ({ at, event: 'reverted', handoffId, commit, summary }));
}
