// What belongs to one clone whichever store it uses: the policy in force, and the commits from before the guard.
import { existsSync } from 'node:fs';
import { undecided } from '../base/failure.js';
import { homeOf, hookHome, type Repository } from '../git/repository.js';
import { DEFAULT_POLICY, type Policy } from '../policy/policy-rules.js';
import { number, part, record, type Shape, text, texts } from '../records/shape.js';
import { Documents, inspectDocument } from './files/documents.js';
import type { DocumentSpec } from './files/format.js';
import type { StoreFault } from './store.js';

/** What a policy was compiled from, and where. */
export interface PolicyOrigin {
  /** A digest of each source file, by its path from the root. */
  sources: Record<string, string>;
  root: string;
  head?: string;
  branch?: string;
  compiledAt: string;
  /** What the compiler had to say, such as a reviewer that it left out. */
  notices: string[];
}

/** With no `origin` nothing has been compiled yet, and the defaults hold. */
export interface PolicyInForce {
  policy: Policy;
  origin?: PolicyOrigin;
}

const anyRecord = record({});

function tableOf(shape: Shape<unknown>): Shape<unknown> {
  return (value) => {
    for (const [key, item] of Object.entries(anyRecord(value))) part(key, shape, item);
    return value;
  };
}

const POLICY: DocumentSpec<PolicyInForce> = {
  file: 'policy.json',
  empty: { policy: DEFAULT_POLICY },
  shape: record({
    policy: record({
      roles: tableOf(record({ domains: texts, grant: texts, block: texts, tools: texts })),
      agents: tableOf(record({ domains: texts, capabilities: texts })),
      open: texts,
      protected: texts,
      protectedBranches: texts,
      remotes: texts,
      claims: record({ defaultMinutes: number, maxMinutes: number, renewWindowMinutes: number }),
      ...Object.fromEntries(['identity', 'tools', 'review', 'decisions', 'store'].map((key) => [key, anyRecord])),
    }),
    origin: record({ sources: tableOf(text), root: text, notices: texts }),
  }),
};

const BASELINE: DocumentSpec<{ tips: string[] }> = {
  file: 'baseline.json',
  empty: { tips: [] },
  shape: record({ tips: texts }),
};

export class CloneState {
  private readonly documents: Documents;

  constructor(repository: Repository) {
    // The hooks are installed only after both files are written.
    this.documents = new Documents(homeOf(repository), () => existsSync(`${hookHome(repository)}/guard.sh`));
  }

  policy(): PolicyInForce {
    return this.documents.read(POLICY);
  }

  /** Whether a policy has ever been compiled here, even if it is damaged now. */
  hasPolicy(): boolean {
    return existsSync(this.documents.pathOf(POLICY.file)) || this.documents.isExpected(POLICY.file);
  }

  /** With `first`, a policy that another process has compiled meanwhile is kept. */
  async putPolicy(compiled: Required<PolicyInForce>, { first }: { first: boolean }): Promise<void> {
    await this.documents.locked(POLICY.file, () => {
      const [tooNew] = inspectDocument(this.documents, POLICY).filter((fault) => !fault.repair);
      if (tooNew) throw undecided(tooNew.problem, tooNew.help);
      if (!first || !this.hasPolicy()) this.documents.write(POLICY, compiled);
    });
  }

  baseline(): string[] {
    return this.documents.read(BASELINE).tips;
  }

  /** Only the first call has an effect: installing again must not come to trust what was committed around the guard. */
  async recordBaseline(tips: () => string[]): Promise<void> {
    await this.documents.locked(BASELINE.file, () => {
      const recorded = existsSync(this.documents.pathOf(BASELINE.file)) || this.documents.isExpected(BASELINE.file);
      if (!recorded) this.documents.write(BASELINE, { tips: tips() });
    });
  }

  inspect(): StoreFault[] {
    const needsPerson = (): string => {
      throw undecided(
        'the compiled policy has no sound spare copy',
        'a person can compile it again: `comunicate apply`',
      );
    };
    return [...inspectDocument(this.documents, POLICY, needsPerson), ...inspectDocument(this.documents, BASELINE)];
  }
}
