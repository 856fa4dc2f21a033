import { stripVTControlCharacters } from 'node:util';
import { asFailure, undecided } from '../../core/answers/failure.js';
import type { RawFinding } from '../../core/review/finding.js';
import type { FindingFormat } from '../../core/review/settings.js';
import { parseCoderabbit } from './coderabbit.js';
import { parseEslint } from './eslint.js';
import { parseRdjson, parseRdjsonl } from './rdjson.js';
import { parseSarif } from './sarif.js';

export interface ToolOutput {
  status: number;
  stdout: string;
  stderr: string;
}

const PARSERS = {
  sarif: parseSarif,
  rdjson: parseRdjson,
  rdjsonl: parseRdjsonl,
  eslint: parseEslint,
  coderabbit: parseCoderabbit,
};
const EXCERPT_CHARACTERS = 2000;
/** From here on a status is a shell's: not executable, not found, or ended by a signal. */
const FIRST_SHELL_STATUS = 126;
/** Node, Python and the JVM exit with 1 when they crash, perhaps after some findings. */
const STACK_TRACE = /^\s+at .+:\d+(:\d+)?\)?$|^Traceback \(most recent call last\)|^Node\.js v\d/m;

/** The start of what a tool printed, as plain text. */
export function excerpt(...streams: string[]): string {
  const text = streams.join('\n').trim();
  const start = stripVTControlCharacters(text.slice(0, EXCERPT_CHARACTERS));
  return text.length > EXCERPT_CHARACTERS ? `${start}…` : start;
}

function exitText(status: number, said: string): string {
  return `it exited with ${status}${said && `: ${said}`}`;
}

function fromExitCode({ status, stdout, stderr }: ToolOutput): RawFinding[] {
  if (status === 0) return [];
  const said = excerpt(stdout, stderr);
  if (status >= FIRST_SHELL_STATUS) throw undecided(exitText(status, said));
  return [{ level: 'error', message: said || exitText(status, '') }];
}

/** Throws when the output is no proof of a whole review. */
export function readFindings(format: FindingFormat, output: ToolOutput): RawFinding[] {
  if (format === 'exit-code') return fromExitCode(output);
  const { status, stdout, stderr } = output;
  let findings: RawFinding[];
  try {
    findings = PARSERS[format](stdout);
  } catch (error) {
    const { message } = asFailure(error);
    throw undecided(status === 0 ? message : `${message}; ${exitText(status, excerpt(stderr))}`);
  }
  // Linters exit with 1 to say that they found something, and with more when they failed.
  if (
    status > 1 ||
    (status !== 0 && (findings.length === 0 || STACK_TRACE.test(stderr.slice(-EXCERPT_CHARACTERS * 8))))
  )
    throw undecided(exitText(status, excerpt(stderr)));
  return findings;
}
