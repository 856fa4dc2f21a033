import { matcher } from '../../core/paths/patterns.js';
import type { RawFinding } from '../../core/review/finding.js';
import type { Reviewer, ReviewPlan } from '../../core/review/plan.js';
import type { Actor } from '../../core/team/identity.js';
import { childEnvironment } from '../../system/programs/tools.js';
import { FindingCache } from '../../system/review/cache.js';
import { localSettings } from '../../system/review/lending.js';
import { Snapshot, type Tools, type View } from '../../system/review/snapshot.js';
import type { Workspace } from '../workspace.js';

/** What is reviewed: always git objects, so that it cannot change under the reviewers. */
export interface Subject {
  bases: string[];
  tree: string;
  /** The commits between the two, newest first. Absent for a commit in the making. */
  commits?: string[];
  /** Attempts are counted by it. */
  branch: string;
}

/** What a door gives to any use case that reviews. */
export interface ReviewControls {
  signal?: AbortSignal;
  onProgress?: (step: string) => void;
  /** Asks the reviewers again even about content that they have seen. */
  fresh?: boolean;
}

export interface ReviewRequest extends ReviewControls {
  actor: Actor;
  plan: ReviewPlan;
  reviewers: Reviewer[];
  subject: Subject;
  /** Whether edits can still get into what is reviewed. */
  mayFix: boolean;
}

/** What a reviewer makes of one tree, before anyone asks what the change caused. */
export interface Reading {
  /** With paths as git has them. */
  findings: RawFinding[];
  /** Those of its files that it read. */
  read: string[];
  /** It read something, if only files that have not changed. */
  ran: boolean;
  /** The same content may get another answer next time. */
  mayDiffer?: boolean;
}

/** What the rounds of one loop share. */
export class ReviewRun {
  readonly cache: FindingCache;
  /** What reviewers made of a base. */
  readonly baseReadings = new Map<string, Promise<Reading>>();
  private knownTools?: Tools;
  private ownSnapshot?: Snapshot;
  private shown?: { view: View; ready: Promise<void> };

  constructor(
    readonly workspace: Workspace,
    readonly request: ReviewRequest,
    readonly signal: AbortSignal,
  ) {
    this.cache = new FindingCache(workspace.repository);
  }

  /** This and the snapshot are made only when a program has to run. */
  get tools(): Tools {
    const { repository } = this.workspace;
    const { reviewers, plan, subject } = this.request;
    this.knownTools ??= {
      settings: localSettings(repository, subject.tree),
      words: [...reviewers, ...(plan.fixer ? [plan.fixer] : [])].flatMap(({ program }) => program),
      env: childEnvironment(repository),
      isWanted: matcher(
        reviewers.flatMap(({ files }) => files),
        repository.ignoreCase,
      ),
    };
    return this.knownTools;
  }

  get snapshot(): Snapshot {
    this.ownSnapshot ??= new Snapshot(this.workspace.repository, this.tools);
    return this.ownSnapshot;
  }

  /** The snapshot's root. Programs that run side by side must all ask for the same view. */
  async show(view: View): Promise<string> {
    if (view !== this.shown?.view) this.shown = { view, ready: this.snapshot.show(view) };
    await this.shown.ready;
    return this.snapshot.root;
  }

  close(options: { keep: boolean }): void {
    this.ownSnapshot?.close(options);
  }
}

/** Stands for the branch while HEAD is detached. No branch can have this name. */
export const NO_BRANCH = 'HEAD';
