// A reviewer's output and its report. This file loads no parser, so a reviewer with only an exit code starts quickly.
import { stripVTControlCharacters } from 'node:util';
import { undecided } from '../../base/failure.js';
import type { RawFinding } from '../../records/reviews.js';
import { lastLines } from '../../toolchain/logs.js';

export interface ToolOutput {
  status: number;
  stdout: string;
  stderr: string;
  /** Both streams, in order. */
  all: string;
}

export interface ParsedOutput {
  findings: RawFinding[];
  /** The files that it read, as it writes their paths, if its format says. */
  read?: string[];
  /** Whether the review is only partial without this file. Most tools skip files only as their settings tell them to. */
  mustRead?: (path: string) => boolean;
}

/** Lock files, generated files and data, which CodeRabbit skips and a model is not given. */
export const NEVER_REVIEWED = /(\.(lock|sum|svg|csv|tsv|map|snap|log)|\.min\.\w+|-lock\.(json|yaml))$/;
const EXCERPT_CHARACTERS = 2000;
/** From here on a status is a shell's: not executable, not found, or ended by a signal. */
const FIRST_SHELL_STATUS = 126;

/** The start of what a tool printed, as plain text. */
export function excerpt(printed: string): string {
  const text = printed.trim();
  const start = stripVTControlCharacters(text.slice(0, EXCERPT_CHARACTERS));
  return text.length > EXCERPT_CHARACTERS ? `${start}…` : start;
}

export function exitText(status: number, printed: string): string {
  const said = excerpt(printed);
  return `it exited with ${status}${said && `: ${said}`}`;
}

export function fromExitCode({ status, all }: ToolOutput): ParsedOutput {
  if (status === 0) return { findings: [] };
  if (status >= FIRST_SHELL_STATUS) throw undecided(exitText(status, all));
  return { findings: [{ level: 'error', message: lastLines(all).join('\n') || exitText(status, '') }] };
}
