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

/** It also clears what killed runs left. The list of claims starts with the worktree's git dir. */
export function openRun(repository: Repository, agentId: string) {
  const runs = runsFolder(repository);
  mkdirSync(runs, { recursive: true });
  for (const pid of readdirSync(runs).map(Number)) {
    if (pid === process.pid || !isRunning(pid)) rmSync(path.join(runs, String(pid)), { recursive: true, force: true });
  }
  const folder = path.join(runs, String(process.pid));
  const list = path.join(folder, `claims-of-${agentId}`);
  mkdirSync(folder);
  writeFileSync(list, `${path.basename(repository.gitDir)}\n`);
  return {
    folder,
    claimed: (): number[] => readFileSync(list, 'utf8').split('\n').slice(1).filter(Boolean).map(Number),
    remove: (): void => rmSync(folder, { recursive: true, force: true }),
  };
}

/** Adds claims, by their sequence numbers, to the lists of the agent's runs: those in this worktree, or all. */
export function noteRunClaims(repository: Repository, agentId: string, sequences: number[], everyRun = false): void {
  const runs = runsFolder(repository);
  for (const pid of sequences.length > 0 && existsSync(runs) ? readdirSync(runs) : []) {
    const list = path.join(runs, pid, `claims-of-${agentId}`);
    try {
      const [worktree] = readFileSync(list, 'utf8').split('\n');
      if (everyRun || worktree === path.basename(repository.gitDir)) appendFileSync(list, `${sequences.join('\n')}\n`);
    } catch {
      // The run is another agent's, or has just ended. A claim that no run lists expires as usual.
    }
  }
}
