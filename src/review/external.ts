// Runs one reviewer program in the snapshot, and puts what it says in the repository's terms.
import { isAbsolute, join, relative, resolve } from 'node:path';
import { undecided } from '../base/failure.js';
import { pathKey } from '../base/paths.js';
import { counted } from '../base/text.js';
import { pointerIdIn } from '../git/large-files.js';
import { withSlashes } from '../git/program.js';
import type { FindingFormat } from '../policy/review-settings.js';
import { throughWsl } from '../process/find-program.js';
import { fileArguments, runProgram } from '../process/run.js';
import { located } from '../toolchain/environment.js';
import { keepLog, withoutSecrets } from '../toolchain/logs.js';
import { fromExitCode, type ParsedOutput, type ToolOutput } from './formats/output.js';
import type { Reviewer } from './plan-rules.js';
import type { ReviewerOutput, ReviewRun } from './run.js';
import { BASE_BRANCH, type View } from './snapshot.js';

const FILES_NAMED = 10;

/** CodeRabbit has renamed its flags between releases, so they are taken from its help. */
function coderabbitFlags(help: string): string[] {
  const scope = help.includes('--uncommitted') ? ['--uncommitted'] : ['-t', 'uncommitted'];
  return [...scope, '--base', BASE_BRANCH, ...(help.includes('--fresh') ? ['--fresh'] : [])];
}

/** The parsers take a while to load, which they do while the program runs. */
async function readerOf(format: FindingFormat): Promise<(output: ToolOutput) => ParsedOutput> {
  if (format === 'exit-code') return fromExitCode;
  const { readReport } = await import('./formats/index.js');
  return (output) => readReport(format, output);
}

/** A listing has a path to a line, perhaps as an item. Biome's also has `a.js fs/io  INTERNAL ━━` for an unreadable file. */
function withListing(report: ParsedOutput, listing: string): ParsedOutput {
  const unreadable = [...listing.matchAll(/^(\S.*?) ((?:fs|internalError)\/io) .*━\s+(?:× )?(.*)/gm)].map(
    ([, path, rule, message = '']) => ({ level: 'error', message, rule, path, anyLine: true }),
  );
  const read = listing.match(/(?<=^\s{0,9}(- )?)(?!- )\S.*/gm) ?? [];
  return { ...report, findings: [...report.findings, ...unreadable], read };
}

/** Gives a function from a path as a tool wrote it to the path as git has it. */
export function pathFinder(
  { workspace: { repository } }: ReviewRun,
  root: string,
  known: string[],
): (written: string) => string {
  const key = (path: string): string => pathKey(path, repository.ignoreCase);
  const exact = new Set(known);
  const byKey = new Map(known.map((path) => [key(path), path]));
  // A tool that follows the link to `node_modules` names files of the real working tree.
  const roots = [root, repository.root, repository.mainRoot];
  return (written) => {
    if (exact.has(written)) return written;
    const full = resolve(root, written.replaceAll('\\', '/'));
    const inside = roots
      .map((folder) => withSlashes(relative(folder, full)))
      .find((path) => !path.startsWith('../') && !isAbsolute(path));
    return inside === undefined ? written : (byKey.get(key(inside)) ?? inside);
  };
}

/** `files` are the view's files that match this reviewer. */
export async function readWithProgram(
  run: ReviewRun,
  reviewer: Reviewer,
  view: View,
  files: string[],
): Promise<ReviewerOutput> {
  const { program, flags, listFlags, format, findsChange, passFiles, wsl } = reviewer;
  if (format === 'builtin' || format === 'model') throw undecided(`\`${reviewer.name}\` is no plain program`);
  const root = await run.show(view);
  const { env } = run.tools;
  const start = (args: string[]): Promise<ToolOutput> => {
    const command = wsl ? throughWsl([...program, ...args]) : [...program, ...args];
    return runProgram(located(command, root, env), { cwd: root, env, signal: run.signal });
  };
  const withoutRoot = (text: string): string => text.replaceAll(join(root, '/'), '').replaceAll(root, '.');

  const given = files.filter((path) => !pointerIdIn(join(root, path)));
  const asksHelp = format === 'coderabbit' && flags.length > 0;
  const scope = asksHelp ? coderabbitFlags((await start(['review', '--help'])).stdout) : [];
  const takesFiles = passFiles && !findsChange;
  const reports: ParsedOutput[] = [];
  for (const args of takesFiles ? fileArguments(given) : [scope]) {
    const [output, read] = await Promise.all([start([...flags, ...args]), readerOf(format)]);
    // A failed reviewer's output is passed on, so mask it: both streams for `exit-code`, and otherwise stderr.
    const masked = async (text: string): Promise<string> =>
      output.status === 0 ? text : withoutSecrets(text, { root, env });
    const all = withoutRoot(format === 'exit-code' ? await masked(output.all) : output.all);
    const report = read({
      ...output,
      all,
      stderr: format === 'exit-code' ? output.stderr : await masked(output.stderr),
    });
    if (format === 'exit-code') {
      for (const finding of report.findings) finding.log = keepLog(run.workspace.repository, reviewer.name, all);
    }
    reports.push(listFlags ? withListing(report, (await start([...listFlags, ...args])).all) : report);
  }

  const gitPath = pathFinder(run, root, view.files);
  const findings = reports
    .flatMap((report) => report.findings)
    .map((one) => ({ ...one, message: withoutRoot(one.message), path: one.path ? gitPath(one.path) : undefined }));
  const saysWhatItRead = reports.some((report) => report.read);
  const named = [
    ...reports.flatMap((report) => report.read ?? []).map(gitPath),
    ...findings.flatMap(({ path }) => path ?? []),
  ];
  const listed = new Set(saysWhatItRead ? named : given);
  const missed = given.filter((path) => !listed.has(path) && reports.some(({ mustRead }) => mustRead?.(path)));
  if (missed.length > 0) {
    const names = missed.slice(0, FILES_NAMED).join(', ');
    throw undecided(`it left ${counted(missed.length, 'file')} of ${given.length} unreviewed: ${names}`);
  }
  const read = given.filter((path) => listed.has(path));
  return {
    findings,
    read,
    ran: read.length > 0 || (!passFiles && (!saysWhatItRead || listed.size > 0)),
    // A command may have failed for a passing cause, and a large file may have been fetched by the next review.
    mayDiffer: (format === 'exit-code' && findings.length > 0) || given.length < files.length,
  };
}
