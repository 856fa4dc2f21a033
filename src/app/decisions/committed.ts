// The records that a tree holds: the only ones whose rules are in force.

import { undecided } from '../../core/answers/failure.js';
import type { DecisionSet } from '../../core/decisions/decision.js';
import { mayAlterRecords } from '../../core/decisions/files.js';
import { enforcementWarnings, isEnforced } from '../../core/decisions/rule.js';
import { literalPieces, scopeOf } from '../../core/decisions/scope.js';
import { currentBranch, resolveName } from '../../system/git/run.js';
import { treeFiles } from '../../system/git/tree-files.js';
import { cacheKey, cacheOf, configuredFolder, type DecisionSite, findWhereabouts, readDecisions } from './read.js';

/** What a tree was found to hold. `key` names its records in the cache, and is absent when it has none. */
interface Sighting {
  tree: string;
  configured?: string;
  sought: string[];
  key?: string;
}

/** As little as a commit needs to see that no rule concerns it. */
export interface Outline {
  /** The literal pieces of every pattern under which text is forbidden. */
  scopes: string[][];
  warnings: string[];
}

export interface Committed {
  mayBeAlteredBy(paths: readonly string[]): boolean;
  outline(): Promise<Outline>;
  read(): Promise<DecisionSet>;
  /** Notes that another tree holds the same records, which saves the next commit from asking git. */
  alsoIn(tree: string): void;
}

const MOST_SIGHTINGS = 64;

/** Undefined before the first commit. */
export function headCommit({ repository }: DecisionSite): string | undefined {
  if (!repository.isGit) return undefined;
  const head = resolveName(repository, 'HEAD');
  if (!head && !currentBranch(repository)) throw undecided('git cannot read HEAD', 'run `git fsck`');
  return head;
}

/** `tree` is the object id, never the name, of a tree or a commit. */
export async function committedIn(site: DecisionSite, tree: string): Promise<Committed> {
  const cache = cacheOf(site);
  const source = treeFiles(site.repository, tree);
  const configured = configuredFolder(site);
  let sightings = cache.get<Sighting[]>('trees') ?? [];
  const seen = (id: string): Sighting | undefined =>
    sightings.find((one) => one.tree === id && one.configured === configured);
  const note = (sighting: Sighting): Sighting => {
    sightings = [sighting, ...sightings].slice(0, MOST_SIGHTINGS);
    cache.set('trees', sightings);
    return sighting;
  };
  const look = async (): Promise<Sighting> => {
    const where = await findWhereabouts(site, source);
    const isEmpty = where.found.length === 0 && where.settings.problems.length === 0;
    return note({ tree, configured, sought: where.sought, key: isEmpty ? undefined : cacheKey(where) });
  };

  const sighting = seen(tree) ?? (await look());
  const { key, sought } = sighting;
  const read = async (): Promise<DecisionSet> => {
    if (!key) return { decisions: [], problems: [] };
    return cache.remember(`set-${key}`, async () => readDecisions(site, source, await findWhereabouts(site, source)));
  };
  const outline = async (): Promise<Outline> => {
    const set = await read();
    const patterns = new Set(set.decisions.filter(isEnforced).flatMap(scopeOf));
    return { scopes: [...patterns].map(literalPieces), warnings: enforcementWarnings(set) };
  };
  return {
    read,
    outline: () => (key ? cache.remember(`outline-${key}`, outline) : outline()),
    mayBeAlteredBy: (paths) => paths.some((path) => mayAlterRecords(path, sought)),
    alsoIn: (other) => void (seen(other) ?? note({ ...sighting, tree: other })),
  };
}

export async function committedDecisions(site: DecisionSite, tree: string | undefined): Promise<DecisionSet> {
  return tree ? (await committedIn(site, tree)).read() : { decisions: [], problems: [] };
}
