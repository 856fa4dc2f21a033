// One pass of `land` over the queue: the state that its steps share, its report, and returning or holding a handoff.

import { asFailure, undecided } from '../base/failure.js';
import { MINUTE } from '../base/text.js';
import type { Base } from '../git/base.js';
import type { Controls } from '../git/network.js';
import { resolveName } from '../git/run.js';
import { fetchBranch } from '../git/transfer.js';
import { withdraw } from '../mail/tell.js';
import { type LandSettings, landSettings } from '../policy/land-settings.js';
import type { Handoff, Stop } from '../records/handoffs.js';
import { changeHandoff, followEvents, offerTopic, recordEvent } from '../tasks/events.js';
import { audit } from '../team/caller.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import type { Breakage, CommandControls } from '../toolchain/commands.js';
import { LandCheckout } from './checkout.js';
import { type Hold, holdSummary } from './hold-rules.js';
import { type ReturnCause, returnMessage } from './message-rules.js';

export interface LandOptions extends Controls {
  /** By default all that wait. A named branch is tried even if it was returned or shipped. */
  branches?: string[];
  /** Builds and checks, but pushes nothing, returns nothing and tells nobody. */
  dryRun?: boolean;
  /** With `dryRun`: tries the base alone, whatever waits. */
  baseOnly?: boolean;
  /** Only follows the pull requests, and leaves the queue as it is. */
  followOnly?: boolean;
}

/** What a watch keeps from one pass to the next. */
export interface Memory {
  /** The trees that failed on a red base, which need not be tried again. */
  failedTrees: Set<string>;
  /** When GitHub may be asked again. Until then, `busy` says why it is left alone altogether. */
  pace: { askAt: number; failures: number; busy?: string };
}

export function newMemory(): Memory {
  return { failedTrees: new Set(), pace: { askAt: 0, failures: 0 } };
}

type ReportedHandoff = Pick<Handoff, 'branch' | 'agentId' | 'commit' | 'pullRequest'>;

export interface LandReport {
  base: string;
  landed: ReportedHandoff[];
  returned: (ReportedHandoff & Omit<ReturnCause, 'steps'>)[];
  /** The handoffs that passed the checks in this run, and now wait for a person. */
  held: (ReportedHandoff & { taskId: string; summary: string; paths: string[] })[];
  /** The handoffs that keep their place in the queue, and those whose pull request is not merged yet. */
  waiting: (ReportedHandoff & { why: string })[];
  /** Why nothing more can land, through no author's fault. */
  stopped?: Pick<Stop, 'kind' | 'summary' | 'log'> & { output?: string[] };
  /** The names of the checks, and how many candidates they were run on. */
  checks: string[];
  runs: number;
  /** Each failure after which the same tree passed. */
  flakes: { summary: string; log?: string }[];
  /** A dry run found nothing to land, and tried the base. */
  rehearsed?: boolean;
  dryRun: boolean;
  notices: string[];
}

/** Thrown to end a run, which then reports it. */
export class Stopped extends Error {
  constructor(readonly stop: NonNullable<LandReport['stopped']>) {
    super(stop.summary);
  }
}

export function named({ branch, agentId, commit, pullRequest }: Handoff): ReportedHandoff {
  return { branch, agentId, commit, ...(pullRequest && { pullRequest }) };
}

export async function fetchBase({
  workspace: { repository },
  base,
  options,
}: Pick<Landing, 'workspace' | 'base' | 'options'>): Promise<Base> {
  const { remote, branch = '', ref = '' } = base;
  if (remote) {
    await fetchBranch(repository, remote, branch, { signal: options.signal }).catch((error) => {
      throw new Stopped({ kind: 'cannot-push', summary: asFailure(error).message });
    });
  }
  const commit = resolveName(repository, ref);
  if (!commit) throw undecided(`the base \`${base.name}\` is gone`);
  return { ...base, commit };
}

export class Landing {
  readonly settings: LandSettings;
  readonly report: LandReport;
  /** What this run has done with a handoff, by its id. A dry run knows it from nowhere else. */
  readonly decided = new Map<string, 'landed' | 'returned' | 'held' | 'shipped' | 'waiting'>();
  /** The ids of the handoffs that the caller named. */
  chosen?: Set<string>;
  /** Why each tree that was checked failed, until it passes. */
  readonly failures = new Map<string, Breakage>();
  /** The commit of the base that passed the checks by itself in this run. */
  passedBase?: string;
  /** Says which handoffs a step is about, for `status` and the board. */
  onStep?: (step: string, branches: string[]) => Promise<void>;
  private kept?: LandCheckout;

  constructor(
    readonly workspace: Workspace,
    readonly actor: Actor,
    /** As last fetched or pushed. A dry run moves it only here. */
    public base: Base,
    readonly options: LandOptions,
    readonly memory: Memory,
  ) {
    this.settings = landSettings(workspace.policy);
    const checks = this.settings.checks.map(({ name, command }) => name ?? command.join(' '));
    const dryRun = options.dryRun === true;
    this.report = {
      base: base.name,
      landed: [],
      returned: [],
      held: [],
      waiting: [],
      checks,
      runs: 0,
      flakes: [],
      dryRun,
      notices: [],
    };
  }

  /** The checkout is made only when a command has to run. */
  get checkout(): LandCheckout {
    const { repository, policy } = this.workspace;
    this.kept ??= new LandCheckout(repository, { ...policy.worktrees, keep: this.settings.keep });
    return this.kept;
  }

  get usesRequests(): boolean {
    return this.settings.via === 'pull-request';
  }

  /** For the push rules. The decision records in force are the base's, whatever the caller has checked out. */
  get atBase(): Workspace {
    return { ...this.workspace, decisionsAt: this.base.commit };
  }

  /** A rule only warns a person, but nobody reads the warnings of a whole queue. So a person overrules one by naming the branch. */
  isHeldToRules({ agentId }: Handoff): boolean {
    return this.actor.kind !== 'person' || (agentId !== undefined && !this.chosen);
  }

  /** The caller's controls, with a timeout that starts now. */
  timedControls(): CommandControls {
    return { ...this.options, deadline: AbortSignal.timeout(this.settings.timeoutMinutes * MINUTE) };
  }

  notice(line: string): void {
    if (!this.report.notices.includes(line)) this.report.notices.push(line);
  }

  wait(handoff: Handoff, why: string): void {
    this.report.waiting.push({ ...named(handoff), why });
  }
}

/**
 * Returns a handoff to its author. The message is stored with the return, so a killed run still owes it. A handoff that
 * was retried by name, and fails as before, is not counted or told again.
 */
export async function sendBack(landing: Landing, handoff: Handoff, cause: ReturnCause): Promise<void> {
  const { workspace, actor, options, report, decided } = landing;
  const { steps: _, ...shown } = cause;
  const { reason, summary, output = [], log } = cause;
  decided.set(handoff.id, 'returned');
  report.returned.push({ ...named(handoff), ...shown });
  if (options.dryRun) return;
  options.onProgress?.(`returning ${handoff.branch}`);
  const message = () => ({
    text: returnMessage(handoff, cause, handoff.returns + 1, workspace.shell),
    priority: 'high' as const,
  });
  await withdraw(workspace, [{ topic: offerTopic(handoff.id) }]);
  await changeHandoff(workspace, handoff.id, { evidence: { reason, output, log } });
  const event = { event: 'returned' as const, handoffId: handoff.id, reason, summary };
  if (!(await recordEvent(workspace, handoff.taskId, event, { message }))) return;
  await followEvents(workspace);
  await audit(workspace, actor, { action: 'return', subjects: [handoff.branch, reason] });
}

/**
 * Holds a handoff for a person, whose list follows from the stage. The author gets no message: it was told at the
 * handoff, and can do nothing about it.
 */
export async function hold(landing: Landing, handoff: Handoff, holds: Hold[]): Promise<void> {
  const { workspace, actor, options, report, decided } = landing;
  const { id: handoffId, taskId, branch } = handoff;
  const summary = holdSummary(holds);
  decided.set(handoffId, 'held');
  report.held.push({ ...named(handoff), taskId, summary, paths: holds.map(({ path }) => path) });
  if (options.dryRun) return;
  await withdraw(workspace, [{ topic: offerTopic(handoffId) }]);
  if (await recordEvent(workspace, taskId, { event: 'held', handoffId, summary }))
    await audit(workspace, actor, { action: 'hold', subjects: [branch] });
}
