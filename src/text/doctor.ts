import kleur from 'kleur';
import type { Diagnosis } from '../app/doctor/index.js';
import { counted } from '../core/answers/duration.js';
import type { CallerShell } from '../core/answers/remedy.js';
import { safe, withProgram } from './terminal.js';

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
