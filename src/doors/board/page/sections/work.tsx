// The work, by stage. The handed-off stage is the queue.

import { flakeText } from '../../../../delivery/search-rules.js';
import type { WorkCard } from '../../../../person/board/card-rules.js';
import { useBoard, useChosen } from '../context.js';
import { AddTask } from '../dialogs/add-task.js';
import { ReportDialog } from '../dialogs/report.js';
import { Withdraw } from '../dialogs/settle.js';
import { FinishedTasks, TaskDialog } from '../dialogs/task.js';
import { Opens } from '../parts/dialog.js';
import { Nothing, Rows, Section, usePaging } from '../parts/section.js';
import { Ago, Badge, Command, Facts, Prose, PullRequest, Who } from '../parts/text.js';

const STAGES: Record<WorkCard['stage'], string> = {
  'to-do': 'To do',
  working: 'Working',
  'handed-off': 'In the queue',
  held: 'Held',
  returned: 'Returned',
  shipped: 'Shipped',
  landed: 'Landed',
};

function Card({ card }: { card: WorkCard }) {
  const {
    title,
    taskId,
    agentId,
    branch,
    since,
    isBlocked,
    waitingFor = [],
    handoff,
    place,
    waits,
    returned,
    pullRequest,
  } = card;
  const isChecked = useBoard().view.landing.checking.some(
    ({ branches }) => place && branch && branches.includes(branch),
  );
  return (
    <>
      {taskId ? (
        <Opens look="row" dialog={<TaskDialog id={taskId} />}>
          <span>
            <span class="quiet">{taskId}</span> {title}
          </span>
        </Opens>
      ) : (
        <p>{title}</p>
      )}
      {branch && <code class="quiet">{branch}</code>}
      <span class="line">
        <span>
          {agentId && <Who id={agentId} />} {isBlocked && <Badge tone="warn">blocked</Badge>}
          {isChecked && <Badge tone="good">being checked</Badge>}{' '}
          <Facts
            of={[
              !agentId && card.stage === 'to-do' && 'free',
              waitingFor.length > 0 && `after ${waitingFor.join(', ')}`,
              place !== undefined && `no. ${place}`,
            ]}
          />
        </span>
        <Ago time={since} />
      </span>
      {waits && (
        <p class="warn">
          Waits: <Prose text={waits} />
        </p>
      )}
      {returned && (
        <p class="warn">
          {returned.times > 1 && `Returned ${returned.times} times. `}It <Prose text={returned.summary} />
        </p>
      )}
      {pullRequest && <PullRequest {...pullRequest} />}
      {handoff && (
        <Opens label={`Withdraw ${handoff.name}`} dialog={<Withdraw handoff={handoff} />}>
          Withdraw
        </Opens>
      )}
    </>
  );
}

function Stage({ stage, name, cards }: { stage: string; name: string; cards: WorkCard[] }) {
  const paging = usePaging(stage === 'landed' ? 2 : 4);
  return (
    <div class="stage" data-stage={stage} data-empty={cards.length === 0}>
      <h3>
        {name} <span class="count">{cards.length}</span>
      </h3>
      <Rows kind="work-cards" items={cards} paging={paging} keyOf={({ key }) => key}>
        {(card) => <Card card={card} />}
      </Rows>
    </div>
  );
}

function Landing() {
  const { checking, stopped, flakes } = useBoard().view.landing;
  return (
    <>
      {stopped && (
        <p class="landing bad">
          The queue has stopped: <Prose text={stopped.summary} />
        </p>
      )}
      {flakes.map(({ summary, times }) => (
        <p key={summary} class="landing">
          Flaky: <Prose text={flakeText(summary, times)} />
        </p>
      ))}
      {checking.map(({ by, step, branches, since }) => (
        <p key={`${by} ${since}`} class="landing">
          <Who id={by} />: {step}, on <code>{branches.join(', ') || 'the base'}</code>. Started <Ago time={since} />
        </p>
      ))}
    </>
  );
}

export function Stages() {
  const { work, totals } = useBoard().view;
  const isShown = useChosen();
  const cards = work.filter(({ agentId }) => isShown(agentId));
  const buttons = (
    <>
      <Opens dialog={<ReportDialog />}>Report</Opens>
      <Opens dialog={<AddTask />}>Add a task</Opens>
    </>
  );
  const finished = (['done', 'cancelled'] as const)
    .filter((status) => totals[status] > 0)
    .map((status) => (
      <Opens key={status} look="link" dialog={<FinishedTasks status={status} />}>
        {totals[status].toLocaleString('en')} {status}
      </Opens>
    ));
  return (
    <Section id="stages" title="Work" note={finished} buttons={buttons}>
      <Landing />
      {cards.length === 0 ? (
        <Nothing what="No work under way">
          Add a task, or a whole list: <Command words="task import backlog.md" />
        </Nothing>
      ) : (
        <div class="stages">
          {Object.entries(STAGES).map(([stage, name]) => (
            <Stage key={stage} stage={stage} name={name} cards={cards.filter((card) => card.stage === stage)} />
          ))}
        </div>
      )}
    </Section>
  );
}
