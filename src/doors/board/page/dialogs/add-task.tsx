import { useBoard } from '../context.js';
import { Action } from '../parts/action.js';
import { Dialog } from '../parts/dialog.js';
import { Draft } from '../parts/draft.js';

export function AddTask() {
  const { agents } = useBoard().view;
  return (
    <Dialog title="Add a task">
      <Action
        name="addTask"
        input={({ one }) => ({
          title: one('title'),
          description: one('description'),
          assignee: one('assignee') || undefined,
          paths: one('paths'),
          dependencies: one('after').match(/[^\s,]+/g) ?? [],
        })}
        submit="Add"
        done={({ task }) => `Added ${task.id}.`}
      >
        <Draft label="Title" name="title" about="new task's title" />
        <Draft label="Description" name="description" about="new task's description" rows={4} isOptional />
        <Draft label="Paths that it may change, with commas between" name="paths" about="new task's paths" isOptional />
        <Draft label="After these tasks, such as T1, T2" name="after" about="new task's dependencies" isOptional />
        <label>
          Agent
          <select name="assignee">
            <option value="">Whoever is free</option>
            {agents.map(({ id }) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </label>
      </Action>
    </Dialog>
  );
}
