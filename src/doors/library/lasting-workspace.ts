import { isDeepStrictEqual } from 'node:util';
import { logIgnored } from '../../base/debug.js';
import { usage } from '../../base/failure.js';
import { readBinding } from '../../git/worktrees.js';
import { closeAfterTicks } from '../../person/tick.js';
import type { Evidence } from '../../team/identity-rules.js';
import { type CallContext, callContext, enterWorkspace, forCall, type Workspace } from '../../team/workspace.js';

export interface WorkspaceOptions {
  /** By default the current folder. Relative paths start from it. */
  cwd?: string;
  /** By default `process.env`. It says who is acting, as for the command line. */
  env?: NodeJS.ProcessEnv;
}

/** A workspace that lasts for many calls. Its store is opened when first needed, so that `init` and `doctor` need none. */
export class LastingWorkspace {
  private readonly start: CallContext;
  private opened?: Promise<Workspace>;
  private closed = false;

  constructor({ cwd = process.cwd(), env = process.env }: WorkspaceOptions) {
    const terminal = { stdin: false, stderr: process.stderr.isTTY === true };
    this.start = callContext({ cwd, env: { ...env }, door: 'library', terminal });
  }

  async workspace(evidence?: Evidence): Promise<Workspace> {
    if (this.closed) throw usage('this workspace is closed');
    this.opened ??= enterWorkspace(this.start).catch((error) => {
      this.opened = undefined;
      throw error;
    });
    return forCall(await this.opened, evidence);
  }

  /** For set-up, which may leave the policy naming another store. */
  async setUp<T>(evidence: Evidence, work: (context: CallContext) => Promise<T>): Promise<T> {
    const { repository, clone, evidence: own } = this.start;
    if (this.closed) throw usage('this workspace is closed');
    const result = await work({
      ...this.start,
      evidence: { ...own, binding: readBinding(repository.gitDir), ...evidence },
    });
    const before = await this.opened;
    if (before && !isDeepStrictEqual(before.policy.store, clone.policy().policy.store)) await this.release();
    return result;
  }

  private async release(): Promise<void> {
    const opened = this.opened;
    this.opened = undefined;
    await opened?.then(({ store }) => closeAfterTicks(store), logIgnored);
  }

  close(): Promise<void> {
    this.closed = true;
    return this.release();
  }
}
