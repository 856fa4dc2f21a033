// Runs one reviewer program in the snapshot, and puts its findings in the repository's terms.
import { existsSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { undecided } from '../../core/answers/failure.js';
import { pathKey } from '../../core/paths/paths.js';
import type { RawFinding } from '../../core/review/finding.js';
import type { Reviewer } from '../../core/review/plan.js';
import { readFindings, type ToolOutput } from '../../formats/findings/index.js';
import { withSlashes } from '../../system/program.js';
import { fileArguments, runProgram } from '../../system/programs/process.js';
import { located, throughWsl } from '../../system/programs/tools.js';
import type { Change } from '../../system/review/change.js';
import { BASE_BRANCH } from '../../system/review/snapshot.js';
import type { ReviewRun } from './run.js';

/** CodeRabbit has renamed its flags between releases, so they are taken from its help. */
function coderabbitFlags(help: string): string[] {
  const scope = help.includes('--uncommitted') ? ['--uncommitted'] : ['-t', 'uncommitted'];
  return [...scope, '--base', BASE_BRANCH, ...(help.includes('--fresh') ? ['--fresh'] : [])];
}

/** Gives a function from a path as a tool wrote it to the path as git has it. */
function pathFinder(run: ReviewRun, root: string, change: Change): (written: string) => string {
  const { repository } = run.workspace;
  const key = (path: string): string => pathKey(path, repository.ignoreCase);
  const byKey = new Map(change.edits.map(({ path }) => [key(path), path]));
  return (written) => {
    if (change.includes(written)) return written;
    const full = resolve(root, written.replaceAll('\\', '/'));
    const inside = [root, repository.root]
      .map((folder) => withSlashes(relative(folder, full)))
      .find((path) => !path.startsWith('../') && !isAbsolute(path));
    return inside === undefined ? written : (byKey.get(key(inside)) ?? inside);
  };
}

export async function reviewExternal(
  run: ReviewRun,
  reviewer: Reviewer,
  change: Change,
  files: string[],
): Promise<RawFinding[]> {
  const { env, signal } = run;
  const { program, flags, format, findsChange, wsl } = reviewer;
  if (format === 'builtin') throw undecided('the built-in reviewer is no program');
  const { root } = run.snapshotOf(change.tree);
  const start = (args: string[]): Promise<ToolOutput> => {
    const command = wsl ? throughWsl([...program, ...args]) : [...program, ...args];
    return runProgram(located(command, root, env), { cwd: root, env, signal });
  };

  const asksHelp = format === 'coderabbit' && flags.length > 0;
  const scope = asksHelp ? coderabbitFlags((await start(['review', '--help'])).stdout) : [];
  const found: RawFinding[][] = [];
  for (const args of findsChange ? [scope] : fileArguments(files)) {
    found.push(readFindings(format, await start([...flags, ...args])));
  }

  const gitPath = pathFinder(run, root, change);
  const withoutRoot = (text: string): string => text.replaceAll(join(root, '/'), '').replaceAll(root, '.');
  return found
    .flat()
    .map((one) => ({ ...one, message: withoutRoot(one.message), path: one.path ? gitPath(one.path) : undefined }))
    .filter((one) => !change.isAboutNotes(one))
    .filter(({ path }) => {
      // A path that is nowhere in the tree may be a changed file that we failed to recognise, so it counts.
      return !path || path === '.' || change.includes(path) || !existsSync(join(root, path));
    });
}
