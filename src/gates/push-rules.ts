// May this actor make this push?

import { matcher } from '../base/paths.js';
import { askPersonRemedy, type CallerShell, shellWord, VIOLATIONS_SHOWN, type Violation } from '../base/refusal.js';
import { shortList } from '../base/text.js';
import type { Policy } from '../policy/policy-rules.js';
import type { Actor } from '../team/identity-rules.js';
import { judgeOperation } from '../team/role-rules.js';

const BRANCHES = 'refs/heads/';
const FLAGS = { create: [], 'fast-forward': [], force: ['--force'], delete: ['--delete'] };
const FILES_NAMED = 10;

export interface RefUpdate {
  /** The full name on the remote. */
  ref: string;
  kind: 'create' | 'fast-forward' | 'force' | 'delete';
}

export interface Push {
  remote: string;
  updates: RefUpdate[];
  /** The base and the remote's default branch. Asked only for a forced push or a deletion. */
  mainBranches(): string[];
  /** The commits that it sends though they are not trusted. Asked only for an agent that may push these refs. */
  untrusted(): { id: string; paths(): string[] }[];
}

function protectedBranchViolation({ ref, kind }: RefUpdate, remote: string, shell: CallerShell): Violation {
  const branch = ref.slice(BRANCHES.length);
  return {
    rule: 'protected-branch',
    path: ref,
    reason: `\`${branch}\` is protected, and this push would ${kind === 'delete' ? 'delete it' : 'rewrite its history'}`,
    remedy:
      kind === 'delete'
        ? askPersonRemedy(shell, `Please delete the branch ${branch}: <why>`, 'or leave it')
        : `git pull --rebase ${shellWord(remote)} ${shellWord(branch)}  # then push again`,
  };
}

/** Every ref must be allowed, and all that an agent sends must have passed through the guard. */
export function judgePush(actor: Actor, push: Push, policy: Policy, shell: CallerShell): Violation[] {
  const violations = judgeRefs(actor, push, policy, shell);
  if (actor.kind !== 'agent' || violations.some(({ rule }) => rule !== 'protected-branch')) return violations;
  return violations.concat(
    push.untrusted().map(({ id, paths }, at) => unguardedViolation(id, at < VIOLATIONS_SHOWN ? paths() : [], shell)),
  );
}

function judgeRefs(
  actor: Actor,
  { remote, updates, mainBranches }: Push,
  policy: Policy,
  shell: CallerShell,
): Violation[] {
  // A push with nothing to send is still a push.
  if (updates.length === 0) return [judgeOperation(actor, ['git', 'push', remote], policy, shell) ?? []].flat();
  const isProtected = matcher(policy.protectedBranches, false);
  return updates.flatMap((update) => {
    const { ref, kind } = update;
    const name = ref.replace(/^refs\/(heads|tags)\//, '');
    const flags = [...FLAGS[kind], ...(ref.startsWith('refs/tags/') ? ['--tags'] : [])];
    const lacking = judgeOperation(actor, ['git', 'push', remote, name, ...flags], policy, shell);
    if (lacking) return [{ ...lacking, path: ref }];
    const destroys = kind === 'force' || kind === 'delete';
    return destroys && ref.startsWith(BRANCHES) && (isProtected(name) || mainBranches().includes(name))
      ? [protectedBranchViolation(update, remote, shell)]
      : [];
  });
}

function unguardedViolation(id: string, paths: string[], shell: CallerShell): Violation {
  const short = id.slice(0, 12);
  const files = paths.length > 0 ? shortList(paths, FILES_NAMED) : 'no file';
  return {
    rule: 'unguarded-commit',
    reason: `commit ${short} did not pass through the guard; it changes ${files}`,
    remedy: `git show --stat ${short}  # the person has been told, and you get a message once they run: ${shell.program} approve ${short}`,
  };
}
