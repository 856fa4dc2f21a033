// Refusals, failures and notices, as a terminal shows them.
import kleur from 'kleur';
import type { Failure } from '../base/failure.js';
import { type CallerShell, VIOLATIONS_SHOWN, type Violation } from '../base/refusal.js';
import { safeBlock, withProgram } from '../base/terminal.js';
import { safe } from '../base/text.js';
import type { Actor } from './identity-rules.js';

const WIDEST_PATH = 48;

export function actorText(actor: Actor): string {
  if (actor.kind === 'agent') return `\`${actor.agent.id}\``;
  const kinds = {
    unidentified: 'an unidentified agent',
    'invalid-token': 'a caller with a wrong token',
    'review-child': 'a reviewer or fixer',
    person: 'a person',
  };
  return kinds[actor.kind];
}

/** A headline, then each violation with its rule id and, unless they are only warnings, its remedy. */
export function refusalText(headline: string, violations: Violation[], { warning = false } = {}): string {
  const shown = violations.slice(0, VIOLATIONS_SHOWN);
  const width = Math.min(WIDEST_PATH, Math.max(0, ...shown.map(({ path = '' }) => safe(path).length)));
  const lines = shown.flatMap(({ rule, path, reason, output = [], log, remedy }, at) => [
    `  ${path ? `${kleur.bold(safe(path).padEnd(width))}  ` : ''}${safe(reason)} ${kleur.dim(`[${rule}]`)}`,
    ...output.map((line) => safeBlock(line, '    | ').trimEnd()),
    ...(log ? [`    the whole log: ${safe(log)}`] : []),
    // Unclaimed files share one remedy, which follows the last of them. So do foreign commits.
    ...(warning || (['unclaimed-file', 'foreign-commit'].includes(rule) && remedy === shown[at + 1]?.remedy)
      ? []
      : [`    ${kleur.cyan(safe(remedy))}`]),
  ]);
  const more = violations.length > shown.length ? [`  and ${violations.length - shown.length} more`] : [];
  const first = warning
    ? kleur.yellow(`comunicate: warning: ${safe(headline)}`)
    : kleur.red(`comunicate: ${safe(headline)}`);
  return [first, ...lines, ...more].join('\n');
}

export function failureText({ kind, message, help }: Failure, shell?: CallerShell): string {
  const first = kleur.red(`comunicate: ${kind === 'undecided' ? 'could not decide: ' : ''}${safe(message)}`);
  return help ? `${first}\n  ${safe(withProgram(help, shell))}` : first;
}

export function noticeText(notice: string, shell?: CallerShell): string {
  return kleur.yellow(`comunicate: ${safe(withProgram(notice, shell))}`);
}
