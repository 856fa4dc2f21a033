// Turns a reviewer's output into a report. SARIF and CodeRabbit have their own files; other formats are parsed here.
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { asFailure, undecided } from '../../base/failure.js';
import type { FindingFormat } from '../../policy/review-settings.js';
import type { RawFinding } from '../../records/reviews.js';
import { parseCoderabbit } from './coderabbit.js';
import { filledLines, lineNumber, readJson } from './json.js';
import { exitText, fromExitCode, type ParsedOutput, type ToolOutput } from './output.js';
import { parseSarif, UNREADABLE_RULES } from './sarif.js';

// What `eslint --format json` prints: each file, with its messages.

const eslintMessage = z.object({
  ruleId: z.string().nullish(),
  severity: z.literal([1, 2]),
  message: z.string(),
  line: lineNumber,
  endLine: lineNumber,
  fatal: z.boolean().optional(),
});
const eslintFiles = z.array(z.object({ filePath: z.string(), messages: z.array(eslintMessage) }));

/** Without `--no-warn-ignored`, a file that ESLint did not read is listed with this as a warning. */
const IGNORED = /^File ignored (because|by default)/;

function parseEslint(text: string): ParsedOutput {
  const files = readJson(eslintFiles, text, 'ESLint JSON').filter(
    ({ messages }) => !messages.some(({ ruleId, message }) => !ruleId && IGNORED.test(message)),
  );
  const findings = files.flatMap(({ filePath, messages }) =>
    messages.map(({ ruleId, severity, message, line, endLine, fatal }) => ({
      level: severity === 2 ? 'error' : 'warning',
      message,
      rule: ruleId ?? undefined,
      path: filePath,
      line,
      endLine,
      anyLine: fatal,
    })),
  );
  return { findings, read: files.map(({ filePath }) => filePath) };
}

// What `prettier --list-different` prints: the unformatted files on stdout, and its log on stderr.

const OPENED = /^\[debug\] resolve config from '(.+)'$/;
const UNKNOWN_KIND = /^\[\w+\] No parser could be inferred for file "(.+)"/;
/** `[error] src/a.js: SyntaxError: Unexpected token (2:1)` */
const SYNTAX_ERROR = /^\[error\] (.{1,4096}?): (\w*SyntaxError: .*)/;

function parsePrettier(stdout: string, stderr: string): ParsedOutput {
  const message = 'it is not formatted: run `prettier --write` on it';
  const findings = filledLines(stdout).map((path): RawFinding => ({ level: 'error', rule: 'format', message, path }));
  const read = new Set<string>();
  // A syntax error goes on for some lines, with the code around it.
  let isInError = false;
  for (const row of filledLines(stderr)) {
    const [opened, unknown] = [OPENED, UNKNOWN_KIND].map((form) => form.exec(row)?.[1]);
    const [, path, said] = SYNTAX_ERROR.exec(row) ?? [];
    if (opened) read.add(opened);
    else if (unknown) read.delete(unknown);
    else if (said) {
      const line = Number(/\((\d{1,9}):\d+\)/.exec(said)?.[1]) || undefined;
      findings.push({ level: 'error', rule: 'syntax', message: said, path, line, anyLine: true });
    } else if (row.startsWith('[error]') && !isInError) throw undecided(`it failed: ${row.slice(8, 500)}`);
    isInError = row.startsWith('[error]') && (isInError || said !== undefined);
  }
  return { findings, read: [...read] };
}

// reviewdog's diagnostic format, as one document (rdjson) and as one diagnostic a line (rdjsonl).

const LEVELS = [undefined, 'error', 'warning', 'info'];

// Protocol buffers write an enum as its name or as its number.
const severity = z
  .union([z.string(), z.int()])
  .nullish()
  .transform((level) => {
    if (typeof level === 'number') return LEVELS[level];
    return level && level !== 'UNKNOWN_SEVERITY' ? level : undefined;
  });
const position = z.object({ line: lineNumber }).nullish();
const diagnostic = z.object({
  message: z.string(),
  severity,
  code: z.object({ value: z.string().nullish() }).nullish(),
  location: z
    .object({ path: z.string().nullish(), range: z.object({ start: position, end: position }).nullish() })
    .nullish(),
});
// Protocol buffers also leave out an empty list, so a clean result may hold only its source.
const rdjson = z
  .object({ source: z.object({}).nullish(), severity, diagnostics: z.array(diagnostic).nullish() })
  .refine(({ source, diagnostics }) => source || diagnostics, 'it has no `diagnostics`');

function toFinding({ message, severity, code, location }: z.output<typeof diagnostic>, fallback?: string): RawFinding {
  return {
    level: severity ?? fallback ?? 'unknown_severity',
    message,
    rule: code?.value ?? undefined,
    path: location?.path ?? undefined,
    line: location?.range?.start?.line,
    endLine: location?.range?.end?.line,
  };
}

function parseRdjson(text: string): ParsedOutput {
  const { severity, diagnostics } = readJson(rdjson, text, 'rdjson');
  return { findings: (diagnostics ?? []).map((found) => toFinding(found, severity)) };
}

function parseRdjsonl(text: string): ParsedOutput {
  return { findings: filledLines(text).map((line) => toFinding(readJson(diagnostic, line, 'rdjsonl'))) };
}

// GitHub's workflow commands, as `biome --reporter=github` prints them.

/** `::error title=lint/style/useConst,file=src/a.js,line=2,endLine=2,col=1,endColumn=4::This let declares…` */
const ANNOTATION = /^::(error|warning|notice)(?: (.*?))?::(.*)/;

const unescaped = (text: string): string => text.replace(/%(25|0A|0D|3A|2C)/g, decodeURIComponent);

function parseGithub(text: string): ParsedOutput {
  const findings = filledLines(text).flatMap((row): RawFinding | [] => {
    const [, level, properties = '', message = ''] = ANNOTATION.exec(row) ?? [];
    if (!level) return [];
    const pairs = properties.split(/,(?=(?:title|file|line|endLine|col|endColumn)=)/).map((one) => one.split(/=(.*)/));
    const { title, file, line, endLine } = Object.fromEntries(
      pairs.map(([key, value = '']) => [key, unescaped(value)]),
    );
    return {
      level: level === 'notice' ? 'note' : level,
      message: unescaped(message),
      rule: title,
      path: file,
      line: Number(line) || undefined,
      endLine: Number(endLine) || undefined,
      anyLine: UNREADABLE_RULES.includes(title) || undefined,
    };
  });
  return { findings };
}

// What `tsc --pretty false` prints: diagnostics, and with `--listFiles` the full path of each file that it read.

/** `src/a.ts(3,7): error TS2322: Type …`, and for a fault of the settings the same without a place. */
const DIAGNOSTIC = /^(?:(.{1,4096}?)\((\d{1,9}),\d+\): )?(error|warning) (TS\d+): (.*)/;
const FULL_PATH = /^(\/|[a-z]:[\\/])/i;
/** After one of these, or a fault in a tsconfig.json, tsc checks no types at all. */
const TSC_SYNTAX_ERROR = /^TS(100[2359]|101[02]|1109|1110|112[6-9]|113\d|116[01]|1434)$/;

function parseTsc(text: string): ParsedOutput {
  const findings: RawFinding[] = [];
  const read: string[] = [];
  for (const row of text.split(/\r?\n/)) {
    const [, path, line, level, rule = '', message = ''] = DIAGNOSTIC.exec(row) ?? [];
    const last = findings.at(-1);
    if (level) {
      const anyFile = TSC_SYNTAX_ERROR.test(rule) || path?.endsWith('.json') || undefined;
      findings.push({ level, message, rule, path, line: Number(line) || undefined, anyFile });
    } else if (FULL_PATH.test(row)) read.push(row);
    else if (last && /^\s+\S/.test(row)) last.message += `\n${row}`;
  }
  // Where it finds no project it prints its help.
  if (findings.length + read.length === 0 && text.includes('COMMON COMMANDS'))
    throw undecided('it found no tsconfig.json');
  return { findings, read };
}

// Choosing the parser, and telling findings from a crash.

const PARSERS: Record<Exclude<FindingFormat, 'exit-code'>, (stdout: string, stderr: string) => ParsedOutput> = {
  sarif: parseSarif,
  rdjson: parseRdjson,
  rdjsonl: parseRdjsonl,
  github: parseGithub,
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
export function readReport(format: FindingFormat, output: ToolOutput): ParsedOutput {
  if (format === 'exit-code') return fromExitCode(output);
  const { status, stdout, stderr } = output;
  let report: ParsedOutput;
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
