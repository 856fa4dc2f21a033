// A task's diff, and beside it what a person can decide about the work.
import { useRef, useState } from 'preact/hooks';
import type { ShownDiff } from '../../../../person/board/diffs.js';
import { subjectOf } from '../../../../person/board/subject-rules.js';
import { isQueued, landingsOf } from '../../../../records/history.js';
import type { Task } from '../../../../records/tasks.js';
import { useBoard, useLookup } from '../context.js';
import { Action } from '../parts/action.js';
import { approve, Choices, type Form, sendBack } from '../parts/choices.js';
import { Diff } from '../parts/diff.js';
import { Draft } from '../parts/draft.js';
import { FaultText, Prose } from '../parts/text.js';
import type { PartProps } from './task-history.js';

function retry(task: Task, isSupervised: boolean): Form {
  const { id } = task;
  return (beside) => (
    <Action
      name="retry"
      subject={subjectOf.task(task)}
      input={({ one }) => ({ id, status: 'open', note: one('note').trim() || undefined })}
      submit="Retry"
      beside={beside}
      done={() => `${id} has new attempts.${isSupervised ? '' : ' It goes on once `work` is started again.'}`}
    >
      <p>The count of its attempts starts afresh.</p>
      <Draft label="A note for its agent" name="note" about={`retry ${id}`} rows={2} isOptional />
    </Action>
  );
}

function revert(id: string, subject: string): Form {
  return (beside) => (
    <Action
      name="revert"
      subject={subject}
      input={({ one }) => ({ id, note: one('note') })}
      submit="Revert"
      beside={beside}
      done={({ task, notices }) => [`The revert of ${id} is in the queue, as ${task.id}`, ...notices].join('; ')}
    >
      <p>A commit that takes {id} back joins the queue, and lands once it passes the checks.</p>
      <Draft label="Why" name="note" about={`revert ${id}`} rows={2} isOptional />
    </Action>
  );
}

/** The task that Revert would take back: this one once it has landed, or the one that this has failed to revert. */
function toRevert({ id, stage, status, history, reverts, assignee }: Task): string | undefined {
  if (reverts && !assignee && status === 'blocked') return reverts.taskId;
  return stage === 'landed' && landingsOf(history).some(({ reverted }) => !reverted) ? id : undefined;
}

export function Change({ task, first }: PartProps) {
  const { id, stage, assignee } = task;
  const { outOfAttempts, isSupervised } = useBoard().view;
  const { found, fault } = useLookup('diff', { id }, subjectOf.work(task));
  // Another commit never takes the place of the one that is being read, until the person asks for it.
  const [asked, ask] = useState(0);
  const held = useRef<{ diff?: ShownDiff; asked?: number }>({});
  if (!held.current.diff?.commit || held.current.asked !== asked) held.current = { diff: found, asked };
  const shown = held.current.diff;
  const isStale = found?.commit !== shown?.commit;
  const subject = found && !fault ? found.subject : subjectOf.work(task);
  const isApprovable = stage === 'held' && Boolean(shown?.commit) && found?.subject === subjectOf.work(task);
  const target = toRevert(task);
  return (
    <>
      {(stage || shown?.commit) && (
        <h3>Change {shown?.commit && <code class="quiet">{shown.commit.slice(0, 12)}</code>}</h3>
      )}
      <FaultText fault={fault} />
      {!shown && !fault && stage && <p class="empty">Reading the diff…</p>}
      {shown?.notices.map((notice) => (
        <p key={notice} class="warn">
          Note: <Prose text={notice} />.
        </p>
      ))}
      {shown && (stage || shown.commit) && <Diff key={shown.commit} files={shown.files} />}
      {isStale ? (
        <div class="choices aside" role="alert">
          <span class="warn">{id} has moved on since this diff was read.</span>
          <button type="button" onClick={() => ask(asked + 1)}>
            Show it as it is now
          </button>
        </div>
      ) : (
        (found || fault) && (
          <Choices
            first={first}
            approve={isApprovable && approve(`${id}@${shown?.commit}`, subject, true)}
            others={{
              'Send back': isQueued(stage) && sendBack({ id, subject, agentId: assignee }),
              Retry: outOfAttempts.includes(id) && retry(task, isSupervised),
              Revert: target !== undefined && revert(target, subject),
            }}
          />
        )
      )}
    </>
  );
}
