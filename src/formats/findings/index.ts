import { stripVTControlCharacters } from 'node:util';
import { asFailure, undecided } from '../../core/answers/failure.js';
import type { FindingFormat } from '../../core/review/settings.js';
import { parseCoderabbit } from './coderabbit.js';
import { parseEslint } from './eslint.js';
import { exitText, fromExitCode, type Report, type ToolOutput } from './output.js';
import { parsePrettier } from './prettier.js';
import { parseRdjson, parseRdjsonl } from './rdjson.js';
import { parseSarif } from './sarif.js';
import { parseTsc } from './tsc.js';

const PARSERS: Record<Exclude<FindingFormat, 'exit-code'>, (stdout: string, stderr: string) => Report> = {
  sarif: parseSarif,
  rdjson: parseRdjson,
  rdjsonl: parseRdjsonl,
  eslint: parseEslint,
  tsc: parseTsc,
  prettier: parsePrettier,
  coderabbit: parseCoderabbit,
};
/** Linters exit with 1 to say that they found something, and with more when they failed. These two use 2 for both. */
const FINDING_STATUS: Partial<Record<FindingFormat, number>> = { tsc: 2, prettier: 2 };
/** Node, Python and the JVM exit with 1 when they crash, perhaps after some findings. */
const STACK_TRACE = /^\s+at .+:\d+(:\d+)?\)?$|^Traceback \(most recent call last\)|^Node\.js v\d/m;
/** `10:04AM ERR [git] fatal: …`, after which gitleaks reports no leaks and exits with 0. */
const LOGGED_ERROR = /^(?:\d\S{0,40} )?(?:ERR|FTL) .{0,500}/m;
const SEARCHED_CHARACTERS = 16_000;

const withoutDebugLog = (stderr: string): string => stderr.replace(/^\[debug\].*\n?/gm, '');

/** Throws when the output is no proof of a whole review. */
export function readReport(format: FindingFormat, output: ToolOutput): Report {
  if (format === 'exit-code') return fromExitCode(output);
  const { status, stdout, stderr } = output;
  let report: Report;
  try {
    report = PARSERS[format](stdout, stderr);
  } catch (error) {
    const { message } = asFailure(error);
    throw undecided(status === 0 ? message : `${message}; ${exitText(status, withoutDebugLog(stderr))}`);
  }
  const hasCrashed = report.findings.length === 0 || STACK_TRACE.test(stderr.slice(-SEARCHED_CHARACTERS));
  if (status > (FINDING_STATUS[format] ?? 1) || (status !== 0 && hasCrashed))
    throw undecided(exitText(status, withoutDebugLog(stderr)));
  const logged = LOGGED_ERROR.exec(stripVTControlCharacters(stderr));
  if (logged) throw undecided(`it logged an error: ${logged[0]}`);
  return report;
}
