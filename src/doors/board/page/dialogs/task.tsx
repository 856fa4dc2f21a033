// One task in full, and the finished ones.
import type { TaskLine } from '../../../../person/board/search-rules.js';
import { useBoard, useLookup } from '../context.js';
import { Action } from '../parts/action.js';
import { Dialog, Opens } from '../parts/dialog.js';
import { Rows, usePaging } from '../parts/section.js';
import { Ago, Badge, FaultText, Who } from '../parts/text.js';

const TONES = { open: undefined, in_progress: 'good', blocked: 'warn', done: 'good', cancelled: undefined } as const;

function Status({ task: { status, assignee, updatedAt } }: { task: TaskLine }) {
  return (
    <span class="line">
      <span>
        <Badge tone={TONES[status]}>{status.replace('_', ' ')}</Badge> {assignee && <Who id={assignee} />}
      </span>
      <Ago time={updatedAt} />
    </span>
  );
}

export function TaskDialog({ id }: { id: string }) {
  const { found, fault } = useLookup('task', { id }, useBoard().view.revisions.tasks);
  const task = found?.task;
  const facts = Object.entries({
    Stage: task?.stage?.replace('-', ' '),
    Branch: task?.branch,
    'Depends on': task?.dependencies.join(', '),
    'Still waits for': task?.waitsOn.join(', '),
    'Made by': task?.createdBy,
    'Latest note': task?.note,
  }).filter(([, value]) => value);
  return (
    <Dialog title={task ? `${id} ${task.title}` : id}>
      <FaultText fault={fault} />
      {task && <Status task={task} />}
      {task?.description && <p class="content">{task.description}</p>}
      <dl>
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd class="content">{value}</dd>
          </div>
        ))}
      </dl>
      {task?.status === 'blocked' && (
        <Action
          name="unblock"
          input={({ one }) => ({
            id,
            status: task.assignee && task.waitsOn.length === 0 ? 'in_progress' : 'open',
            note: one('note'),
          })}
          submit="Unblock"
          done={() => `${id} is no longer blocked.`}
        >
          <label>
            How to go on
            <textarea name="note" rows={2} required />
          </label>
        </Action>
      )}
    </Dialog>
  );
}

export function TaskRow({ task }: { task: TaskLine }) {
  return (
    <Opens look="row" dialog={<TaskDialog id={task.id} />}>
      <span>
        <span class="quiet">{task.id}</span> {task.title}
      </span>
      <Status task={task} />
    </Opens>
  );
}

export function FinishedTasks({ status }: { status: 'done' | 'cancelled' }) {
  const paging = usePaging(30);
  const { found, fault } = useLookup('tasks', { status, limit: paging.limit }, useBoard().view.revisions.tasks);
  return (
    <Dialog title={status === 'done' ? 'Tasks that are done' : 'Cancelled tasks'}>
      <FaultText fault={fault} />
      {found && (
        <Rows {...found} paging={paging} keyOf={({ id }) => id}>
          {(task) => <TaskRow task={task} />}
        </Rows>
      )}
    </Dialog>
  );
}
