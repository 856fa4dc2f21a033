// Whether the policy's sources still say what is in force.
import type { Policy } from '../core/policy.js';
import { AGENT_DEFINITION_FOLDERS, CONFIG_FILES } from '../core/protected.js';
import type { PolicyOrigin } from '../store/clone-state.js';
import { currentBranch, isAncestor, tryGit } from '../system/git.js';
import { sourceDigests } from '../system/policy-sources.js';
import type { Repository } from '../system/repository.js';
import type { Workspace } from './workspace.js';

export function definitionFolders({ agentDefinitions }: Policy): string[] {
  return agentDefinitions ? [agentDefinitions] : AGENT_DEFINITION_FOLDERS;
}

/** The sources here are as committed, and were last changed before the policy was compiled, somewhere else. */
function isOlderBranch(repository: Repository, origin: PolicyOrigin, paths: string[]): boolean {
  if (!repository.isGit) return false;
  if (repository.root === origin.root && currentBranch(repository) === origin.branch) return false;
  const ask = (...args: string[]): string =>
    tryGit(repository, ['--literal-pathspecs', '--no-optional-locks', ...args, '--', ...paths]).stdout.trim();
  if (ask('status', '--porcelain', '--untracked-files=all')) return false;
  const lastChange = ask('rev-list', '--max-count=1', 'HEAD');
  return !lastChange || (origin.head !== undefined && isAncestor(repository, lastChange, origin.head));
}

/** One line, when what is written is not what is in force. */
export function driftNotice({ repository, policy, origin }: Workspace): string | undefined {
  const folders = definitionFolders(policy);
  const now = sourceDigests(repository.root, folders);
  const then = origin?.sources ?? {};
  const changed = Object.keys({ ...then, ...now }).find((file) => now[file] !== then[file]);
  if (!changed) return undefined;
  if (!origin) return `\`${changed}\` is not in force yet: run \`comunicate init\``;
  // The usual case in a new worktree, while the config is not committed yet. It needs no git call.
  if (Object.keys(now).length === 0 && repository.root !== origin.root) return undefined;
  if (isOlderBranch(repository, origin, [...CONFIG_FILES, ...folders])) return undefined;
  return `\`${changed}\` differs from the policy in force: a person can run \`comunicate apply\``;
}
