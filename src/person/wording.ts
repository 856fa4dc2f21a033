// `status`, and the tables of agents, claims and the log, in words.

import { basename } from 'node:path';
import kleur from 'kleur';
import { table } from '../base/terminal.js';
import { ago, counted, duration, lastSeenText, safe } from '../base/text.js';
import { worktreeFacts } from '../branches/wording.js';
import { flakeText } from '../delivery/search-rules.js';
import type { Agent } from '../policy/policy-rules.js';
import type { Claim } from '../records/claims.js';
import type { AuditEntry } from '../records/team.js';
import { findingLines } from '../review/report-rules.js';
import type { AgentStatus } from '../team/agents.js';
import { isPersonInCharge } from '../team/identity-rules.js';
import type { CallContext } from '../team/workspace.js';
import type { Overview, RunOverview } from './overview.js';
import { settledText } from './settled-rules.js';
import { agentsByTrouble, troubleOf, worktreesByTrouble } from './trouble-rules.js';

const FINDINGS_OF_A_HALT = 10;
const SUBJECTS_SHOWN = 3;
const REFUSALS_SHOWN = 5;
const RESULTS_SHOWN = 5;

type Reader = Pick<CallContext, 'shell' | 'evidence'>;

interface StatusSection {
  title: string;
  header?: string;
  /** Already escaped. */
  rows: string[];
}

/** Only a person is shown the commands: to an agent they would read as a way around the guard. */
function needLines({ needsYou, halts, now }: Overview, forPerson: boolean): string[] {
  return needsYou.flatMap(({ kind, text, command, since, agentId, branch }) => {
    const halt = kind === 'halt' ? halts.find((one) => one.agentId === agentId && one.branch === branch) : undefined;
    // The item's own text names the first finding.
    const findings = findingLines(halt?.findings.slice(1) ?? [], FINDINGS_OF_A_HALT - 1);
    return [
      `${safe(text)}  ${kleur.dim(`(${ago(since, Date.parse(now))})`)}`,
      ...findings.map((line) => `  ${safe(line)}`),
      ...(forPerson ? [`  ${kleur.cyan(safe(command))}`] : []),
    ];
  });
}

export function agentText({ id, role, domains }: Agent): string {
  return safe(`\`${id}\` (role ${role}; ${domains.length > 0 ? `domains ${domains.join(', ')}` : 'no domain'})`);
}

export function agentsTable(agents: AgentStatus[], now: number): string {
  return table(
    ['AGENT', 'ROLE', 'HEALTH', 'DOMAINS'],
    agents.map(({ id, role, domains, lastSeen, active }) => [
      id,
      role,
      `${active ? 'active' : 'inactive'}, ${lastSeenText(lastSeen ?? undefined, now)}`,
      domains.join(', '),
    ]),
  );
}

export function claimsTable(claims: Claim[], now: number): string {
  return table(
    ['PATH', 'AGENT', 'LEFT', 'REASON'],
    claims.map(({ path, agentId, expiresAt, reason }) => [
      path,
      agentId,
      duration(Date.parse(expiresAt) - now),
      reason,
    ]),
  );
}

export function workersTable(runs: RunOverview[], now: number): string {
  return table(
    ['AGENT', 'TASK', 'ATTEMPT', 'FOR', 'DOING'],
    runs.map(({ agentId, taskId = '', number, startedAt, doing = 'starting' }) => [
      agentId,
      taskId,
      `${number}`,
      duration(now - Date.parse(startedAt)),
      doing,
    ]),
  );
}

function auditDetail({ violations, subjects = [] }: Partial<AuditEntry>, most: number): string {
  const items = violations?.map(({ rule, path }) => `${path ? `${path} ` : ''}[${rule}]`) ?? subjects;
  return items.slice(0, most).join(', ') + (items.length > most ? ', …' : '');
}

export function auditTable(entries: AuditEntry[]): string {
  return table(
    ['TIME', 'WHO', 'DOOR', 'ACTION', 'OUTCOME', 'DETAIL'],
    entries.map((entry) => [
      entry.at.replace(/\.\d+/, ''),
      entry.actor,
      entry.door,
      entry.action,
      entry.outcome,
      auditDetail(entry, SUBJECTS_SHOWN),
    ]),
  );
}

function tableSection(title: string, text: string): StatusSection {
  const [header, ...rows] = text.split('\n');
  return { title, header, rows };
}

function statusHeadline({ agents, claims, tasks, halts, needsYou }: Overview): string {
  const active = agents.filter((agent) => agent.active).length;
  const counts = [counted(claims.length, 'claim'), counted(tasks.length, 'unfinished task')];
  const line = kleur.bold(`${active} of ${counted(agents.length, 'agent')} active, ${counts.join(', ')}`);
  const alarms = [
    halts.length > 0 && counted(halts.length, 'halted review'),
    needsYou.length > 0 && `${needsYou.length} waiting for a person`,
  ];
  return [line, ...alarms.flatMap((alarm) => (alarm ? kleur.red().bold(alarm) : []))].join(', ');
}

/** What needs a person comes first. Sections with nothing in them are left out. */
function statusSections(overview: Overview, { shell, evidence }: Reader): StatusSection[] {
  const { agents, claims, tasks, allowances, landing, refusals, worktrees, base } = overview;
  const now = Date.parse(overview.now);
  const titles = new Map(tasks.map(({ id, title }) => [id, `${id} ${title}`]));
  const agentRows = agentsByTrouble(agents, overview).map(({ id, role, active, lastSeen, unread, taskId }) => [
    id,
    role,
    `${troubleOf(id, overview) ?? (active ? 'active' : 'inactive')}, ${lastSeenText(lastSeen ?? undefined, now)}`,
    unread > 0 ? `${unread} unread` : '',
    titles.get(taskId ?? '') ?? '',
  ]);
  const taskRows = tasks.map(({ id, status, stage, assignee = '(free)', title, waitingFor }) => [
    id,
    status + (stage ? `, ${stage}` : '') + (waitingFor.length > 0 ? `, after ${waitingFor.join(' ')}` : ''),
    assignee,
    title,
  ]);
  const worktreeRows = worktreesByTrouble(worktrees).map((one) => [
    one.branch ?? '',
    one.agentId ?? '',
    basename(one.path),
    worktreeFacts(one),
  ]);
  const handoffRows = landing.queue.map((one) => [
    one.branch,
    one.agentId ?? '(person)',
    ago(one.createdAt, now),
    one.waits ? `${one.title} (waits: ${one.waits})` : one.title,
  ]);
  const checkRows = landing.checking.map(({ step, branches, since }) =>
    safe(`${step} on ${branches.join(', ') || 'the base'}, since ${ago(since, now)}`),
  );
  const resultRows = landing.results
    .filter(({ stage }, at) => at < RESULTS_SHOWN || stage === 'returned')
    .map(({ branch, agentId = '(person)', at, stage, summary }) => [
      branch,
      agentId,
      ago(at, now),
      summary ? `${stage}: it ${summary}` : stage,
    ]);
  const refusalRows = refusals
    .slice(0, REFUSALS_SHOWN)
    .map(({ at, actor, action, violations, settled }) => [
      ago(at, now),
      actor,
      action,
      auditDetail({ violations }, 1) + (settled ? ` (${settledText(settled)})` : ''),
    ]);
  const allowanceRows = allowances.map((one) => [one.path, one.agentId, duration(Date.parse(one.expiresAt) - now)]);
  const inCharge = isPersonInCharge(evidence);
  const noAgents = `No agents yet. Make one: ${shell.program} create-agent backend --domain src/api`;
  return [
    { title: inCharge ? 'Needs you' : 'Waiting for a person', rows: needLines(overview, inCharge) },
    tableSection('Allowed for now', table(['PATH', 'AGENT', 'LEFT'], allowanceRows)),
    agents.length > 0
      ? tableSection('Agents', table(['AGENT', 'ROLE', 'HEALTH', 'MAIL', 'TASK'], agentRows))
      : { title: 'Agents', rows: [safe(noAgents)] },
    tableSection('At work', workersTable(overview.runs, now)),
    tableSection(
      `Worktrees${base ? `, against ${safe(base)}` : ''}`,
      table(['BRANCH', 'AGENT', 'FOLDER', 'STATE'], worktreeRows),
    ),
    tableSection('Claims', claimsTable(claims, now)),
    tableSection('Tasks', table(['TASK', 'STATUS', 'AGENT', 'TITLE'], taskRows)),
    tableSection('Waiting to be shipped', table(['BRANCH', 'FROM', 'HANDED OFF', 'TITLE'], handoffRows)),
    { title: 'Being checked', rows: checkRows },
    { title: 'Flaky checks', rows: landing.flakes.map(({ summary, times }) => safe(flakeText(summary, times))) },
    tableSection('Landed and returned', table(['BRANCH', 'FROM', 'WHEN', 'RESULT'], resultRows)),
    tableSection('Latest refusals', table(['WHEN', 'WHO', 'ACTION', 'DETAIL'], refusalRows)),
  ].filter(({ rows }) => rows.length > 0);
}

/** To fit `height` lines, blank lines and table headers go first. Then the longest sections give up rows, and say so. */
export function statusText(overview: Overview, reader: Reader, height = Infinity): string {
  const sections = statusSections(overview, reader);
  const headline = statusHeadline(overview);
  const roomy = sections.flatMap(({ title, header, rows }) => ['', kleur.bold(title), header ?? [], rows].flat());
  if (roomy.length < height) return [headline, ...roomy].join('\n');

  const heightAt = (most: number): number =>
    sections.reduce((sum, { rows }) => sum + 1 + Math.min(most, rows.length), 1);
  let most = height;
  while (most > 1 && heightAt(most) > height) most--;
  const tight = sections.flatMap(({ title, rows }) => [
    kleur.bold(title) + (rows.length > most ? kleur.dim(` (${rows.length - most} more not shown)`) : ''),
    ...rows.slice(0, most).map((row) => `  ${row}`),
  ]);
  return [headline, ...tight].join('\n');
}
