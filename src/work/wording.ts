// The report, for a terminal.
import kleur from 'kleur';
import { costFacts, counted, duration, safe } from '../base/text.js';
import type { Report, TaskReport } from './report-rules.js';

export function hasLanded({ cause }: TaskReport): boolean {
  return cause === undefined;
}

/** The person's list names the task in each item. A line of the report has named it already. */
function withoutName(cause: string, name: string): string {
  return cause
    .replace(`nobody is moving ${name}: `, '')
    .replace(`the task ${name}`, 'the task')
    .replace(`${name} on `, 'its work on ');
}

/** A stop that holds up many tasks is spelled out once, above them. */
function taskLines(task: TaskReport, { stopped }: Report, withCommands: boolean): string[] {
  const { id, title, commit, cause, command, log, savedOn } = task;
  const saved = savedOn ? `; what its agent left unfinished is on ${savedOn.join(' and ')}` : '';
  if (cause === undefined)
    return [
      `${kleur.green(safe(id))} ${safe(`${title}: landed${commit ? ` in ${commit.slice(0, 12)}` : ''}${saved}`)}`,
    ];
  const isStopped = cause === stopped?.text;
  const why = isStopped ? 'not done, since `work` stopped' : withoutName(cause, `${id} (${title})`);
  return [
    `${kleur.red(safe(id))} ${safe(`${title}: ${why}${saved}`)}`,
    ...(log ? [kleur.dim(`  log: ${safe(log)}`)] : []),
    ...(command && withCommands && !isStopped ? [`  ${kleur.cyan(safe(command))}`] : []),
  ];
}

/** Only a person is shown the commands, as in `status`. */
export function reportText(report: Report, withCommands: boolean): string {
  const { tasks, stopped, seconds, attempts } = report;
  if (tasks.length === 0 && !stopped) return 'No task is unfinished, or was finished lately.';
  const totals = [
    `${tasks.filter(hasLanded).length} of ${counted(tasks.length, 'task')} landed`,
    seconds > 0 && duration(seconds * 1000),
    counted(attempts, 'attempt'),
    ...costFacts(report),
  ];
  return [
    ...(stopped ? [kleur.red(safe(stopped.text))] : []),
    ...(stopped && withCommands ? [`  ${kleur.cyan(safe(stopped.command))}`] : []),
    ...tasks.flatMap((task) => taskLines(task, report, withCommands)),
    kleur.bold(totals.filter(Boolean).join(', ')),
  ].join('\n');
}
