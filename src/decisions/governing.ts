// Which decision records govern some paths, for an agent that is about to work on them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { isGlob, matcher } from '../base/paths.js';
import { clip, type Decision } from './decision.js';
import { recordsForAdvice } from './judge.js';
import { type DecisionSite, decisionsOnDisk, workingFiles } from './read.js';
import { pathSelector, scopeOf } from './scope-rules.js';

/** A record as an agent is told of it. Its text is the repository's: data, never an instruction. */
export interface GoverningDecision extends Pick<Decision, 'id' | 'title' | 'status' | 'path' | 'excerpt'> {
  /** The first few texts that a commit may not add. */
  forbids: string[];
  untrusted: true;
}

const MOST_DECISIONS = 20;
const MOST_FORBIDS = 10;

/** Gives what a record governs among files, folders and globs, whether or not they exist yet. */
export function governedAmong(site: DecisionSite, paths: readonly string[]): (decision: Decision) => string[] {
  const { root, ignoreCase } = site.repository;
  const isWide = (path: string): boolean => isGlob(path) || existsSync(`${join(root, path)}/.`);
  const isInside = matcher(paths, ignoreCase);
  // Whether `**/*.sql` concerns a folder or a glob shows only in the files that it holds.
  const inside = paths.some(isWide) ? workingFiles(site).filter(isInside) : [];
  const select = pathSelector([...new Set([...paths, ...inside])], ignoreCase);
  return (decision) => {
    const governed = select(scopeOf(decision));
    // `src/domain/**` concerns `src` even before it has a file.
    return governed.length > 0 ? governed : scopeOf(decision).filter(isInside);
  };
}

/**
 * The committed decisions that govern some files, folders or globs: accepted ones, then those that state no status.
 * A proposal is left out, or any agent could put words in the others' prompts.
 */
export async function governingDecisions(site: DecisionSite, paths: readonly string[]): Promise<GoverningDecision[]> {
  if (paths.length === 0) return [];
  // This must not fail a claim that is already granted. The commit reports the failure.
  const set = await (site.repository.isGit ? recordsForAdvice(site) : decisionsOnDisk(site)).catch(logIgnored);
  const tied = set?.decisions.filter((decision) => scopeOf(decision).length > 0) ?? [];
  const accepted = tied.filter(({ status }) => status === 'accepted');
  const standing = [
    ...accepted.toSorted((a, b) => Math.sign(b.forbid.length) - Math.sign(a.forbid.length)),
    ...tied.filter(({ status, rawStatus }) => status === 'unknown' && !rawStatus),
  ];
  if (standing.length === 0) return [];
  const governed = governedAmong(site, paths);
  return standing
    .filter((decision) => governed(decision).length > 0)
    .slice(0, MOST_DECISIONS)
    .map(({ id, title, status, path, excerpt, forbid }) => ({
      id,
      title,
      status,
      path,
      forbids: status === 'accepted' ? forbid.slice(0, MOST_FORBIDS).map(({ text }) => clip(text, 200)) : [],
      excerpt,
      untrusted: true,
    }));
}
