import { type CallerShell, remedy, shellWord } from '../answers/remedy.js';
import type { Violation } from '../answers/violation.js';
import { matcher } from '../paths/patterns.js';
import type { Policy } from '../policy/policy.js';
import type { Actor } from '../team/identity.js';
import { judgeOperation } from './operations.js';

export interface RefUpdate {
  /** The full name on the remote. */
  ref: string;
  kind: 'create' | 'fast-forward' | 'force' | 'delete';
}

const BRANCHES = 'refs/heads/';
const FLAGS = { create: [], 'fast-forward': [], force: ['--force'], delete: ['--delete'] };

function protectedBranchViolation({ ref, kind }: RefUpdate, remote: string, shell: CallerShell): Violation {
  const branch = ref.slice(BRANCHES.length);
  return {
    rule: 'protected-branch',
    path: ref,
    reason: `\`${branch}\` is protected, and this push would ${kind === 'delete' ? 'delete it' : 'rewrite its history'}`,
    remedy:
      kind === 'delete'
        ? remedy(shell, 'status', { note: 'leave the branch, and ask a person' })
        : `git pull --rebase ${shellWord(remote)} ${shellWord(branch)}  # then push again`,
  };
}

/** Judges every ref of a push. A push with nothing to send is still a push. */
export function judgePush(
  actor: Actor,
  push: { remote: string; updates: RefUpdate[] },
  policy: Policy,
  shell: CallerShell,
): Violation[] {
  const { remote, updates } = push;
  if (updates.length === 0) return [judgeOperation(actor, ['git', 'push', remote], policy, shell) ?? []].flat();
  const isProtected = matcher(policy.protectedBranches, false);
  return updates.flatMap((update) => {
    const { ref, kind } = update;
    const name = ref.replace(/^refs\/(heads|tags)\//, '');
    const flags = [...FLAGS[kind], ...(ref.startsWith('refs/tags/') ? ['--tags'] : [])];
    const lacking = judgeOperation(actor, ['git', 'push', remote, name, ...flags], policy, shell);
    if (lacking) return [{ ...lacking, path: ref }];
    const destroys = kind === 'force' || kind === 'delete';
    return destroys && ref.startsWith(BRANCHES) && isProtected(name)
      ? [protectedBranchViolation(update, remote, shell)]
      : [];
  });
}

const FILES_NAMED = 10;

export function unguardedViolation(commit: { id: string; paths: string[] }, shell: CallerShell): Violation {
  const { id, paths } = commit;
  const short = id.slice(0, 12);
  const more = paths.length > FILES_NAMED ? ` and ${paths.length - FILES_NAMED} more` : '';
  const files = paths.length > 0 ? `${paths.slice(0, FILES_NAMED).join(', ')}${more}` : 'no file';
  return {
    rule: 'unguarded-commit',
    reason: `commit ${short} did not pass through the guard; it changes ${files}`,
    remedy: `git show --stat ${short}  # ask a person to check it and run: ${shell.program} approve ${short}`,
  };
}
