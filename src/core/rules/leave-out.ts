// How to take a refused path out of a commit in the making.
import { type CallerShell, pathWord } from '../answers/remedy.js';

export interface CommitInMaking {
  operation: 'commit' | 'merge' | 'rebase' | 'cherry-pick';
  /** For a merge or pick, the tree that git made by itself. */
  base?: string;
  resolved: string[];
  /** The commits that it carries over though they are not trusted. */
  untrusted?: string[];
}

/** Gives the command for a path. A conflict, or a part of an unguarded commit, cannot be left out alone. */
export function leaveOut(commit: CommitInMaking, shell: CallerShell): (path: string) => string {
  const { operation, base, resolved, untrusted = [] } = commit;
  const source = operation === 'commit' ? '' : `${base?.slice(0, 12)} `;
  return (path) => {
    if (untrusted.length > 0 || resolved.includes(path)) return `git ${operation} --abort`;
    // Unlike `git restore --staged`, this works before the first commit.
    return `git ${/[*?[\\]/.test(path) ? '--literal-pathspecs ' : ''}reset -q ${source}-- ${pathWord(shell, path)}`;
  };
}

/** Why paths that the agent never touched are held against it. */
export function untrustedNotice({ operation, untrusted = [] }: CommitInMaking): string | undefined {
  const [first] = untrusted;
  if (!first) return undefined;
  const more = untrusted.length > 1 ? ` and ${untrusted.length - 1} more` : '';
  // Git puts a refused step of a rebase back on its list, so that going on would apply it twice.
  const then = operation === 'rebase' ? '; then run `git rebase --abort`, and start again' : '';
  return `commit ${first.slice(0, 12)}${more} did not pass through the guard, so its changes count as yours. Claim them, or ask a person for \`comunicate approve <range>\`, or for \`comunicate apply\` if it comes from a new remote${then}`;
}
