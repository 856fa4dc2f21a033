// What `setup`, `doctor`, `remove-agent`, `uninstall` and the demo print.
import kleur from 'kleur';
import { type CallerShell, shellWord } from '../base/refusal.js';
import { safeBlock, withProgram } from '../base/terminal.js';
import { counted, safe } from '../base/text.js';
import { clientNamed } from '../policy/clients/index.js';
import { setupCommands } from '../policy/land-settings.js';
import type { SetUp } from './accept.js';
import type { DemoEvent } from './demo/stage.js';
import type { Diagnosis } from './doctor/index.js';
import type { SetupPlan } from './plan.js';
import { clientProgram } from './proposal-rules.js';
import type { Removed } from './remove-agent.js';
import { unionLine } from './sharing-rules.js';
import type { Uninstalled } from './uninstall.js';

const LABEL_WIDTH = 'unguarded'.length;
const PLAN_WIDTH = 88;

function line(label: string, colour: (text: string) => string, text: string): string {
  return `${colour(label.padEnd(LABEL_WIDTH))}  ${text}`;
}

export function diagnosisText({ worktrees, findings, fixed }: Diagnosis, shell: CallerShell): string {
  const words = (text: string): string => safe(withProgram(text, shell));
  const errors = findings.filter(({ level }) => level === 'error').length;
  return [
    ...fixed.map((done) => line('fixed', kleur.green, words(done))),
    ...worktrees.map(({ root, guarded }) =>
      guarded ? line('guarded', kleur.green, safe(root)) : line('unguarded', kleur.red, safe(root)),
    ),
    ...findings.flatMap(({ level, area, problem, help }) => [
      line(level, level === 'error' ? kleur.red : kleur.yellow, `${area}: ${words(problem)}`),
      ...(help ? [line('', kleur.dim, `  ${words(help)}`)] : []),
    ]),
    findings.length === 0
      ? 'No problem found.'
      : `${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}.`,
  ].join('\n');
}

const typed = (command: string[]): string => command.map(shellWord).join(' ');

/** Breaks a list of paths into lines that fit beside the plan's labels. */
function wrapped(paths: string[], width: number): string[] {
  const lines: string[] = [];
  for (const path of paths) {
    const last = lines.pop();
    if (last === undefined) lines.push(path);
    else lines.push(...(last.length + path.length + 3 > width ? [`${last},`, path] : [`${last}, ${path}`]));
  }
  return lines;
}

function fitText({ changes, withoutClaim }: SetupPlan['fit']): string {
  if (changes === 0) return 'there is no history to try the team on';
  const share = Math.floor((100 * withoutClaim) / changes);
  return `${share}% of the last ${counted(changes, 'change')} would have needed no claim`;
}

export function planText(plan: SetupPlan): string {
  const { agents, config } = plan;
  const width = Math.max(...agents.map(({ id }) => id.length));
  const team = agents.flatMap(({ id, role, domains }) => {
    const named = role === 'dev' || role === id ? '' : ` (${role})`;
    const lines = domains.length > 0 ? wrapped(domains, PLAN_WIDTH - width - 4) : ['no files of its own'];
    return lines.map(
      (text, at) => `  ${(at === 0 ? id : '').padEnd(width)}  ${text}${at === lines.length - 1 ? named : ''}`,
    );
  });
  const rows: [string, string[]][] = [
    ['Team', [plan.teamFrom, ...team]],
    ['Open', wrapped(plan.open, PLAN_WIDTH)],
    ['Fit', [fitText(plan.fit)]],
    ['Changelog', plan.union.map((name) => `${unionLine(name)}, in .gitattributes`)],
    ['Base', plan.base ? [`${plan.base}${plan.via === 'push' ? '' : ', through pull requests'}`] : []],
    ['Clients', [plan.clients.map((id) => clientNamed(id).title).join(', ')]],
    ['Reviewers', [plan.reviewers.join(', ')]],
    ['Checks', plan.checks.map(({ command }) => typed(command))],
    [
      'Worktrees',
      [...setupCommands({ setup: plan.install ?? undefined }).map(typed), ...plan.copy.map((file) => `copy ${file}`)],
    ],
    ['Lockfiles', plan.regenerate.map(({ paths, command }) => `${paths.join(', ')}: ${typed(command)}`)],
    ['Config', [`${config.file}${config.adds.length > 0 ? '' : ', which stays as it is'}`]],
  ];
  return rows
    .flatMap(([label, lines]) => {
      const [first = 'none', ...rest] = lines.filter(Boolean).map(safe);
      return [`${kleur.bold(label.padEnd(10))} ${first}`, ...rest.map((line) => ' '.repeat(11) + line)];
    })
    .join('\n');
}

export function setUpText(done: SetUp, shell: CallerShell): string {
  const { written, committed, adminToken, agents, clients } = done;
  const first = agents.find(({ role }) => role === 'dev') ?? agents[0];
  const steps = (written.length > 0 || adminToken ? clients.map((id) => clientNamed(id)) : []).flatMap(
    ({ title, steps }) => [`\nIn ${title}:`, ...steps.map((step) => `  ${withProgram(step, shell)}`)],
  );
  const uncommitted = written.filter((file) => !committed.includes(file));
  const program = clientProgram(clients.length > 0 ? clients : ['claude']) ?? '<its command>';
  return [
    ...(committed.length > 0 ? [`Committed ${safe(committed.join(', '))}.`] : []),
    ...(uncommitted.length > 0 ? [`Wrote ${safe(uncommitted.join(', '))}.`] : []),
    ...(written.length + committed.length === 0 ? ["The project's files need no change."] : []),
    ...(adminToken ? [`Admin token, for scripts and the board, shown only now: ${kleur.bold(adminToken)}`] : []),
    diagnosisText(done.doctor, shell),
    ...steps,
    ...(clients.length > 0 ? [] : [`\nFirst connect a client, such as:\n  ${shell.program} setup --client claude`]),
    ...(done.checks.length > 0
      ? [`\nTo rehearse the checks, which lands nothing:\n  ${shell.program} land --dry-run`]
      : []),
    '\nNext, write a backlog as a Markdown list, and have it worked:',
    `  ${shell.program} task import backlog.md`,
    `  ${shell.program} work -- ${program}`,
    'Or start each agent yourself, in a terminal of its own:',
    `  ${shell.program} run ${first?.id} --worktree -- ${program}`,
  ].join('\n');
}

export function removedText({ id, released, freed, halts, worktrees }: Removed): string {
  return [
    `Removed \`${id}\`, and released ${counted(released.length, 'claim')}.`,
    ...(freed.length > 0 ? [`Free for others now: ${freed.join(', ')}.`] : []),
    ...(halts.length > 0 ? [`Ended the halted review of ${safe(halts.join(', '))}.`] : []),
    ...worktrees.map(({ path, kept }) =>
      safe(kept ? `${path} is unbound, and stays: ${kept}.` : `Removed the worktree ${path}.`),
    ),
  ].join('\n');
}

export function uninstalledText({ hooks, worktrees, store, unlanded }: Uninstalled): string {
  const changed = worktrees.filter(({ changes, unbound }) => changes.length > 0 || unbound);
  return [
    hooks.removed ? 'The git hooks are removed.' : 'The git hooks were not installed.',
    ...(hooks.restored.length > 0 ? [`Put back: ${hooks.restored.join(', ')}.`] : []),
    ...changed.flatMap(({ path, changes, unbound }) => [
      `In ${safe(path)}:`,
      ...(unbound ? [`  unbound \`${safe(unbound)}\``] : []),
      ...changes.map(({ change, file }) => `  ${change} ${file}`),
    ]),
    ...(changed.some(({ changes }) => changes.length > 0)
      ? ['Nothing is committed. To take it out for everyone, commit those changes.']
      : []),
    `The config stays, and so does the store, at ${safe(store)}.`,
    unlanded.length > 0 ? 'Work that may not have landed stays where it is:' : 'There is no unlanded work.',
    ...unlanded.map(({ branch, path, what }) => safe(`  ${[branch, path].filter(Boolean).join(' in ')}: ${what}`)),
  ].join('\n');
}

export function demoText(event: DemoEvent): string {
  if (event.kind === 'scene') return `\n${kleur.bold(event.title)}`;
  const { who, command, exitCode, output } = event;
  const prompt = `  ${kleur.cyan(`${who}$`)} ${command}`;
  return output ? `${prompt}\n${(exitCode === 0 ? kleur.dim : kleur.red)(safeBlock(output, '    '))}` : prompt;
}
