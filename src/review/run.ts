// A request for a review, and the state that the rounds of its loop share.
import { matcher } from '../base/paths.js';
import type { RawFinding } from '../records/reviews.js';
import { isMadeByHandoff, taskOfBranch } from '../records/tasks.js';
import { type Actor, agentIdOf } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { localSettings } from '../toolchain/borrowed-tools.js';
import { childEnvironment } from '../toolchain/environment.js';
import { FindingCache } from './cache.js';
import type { Reviewer, ReviewPlan } from './plan-rules.js';
import { Snapshot, type Tools, type View } from './snapshot.js';

/** Stands for the branch while HEAD is detached. No branch can have this name. */
export const NO_BRANCH = 'HEAD';

/** What is reviewed: always git objects, so that it cannot change under the reviewers. */
export interface Subject {
  bases: string[];
  tree: string;
  /** The commits between the two, newest first. Absent for a commit in the making. */
  commits?: string[];
  /** Attempts are counted for each branch. */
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

/** A reviewer's output for one tree, including findings that the change did not cause. */
export interface ReviewerOutput {
  /** With paths as git has them. */
  findings: RawFinding[];
  /** The files that the reviewer read, of those that it was given. */
  read: string[];
  /** Whether the reviewer read anything, even if only unchanged files. */
  ran: boolean;
  /** The same content may get another answer next time. */
  mayDiffer?: boolean;
}

/** What the rounds of one loop share. */
export class ReviewRun {
  readonly cache: FindingCache;
  /** Reviewers' output for a base, which later rounds reuse. */
  readonly baseReadings = new Map<string, Promise<ReviewerOutput>>();
  private knownTools?: Tools;
  private ownSnapshot?: Snapshot;
  private bareSnapshot?: Snapshot;
  private readonly shown = new Map<Snapshot, { view: View; ready: Promise<void> }>();

  constructor(
    readonly workspace: Workspace,
    readonly request: ReviewRequest,
    readonly signal: AbortSignal,
  ) {
    this.cache = new FindingCache(workspace.repository);
  }

  /** Made on first use, like the snapshot: the built-in reviewer needs neither. */
  get tools(): Tools {
    const { repository } = this.workspace;
    const { reviewers, plan, subject } = this.request;
    this.knownTools ??= {
      settingsFiles: localSettings(repository, subject.tree),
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

  /** What a model reads goes to its vendor, so its snapshot has no copy of `.env` and the like. */
  get modelSnapshot(): Snapshot {
    this.bareSnapshot ??= new Snapshot(this.workspace.repository, this.tools, true);
    return this.bareSnapshot;
  }

  /** Returns the snapshot's root. Programs that run side by side must all ask for the same view. */
  async show(view: View, snapshot = this.snapshot): Promise<string> {
    if (view !== this.shown.get(snapshot)?.view) this.shown.set(snapshot, { view, ready: snapshot.show(view) });
    await this.shown.get(snapshot)?.ready;
    return snapshot.root;
  }

  /** What the work is for, unless its task is only the record of an earlier handoff. */
  async taskText(): Promise<string | undefined> {
    const { actor, subject } = this.request;
    const task = taskOfBranch(await this.workspace.store.tasks.read(), subject.branch, agentIdOf(actor));
    return task && !isMadeByHandoff(task) ? `${task.title}\n\n${task.description}`.trim() : undefined;
  }

  close(options: { keep: boolean }): void {
    for (const snapshot of [this.ownSnapshot, this.bareSnapshot]) snapshot?.close(options);
  }
}
