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
import type { Uninstalled } from './uninstall.js';

const LABEL_WIDTH = 'unguarded'.length;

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

export function planText(plan: SetupPlan): string {
  const { agents, config } = plan;
  const width = Math.max(...agents.map(({ id }) => id.length));
  const team = agents.map(({ id, role, domains }) => {
    const named = role === 'dev' || role === id ? '' : ` (${role})`;
    return `  ${id.padEnd(width)}  ${domains.join(', ') || 'no files of its own'}${named}`;
  });
  const rows: [string, string[]][] = [
    ['Team', [plan.teamFrom, ...team]],
    ['Base', plan.base ? [plan.base] : []],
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
  return [
    ...(committed.length > 0 ? [`Committed ${safe(committed.join(', '))}.`] : []),
    ...(uncommitted.length > 0 ? [`Wrote ${safe(uncommitted.join(', '))}.`] : []),
    ...(written.length + committed.length === 0 ? ["The project's files need no change."] : []),
    ...(adminToken ? [`Admin token, for scripts and the board, shown only now: ${kleur.bold(adminToken)}`] : []),
    diagnosisText(done.doctor, shell),
    ...steps,
    ...(clients.length > 0 ? [] : [`\nFirst connect a client, such as:\n  ${shell.program} setup --client claude`]),
    '\nNext, in a terminal for each agent:',
    `  ${shell.program} run ${first?.id} --worktree -- ${clientProgram(clients.length > 0 ? clients : ['claude']) ?? '<its command>'}`,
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
