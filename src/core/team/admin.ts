import { askPersonRemedy, type CallerShell } from '../answers/remedy.js';
import type { Violation } from '../answers/violation.js';
import { type Evidence, isPerson } from './identity.js';
import { tokenMatcher } from './tokens.js';

/** A binding describes the worktree, not whoever sits at a terminal in it. */
export function isPersonInCharge(evidence: Evidence): boolean {
  return isPerson(evidence.atTerminal ? { ...evidence, binding: undefined } : evidence);
}

/** `adminTokenHashes` are those that count: the one from `init`, and a server's own. */
export function judgeAdmin(
  evidence: Evidence,
  adminTokenHashes: (string | undefined)[],
  command: string,
  shell: CallerShell,
): Violation | undefined {
  if (isPersonInCharge(evidence)) return undefined;
  const { adminToken, reviewChild } = evidence;
  if (!reviewChild && adminToken && adminTokenHashes.some(tokenMatcher(adminToken))) return undefined;
  const wrongToken = adminToken && !reviewChild ? ', and the admin token given is not valid' : '';
  return {
    rule: 'admin-only',
    reason: `\`${command}\` is for a person or the holder of the admin token${wrongToken}`,
    remedy: askPersonRemedy(shell, `Please run ${command} for me: <on what, and why>`, '`whoami` shows who you act as'),
  };
}
