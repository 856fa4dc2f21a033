// Whether the policy's sources still say what is in force.

import { lastChangeOf } from '../git/history.js';
import { uncommittedPaths } from '../git/index-files.js';
import type { Repository } from '../git/repository.js';
import { currentBranch, isAncestor } from '../git/run.js';
import type { Policy } from '../policy/policy-rules.js';
import { AGENT_DEFINITION_FOLDERS, CONFIG_FILES } from '../policy/protected-rules.js';
import { sourceDigests } from '../policy/sources.js';
import type { PolicyOrigin } from '../store/clone-state.js';
import type { Workspace } from './workspace.js';

export function definitionFolders({ agentDefinitions }: Policy): string[] {
  return agentDefinitions ? [agentDefinitions] : AGENT_DEFINITION_FOLDERS;
}

/** The sources here are as committed, and were last changed before the policy was compiled, somewhere else. */
function isOlderBranch(repository: Repository, origin: PolicyOrigin, paths: string[]): boolean {
  if (!repository.isGit) return false;
  if (repository.root === origin.root && currentBranch(repository) === origin.branch) return false;
  if (uncommittedPaths(repository, paths).length > 0) return false;
  const lastChange = lastChangeOf(repository, paths);
  return !lastChange || (origin.head !== undefined && isAncestor(repository, lastChange, origin.head));
}

export function changedSource({ repository, policy, origin }: Workspace): { file?: string; anyHere: boolean } {
  const now = sourceDigests(repository.root, definitionFolders(policy));
  const then = origin?.sources ?? {};
  return {
    file: Object.keys({ ...then, ...now }).find((file) => now[file] !== then[file]),
    anyHere: Object.keys(now).length > 0,
  };
}

/** The sources here differ from the policy in force only because they are older. */
export function isBehindPolicy(workspace: Workspace, { file, anyHere } = changedSource(workspace)): boolean {
  const { repository, policy, origin } = workspace;
  if (!file || !origin) return false;
  // A new worktree has no config while that is not committed yet. This usual case needs no git call.
  if (!anyHere && repository.root !== origin.root) return true;
  return isOlderBranch(repository, origin, [...CONFIG_FILES, ...definitionFolders(policy)]);
}

/** Returns a one-line notice if the config on disk is not the one in force. */
export function driftNotice(workspace: Workspace): string | undefined {
  const changed = changedSource(workspace);
  if (!changed.file || isBehindPolicy(workspace, changed)) return undefined;
  return workspace.origin
    ? `\`${changed.file}\` differs from the policy in force: a person can run \`comunicate apply\``
    : `\`${changed.file}\` is not in force yet: run \`comunicate init\``;
}
