// Watches a running agent, and says when it has to be stopped.
import { setTimeout as sleep } from 'node:timers/promises';
import { fallBackTo, logIgnored } from '../base/debug.js';
import { clipped, MINUTE, timestamp } from '../base/text.js';
import { changeRun } from '../claims/runs.js';
import type { Repository } from '../git/repository.js';
import type { GitPlace } from '../git/run.js';
import { workingTree, worktreeStatus } from '../git/uncommitted.js';
import type { EventReader } from '../policy/clients/driver.js';
import { landSettings } from '../policy/land-settings.js';
import { isFinished } from '../records/tasks.js';
import { readTasks } from '../tasks/stored.js';
import { readAudit } from '../team/caller.js';
import type { Workspace } from '../team/workspace.js';
import { withoutSecrets } from '../toolchain/logs.js';
import { hasHandedOff, type Stopping } from './ending-rules.js';
import type { Program } from './program.js';
import { firstProgress, SAMPLES, type Sample, withSample } from './progress-rules.js';
import type { Attempt } from './worktree.js';

const LOOK_EVERY_MS = 2000;
/** After its handoff, or once its task is finished, a client has this long to sum up and report its cost. */
const AFTER_HANDOFF_MS = MINUTE;
const CALLS_READ = 50;
const DOING_CHARACTERS = 120;

interface Watched {
  run: Attempt;
  program: Program;
  reader: EventReader;
  /** The agent's environment, whose secrets are masked in what is shown. */
  env: NodeJS.ProcessEnv;
  quietMs: number;
  /** Ends the watch. */
  signal: AbortSignal;
}

/** An agent's words, to be stored. A word that was cut short is dropped, since half a secret would not be known. */
export function shownWords(words: string, place: GitPlace): Promise<string> {
  return withoutSecrets(words.replace(/(?<!\S)\S+…$/, '…'), place);
}

/** By content, so that writing the same file again and again is no change. */
function filesOf(worktree: Repository): string {
  try {
    const { head, dirty } = worktreeStatus(worktree);
    return JSON.stringify([head, dirty.length, dirty.length > 0 && workingTree(worktree, dirty, () => false)]);
  } catch (error) {
    // The agent may be moving files just now.
    return logIgnored(error) ?? '';
  }
}

/** `workspace` is the agent's worktree. Resolves once the program has ended, or the signal has come, or with why to stop it. */
export async function watchProgram(workspace: Workspace, watched: Watched): Promise<Stopping | undefined> {
  const { repository, store, policy } = workspace;
  const { run, program, reader, env, quietMs, signal } = watched;
  const commands = landSettings(policy).checks.map(({ command }) => command.join(' '));
  const start = { at: Date.now(), files: filesOf(repository), lines: 0, isInCall: false, calls: [], children: [] };
  let progress = firstProgress(start);
  let overAt: number | undefined;
  let shown = '';

  async function sample(): Promise<Sample> {
    const [at, since] = [Date.now(), timestamp(progress.last.at)];
    const recent = await readAudit(workspace, { limit: CALLS_READ, agentId: run.agentId }).catch(fallBackTo([]));
    const calls = recent.filter((entry) => entry.at >= since && entry.at < timestamp(at));
    const { lines } = program;
    return { at, files: filesOf(repository), lines, isInCall: reader.isInCall, calls, children: program.children() };
  }

  async function compareWithStore(): Promise<void> {
    store.beginCall();
    const task = (await readTasks(store, [run.taskId])).tasks.find(({ id }) => id === run.taskId);
    const isOver = task && (isFinished(task) || (hasHandedOff(task, run) && task.stage !== 'returned'));
    overAt = isOver ? (overAt ?? performance.now()) : undefined;
    const state = JSON.stringify([program.doing, reader.session]);
    if (state === shown) return;
    const words = program.doing && (await shownWords(program.doing, { root: repository.root, env }));
    const doing = words && clipped(words.trim(), DOING_CHARACTERS);
    await changeRun(workspace, run.id, { doing, session: reader.session });
    shown = state;
  }

  const ended = new AbortController();
  void program.exited.then(() => ended.abort());
  const over = AbortSignal.any([signal, ended.signal]);
  for (;;) {
    await sleep(Math.min(LOOK_EVERY_MS, quietMs / SAMPLES), undefined, { signal: over }).catch(logIgnored);
    if (over.aborted) return undefined;
    // The agent goes on while the store is out of reach.
    await compareWithStore().catch(logIgnored);
    if (overAt && performance.now() - overAt > AFTER_HANDOFF_MS) return { why: 'lingering' };
    const sinceSample = Date.now() - progress.last.at;
    if (sinceSample < quietMs / SAMPLES) continue;
    progress = withSample(progress, await sample(), commands);
    if (progress.quiet >= SAMPLES && program.isRunning)
      return { why: progress.distrust > 0 ? 'looping' : 'stuck', after: quietMs };
  }
}
