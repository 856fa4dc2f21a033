// Where the hooks and the CLI meet the review loop. Part of the small bundle.
import type { Actor } from '../core/identity.js';
import type { Violation } from '../core/violation.js';
import type { Change } from './change.js';
import type { PushedRef } from './push.js';
import type { Workspace } from './workspace.js';

export interface GateResult {
  violations: Violation[];
  notices: string[];
  /** The index's tree, if fixes were staged. */
  tree?: string;
}

/** `canRestage` is true only where git commits what a hook stages. */
export async function reviewAtCommit(
  _workspace: Workspace,
  _actor: Actor,
  _change: Change,
  _options: { canRestage: boolean },
): Promise<GateResult> {
  return { violations: [], notices: [] };
}

export async function reviewAtPush(
  _workspace: Workspace,
  _actor: Actor,
  _remote: string,
  _refs: PushedRef[],
): Promise<GateResult> {
  return { violations: [], notices: [] };
}

/** Lines for a person about reviews that have halted. */
export async function haltNotices(_workspace: Workspace): Promise<string[]> {
  return [];
}
