// Messages, tasks and shared context for a terminal. What agents wrote is escaped, and indented under our own lines.

import kleur from 'kleur';
import { safeBlock, table } from '../base/terminal.js';
import { ago, clipped, counted, safe } from '../base/text.js';
import type { Policy } from '../policy/policy-rules.js';
import type { TaskEvent } from '../records/history.js';
import type { Message } from '../records/messages.js';
import type { ListedEntry } from './context.js';
import type { Imported } from './import-rules.js';
import type { ListedTask } from './tasks.js';

const CELL_CHARACTERS = 60;

export function messageText(message: Message, now: number): string {
  const { id, senderId, to, type, priority, replyTo, threadId, sentAt, content } = message;
  const marks = [
    priority !== 'normal' && priority,
    type !== 'text' && type,
    replyTo && `reply to ${replyTo}`,
    replyTo && replyTo !== threadId && `thread ${threadId}`,
  ].filter(Boolean);
  const heading = kleur.bold(safe(`${senderId} to ${to}${marks.length > 0 ? ` (${marks.join(', ')})` : ''}`));
  return `${heading}  ${kleur.dim(safe(`${ago(sentAt, now)}  ${id}`))}\n${safeBlock(content)}`;
}

export function taskTable(tasks: ListedTask[]): string {
  return table(
    ['ID', 'STATUS', 'ASSIGNEE', 'WAITS ON', 'TITLE'],
    tasks.map(({ id, status, stage, assignee = '-', waitsOn, title }) => [
      id,
      stage ? `${status}, ${stage}` : status,
      assignee,
      waitsOn.join(',') || '-',
      title,
    ]),
  );
}

export function importText({ tasks, known }: Imported): string {
  const rest = known.length > 0 ? ` ${counted(known.length, 'item')} had a task already.` : '';
  if (tasks.length === 0) return `Nothing is new.${rest}`;
  const rows = tasks.map(({ id, dependencies, paths = [], title }) => [
    id,
    dependencies.join(',') || '-',
    paths.join(', ') || '-',
    title,
  ]);
  return `${table(['ID', 'AFTER', 'PATHS', 'TITLE'], rows)}\nAdded ${counted(tasks.length, 'task')}.${rest}`;
}

export function eventText({ event, branch, commit, reason, summary }: TaskEvent): string {
  const id = commit?.slice(0, 12);
  const details: Partial<Record<TaskEvent['event'], string>> = {
    started: id ? `${branch}, from ${id}` : branch,
    attempted: summary,
    'handed-off': `${branch} at ${id}`,
    returned: summary && `it ${summary} [${reason}]`,
    held: summary && `it ${summary}`,
    flaked: summary && `${summary}, and then passed`,
    landed: id && `in ${id}`,
    rewritten: `now in ${id}`,
    reverted: summary,
  };
  return details[event] ?? (id ? `at ${id}` : '');
}

function eventRow(one: TaskEvent): string[] {
  return [one.at.replace(/\.\d+Z$/, 'Z'), one.event, one.by ?? '-', eventText(one)];
}

export function taskText(task: ListedTask): string {
  const { id, title, status, assignee, dependencies, waitsOn, createdBy, description, branch, stage, note } = task;
  const needs = dependencies.map((each) => (waitsOn.includes(each) ? each : `${each} (finished)`));
  const landed = task.landedCommit ? ` in ${task.landedCommit}` : '';
  return [
    kleur.bold(safe(`${id} ${title}`)),
    safe(`${status}, ${assignee ? `assigned to ${assignee}` : 'free'}, created by ${createdBy}`),
    ...(branch ? [safe(`on the branch ${branch}${stage ? `, ${stage}` : ''}${landed}`)] : []),
    ...(needs.length > 0 ? [safe(`depends on ${needs.join(', ')}`)] : []),
    ...(task.paths ? [safe(`paths: ${task.paths.join(', ')}`)] : []),
    ...(task.issue ? [safe(`from ${task.issue.url}`)] : []),
    ...(description ? [safeBlock(description)] : []),
    ...(note ? ['note:', safeBlock(note)] : []),
    ...(task.history.length > 0 ? [table(['WHEN', 'EVENT', 'BY', 'WHAT'], task.history.map(eventRow))] : []),
  ].join('\n');
}

export function contextTable(entries: ListedEntry[]): string {
  return table(
    ['SECTION', 'KEY', 'VERSION', 'AUTHOR', 'VALUE'],
    entries.map(({ section, key, version, author, value }) => [
      section,
      key,
      `${version}`,
      author,
      clipped(value, CELL_CHARACTERS),
    ]),
  );
}

export function entryText({ section, key, version, author, updatedAt, value }: ListedEntry): string {
  return `${kleur.bold(safe(`${section} ${key}`))}  ${kleur.dim(safe(`version ${version}, by ${author}, ${ago(updatedAt, Date.now())}`))}\n${safeBlock(value)}`;
}

/** Fills in each `{claims.maxMinutes}` and the like, for help that must show the values in force. */
export function withClaimValues(text: string, { claims }: Policy): string {
  return text.replace(/\{claims\.(\w+)\}/g, (_, key: keyof Policy['claims']) => String(claims[key]));
}
