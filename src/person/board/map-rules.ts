// The board's map of who holds which files. A folder is split only where ownership changes or a claim lies.

import { groupBy } from '../../base/collections.js';
import { isGlob, matcher, pathKey, selfAndFolders } from '../../base/paths.js';
import type { Agent, Policy } from '../../policy/policy-rules.js';
import { protectedPaths } from '../../policy/protected-rules.js';
import type { Claim } from '../../records/claims.js';

const PARTS_IN_A_FOLDER = 48;
const PARTS_IN_ALL = 1000;
const DEEPEST = 32;
/** More entries than this with one holding become one part. More of the root's folders keep their names. */
const NAMED = { files: 2, folders: 4, foldersOfRoot: 16 };

/** Who may edit a path while nobody has claimed it. */
export interface Holding {
  /** The agents whose domain it lies in. */
  owners: string[];
  access?: 'protected' | 'open';
}

export interface Territory {
  /** Equal holdings are the same object, so `===` compares them. */
  holdingOf(path: string): Holding;
  /** The domains that name a folder or file, which need not exist yet. */
  places: string[];
}

export interface MapPart extends Holding {
  /** `files` and `folders` stand for `count` of them that lie in one folder and have the same holding. */
  kind: 'folder' | 'file' | 'files' | 'folders';
  count?: number;
  /** From the part above. Folders with nothing else in them are joined: `src/main/java`. */
  name: string;
  path: string;
  /** Tracked files. With none, only a claim or a domain names it. */
  files: number;
  claim?: Claim;
  parts?: MapPart[];
  /** Parts that there was no room for. */
  omitted?: number;
}

interface Entry {
  name: string;
  path: string;
  files: number;
  claim?: Claim;
  children?: Map<string, Entry>;
  /** Set when everything in the entry has this holding, and nothing below it is claimed. */
  uniform?: Holding;
}

/** `isFile` counts the path as a tracked file. */
function entryAt(root: Entry, path: string, ignoreCase: boolean, isFile = false): Entry {
  let entry = root;
  for (const name of path.split('/')) {
    if (isFile) entry.files++;
    const key = pathKey(name, ignoreCase);
    entry.children ??= new Map();
    const child = entry.children.get(key) ?? { name, path: entry === root ? name : `${entry.path}/${name}`, files: 0 };
    entry.children.set(key, child);
    entry = child;
  }
  if (isFile) entry.files++;
  return entry;
}

function markUniform(entry: Entry, land: Territory): void {
  const children = [...(entry.children?.values() ?? [])];
  for (const child of children) markUniform(child, land);
  const holding = children.length > 0 ? children[0]?.uniform : land.holdingOf(entry.path);
  if (children.every(({ uniform, claim }) => uniform === holding && !claim)) entry.uniform = holding;
}

function partOf(entry: Entry, land: Territory): MapPart {
  const { name, path, files, claim, children, uniform } = entry;
  return { kind: children ? 'folder' : 'file', name, path, files, claim, ...(uniform ?? land.holdingOf(path)) };
}

function joined(entry: Entry): Entry {
  const [only] = entry.children?.values() ?? [];
  if (entry.uniform || entry.claim || entry.children?.size !== 1 || !only?.children) return entry;
  return joined({ ...only, name: `${entry.name}/${only.name}` });
}

function namedOrCounted(folder: Entry, alike: Entry[], land: Territory): MapPart[] {
  const kind = alike[0]?.children ? 'folders' : 'files';
  const most = kind === 'folders' && folder.path === '.' ? NAMED.foldersOfRoot : NAMED[kind];
  if (alike.length <= most) return alike.map((entry) => partOf(entry, land));
  const files = alike.reduce((sum, entry) => sum + entry.files, 0);
  return [{ kind, count: alike.length, name: '', path: folder.path, files, owners: [], ...alike[0]?.uniform }];
}

const ORDER: MapPart['kind'][] = ['folder', 'folders', 'file', 'files'];
const byName = new Intl.Collator('en', { numeric: true }).compare;

/** What a split folder holds. Each part that must be split in turn comes with its entry. */
function contents(folder: Entry, land: Territory): { part: MapPart; split?: Entry }[] {
  const listed: { part: MapPart; split?: Entry }[] = [];
  const [files, folders] = [new Map<Holding, Entry[]>(), new Map<Holding, Entry[]>()];
  for (const entry of [...(folder.children?.values() ?? [])].map(joined)) {
    const alike = entry.children ? folders : files;
    if (entry.claim || entry.files === 0 || !entry.uniform) {
      listed.push({ part: partOf(entry, land), split: entry.uniform ? undefined : entry });
    } else if (!alike.get(entry.uniform)?.push(entry)) alike.set(entry.uniform, [entry]);
  }
  for (const alike of [...files.values(), ...folders.values()]) {
    listed.push(...namedOrCounted(folder, alike, land).map((part) => ({ part })));
  }
  return listed.sort(
    ({ part: a }, { part: b }) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind) || byName(a.name, b.name),
  );
}

export function drawMap(files: string[], claims: Claim[], land: Territory, ignoreCase: boolean): MapPart {
  const root: Entry = { name: '', path: '.', files: 0 };
  for (const file of files) entryAt(root, file, ignoreCase, true);
  for (const place of land.places) entryAt(root, place, ignoreCase);
  for (const claim of claims) entryAt(root, claim.path, ignoreCase).claim = claim;
  markUniform(root, land);

  const map: MapPart = { kind: 'folder', name: '', path: '.', files: root.files, owners: [] };
  // Level by level, so that a large repository runs out of room in its depths and not halfway through the alphabet.
  const queue = [{ part: map, entry: root, depth: 0 }];
  let room = PARTS_IN_ALL;
  for (const { part, entry, depth } of queue) {
    const all = contents(entry, land);
    const rank = ({ part, split }: (typeof all)[number]): number => (part.claim || split ? 0 : 1);
    const most = depth < DEEPEST ? Math.min(room, PARTS_IN_A_FOLDER) : 0;
    const kept = new Set(all.toSorted((a, b) => rank(a) - rank(b)).slice(0, most));
    room -= kept.size;
    part.parts = all.filter((one) => kept.has(one)).map((one) => one.part);
    if (kept.size < all.length) part.omitted = all.length - kept.size;
    for (const { part, split } of kept) if (split) queue.push({ part, entry: split, depth: depth + 1 });
  }
  return map;
}

/** The folder that holds all that a pattern can match; empty for the root. */
function baseOf(pattern: string): string {
  const segments = pattern.split('/');
  const firstGlob = segments.findIndex((segment) => segment === '.' || isGlob(segment));
  return (firstGlob < 0 ? segments : segments.slice(0, firstGlob)).join('/');
}

/** Asks the edit rule's own matchers, but for each path only those of the agents with a domain above it. */
export function territory(agents: Agent[], policy: Policy, ignoreCase: boolean): Territory {
  const isProtected = protectedPaths(policy, ignoreCase);
  const isOpen = matcher(policy.open, ignoreCase);
  const matchers = agents.map(({ id, domains }) => ({ id, domains, owns: matcher(domains, ignoreCase) }));
  const byBase = groupBy(matchers, ({ domains }) => domains.map((domain) => baseOf(pathKey(domain, ignoreCase))));
  const decide = (path: string): Holding => {
    if (isProtected(path)) return { owners: [], access: 'protected' };
    const candidates = [...selfAndFolders(pathKey(path, ignoreCase)), ''].flatMap((base) => byBase.get(base) ?? []);
    const owners = [...new Set(candidates)].filter(({ owns }) => owns(path)).map(({ id }) => id);
    return { owners: owners.sort(), ...(isOpen(path) && { access: 'open' }) };
  };

  const [byPath, distinct] = [new Map<string, Holding>(), new Map<string, Holding>()];
  return {
    places: agents.flatMap(({ domains }) => domains.filter((domain) => baseOf(domain) === domain)),
    holdingOf(path) {
      const known = byPath.get(path);
      if (known) return known;
      const fresh = decide(path);
      const name = `${fresh.access} ${fresh.owners}`;
      const holding = distinct.get(name) ?? fresh;
      distinct.set(name, holding);
      byPath.set(path, holding);
      return holding;
    },
  };
}
