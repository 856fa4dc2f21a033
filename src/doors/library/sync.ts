// Synchronous functions on the current folder's workspace.
import { createSyncFn } from 'synckit';
import { Failure } from '../../base/failure.js';
import type { Outcome, Violation } from '../../base/refusal.js';
import type { Granted } from '../../gates/edit.js';
import { packageFile } from '../../git/program.js';
import type { SendRequest, Sent } from '../../mail/send.js';
import type { Claim } from '../../records/claims.js';
import type { FunctionName } from './worker.js';

/** A refusal has `violations`. A bad argument has none. */
export interface NoSuccess {
  success: false;
  error: string;
  violations: Violation[];
}

export type SyncResult<T = object> = ({ success: true } & T) | NoSuccess;

type Answer<T> = Outcome<T> | { failure: Pick<Failure, 'kind' | 'message' | 'help'> };

/** Throws only when it could not decide. `caller` is an agent's id or token. */
function call<T>(name: FunctionName, caller: string | undefined, input?: object): SyncResult<T> {
  // The worker is made at the first call, and does not keep the process alive.
  const ask = createSyncFn(packageFile('dist', 'library-worker.js'), { execArgv: [] });
  const answer = ask({ cwd: process.cwd(), env: { ...process.env } }, name, caller, input) as Answer<T>;
  if ('failure' in answer) {
    const { kind, message, help } = answer.failure;
    if (kind === 'undecided') throw new Failure(kind, message, help);
    return { success: false, error: message, violations: [] };
  }
  if (!answer.ok) {
    const { violations } = answer;
    return {
      success: false,
      error: violations.map(({ reason, rule }) => `${reason} [${rule}]`).join('; '),
      violations,
    };
  }
  const { ok: _, ...fields } = answer;
  return { success: true, ...(fields as T) };
}

export function sendMessage(
  token: string | undefined,
  recipientId: string,
  text: string,
  options?: Pick<SendRequest, 'type' | 'priority' | 'replyTo'>,
): SyncResult<Sent> {
  const { type, priority, replyTo } = options ?? {};
  return call<Sent>('sendMessage', token, { to: recipientId, text, type, priority, replyTo });
}

export function canEditFile(
  agentId: string,
  path: string,
): { allowed: boolean; violations: Violation[]; error?: string } {
  const result = call<object>('canEditFile', agentId, { paths: path });
  if (result.success) return { allowed: true, violations: [] };
  return { allowed: false, violations: result.violations, error: result.error };
}

export function claimFile(agentId: string, path: string, minutes?: number, reason?: string): SyncResult<Granted> {
  return call<Granted>('claimFile', agentId, { paths: path, minutes, reason });
}

export function releaseFile(agentId: string, path: string): SyncResult<{ claims: Claim[]; uncommitted: string[] }> {
  // In a list, a missing path is an error. Left out, it would release every claim.
  return call('releaseFile', agentId, { paths: [path].flat() });
}

export function updateAgentHeartbeat(agentId: string): SyncResult {
  return call<object>('updateAgentHeartbeat', agentId);
}
