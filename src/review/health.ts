// What `doctor` and `setup` ask about review.

import { basename, join } from 'node:path';
import { isFile } from '../base/disk.js';
import { asFailure } from '../base/failure.js';
import { matcher } from '../base/paths.js';
import { trackedFiles } from '../git/index-files.js';
import type { Repository } from '../git/repository.js';
import { REVIEWER_PRESETS } from '../policy/review-settings.js';
import { findProgram, throughWsl } from '../process/find-program.js';
import { fileArguments, runProgram } from '../process/run.js';
import type { StoreFault } from '../store/store.js';
import { listTeam } from '../team/caller.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { childEnvironment, located } from '../toolchain/environment.js';
import { withoutSecrets } from '../toolchain/logs.js';
import { abandonedFolders } from './kept-folders.js';
import { planFor, type Reviewer, type ReviewPlan } from './plan-rules.js';

/** A tool that is still at work by then has taken its flags and its settings. */
const TRIAL_MS = 15_000;
const REASON_CHARACTERS = 400;
const HELP = 'or change `review` in the config and run `comunicate apply`';

/** The snapshots of this clone that the next review would clear away. */
export function leftoverSnapshots({ repository }: Workspace): StoreFault[] {
  return abandonedFolders(repository)
    .filter(({ clone }) => clone === repository.commonDir)
    .map(({ path, remove }) => ({
      problem: `a review has left its snapshot behind, in \`${path}\``,
      repair: async () => {
        remove();
        return `removed the snapshot in \`${path}\``;
      },
    }));
}

async function plansOf(workspace: Workspace): Promise<ReviewPlan[]> {
  const agents = (await listTeam(workspace)).map((agent): Actor => ({ kind: 'agent', agent, source: '' }));
  return [{ kind: 'person' } as const, ...agents].map((actor) => planFor(workspace.policy, actor));
}

/** A trial runs in the working tree, so a `command` with flags of its own, which may be `--fix`, gets none. */
function mayBeTried({ trialFlags, program }: Reviewer): boolean {
  return trialFlags !== undefined && Object.hasOwn(REVIEWER_PRESETS, basename(program.at(-1) ?? ''));
}

function oneLine(reason: string): string {
  return reason
    .replace(/[\s━]+/g, ' ')
    .slice(0, REASON_CHARACTERS)
    .replace(/[. ]+$/, '');
}

/** Runs the reviewer on one of the files. Returns why it gave no review, if it did not. Findings are no fault. */
async function trialFault(repository: Repository, reviewer: Reviewer, files: string[]): Promise<string | undefined> {
  const { program, flags, trialFlags = [], format, passFiles, findsChange } = reviewer;
  const [{ root }, env] = [repository, childEnvironment(repository)];
  const isWanted = matcher(reviewer.files, repository.ignoreCase);
  const sample = files.find((path) => isWanted(path) && isFile(join(root, path)));
  if (format === 'builtin' || format === 'model' || !sample || !findProgram(program[0] ?? '', root, env))
    return undefined;
  const args = passFiles && !findsChange ? fileArguments([sample]).flat() : [];
  const { readReport } = await import('./formats/index.js');
  const signal = AbortSignal.timeout(TRIAL_MS);
  try {
    const command = located([...program, ...flags, ...trialFlags, ...args], root, env);
    readReport(format, await runProgram(command, { cwd: root, env, signal }));
    return undefined;
  } catch (error) {
    if (signal.aborted) return undefined;
    return oneLine(await withoutSecrets(asFailure(error).message, { root, env }));
  }
}

/** Tries the installed linters among the reviewers, side by side. Gives the reason for each that failed, by its name. */
export async function failingReviewers(repository: Repository, reviewers: Reviewer[]): Promise<Map<string, string>> {
  const distinct = new Map(reviewers.filter(mayBeTried).map((one) => [`${one.name} ${one.program}`, one]));
  const files = trackedFiles(repository);
  const trials = [...distinct.values()].map(async (one) => ({
    ...one,
    why: await trialFault(repository, one, files()),
  }));
  return new Map((await Promise.all(trials)).flatMap(({ name, why }) => (why ? [[name, why] as const] : [])));
}

/** Asks each installed model one small question. Gives the reason for each that failed, with its name. */
async function failingModels(repository: Repository, reviewers: Reviewer[]): Promise<[string, string][]> {
  const place = { root: repository.root, env: childEnvironment(repository) };
  const models = reviewers.filter(
    ({ client, program }) => client && findProgram(program[0] ?? '', place.root, place.env),
  );
  const distinct = new Map(models.map((one) => [`${one.name} ${one.program}`, one]));
  const trials = [...distinct.values()].map(async (one): Promise<[string, string][]> => {
    const why = await (await import('./model.js')).modelFault(one, place);
    return why ? [[one.name, oneLine(why)]] : [];
  });
  return (await Promise.all(trials)).flat();
}

/**
 * The reviewers in force that are installed, and yet would make every review inconclusive. A model is tried only with
 * `asksModels`, since that costs a request.
 */
export async function brokenReviewers(
  workspace: Workspace,
  { asksModels = false } = {},
): Promise<{ problem: string; help: string }[]> {
  const { repository } = workspace;
  if (!repository.isGit) return [];
  const reviewers = (await plansOf(workspace)).flatMap((plan) => plan.reviewers);
  const [linters, models] = await Promise.all([
    failingReviewers(repository, reviewers),
    asksModels ? failingModels(repository, reviewers) : [],
  ]);
  const faults = (failing: [string, string][], help: string): { problem: string; help: string }[] =>
    failing.map(([name, why]) => ({
      problem: `the reviewer \`${name}\` failed when tried, so agents' work would be refused: ${why}`,
      help: `${help}, ${HELP}`,
    }));
  return [...faults([...linters], 'upgrade it, correct its settings'), ...faults(models, 'sign in to it, upgrade it')];
}

/** The reviewers and fixers that would make every review inconclusive. */
export async function missingPrograms(workspace: Workspace): Promise<{ problem: string; help: string }[]> {
  const { repository } = workspace;
  if (!repository.isGit) return [];
  const commands = new Map<string, string[]>();
  for (const { reviewers, fixer } of await plansOf(workspace)) {
    for (const { name, program, wsl } of reviewers.filter(({ format }) => format !== 'builtin')) {
      commands.set(`the reviewer \`${name}\``, wsl ? throughWsl(program) : program);
    }
    if (fixer) commands.set(`the fixer \`${fixer.name}\``, fixer.program);
  }
  const env = childEnvironment(repository);
  return [...commands].flatMap(([who, command]) => {
    try {
      located(command, repository.root, env);
      return [];
    } catch (error) {
      const help = `install it, ${HELP}`;
      return [{ problem: `${who} cannot run: ${asFailure(error).message}`, help }];
    }
  });
}
