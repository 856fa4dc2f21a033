// One turn of the fixer, in the snapshot.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { matcher } from '../../core/paths/patterns.js';
import type { Finding } from '../../core/review/finding.js';
import type { Fixer } from '../../core/review/plan.js';
import { fixerPrompt } from '../../core/review/prompt.js';
import { excerpt } from '../../formats/findings/index.js';
import type { Edit } from '../../system/git/trees.js';
import { fileArguments, runProgram } from '../../system/programs/process.js';
import { located } from '../../system/programs/tools.js';
import { governingDecisions } from '../decisions/governing.js';
import type { ReviewRun } from './run.js';

export interface FixerTurn {
  edits: Edit[];
  /** What it printed, if it failed. Its edits and the next review judge it, not its exit status. */
  complaint?: string;
}

/** `changed` stands in for the files of findings that name none. */
export async function runFixer(
  run: ReviewRun,
  fixer: Fixer,
  { tree, findings, changed }: { tree: string; findings: Finding[]; changed: string[] },
): Promise<FixerTurn> {
  const { workspace, signal } = run;
  const snapshot = run.snapshotOf(tree);
  const named = findings.every(({ path }) => path) ? new Set(findings.map(({ path }) => path)) : undefined;
  const paths = changed.filter((path) => (named?.has(path) ?? true) && existsSync(join(snapshot.root, path)));

  const input = fixerPrompt(findings, await governingDecisions(workspace, paths));
  const promptFile = join(snapshot.folder, 'prompt.txt');
  const findingsFile = join(snapshot.folder, 'findings.json');
  writeFileSync(promptFile, input);
  writeFileSync(findingsFile, JSON.stringify(findings));
  const env = { ...run.env, COMUNICATE_FINDINGS: findingsFile };
  const command = [...fixer.program, ...fixer.flags, ...(fixer.promptFlag ? [fixer.promptFlag, promptFile] : [])];
  const lists = fixer.files ? fileArguments(paths.filter(matcher(fixer.files, workspace.repository.ignoreCase))) : [[]];

  let complaint: string | undefined;
  const edits = await snapshot.editsBy(async () => {
    for (const files of lists) {
      const cwd = snapshot.root;
      const { status, stdout, stderr } = await runProgram(located([...command, ...files], cwd, env), {
        cwd,
        env,
        input,
        signal,
      });
      if (status !== 0)
        complaint = `it exited with ${status}: ${excerpt(stdout, stderr).replaceAll(join(cwd, '/'), '').replace(/\s+/g, ' ')}`;
    }
  });
  return { edits, complaint };
}
