// The change that `impact` and `verify` are asked about.
import { badValue, usage } from '../../core/answers/failure.js';
import { mergeBase } from '../../system/git/history.js';
import { resolveName } from '../../system/git/run.js';
import type { DecisionSite } from './read.js';

export function checkOneSubject(subjects: Record<string, unknown>): void {
  const given = Object.keys(subjects).filter((name) => subjects[name] !== undefined && subjects[name] !== false);
  if (given.length > 1) throw usage(`give only one of ${given.map((name) => `\`${name}\``).join(' and ')}`);
}

/** Where HEAD's history left that of `base`. Nothing is fetched. */
export function forkPoint({ repository }: DecisionSite, base: string): string {
  const commit = /\p{Cc}/u.test(base) ? undefined : resolveName(repository, `${base}^{commit}`);
  if (!commit) throw badValue('base', `\`${base}\` names no commit here`, 'give a branch, a tag or a commit id');
  const point = mergeBase(repository, commit, 'HEAD');
  if (!point) throw usage(`\`${base}\` and HEAD share no history`, 'in a shallow clone: `git fetch --unshallow`');
  return point;
}
