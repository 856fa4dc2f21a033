// One task in full, and the finished ones.
import type { TaskLine } from '../../../../person/board/search-rules.js';
import { subjectOf } from '../../../../person/board/subject-rules.js';
import { useBoard, useLookup } from '../context.js';
import { Action } from '../parts/action.js';
import type { Choice } from '../parts/choices.js';
import { Dialog, Opens } from '../parts/dialog.js';
import { Draft } from '../parts/draft.js';
import { Rows, usePaging } from '../parts/section.js';
import { Ago, Badge, FaultText, Prose, PullRequest, Who } from '../parts/text.js';
import { Change } from './task-change.js';
import { Attempts, History, OpensLog, type PartProps } from './task-history.js';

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

function Summary({ task, pullRequest }: PartProps) {
  const facts = Object.entries({
    Stage: task.stage?.replace('-', ' '),
    Branch: task.branch,
    Paths: task.paths?.join(', '),
    'Depends on': task.dependencies.join(', '),
    'Still waits for': task.waitsOn.join(', '),
    'Made by': task.createdBy && <Who id={task.createdBy} />,
    'Latest note': task.note && <Prose text={task.note} />,
  }).filter(([, value]) => value);
  return (
    <>
      <Status task={task} />
      {task.description && <p class="content">{task.description}</p>}
      <dl>
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd class="content">{value}</dd>
          </div>
        ))}
      </dl>
      {pullRequest && <PullRequest {...pullRequest} />}
    </>
  );
}

function Waiting({ task, held }: PartProps) {
  const waits = useBoard().view.work.find(({ taskId }) => taskId === task.id)?.waits;
  if (!held && !waits) return null;
  return (
    <p class="warn">
      <Prose text={held ? `Held for your approval: it ${held}` : `Waits: ${waits}`} />
    </p>
  );
}

function Returned({ task, returned }: PartProps) {
  if (!returned) return null;
  const { at, reason, summary, times, output, log } = returned;
  return (
    <div class="returned">
      <span class="line">
        <h3>
          Returned{times > 1 && ` ${times} times`} {reason && <Badge tone="warn">{reason}</Badge>}
        </h3>
        <Ago time={at} />
      </span>
      {summary && (
        <p>
          It <Prose text={summary} />
        </p>
      )}
      {output.length > 0 && <code class="content output">{output.join('\n')}</code>}
      {log && (
        <p>
          <OpensLog id={task.id} of={log} what="the failed check" />
        </p>
      )}
    </div>
  );
}

function Unblock({ task }: PartProps) {
  const { id, status, assignee, waitsOn } = task;
  // The person's own revert goes on by reverting again.
  if (status !== 'blocked' || (task.reverts && !assignee)) return null;
  return (
    <Action
      name="unblock"
      subject={subjectOf.task(task)}
      input={({ one }) => ({
        id,
        status: assignee && waitsOn.length === 0 ? 'in_progress' : 'open',
        note: one('note'),
      })}
      submit="Unblock"
      done={() => `${id} is no longer blocked.`}
    >
      <Draft label="How to go on" name="note" about={`unblock ${id}`} rows={2} />
    </Action>
  );
}

const PARTS = [Summary, Waiting, Returned, Unblock, Attempts, History, Change];

export function TaskDialog({ id, first }: { id: string; first?: Choice }) {
  const { revisions, work, runs } = useBoard().view;
  // A run and a pull request change with no write to the task.
  const signs = [revisions.tasks, ...[work, runs].map((list) => list.find(({ taskId }) => taskId === id))];
  const { found, fault } = useLookup('task', { id }, JSON.stringify(signs));
  return (
    <Dialog title={found ? `${id} ${found.task.title}` : id} isWide>
      <FaultText fault={fault} />
      {found && PARTS.map((Part) => <Part key={Part} {...found} first={first} />)}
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
