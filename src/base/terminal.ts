// Text for a terminal: colour, escaped blocks and tables.
import kleur from 'kleur';
import type { CallerShell } from './refusal.js';
import { safe } from './text.js';

const WIDEST_COLUMN = 48;

/** Like `safe`, but line breaks stay, and each line is indented so that none can pass for one of ours. */
export function safeBlock(text: string, indent = '  '): string {
  return text
    .split(/\r?\n/)
    .map((line) => indent + line.split('\t').map(safe).join('\t'))
    .join('\n');
}

/** A door calls this once, with whether what it prints goes to a terminal. */
export function chooseColour(env: NodeJS.ProcessEnv, isTerminal: boolean): void {
  kleur.enabled = isTerminal && !env.NO_COLOR && env.TERM !== 'dumb';
}

/** Rewrites each `comunicate …` in backticks to the way that the caller starts the program. */
export function withProgram(text: string, shell?: CallerShell): string {
  return shell && text.includes('`comunicate ') ? text.replaceAll('`comunicate ', () => `\`${shell.program} `) : text;
}

/** Aligned columns under a dim header. Cells are escaped here. */
export function table(header: string[], rows: string[][]): string {
  const cells = [header, ...rows].map((row) => row.map(safe));
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, Math.min(WIDEST_COLUMN, row[column]?.length ?? 0)), 0),
  );
  const [first = '', ...rest] = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return [kleur.dim(first), ...rest].join('\n');
}
