// The report, with what has not landed first.
import { useState } from 'preact/hooks';
import { costFacts, counted, duration } from '../../../../base/text.js';
import type { Report, TaskReport } from '../../../../work/report-rules.js';
import { useBoard, useLookup } from '../context.js';
import { Dialog, Opens } from '../parts/dialog.js';
import { Rows, usePaging } from '../parts/section.js';
import { Badge, Facts, FaultText, Prose } from '../parts/text.js';
import { TaskDialog } from './task.js';

const SPANS = { '': 'Since work last began', '24h': 'The last 24 hours', '7d': 'The last 7 days' };

function Line({ task }: { task: TaskReport }) {
  const { id, title, stage, commit, cause, attempts } = task;
  return (
    <Opens look="row" dialog={<TaskDialog id={id} />}>
      <span>
        <span class="quiet">{id}</span> {title}{' '}
        <Badge tone={cause ? 'warn' : 'good'}>{stage?.replace('-', ' ') ?? 'not begun'}</Badge>
      </span>
      {cause && (
        <span>
          <Prose text={cause.replace(`nobody is moving ${id} (${title}): `, '')} />
        </span>
      )}
      <Facts
        of={[
          !cause && commit && `in ${commit.slice(0, 12)}`,
          attempts > 0 && counted(attempts, 'attempt'),
          ...costFacts(task),
        ]}
      />
    </Opens>
  );
}

function Lines({ report }: { report: Report }) {
  const { tasks, stopped, seconds, attempts } = report;
  const paging = usePaging(50);
  const landed = tasks.filter(({ cause }) => !cause);
  return (
    <>
      {stopped && (
        <p class="bad">
          <Prose text={stopped.text} />
        </p>
      )}
      <p>
        <strong>
          {landed.length} of {counted(tasks.length, 'task')} landed
        </strong>{' '}
        <Facts of={[seconds > 0 && duration(seconds * 1000), counted(attempts, 'attempt'), ...costFacts(report)]} />
      </p>
      <Rows items={[...tasks.filter(({ cause }) => cause), ...landed]} paging={paging} keyOf={({ id }) => id}>
        {(task) => <Line task={task} />}
      </Rows>
    </>
  );
}

export function ReportDialog() {
  const { revisions, needsYou, runs, work } = useBoard().view;
  const [since, setSince] = useState('');
  const signs = [revisions.tasks, ...[needsYou, runs].flat().map(({ id }) => id), work.map((card) => card.pullRequest)];
  const { found, fault } = useLookup('report', { since: since || undefined }, JSON.stringify(signs));
  return (
    <Dialog title="Report">
      <select aria-label="Time covered" value={since} onChange={({ currentTarget }) => setSince(currentTarget.value)}>
        {Object.entries(SPANS).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
      <FaultText fault={fault} />
      {found && <Lines report={found} />}
    </Dialog>
  );
}
