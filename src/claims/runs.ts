// Each `comunicate run` has a folder named after its process, for its shims and a list of the claims made under it.
// The folder is in the git dir, since a temporary folder may forbid running programs.
import { appendFileSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { filesIn, textIfPresent } from '../base/disk.js';
import { errorCode } from '../base/failure.js';
import { cloneState, oldPlace } from '../git/places.js';
import type { Repository } from '../git/repository.js';

/** The start of a list's name. The agent's id follows. */
const LIST = 'claims-of-';

export interface KilledRun {
  agentId: string;
  claimed: number[];
  /** Whether the run was started in the worktree that has this git dir. */
  wasIn(gitDir: string): boolean;
  forget(): void;
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** The first release's runs are not moved, because a live one has its folder on PATH. */
function listRuns(repository: Repository): { folder: string; pid: number }[] {
  return [cloneState(repository, 'runs'), oldPlace(repository.commonDir, 'runs')]
    .flatMap(filesIn)
    .filter((folder) => /^\d+$/.test(basename(folder)))
    .map((folder) => ({ folder, pid: Number(basename(folder)) }));
}

function listsIn(folder: string): string[] {
  return filesIn(folder).filter((file) => basename(file).startsWith(LIST));
}

/** The first line is the name of the worktree's git dir, and each other line is a claim's sequence number. */
function readList(list: string): { worktree?: string; claimed: number[] } {
  const [worktree, ...sequences] = textIfPresent(list)?.split('\n') ?? [];
  return { worktree, claimed: sequences.filter(Boolean).map(Number) };
}

/** Runs whose process is gone, and whose claims are not released yet. In a sandbox every other process can look gone. */
export function killedRuns(repository: Repository): KilledRun[] {
  return listRuns(repository)
    .filter(({ pid }) => !isRunning(pid))
    .flatMap(({ folder }) => listsIn(folder))
    .map((list) => {
      const { worktree, claimed } = readList(list);
      return {
        agentId: basename(list).slice(LIST.length),
        claimed,
        wasIn: (gitDir) => basename(gitDir) === worktree,
        forget: () => rmSync(list, { force: true }),
      };
    });
}

/** Keeps the folder of a killed run that still lists claims. */
function removeEndedRuns(repository: Repository): void {
  const hasClaims = (folder: string): boolean => listsIn(folder).some((list) => readList(list).claimed.length > 0);
  for (const { folder, pid } of listRuns(repository)) {
    if (pid === process.pid || (!isRunning(pid) && !hasClaims(folder)))
      rmSync(folder, { recursive: true, force: true });
  }
  try {
    rmdirSync(oldPlace(repository.commonDir, 'runs'));
  } catch (error) {
    // The folder is gone already, or still holds a run.
    logIgnored(error);
  }
}

export function openRun(
  repository: Repository,
  agentId: string,
): { folder: string; claimed(): number[]; remove(): void } {
  removeEndedRuns(repository);
  const folder = join(cloneState(repository, 'runs'), String(process.pid));
  const list = join(folder, LIST + agentId);
  mkdirSync(folder, { recursive: true });
  writeFileSync(list, `${basename(repository.gitDir)}\n`);
  return {
    folder,
    claimed: () => readList(list).claimed,
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}

/** Adds claims, by their sequence numbers, to the lists of the agent's runs: those in this worktree, or all. */
export function noteRunClaims(repository: Repository, agentId: string, sequences: number[], everyRun = false): void {
  if (sequences.length === 0) return;
  for (const { folder } of listRuns(repository)) {
    const list = join(folder, LIST + agentId);
    try {
      const [worktree] = readFileSync(list, 'utf8').split('\n');
      if (everyRun || worktree === basename(repository.gitDir)) appendFileSync(list, `${sequences.join('\n')}\n`);
    } catch (error) {
      // The run is another agent's, or has just ended. A claim that no run lists expires as usual.
      logIgnored(error);
    }
  }
}
