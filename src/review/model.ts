// A model as a reviewer: its client reads the change, on the driver that `work` uses too.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { entry } from '../base/collections.js';
import { asFailure, undecided } from '../base/failure.js';
import { type GitPlace, git } from '../git/run.js';
import { treeWithEdits } from '../git/trees.js';
import type { ClientEnding } from '../policy/clients/driver.js';
import { DRIVERS } from '../policy/clients/drivers.js';
import { placeOf, writeFlagFiles } from '../policy/clients/settings-file.js';
import { runProgram } from '../process/run.js';
import type { RawFinding } from '../records/reviews.js';
import { located } from '../toolchain/environment.js';
import { withoutSecrets } from '../toolchain/logs.js';
import type { Change } from './change.js';
import { pathFinder } from './external.js';
import { NEVER_REVIEWED } from './formats/output.js';
import { clientFault, diffParts, findingsIn, PART_CHARACTERS, reviewPrompt } from './model-rules.js';
import { isSandboxed, type Reviewer } from './plan-rules.js';
import type { ReviewerOutput, ReviewRun } from './run.js';
import type { View } from './snapshot.js';

const ANSWER_CHARACTERS = 256 * 1024;
const TRIAL_MS = 60_000;
const PLAIN_DIFF = ['-c', 'core.quotePath=false', 'diff-tree', '-p', '-r', '--find-renames'];

interface Asking {
  /** The folder that the model may read, and the client's environment. */
  place: GitPlace;
  /** The client's own, which is made for the call. */
  folder: string;
  signal: AbortSignal;
  isTrial?: boolean;
}

async function ask(
  { client = '', program }: Reviewer,
  prompt: string,
  asking: Asking,
): Promise<ClientEnding & { fault?: string }> {
  const { place, folder, signal, isTrial } = asking;
  const driver = entry(DRIVERS, client);
  if (!driver?.reviewer) throw undecided(`\`${client}\` cannot review`);
  try {
    const flags = driver.reviewer({ ...placeOf(place.env, folder), project: place.root, program, isTrial });
    writeFlagFiles(folder, flags);
    const { status, ...printed } = await runProgram([...located(program, place.root, place.env), ...flags.args], {
      cwd: flags.startsInProject ? place.root : folder,
      env: { ...place.env, ...flags.env },
      input: flags.escape?.(prompt) ?? prompt,
      signal,
    });
    const reader = driver.reader({ mostWords: ANSWER_CHARACTERS, now: Date.now, written: () => '' });
    // Its retries are on stderr, and an answer on stdout shows that they have passed.
    for (const stream of ['stderr', 'stdout'] as const)
      for (const line of printed[stream].split('\n')) reader.read(line, stream);
    const ending = reader.end(status);
    const fault = clientFault(ending, status);
    return { ...ending, fault: fault && (await withoutSecrets(fault, place)) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** `files` are those of which the diff shows any text. */
export async function readWithModel(
  run: ReviewRun,
  reviewer: Reviewer,
  { change, view, wanted, files }: { change: Change; view: View; wanted: (path: string) => boolean; files: string[] },
): Promise<ReviewerOutput> {
  const { repository, door } = run.workspace;
  // A client would go on trying to connect until the review's time ran out.
  if (isSandboxed(repository.env, door)) throw undecided("it cannot reach its model from your client's sandbox");
  const edits = change.edits.filter(
    ({ path, from = path }) => (wanted(path) || wanted(from)) && !NEVER_REVIEWED.test(path),
  );
  if (edits.length === 0) return { findings: [], read: [], ran: false };
  const project = await run.show(view, run.modelSnapshot);
  const place = { root: project, env: run.tools.env };
  const moved = edits.flatMap(({ from, before }) => (from ? { path: from, before } : []));
  const shown = treeWithEdits(repository, view.base, [...moved, ...edits]);
  // In the snapshot, no attribute of the change's own can pass a text off as binary.
  const diffWith = (...flags: string[]): string =>
    git(place, [...PLAIN_DIFF, ...flags, view.base, shown], { env: { GIT_DIR: join(project, '.git') } });
  const whole = diffWith();
  // A large change only names the files that it deletes.
  const diff = whole.length > PART_CHARACTERS ? diffWith('--irreversible-delete') : whole;
  const [parts, task] = [diffParts(diff), await run.taskText()];

  // The same each time, since Gemini CLI keeps a record of every folder that it starts in.
  const folder = join(run.modelSnapshot.folder, `model-${run.request.reviewers.indexOf(reviewer)}`);
  const found: RawFinding[] = [];
  for (const [at, part] of parts.entries()) {
    const prompt = reviewPrompt({ project, task, diff: part, part: at + 1, parts: parts.length, mark: randomUUID() });
    const { lastWords, fault } = await ask(reviewer, prompt, {
      place,
      folder,
      signal: run.signal,
    });
    if (fault) throw undecided(fault);
    try {
      found.push(...findingsIn(lastWords));
    } catch (error) {
      throw undecided(await withoutSecrets(asFailure(error).message, place));
    }
  }

  const gitPath = pathFinder(run, project, view.files);
  const findings = found.map(async (one): Promise<RawFinding> => {
    const path = one.path && gitPath(one.path);
    // Its lines are guesses, and it was asked only for what the change caused, wherever that shows.
    const counts = { anyLine: true, anyFile: !path || !change.includes(path) };
    return { ...one, ...counts, path, message: await withoutSecrets(one.message, place) };
  });
  const read = files.filter((path) => !NEVER_REVIEWED.test(path));
  return { findings: await Promise.all(findings), read, ran: true };
}

/** Asks the model one small question. Gives why its client cannot answer, unless waiting would cure that. */
export async function modelFault(reviewer: Reviewer, { root, env }: GitPlace): Promise<string | undefined> {
  const signal = AbortSignal.timeout(TRIAL_MS);
  const asking = {
    place: { root, env },
    folder: mkdtempSync(join(tmpdir(), 'comunicate-model-')),
    signal,
    isTrial: true,
  };
  const question = 'This only tests the connection. Use no tool, and answer: {"findings": []}';
  return ask(reviewer, question, asking).then(
    ({ fault, failure }) => (failure?.kind === 'usage-limit' || failure?.kind === 'overloaded' ? undefined : fault),
    (error) => (signal.aborted ? undefined : asFailure(error).message),
  );
}
