import { checkLimit } from '../../core/answers/limits.js';
import { type DecisionSummary, type Problem, summarize } from '../../core/decisions/decision.js';
import { pathSelector, scopeOf } from '../../core/decisions/scope.js';
import { requireGit } from '../../system/git/repository.js';
import { emptyTree } from '../../system/git/run.js';
import { pathsChangedSince } from '../../system/git/working-files.js';
import { committedDecisions, headCommit } from './committed.js';
import { checkOneSubject, forkPoint } from './compare.js';
import { governedAmong } from './governing.js';
import { decisionsOnDisk } from './on-disk.js';
import type { DecisionSite } from './read.js';

/** With none of these, the subject is all that is not committed. */
export interface ImpactQuery {
  base?: string;
  staged?: boolean;
  /** Files or folders, relative to the root. */
  paths?: string[];
}

export interface Impact {
  /** The commit that the change was compared with. */
  comparedWith: string | null;
  pathCount: number;
  decisions: (DecisionSummary & { excerpt: string; paths: string[]; pathCount: number })[];
  /** What is wrong with the folder of records. */
  problems: Problem[];
  untrusted: true;
}

const MOST_PATHS = 20;

/** The records of any status that a change concerns. It advises, and refuses nothing. */
export async function analyzeImpact(site: DecisionSite, { base, staged = false, paths }: ImpactQuery): Promise<Impact> {
  checkOneSubject({ base, staged, paths });
  if (!paths) requireGit(site.repository);
  const head = headCommit(site);
  const since = base === undefined ? head : forkPoint(site, base);
  const subject = paths ?? pathsChangedSince(site.repository, since ?? emptyTree(site.repository), { staged });
  checkLimit('commitPaths', subject.length, 'the change');

  // What is in force counts as it was committed. Proposals and new records count as they are on disk.
  const inForce = (await committedDecisions(site, head)).decisions.filter(({ status }) => status === 'accepted');
  const taken = new Set(inForce.map(({ path }) => path));
  const { problems, ...onDisk } = await decisionsOnDisk(site);
  const others = onDisk.decisions.filter(({ path }) => !taken.has(path));
  const select = pathSelector(subject, site.repository.ignoreCase);
  const among = paths && governedAmong(site, paths);
  const decisions = [...inForce, ...others].flatMap((decision) => {
    const governed = among ? among(decision) : select(scopeOf(decision));
    if (governed.length === 0) return [];
    const { excerpt } = decision;
    return { ...summarize(decision), excerpt, paths: governed.slice(0, MOST_PATHS), pathCount: governed.length };
  });
  return { comparedWith: (!paths && since) || null, pathCount: subject.length, decisions, problems, untrusted: true };
}
