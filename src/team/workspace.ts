// The context of a call, and the workspace that adds the policy and the store to it.
import { realpathSync } from 'node:fs';
import { asFailure, badValue, undecided } from '../base/failure.js';
import type { CallerShell } from '../base/refusal.js';
import { callerShell } from '../git/program.js';
import { findRepository, type Repository } from '../git/repository.js';
import { repositoryPath } from '../git/typed-path.js';
import { readBinding } from '../git/worktrees.js';
import type { Door } from '../records/team.js';
import { CloneState, type PolicyInForce } from '../store/clone-state.js';
import { openStore } from '../store/open.js';
import type { Store } from '../store/store.js';
import { type Evidence, evidenceIn, isPersonInCharge } from './identity-rules.js';

/** Who calls, from where and through which door. Nothing in it depends on the policy or the store being sound. */
export interface CallContext {
  repository: Repository;
  /** The folder that relative paths start from. */
  cwd: string;
  door: Door;
  evidence: Evidence;
  /** Who started the process. At a server, `evidence` is each caller's in turn. */
  starter: Evidence;
  shell: CallerShell;
  clone: CloneState;
}

/** What every use case works on. */
export interface Workspace extends CallContext, PolicyInForce {
  store: Store;
  /** The folder of decision records, when a flag names it. */
  adrDirectory?: string;
  /** The commit whose decision records are in force, when that is not HEAD. */
  decisionsAt?: string;
  /** The caller works in another clone, so this worktree says nothing of its work. */
  isRemote?: boolean;
}

interface CallContextOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  door: Door;
  terminal?: { stdin: boolean; stderr: boolean };
  /** Saves asking git, for a door that knows it already. */
  repository?: Repository;
}

export function callContext({
  cwd,
  env,
  door,
  terminal,
  repository = findRepository(cwd, env),
}: CallContextOptions): CallContext {
  const evidence: Evidence = {
    ...evidenceIn(env, terminal?.stderr ?? false),
    binding: readBinding(repository.gitDir),
    atTerminal: terminal?.stdin && terminal.stderr,
    inConversation: door === 'guard' || door === 'mcp',
  };
  repository.mayPrompt = door === 'cli' && evidence.atTerminal === true && isPersonInCharge(evidence);
  const folder = realpathSync.native(cwd);
  const clone = new CloneState(repository);
  return { repository, cwd: folder, door, evidence, starter: evidence, shell: callerShell(repository, folder), clone };
}

/** The caller closes `store` when it is done. */
export async function enterWorkspace(context: CallContext): Promise<Workspace> {
  const { policy, origin } = context.clone.policy();
  return { ...context, policy, origin, store: await openStore(context.repository, policy.store, origin !== undefined) };
}

export async function within<T>(context: CallContext, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const workspace = await enterWorkspace(context);
  return work(workspace).finally(() => workspace.store.close());
}

/** For a door that lives long: the workspace as it is now, with this call's evidence laid over the door's own. */
export function forCall(workspace: Workspace, evidence: Evidence = {}): Workspace {
  const { policy, origin } = workspace.clone.policy();
  if (policy !== workspace.policy && JSON.stringify(policy.store) !== JSON.stringify(workspace.policy.store)) {
    throw undecided('the policy names another store than when this process started', 'start it again');
  }
  workspace.store.beginCall();
  const binding = readBinding(workspace.repository.gitDir);
  return { ...workspace, policy, origin, evidence: { ...workspace.evidence, binding, ...evidence } };
}

/** Turns paths as the caller typed them into paths from the root. A failure names `argument`. */
export function resolvePaths(
  { repository, cwd }: Pick<CallContext, 'repository' | 'cwd'>,
  typed: string[],
  argument = 'paths',
): string[] {
  try {
    return typed.map((path) => repositoryPath(repository, cwd, path));
  } catch (error) {
    const { kind, message, help } = asFailure(error);
    throw kind === 'usage' ? badValue(argument, message, help) : error;
  }
}
