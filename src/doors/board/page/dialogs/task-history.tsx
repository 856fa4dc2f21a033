// What has happened to a task: its attempts with their cost, its events, and the end of each log.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { costFacts, duration } from '../../../../base/text.js';
import type { TaskDetail } from '../../../../person/board/task-detail.js';
import { isQueued } from '../../../../records/history.js';
import { type AgentRun, totalOf } from '../../../../records/runs.js';
import { useBoard, useLookup } from '../context.js';
import type { Choice } from '../parts/choices.js';
import { Dialog, Opens } from '../parts/dialog.js';
import { Rows, usePaging } from '../parts/section.js';
import { Ago, Badge, Facts, FaultText, Prose, Who } from '../parts/text.js';

const REREAD_MS = 4000;
/** A reader who is within this many pixels of a log's end follows it as it grows. */
const NEAR_THE_END = 60;

/** Each part of a task's dialog gets all that is known of the task, and may show nothing. */
export type PartProps = TaskDetail & { first?: Choice };

interface LogProps {
  id: string;
  of: string;
  what: string;
}

function Log({ id, of, what }: LogProps) {
  const { runs, now } = useBoard().view;
  const isLive = runs.some((run) => run.id === of);
  const { found, fault } = useLookup('log', { id, of }, isLive ? Math.floor(Date.parse(now) / REREAD_MS) : 0);
  const element = useRef<HTMLElement>(null);
  const height = useRef(0);
  useLayoutEffect(() => {
    const dialog = element.current?.closest('dialog');
    if (!dialog) return;
    if (dialog.scrollTop + dialog.clientHeight > height.current - NEAR_THE_END) dialog.scrollTop = dialog.scrollHeight;
    height.current = dialog.scrollHeight;
  }, [found?.text]);
  return (
    <Dialog title={`${id}: the log of ${what}`} isWide>
      <FaultText fault={fault} />
      {found && (
        <>
          <p class="quiet">
            {found.isCut && 'Only its end is shown. '}Secrets are masked. All of it is in <code>{found.file}</code>
          </p>
          <code class="content output log" ref={element}>
            {found.text || 'Nothing was printed.'}
          </code>
        </>
      )}
    </Dialog>
  );
}

export function OpensLog(props: LogProps) {
  return (
    <Opens label={`Log of ${props.what}`} dialog={<Log {...props} />}>
      Log
    </Opens>
  );
}

function Attempt({ id, run }: { id: string; run: AgentRun }) {
  const { number, agentId, program, startedAt, endedAt, ending, cause, savedOn, log } = run;
  const live = useBoard().view.runs.find((one) => one.id === run.id);
  const state = ending?.replaceAll('-', ' ') ?? (live ? 'running' : 'cut off');
  const took = endedAt && duration(Date.parse(endedAt) - Date.parse(startedAt));
  return (
    <>
      <span class="line">
        <span>
          {number}. <Who id={agentId} /> <Badge tone={live || ending === 'handed-off' ? 'good' : 'warn'}>{state}</Badge>
        </span>
        <Ago time={startedAt} />
      </span>
      <div class="split">
        <div>
          <Facts of={[program, took, ...costFacts(run)]} />
          {live?.doing && <code class="content">{live.doing}</code>}
          {cause && ending !== 'handed-off' && (
            <p>
              The agent <Prose text={cause} />
            </p>
          )}
          {savedOn && (
            <p class="quiet">
              What it left uncommitted is on <code>{savedOn.join(', ')}</code>
            </p>
          )}
        </div>
        {log && <OpensLog id={id} of={log} what={`attempt ${number}`} />}
      </div>
    </>
  );
}

export function Attempts({ task, runs }: PartProps) {
  const paging = usePaging(3);
  // For work that waits to land, the diff matters more, and must be in view.
  const [isOpen, setOpen] = useState(!isQueued(task.stage));
  if (runs.length === 0) return null;
  return (
    <details class="attempts" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <strong>Attempts</strong> <span class="count">{runs.length}</span>{' '}
        <Facts of={costFacts({ tokens: totalOf(runs, 'tokens'), dollars: totalOf(runs, 'dollars') })} />
      </summary>
      <Rows items={runs.toReversed()} paging={paging} keyOf={({ id }) => id}>
        {(run) => <Attempt id={task.id} run={run} />}
      </Rows>
    </details>
  );
}

export function History({ events }: PartProps) {
  const paging = usePaging(20);
  if (events.length === 0) return null;
  const rows = events.map((event, key) => ({ ...event, key })).reverse();
  return (
    <details class="history">
      <summary>
        <strong>History</strong> <span class="count">{events.length}</span>
      </summary>
      <Rows items={rows} paging={paging} keyOf={({ key }) => key}>
        {({ at, event, by, text }) => (
          <span class="line">
            <span>
              <Badge>{event.replace('-', ' ')}</Badge> {by && <Who id={by} />} <Prose text={text} />
            </span>
            <Ago time={at} />
          </span>
        )}
      </Rows>
    </details>
  );
}
