// The repository as few parts as can be: a folder is split only where ownership changes or a claim lies.
import type { Claim } from '../claim-index.js';
import { pathKey } from '../paths.js';
import type { Standing, Territory } from './territory.js';

export interface MapPart extends Standing {
  /** `files` stands for several files of one folder that have the same standing. */
  kind: 'folder' | 'file' | 'files';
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
  /** Set when all in it has this standing, and nothing below it is claimed. */
  uniform?: Standing;
}

const PARTS_IN_A_FOLDER = 48;
const PARTS_IN_ALL = 1000;
const DEEPEST = 32;
const FILES_NAMED = 2;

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
  const standing = children.length > 0 ? children[0]?.uniform : land.standingOf(entry.path);
  if (children.every(({ uniform, claim }) => uniform === standing && !claim)) entry.uniform = standing;
}

function partOf(entry: Entry, land: Territory): MapPart {
  const { name, path, files, claim, children, uniform } = entry;
  return { kind: children ? 'folder' : 'file', name, path, files, claim, ...(uniform ?? land.standingOf(path)) };
}

/** What a split folder holds. Each part that must be split in turn comes with its entry. */
function contents(folder: Entry, land: Territory): { part: MapPart; split?: Entry }[] {
  const listed: { part: MapPart; split?: Entry }[] = [];
  const loose = new Map<Standing, Entry[]>();
  for (let entry of folder.children?.values() ?? []) {
    while (!entry.uniform && !entry.claim && entry.children?.size === 1) {
      const [only] = entry.children.values();
      if (!only?.children) break;
      entry = { ...only, name: `${entry.name}/${only.name}` };
    }
    if (entry.children || entry.claim || entry.files === 0 || !entry.uniform) {
      listed.push({ part: partOf(entry, land), split: entry.uniform ? undefined : entry });
    } else if (!loose.get(entry.uniform)?.push(entry)) loose.set(entry.uniform, [entry]);
  }
  const foldersFirst = ({ kind, name }: MapPart): string => (kind === 'folder' ? '0' : '1') + name;
  listed.sort((a, b) => (foldersFirst(a.part) < foldersFirst(b.part) ? -1 : 1));
  for (const [standing, files] of loose) {
    const group: MapPart = { kind: 'files', name: '', path: folder.path, files: files.length, ...standing };
    const parts = files.length > FILES_NAMED ? [group] : files.map((file) => partOf(file, land));
    listed.push(...parts.map((part) => ({ part })));
  }
  return listed;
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
