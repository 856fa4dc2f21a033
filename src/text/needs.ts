import kleur from 'kleur';
import type { Overview } from '../app/status/overview.js';
import { ago } from '../core/answers/duration.js';
import { findingLines } from '../core/review/report.js';
import { safe } from './terminal.js';

const FINDINGS_OF_A_HALT = 10;

/** Only a person is shown the commands: to an agent they would read as a way around the guard. */
export function needLines({ needsYou, halts, now }: Overview, forPerson: boolean): string[] {
  return needsYou.flatMap(({ kind, text, command, since, agentId, branch }) => {
    const halt = kind === 'halt' ? halts.find((one) => one.agentId === agentId && one.branch === branch) : undefined;
    // The item's text has the first.
    const findings = findingLines(halt?.findings.slice(1) ?? [], FINDINGS_OF_A_HALT - 1);
    return [
      `${safe(text)}  ${kleur.dim(`(${ago(since, Date.parse(now))})`)}`,
      ...findings.map((line) => `  ${safe(line)}`),
      ...(forPerson ? [`  ${kleur.cyan(safe(command))}`] : []),
    ];
  });
}
