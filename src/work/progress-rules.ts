// Whether an agent is getting anywhere, judged by samples of what it has done.
import type { ProcessInfo } from '../process/process-tree.js';
import type { AuditEntry } from '../records/team.js';

/** Samples are taken this many times in the quiet time. */
export const SAMPLES = 4;
/** A refusal may be met twice by mistake. */
const REPEATED_FROM = 3;
/** The share of one core from which a process counts as working. A client that only waits stays well below. */
const BUSY_SHARE = 0.1;
/** Commands of ours that run the project's tools, and have time limits of their own. */
const OWN_LONG_COMMANDS = /comunicate(\.cjs)? (handoff|review|sync)( --\S.*)?$/;

export interface Sample {
  at: number;
  /** The same for as long as the worktree's commit and files are. */
  files: string;
  /** How many lines of its output have shown progress so far. */
  lines: number;
  isInCall: boolean;
  /** Its entries in the audit log since the last sample. */
  calls: AuditEntry[];
  /** What its program has started. */
  children: ProcessInfo[];
}

export interface Progress {
  last: Sample;
  /** How many samples in a row have shown none. Time is not counted, since the machine may have slept. */
  quiet: number;
  /** How often it has met each refusal since its files last changed. */
  refusals: Record<string, number>;
  /** How many more samples count only file changes, since a refusal was repeated. */
  distrust: number;
}

export function firstProgress(sample: Sample): Progress {
  return { last: sample, quiet: 0, refusals: {}, distrust: 0 };
}

function isWorking({ children, at }: Sample, before: Sample, commands: string[]): boolean {
  if (children.some(({ args }) => OWN_LONG_COMMANDS.test(args) || commands.some((one) => args.endsWith(one))))
    return true;
  const earlier = new Map(before.children.map(({ pid, seconds }) => [pid, seconds]));
  const used = children.reduce((sum, { pid, seconds }) => sum + seconds - (earlier.get(pid) ?? 0), 0);
  return used > 0 && used * 1000 >= (at - before.at) * BUSY_SHARE;
}

/** `commands` are the project's checks, each as one line. An agent that waits for one of them is not stuck. */
export function withSample(progress: Progress, sample: Sample, commands: string[]): Progress {
  const { last } = progress;
  if (sample.files !== last.files) return firstProgress(sample);
  const refusals = { ...progress.refusals };
  let distrust = Math.max(0, progress.distrust - 1);
  for (const { outcome, action, violations } of sample.calls) {
    if (outcome !== 'refused') continue;
    const key = JSON.stringify([action, violations]);
    refusals[key] = (refusals[key] ?? 0) + 1;
    if (refusals[key] >= REPEATED_FROM) distrust = SAMPLES / 2;
  }
  const isActive =
    sample.lines > last.lines || sample.calls.length > 0 || sample.isInCall || isWorking(sample, last, commands);
  return { last: sample, quiet: isActive && distrust === 0 ? 0 : progress.quiet + 1, refusals, distrust };
}
