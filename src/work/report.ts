// `report`: reads the facts that the report is made from.
import { badValue } from '../base/failure.js';
import { quoted, timestamp } from '../base/text.js';
import { readQueue } from '../delivery/waiting.js';
import { listNeeds } from '../person/needs.js';
import { strandedFacts } from '../person/stranded.js';
import { latestSupervisor } from '../records/runs.js';
import { readHandoffs } from '../tasks/handoffs.js';
import { readTasks } from '../tasks/stored.js';
import { isLiveRun } from '../team/liveness-rules.js';
import type { Workspace } from '../team/workspace.js';
import { isElsewhere } from './other-clones.js';
import { parseSince, type Report, reportOf } from './report-rules.js';

/** By default it covers the time since the last `work` began. */
export async function readReport(workspace: Workspace, typed?: string, forPerson?: boolean): Promise<Report> {
  const { agentRuns, supervisors, records, now, shell } = await strandedFacts(workspace);
  const given = typed === undefined ? undefined : parseSince(typed, now);
  if (typed !== undefined && !(given !== undefined && given >= 0))
    throw badValue('since', `${quoted(typed)} is no time`, 'write it as `12h`, `2d` or `2030-01-02 18:00`');
  const since = given === undefined ? latestSupervisor(supervisors)?.startedAt : timestamp(given);
  const { tasks } = await readTasks(workspace.store, since ? 'all' : []);
  const runs = agentRuns.filter((run) => isLiveRun(run, records, now));
  const needs = await listNeeds(workspace, forPerson);
  const handoffs = await readHandoffs(workspace);
  const queue = await readQueue(workspace, handoffs);
  const waits = new Map(queue.map(({ handoff, waits }) => [handoff.taskId, waits]));
  const facts = { tasks, runs, supervisors, needs, handoffs, waits, since, now, shell };
  return reportOf({ ...facts, isElsewhere: (task) => isElsewhere(workspace, task) });
}
