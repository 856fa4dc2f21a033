// Review, fix, review again. The loop only returns a tree: it changes neither the user's index and files nor the store.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile } from '../base/disk.js';
import { asFailure, undecided } from '../base/failure.js';
import { matcher } from '../base/paths.js';
import type { Violation } from '../base/refusal.js';
import { duration, MINUTE } from '../base/text.js';
import { editRule } from '../claims/edit-rules.js';
import { editFacts } from '../claims/edits.js';
import { governingDecisions } from '../decisions/governing.js';
import { type Edit, treeWithEdits } from '../git/trees.js';
import { interruptibly } from '../process/process-tree.js';
import { fileArguments, runProgram } from '../process/run.js';
import type { Finding } from '../records/reviews.js';
import type { Workspace } from '../team/workspace.js';
import { located } from '../toolchain/environment.js';
import { lastLines, withoutSecrets } from '../toolchain/logs.js';
import { examine } from './examine.js';
import { exitText } from './formats/output.js';
import { abandonedFolders } from './kept-folders.js';
import { type Coverage, fixerPrompt, type Triage, triage } from './loop-rules.js';
import type { Fixer } from './plan-rules.js';
import { type ReviewRequest, ReviewRun } from './run.js';
import type { View } from './snapshot.js';

const LINES_QUOTED = 5;
const LONGEST_TIMER = 2 ** 31 - 1;

interface FixerTurn {
  edits: Edit[];
  /** Whether the fixer's exit status reports a failure. Its edits are reviewed all the same. */
  hasFailed: boolean;
  /** The end of the fixer's output, on one line. */
  said: string;
}

export interface LoopResult {
  ending: 'pass' | 'return' | 'inconclusive';
  /** The subject's tree with the fixes: what the last review saw. */
  tree: string;
  paths: string[];
  coverage: Coverage;
  found: Triage;
  fixed: Finding[];
  /** The fixer's turns that changed something. */
  fixes: number;
  /** The fixer's edits that the edit rule refused. They are not in `tree`. */
  rejected: { edit: Edit; violation: Violation }[];
  /** Why the review is inconclusive. For other endings, these are notices. */
  causes: string[];
}

/** The files of the findings. The changed ones stand in for a finding that names none, and a linter gets no others. */
function filesToFix({ isLinter }: Fixer, findings: Finding[], changed: string[]): string[] {
  const named = new Set(findings.flatMap(({ path }) => path ?? changed));
  return isLinter
    ? changed.filter((path) => named.has(path))
    : [...named].filter((path) => !/^(\/|\.\.\/|\w:)/.test(path));
}

/** Runs one turn of the fixer, in the snapshot. */
async function runFixer(run: ReviewRun, fixer: Fixer, view: View, findings: Finding[]): Promise<FixerTurn> {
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

/** Why a turn fixed nothing. A linter cannot fix every finding, so that alone needs no notice. */
function idleTurn({ name, isLinter }: Fixer, { edits, hasFailed, said }: FixerTurn): string[] {
  if (edits.length > 0) return [`the fixer \`${name}\` changed only files that it may not`];
  if (hasFailed) return [`the fixer \`${name}\` could not work, and changed nothing: ${said}`];
  return isLinter ? [] : [`the fixer \`${name}\` changed nothing${said && `, and said: ${said}`}`];
}

async function iterate(run: ReviewRun, turns: number): Promise<LoopResult> {
  const { workspace, request } = run;
  const { actor, plan, reviewers, subject, onProgress } = request;
  const { fixer } = plan;
  const waivers = new Set((await workspace.store.reviews.read()).waivers.map(({ finding }) => finding.id));
  const given = new Map<string, Finding>();
  const rejected = new Map<string, LoopResult['rejected'][number]>();

  for (let fixes = 0, tree = subject.tree; ; fixes++) {
    onProgress?.(`review ${fixes + 1}: ${reviewers.map(({ name }) => name).join(', ')}`);
    const { findings, faults, notices, paths, coverage, view } = await examine(run, tree);
    const found = triage(findings, plan.behavior, waivers);
    const end = (ending: LoopResult['ending'], causes: string[] = []): LoopResult => {
      // A line that was edited and is still flagged has a new id.
      const place = ({ reviewer, severity, rule, path, line }: Finding): string =>
        JSON.stringify([reviewer, severity, rule, path, line]);
      const left = new Set(findings.flatMap((one) => [one.id, place(one)]));
      const fixed = [...given.values()].filter((one) => !left.has(one.id) && !left.has(place(one)));
      return { ending, tree, paths, coverage, found, fixed, fixes, rejected: [...rejected.values()], causes };
    };
    if (faults.length > 0) return end('inconclusive', faults);
    if (found.remaining.length === 0) return end('pass', notices);
    if (!fixer || fixes >= turns || found.fixable.length === 0) return end('return', notices);

    onProgress?.(`fix ${fixes + 1} of ${turns}: ${fixer.name}`);
    for (const finding of found.fixable) given.set(finding.id, finding);
    const turn = await runFixer(run, fixer, view, found.fixable).catch(
      (error): FixerTurn => ({ edits: [], hasFailed: true, said: asFailure(error).message }),
    );
    if (run.signal.aborted) {
      const cause = `the fixer \`${fixer.name}\` did not finish: ${asFailure(run.signal.reason).message}`;
      return end('inconclusive', [`${cause}; \`review --no-fix\` lists the findings without it`]);
    }

    // Claims are read now: a fixer may have taken minutes.
    const judge = editRule(actor, await editFacts(workspace));
    const allowed = turn.edits.filter((edit) => {
      const violation = judge(edit.path);
      if (violation) rejected.set(edit.path, { edit, violation });
      else rejected.delete(edit.path);
      return !violation;
    });
    if (allowed.length === 0) return end('return', [...notices, ...idleTurn(fixer, turn)]);
    tree = treeWithEdits(workspace.repository, tree, allowed);
  }
}

/** N turns of the fixer take N+1 reviews. A single time limit covers them all. */
export function runLoop(workspace: Workspace, request: ReviewRequest, fixerTurns: number): Promise<LoopResult> {
  return interruptibly(async (interrupted) => {
    const limit = Math.min(request.plan.timeoutMinutes * MINUTE, LONGEST_TIMER);
    const clock = new AbortController();
    const timer = setTimeout(() => clock.abort(undecided(`the time limit of ${duration(limit)} ran out`)), limit);
    const signal = AbortSignal.any([interrupted, clock.signal, ...(request.signal ? [request.signal] : [])]);
    const run = new ReviewRun(workspace, request, signal);
    const discard = (): void => run.close({ keep: false });
    process.on('exit', discard);
    try {
      for (const folder of abandonedFolders(workspace.repository)) folder.remove();
      return await iterate(run, fixerTurns);
    } finally {
      clearTimeout(timer);
      process.off('exit', discard);
      run.close({ keep: !signal.aborted });
    }
  });
}
