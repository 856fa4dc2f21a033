// All that waits for the person, each with the buttons that settle it. Choosing an agent hides none of it.
import type { VNode } from 'preact';
import { subjectOf } from '../../../../person/board/subject-rules.js';
import type { BoardView } from '../../../../person/board/view.js';
import type { Need, NeedKind } from '../../../../person/needs-rules.js';
import { useBoard } from '../context.js';
import { Approval } from '../dialogs/approval.js';
import { Reset, Waive } from '../dialogs/halt.js';
import { Allow, Dismiss, Release, Withdraw } from '../dialogs/settle.js';
import { TaskDialog } from '../dialogs/task.js';
import { ThreadDialog } from '../dialogs/thread.js';
import { Opens } from '../parts/dialog.js';
import { Rows, Section, usePaging } from '../parts/section.js';
import { Ago, Badge, Prose } from '../parts/text.js';

const NEED_NAMES: Record<NeedKind, string> = {
  request: 'Request',
  halt: 'Halted review',
  approval: 'Commits to approve',
  held: 'Held for you',
  'red-base': 'Red base',
  'no-verdict': 'No verdict from a check',
  'cannot-push': 'Cannot fetch or push',
  'returned-often': 'Returned again and again',
  'blocked-task': 'Blocked task',
  'dead-agent': 'Claims of a dead agent',
  'pull-request': 'Pull request',
  stranded: 'Stranded task',
  'work-stopped': 'Work stopped',
};

/** By the words on its button, the likeliest first. What must be mended outside the board has none. */
function waysToSettle(
  need: Need,
  { halts, work, outOfAttempts }: BoardView,
): Record<string, VNode | false | '' | undefined> {
  const { kind, agentId, branch, threadId, paths = [], taskId, range, isAnswered } = need;
  const subject = subjectOf.need(need);
  const card = taskId ? work.find((one) => one.taskId === taskId) : undefined;
  switch (kind) {
    case 'request': {
      const read = {
        [agentId ? 'Read and reply' : 'Read']: threadId && <ThreadDialog id={threadId} replyTo={agentId} />,
      };
      const allow = { Allow: agentId && paths.length > 0 && <Allow agentId={agentId} paths={paths} request={need} /> };
      const answers = isAnswered ? { ...allow, ...read } : { ...read, ...allow };
      return { Review: range && <Approval need={need} />, ...answers, Dismiss: <Dismiss need={need} /> };
    }
    case 'halt': {
      const findings = halts.find((one) => one.agentId === agentId && one.branch === branch)?.findings ?? [];
      return {
        Reset: agentId && <Reset agentId={agentId} subject={subject} findings={findings} />,
        Waive: findings.length > 0 && <Waive subject={subject} findings={findings} />,
      };
    }
    case 'approval':
      return { Review: <Approval need={need} />, 'Send back': <Approval need={need} first="Send back" /> };
    case 'held':
      return {
        Review: taskId && <TaskDialog id={taskId} />,
        'Send back': taskId && <TaskDialog id={taskId} first="Send back" />,
      };
    case 'stranded':
      return { Retry: taskId && outOfAttempts.includes(taskId) && <TaskDialog id={taskId} first="Retry" /> };
    case 'returned-often':
      return { Withdraw: card?.handoff && <Withdraw handoff={card.handoff} /> };
    case 'blocked-task':
      return { Unblock: taskId && card?.isBlocked && <TaskDialog id={taskId} /> };
    case 'dead-agent':
      return { Release: agentId && <Release agentId={agentId} of={need} /> };
    default:
      return {};
  }
}

export function nameOfNeed({ kind, isNote }: Need): string {
  return isNote ? 'Message' : NEED_NAMES[kind];
}

function NeedRow({ need }: { need: Need }) {
  const ways = Object.entries(waysToSettle(need, useBoard().view)).filter((way): way is [string, VNode] =>
    Boolean(way[1]),
  );
  return (
    <div class="split" data-need={need.kind}>
      <div>
        <strong class={need.isNote ? undefined : 'bad'}>{nameOfNeed(need)}</strong>{' '}
        {need.priority && <Badge tone={need.priority === 'urgent' ? 'bad' : 'warn'}>{need.priority}</Badge>}{' '}
        <Ago time={need.since} />
        <p>
          <Prose text={need.text} />
        </p>
        {ways.length === 0 && <code class="command">{need.command}</code>}
      </div>
      <div class="aside">
        {ways.map(([name, dialog], at) => (
          <Opens key={name} look={at === 0 ? 'main' : undefined} dialog={dialog}>
            {name}
          </Opens>
        ))}
        {need.taskId && !ways.some(([, { type }]) => type === TaskDialog) && (
          <Opens dialog={<TaskDialog id={need.taskId} />}>Open {need.taskId}</Opens>
        )}
      </div>
    </div>
  );
}

export function Needs() {
  const { needsYou } = useBoard().view;
  const paging = usePaging(20);
  return (
    <Section
      id="needs-you"
      title="Needs you"
      count={needsYou.length}
      note={needsYou.length === 0 && 'Nothing waits for you.'}
    >
      <Rows
        items={needsYou}
        paging={paging}
        keyOf={({ id }) => id}
        mustShow={({ kind, isNote }) => kind === 'request' && !isNote}
      >
        {(need) => <NeedRow need={need} />}
      </Rows>
    </Section>
  );
}
