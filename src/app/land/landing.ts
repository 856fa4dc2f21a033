// One run of `land`: what its steps share, and what it reports.
import type { Handoff } from '../../core/handoff/handoff.js';
import type { Stop } from '../../core/land/records.js';
import type { Breakage, ReturnCause } from '../../core/land/returns.js';
import { type LandSettings, landSettings } from '../../core/land/settings.js';
import type { Actor } from '../../core/team/identity.js';
import type { Base } from '../../system/git/base.js';
import type { Controls } from '../../system/git/client.js';
import { LandCheckout } from '../../system/land/checkout.js';
import type { Workspace } from '../workspace.js';

export interface LandOptions extends Controls {
  /** By default all that wait. One that is named is tried even if it was returned or shipped. */
  branches?: string[];
  /** Builds and checks, but pushes nothing, returns nothing and tells nobody. */
  dryRun?: boolean;
}

type Named = Pick<Handoff, 'branch' | 'agentId' | 'commit'>;

export interface LandReport {
  base: string;
  landed: Named[];
  returned: (Named & Omit<ReturnCause, 'steps'>)[];
  /** Those that passed the checks in this run, and now wait for a person. */
  held: (Named & { taskId: string; summary: string; paths: string[] })[];
  /** Those that keep their place in the queue. */
  waiting: (Named & { why: string })[];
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

export function named({ branch, agentId, commit }: Handoff): Named {
  return { branch, agentId, commit };
}

export class Landing {
  readonly settings: LandSettings;
  readonly report: LandReport;
  /** What this run has done with a handoff, by its id. A dry run knows it from nowhere else. */
  readonly decided = new Map<string, 'landed' | 'returned' | 'held'>();
  /** The ids of the handoffs that the caller named. */
  chosen?: Set<string>;
  /** Why each tree that was checked failed, until it passes. */
  readonly failures = new Map<string, Breakage>();
  /** Says which handoffs a step is about, for `status` and the board. */
  onStep?: (step: string, branches: string[]) => Promise<void>;
  private kept?: LandCheckout;

  constructor(
    readonly workspace: Workspace,
    readonly actor: Actor,
    /** As last fetched or pushed. A dry run moves it only here. */
    public base: Base,
    readonly options: LandOptions,
    /** The trees that failed on a red base, which a watch need not try again. */
    readonly failedTrees: Set<string>,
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

  /** It is made only when a command has to run. */
  get checkout(): LandCheckout {
    const { repository, policy } = this.workspace;
    this.kept ??= new LandCheckout(repository, { ...policy.worktrees, keep: this.settings.keep });
    return this.kept;
  }

  /** For the push rules. The decision records in force are the base's, whatever the caller has checked out. */
  get atBase(): Workspace {
    return { ...this.workspace, decisionsAt: this.base.commit };
  }

  /** A rule only warns a person, but nobody reads the warnings of a whole queue. So a person overrules one by naming the branch. */
  isHeldToRules({ agentId }: Handoff): boolean {
    return this.actor.kind !== 'person' || (agentId !== undefined && !this.chosen);
  }

  notice(line: string): void {
    if (!this.report.notices.includes(line)) this.report.notices.push(line);
  }

  wait(handoff: Handoff, why: string): void {
    this.report.waiting.push({ ...named(handoff), why });
  }
}
