// A refusal: the rule that was broken, and the command that is the next step.
import { posix } from 'node:path';

export type RuleId =
  | 'unclaimed-file'
  | 'claimed-by-other'
  | 'protected-path'
  | 'destroys-work'
  | 'renew-too-early'
  | 'conflicts-with-unlanded'
  | 'merge-conflict'
  | 'checks-failed'
  | 'changes-requested'
  | 'built-on-withdrawn'
  | 'unreadable-handoff'
  | 'foreign-commit'
  | 'undoes-landed'
  | 'push-not-allowed'
  | 'protected-branch'
  | 'unguarded-commit'
  | 'operation-not-allowed'
  | 'hook-bypass'
  | 'undeclared-tool'
  | 'unidentified-agent'
  | 'invalid-token'
  | 'admin-only'
  | 'review-failed'
  | 'review-inconclusive'
  | 'decision-violated'
  | 'task-taken'
  | 'task-blocked'
  | 'unlanded-work'
  | 'stale-version';

export interface Violation {
  rule: RuleId;
  path?: string;
  reason: string;
  /** What a program printed, line by line. */
  output?: string[];
  /** The file that holds all that it printed. */
  log?: string;
  /** A command line that runs as printed. Anything more follows it as a `#` comment. */
  remedy: string;
}

/** What a use case returns when a rule says no. */
export interface Refusal {
  ok: false;
  violations: Violation[];
}

export type Outcome<T> = ({ ok: true } & T) | Refusal;

/** A refusal lists this many, then a count. */
export const VIOLATIONS_SHOWN = 50;
const CONTROL = /\p{Cc}/u;

/** What a command line must look like to run in the caller's shell. */
export interface CallerShell {
  /** How the program is started there, such as `npx comunicate`. */
  readonly program: string;
  /** The caller's folder, relative to the root. */
  readonly folder: string;
  /** Given where the caller's folder is not certain. Paths are then written in full. */
  readonly root?: string;
}

export function refuse(...violations: Violation[]): Refusal {
  return { ok: false, violations };
}

function octal(character: string): string {
  return [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
}

/** One word for a POSIX shell, with no control character left in it. */
export function shellWord(word: string): string {
  if (/^[\p{L}\p{N}_@%+:,./-]+$/u.test(word)) return word;
  if (CONTROL.test(word)) return `"$(printf -- '${word.replace(/[\p{Cc}'\\%]/gu, octal)}')"`;
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** A root-relative path as the caller would type it. */
export function pathWord(shell: CallerShell, path: string): string {
  if (shell.root) return shellWord(`${shell.root}/${path}`);
  const relative = posix.relative(`/${shell.folder}`, `/${path}`) || '.';
  return shellWord(/^[-:]/.test(relative) ? `./${relative}` : relative);
}

export function pathWords(shell: CallerShell, paths: string[]): string {
  return paths.map((path) => pathWord(shell, path)).join(' ');
}

/** A command of ours. The MCP tool that does the same, and any note, follow as a comment so that the line still runs. */
export function remedy(shell: CallerShell, command: string, extra: { tool?: string; note?: string } = {}): string {
  const comment = [extra.tool && `MCP: ${extra.tool}`, extra.note].filter(Boolean).join('; ');
  return `${shell.program} ${command}${comment && `  # ${comment}`}`;
}

/** Asks another agent, a `role:<role>` or `*` for something. */
export function askRemedy(shell: CallerShell, recipient: string, request: string, note?: string): string {
  return remedy(shell, `send ${shellWord(recipient)} "<${request}>"`, { tool: 'send_agent_message', note });
}

/** Puts a question on the person's list. `request` is sent as it is, so it says what is wanted, with `<why>` to fill in. */
export function askPersonRemedy(shell: CallerShell, request: string, note?: string): string {
  return remedy(shell, askPerson(request), { tool: 'send_agent_message', note });
}

/** The same command without the program's name, for a sentence. Plain `person` could be an agent's id. */
export function askPerson(request: string): string {
  return `send '(person)' ${/^[^"$`\\!\p{Cc}]*$/u.test(request) ? `"${request}"` : shellWord(request)}`;
}

/** The same command, worded as a failure's help. */
export function askPersonHelp(request: string): string {
  return `ask the person: \`comunicate ${askPerson(request)}\``;
}
