// What a task adds to its holder's domain.
import type { Agent } from '../policy/policy-rules.js';
import { isUnderWay, type Task } from '../records/tasks.js';

/** A task that is assigned, but was never taken or started, is not held yet. */
export function heldBy(tasks: Task[], agentId: string): Task[] {
  return tasks.filter(
    (task) => task.assignee === agentId && (task.branch ? isUnderWay(task) : task.status === 'in_progress'),
  );
}

/**
 * `current` is the task of the branch that the agent is on, and the only one that counts. On a branch of no task, those
 * count that it took without `start`.
 */
export function taskDomain({ id, isWorker }: Agent, tasks: Task[], current?: Task): string[] {
  const counting = heldBy(tasks, id).filter((task) => (current?.branch ? task.id === current.id : !task.branch));
  return counting.flatMap(({ paths }) => paths ?? (isWorker ? '.' : []));
}

export function withDomains<Member extends Agent>(agent: Member, more: string[]): Member {
  return more.length > 0 ? { ...agent, domains: [...new Set([...agent.domains, ...more])] } : agent;
}

/** The team as others must reckon with it: each agent owns what its tasks name. A task that names nothing owns nothing. */
export function asOwners<Member extends Agent>(agents: Member[], tasks: Task[]): Member[] {
  const naming = tasks.filter(({ paths, assignee }) => paths && assignee);
  return agents.map((agent) => {
    const named = heldBy(naming, agent.id).flatMap(({ paths = [] }) => paths);
    return withDomains(
      agent,
      named.filter((path) => path !== '.' && path !== '**'),
    );
  });
}
