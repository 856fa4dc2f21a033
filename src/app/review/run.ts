import type { Reviewer, ReviewPlan } from '../../core/review/plan.js';
import type { Actor } from '../../core/team/identity.js';
import { childEnvironment } from '../../system/programs/tools.js';
import { FindingCache } from '../../system/review/cache.js';
import { Snapshot } from '../../system/review/snapshot.js';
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

/** What the rounds of one loop share. */
export class ReviewRun {
  readonly cache: FindingCache;
  readonly env: NodeJS.ProcessEnv;
  private snapshot?: Snapshot;
  private snapshotTree?: string;

  constructor(
    readonly workspace: Workspace,
    readonly request: ReviewRequest,
    readonly signal: AbortSignal,
  ) {
    this.cache = new FindingCache(workspace.repository);
    this.env = childEnvironment(workspace.repository);
  }

  /** It is made only when a program has to run. */
  snapshotOf(tree: string): Snapshot {
    if (!this.snapshot) {
      const { subject, reviewers, plan } = this.request;
      const words = [...reviewers, ...(plan.fixer ? [plan.fixer] : [])].flatMap(({ program }) => program);
      this.snapshot = new Snapshot(this.workspace.repository);
      this.snapshot.fill({ base: subject.bases[0] ?? tree, tree }, words, this.env);
    } else if (tree !== this.snapshotTree) this.snapshot.moveTo(tree);
    this.snapshotTree = tree;
    return this.snapshot;
  }

  close(): void {
    this.snapshot?.remove();
  }
}

/** Stands for the branch while HEAD is detached. No branch can have this name. */
export const NO_BRANCH = 'HEAD';
