// Each `comunicate run` has a folder, for its shims and for a list of the claims that were made under it.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { errorCode } from '../../core/answers/failure.js';
import type { Repository } from '../git/repository.js';

/** Beside git's files, since a temporary folder may forbid programs. */
const runsFolder = ({ commonDir }: Repository): string => path.join(commonDir, 'comunicate-runs');

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

const LIST = 'claims-of-';

/** A list starts with the name of the worktree's git dir. */
function sequencesIn(list: string): number[] {
  return existsSync(list) ? readFileSync(list, 'utf8').split('\n').slice(1).filter(Boolean).map(Number) : [];
}

function listsIn(folder: string): string[] {
  return readdirSync(folder).filter((name) => name.startsWith(LIST));
}

export interface KilledRun {
  agentId: string;
  claimed: number[];
  /** Whether it was started in the worktree that has this git dir. */
  wasIn(gitDir: string): boolean;
  forget(): void;
}

/** Runs whose process is gone, and whose claims nobody has seen to. In a sandbox every other process can look gone. */
export function killedRuns(repository: Repository): KilledRun[] {
  const runs = runsFolder(repository);
  const gone = existsSync(runs) ? readdirSync(runs).filter((pid) => /^\d+$/.test(pid) && !isRunning(Number(pid))) : [];
  return gone.flatMap((pid) =>
    listsIn(path.join(runs, pid)).map((name) => {
      const list = path.join(runs, pid, name);
      const [worktree] = readFileSync(list, 'utf8').split('\n');
      return {
        agentId: name.slice(LIST.length),
        claimed: sequencesIn(list),
        wasIn: (gitDir) => path.basename(gitDir) === worktree,
        forget: () => rmSync(list, { force: true }),
      };
    }),
  );
}

/** It also clears what killed runs left, but for lists of claims that have yet to end. */
export function openRun(repository: Repository, agentId: string) {
  const runs = runsFolder(repository);
  mkdirSync(runs, { recursive: true });
  for (const pid of readdirSync(runs).map(Number)) {
    const old = path.join(runs, String(pid));
    const hasClaims = (): boolean =>
      existsSync(old) && listsIn(old).some((name) => sequencesIn(path.join(old, name)).length > 0);
    if (pid === process.pid || (!isRunning(pid) && !hasClaims())) rmSync(old, { recursive: true, force: true });
  }
  const folder = path.join(runs, String(process.pid));
  const list = path.join(folder, LIST + agentId);
  mkdirSync(folder);
  writeFileSync(list, `${path.basename(repository.gitDir)}\n`);
  return {
    folder,
    claimed: (): number[] => sequencesIn(list),
    remove: (): void => rmSync(folder, { recursive: true, force: true }),
  };
}

/** Adds claims, by their sequence numbers, to the lists of the agent's runs: those in this worktree, or all. */
export function noteRunClaims(repository: Repository, agentId: string, sequences: number[], everyRun = false): void {
  const runs = runsFolder(repository);
  for (const pid of sequences.length > 0 && existsSync(runs) ? readdirSync(runs) : []) {
    const list = path.join(runs, pid, LIST + agentId);
    try {
      const [worktree] = readFileSync(list, 'utf8').split('\n');
      if (everyRun || worktree === path.basename(repository.gitDir)) appendFileSync(list, `${sequences.join('\n')}\n`);
    } catch {
      // The run is another agent's, or has just ended. A claim that no run lists expires as usual.
    }
  }
}
