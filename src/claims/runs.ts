// The stored record of each run that is under way. A run also has a folder, for its shims, by which a clone knows its own.
// The folder is in the git dir, since a temporary folder may forbid running programs.
import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { filesIn, textIfPresent } from '../base/disk.js';
import { errorCode } from '../base/failure.js';
import { MINUTE, timestamp } from '../base/text.js';
import { cloneState } from '../git/places.js';
import type { Repository } from '../git/repository.js';
import type { AgentRun } from '../records/runs.js';
import type { Workspace } from '../team/workspace.js';

/** By then the run was killed, in a clone that has not been used since. */
const FORGOTTEN_AFTER_MS = 365 * 24 * 60 * MINUTE;

/** A run's folder is made just before its record. */
const STRAY_AFTER_MS = 60 * MINUTE;

/** A process that has ended takes signals until its parent collects it, which in a container may be never. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0) && !/\) Z [^)]*$/.test(textIfPresent(`/proc/${pid}/stat`) ?? '');
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

export function runFolder(repository: Repository, runId: string): string {
  return join(cloneState(repository, 'runs'), runId);
}

/** A text that is in the environment of the run's processes, and of no other: its shims' folder, first on PATH. */
export function runMark(repository: Repository, runId: string): string {
  return runFolder(repository, runId) + delimiter;
}

/** For a program that must outlive the run under which it starts. */
export function withoutRuns(repository: Repository, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const name = Object.keys(env).find((one) => one.toUpperCase() === 'PATH') ?? 'PATH';
  const folders = env[name]?.split(delimiter).filter((one) => !one.startsWith(cloneState(repository, 'runs')));
  return { ...env, [name]: folders?.join(delimiter) };
}

/** Reads the store only if this clone has a run. The folders are listed first, since a folder outlives its record. */
export async function runsOfClone({ repository, store }: Workspace): Promise<AgentRun[]> {
  const ids = repository.isGit ? filesIn(cloneState(repository, 'runs')).map((folder) => basename(folder)) : [];
  return ids.length === 0 ? [] : (await store.runs.read()).agentRuns.filter(({ id }) => ids.includes(id));
}

export function newRunId(): string {
  return randomBytes(8).toString('hex');
}

/** A kill can leave a folder with no record. The first release named its folders by the run's process id. */
function removeStrayFolders(repository: Repository, runs: AgentRun[]): void {
  const isOld = (folder: string): boolean =>
    Date.now() - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0) > STRAY_AFTER_MS;
  const stray = filesIn(cloneState(repository, 'runs')).filter(
    (folder) => !runs.some(({ id }) => id === basename(folder)) && isOld(folder),
  );
  const released = join(repository.commonDir, 'comunicate-runs');
  const older = filesIn(released);
  const ended = older.filter((folder) => !isRunning(Number(basename(folder))));
  for (const folder of [...stray, ...(ended.length === older.length ? [released] : ended)])
    rmSync(folder, { recursive: true, force: true });
}

/** Stores a run of this process. `check` is given the other runs, and throws to keep it from being stored. */
export async function openRun(
  { repository, store }: Workspace,
  fields: Omit<AgentRun, 'pid' | 'startedAt'>,
  check?: (others: AgentRun[]) => void,
): Promise<AgentRun> {
  const folder = runFolder(repository, fields.id);
  removeStrayFolders(repository, (await store.runs.read()).agentRuns);
  mkdirSync(folder, { recursive: true });
  try {
    return await store.runs.update((state, now) => {
      const others = state.agentRuns.filter(({ startedAt }) => now - Date.parse(startedAt) < FORGOTTEN_AFTER_MS);
      check?.(others);
      const run = { ...fields, pid: process.pid, startedAt: timestamp(now) };
      return { state: { ...state, agentRuns: [...others, run] }, result: run };
    });
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}

export async function readRun({ store }: Workspace, runId: string): Promise<AgentRun | undefined> {
  store.beginCall();
  return (await store.runs.read()).agentRuns.find(({ id }) => id === runId);
}

function changeRuns({ store }: Workspace, change: (runs: AgentRun[]) => AgentRun[]): Promise<void> {
  return store.runs.update((state) => ({ state: { ...state, agentRuns: change(state.agentRuns) }, result: undefined }));
}

export function changeRun(workspace: Workspace, runId: string, fields: Partial<AgentRun>): Promise<void> {
  return changeRuns(workspace, (runs) => runs.map((run) => (run.id === runId ? { ...run, ...fields } : run)));
}

export async function removeRun(workspace: Workspace, runId: string): Promise<void> {
  await changeRuns(workspace, (runs) => runs.filter(({ id }) => id !== runId));
  rmSync(runFolder(workspace.repository, runId), { recursive: true, force: true });
}

/** Adds claims, by their sequence numbers, to the agent's runs in this clone: those in this worktree, or all. */
export async function noteRunClaims(
  workspace: Workspace,
  agentId: string,
  sequences: number[],
  everyRun = false,
): Promise<void> {
  if (sequences.length === 0) return;
  const here = basename(workspace.repository.gitDir);
  try {
    const its = (await runsOfClone(workspace)).filter(
      (run) => run.agentId === agentId && (everyRun || run.worktree === here),
    );
    if (its.length === 0) return;
    const held = new Set((await workspace.store.claims.read()).claims.map(({ sequence }) => sequence));
    const withThem = (run: AgentRun): AgentRun => ({
      ...run,
      claims: [...(run.claims ?? []).filter((one) => held.has(one)), ...sequences],
    });
    await changeRuns(workspace, (runs) =>
      runs.map((run) => (its.some(({ id }) => id === run.id) ? withThem(run) : run)),
    );
  } catch (error) {
    // A claim that no run lists expires as usual.
    logIgnored(error);
  }
}
