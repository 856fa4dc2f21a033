// One turn of the fixer, in the snapshot.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { matcher } from '../../core/paths/patterns.js';
import type { Finding } from '../../core/review/finding.js';
import type { Fixer } from '../../core/review/plan.js';
import { fixerPrompt } from '../../core/review/prompt.js';
import { exitText } from '../../formats/findings/output.js';
import { isFile } from '../../system/disk.js';
import type { Edit } from '../../system/git/trees.js';
import { lastLines, withoutSecrets } from '../../system/programs/logs.js';
import { fileArguments, runProgram } from '../../system/programs/process.js';
import { located } from '../../system/programs/tools.js';
import type { View } from '../../system/review/snapshot.js';
import { governingDecisions } from '../decisions/governing.js';
import type { ReviewRun } from './run.js';

export interface FixerTurn {
  edits: Edit[];
  /** Whether the fixer's exit status reports a failure. Its edits are reviewed all the same. */
  hasFailed: boolean;
  /** The end of the fixer's output, on one line. */
  said: string;
}

const LINES_QUOTED = 5;

/** The files of the findings. The changed ones stand in for a finding that names none, and a linter gets no others. */
function filesToFix({ isLinter }: Fixer, findings: Finding[], changed: string[]): string[] {
  const named = new Set(findings.flatMap(({ path }) => path ?? changed));
  return isLinter
    ? changed.filter((path) => named.has(path))
    : [...named].filter((path) => !/^(\/|\.\.\/|\w:)/.test(path));
}

export async function runFixer(run: ReviewRun, fixer: Fixer, view: View, findings: Finding[]): Promise<FixerTurn> {
  const { workspace, snapshot, signal } = run;
  const turn = { hasFailed: false, said: '' };
  const edits = await snapshot.editsBy(view, async () => {
    const { root: cwd, folder } = snapshot;
    const paths = filesToFix(fixer, findings, view.files).filter((path) => isFile(join(cwd, path)));
    const input = fixerPrompt(findings, await governingDecisions(workspace, paths));
    const [promptFile, findingsFile] = [join(folder, 'prompt.txt'), join(folder, 'findings.json')];
    writeFileSync(promptFile, input);
    writeFileSync(findingsFile, JSON.stringify(findings));
    const env = { ...run.tools.env, COMUNICATE_FINDINGS: findingsFile };
    const command = [...fixer.program, ...fixer.flags, ...(fixer.promptFlag ? [fixer.promptFlag, promptFile] : [])];
    const lists = fixer.files
      ? fileArguments(paths.filter(matcher(fixer.files, workspace.repository.ignoreCase)))
      : [[]];
    for (const files of lists) {
      const { status, all } = await runProgram(located([...command, ...files], cwd, env), { cwd, env, input, signal });
      if (turn.hasFailed) continue;
      turn.hasFailed = status > (fixer.isLinter ? 1 : 0);
      const shown = await withoutSecrets(all, { root: cwd, env });
      const lines = lastLines(shown.replaceAll(join(cwd, '/'), '')).filter(Boolean);
      const said = lines.slice(-LINES_QUOTED).join(' ').replace(/\s+/g, ' ');
      turn.said = turn.hasFailed ? exitText(status, said) : said;
    }
  });
  return { edits, ...turn };
}
