// Finds and reads the decision records of a git tree or of the disk. The parsers load only for what is not cached.
import { createHash } from 'node:crypto';
import { undecided, usage } from '../base/failure.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import { patternFault, selfAndFolders, tidyPath } from '../base/paths.js';
import { type Values, valuesIn } from '../base/private-files.js';
import { counted } from '../base/text.js';
import { listFiles } from '../git/index-files.js';
import { cloneCache } from '../git/places.js';
import { currentBranch, resolveName } from '../git/run.js';
import { type DiskFiles, diskFiles, type FileEntry, type FileSource, treeFiles } from '../git/tree-files.js';
import type { Workspace } from '../team/workspace.js';
import type { Decision, DecisionSet, RecordProblem } from './decision.js';
import { isRecordPath, isUnreadRecord, mayAlterRecords, SIDE_FILES, USUAL_FOLDERS } from './decision.js';
import { enforcementWarnings, isEnforced } from './forbid-rules.js';
import { applySettings, literalPieces, type SideSettings, scopeOf } from './scope-rules.js';

/** Raise this whenever a file would be parsed differently, so that an older release's cache is not used. */
const CACHE_FORMAT = 2;
const VALUES_CACHED = 48;
const LARGEST_READ_IN_PART = 64 * 1024 * 1024;
const BYTES_READ_IN_PART = 32 * 1024;
const NOT_FOLLOWED = 'it is a symbolic link or a submodule, which is not followed';
const TREES_CACHED = 64;

/** Decisions need no store. */
export type DecisionSite = Pick<Workspace, 'repository' | 'policy' | 'shell' | 'adrDirectory' | 'decisionsAt'>;

/** Where records may be. */
interface Locations {
  /** The folders that were looked for, in order. */
  sought: string[];
  found: FileEntry[];
  settings: SideSettings;
}

/** What a tree was found to hold. `key` names its records in the cache, and is absent when it has none. */
interface CachedTree {
  tree: string;
  configured?: string;
  sought: string[];
  key?: string;
}

/** As little as a commit needs to see that no rule concerns it. */
interface Outline {
  /** The literal pieces of every pattern under which text is forbidden. */
  scopes: string[][];
  warnings: string[];
}

/** The records that a tree holds. Only committed records have rules in force. */
export interface Committed {
  mayBeAlteredBy(paths: readonly string[]): boolean;
  outline(): Promise<Outline>;
  read(): Promise<DecisionSet>;
  /** Notes that another tree holds the same records, which saves the next commit from asking git. */
  alsoIn(tree: string): void;
}

function cacheOf({ repository }: DecisionSite): Values {
  return valuesIn(repository.isGit ? cloneCache(repository, `decisions-${CACHE_FORMAT}`) : undefined, VALUES_CACHED);
}

function cacheKey(value: unknown): string {
  return createHash('sha1').update(JSON.stringify(value)).digest('hex');
}

export function configuredFolder({ adrDirectory, policy }: DecisionSite): string | undefined {
  const typed = adrDirectory ?? policy.decisions.directory;
  return typed === undefined ? undefined : tidyPath(typed);
}

export function whyUnread(file: FileEntry, limit: 'configBytes' | 'decisionRecordBytes'): string | undefined {
  if (file.kind !== 'file') return file.kind === 'link' ? NOT_FOLLOWED : 'it is a folder';
  if (file.error) return `it cannot be opened (${file.error})`;
  return file.size > LIMITS[limit].most ? `it is over the limit: ${LIMITS[limit].text}` : undefined;
}

async function readSettings(site: DecisionSite, source: FileSource, files: FileEntry[]): Promise<SideSettings> {
  if (files.length === 0) return { statuses: [], mappings: [], problems: [] };
  return cacheOf(site).remember(`settings-${cacheKey(files)}`, async () => {
    const { parseSideFiles } = await import('./format/side-files.js');
    const contents = new Map<string, Uint8Array | string>();
    for (const file of files) {
      const why = whyUnread(file, 'configBytes');
      const [read] = why ? [] : source.read([file]);
      contents.set(file.path, read?.[1] ?? why ?? '');
    }
    return parseSideFiles(contents);
  });
}

async function findLocations(site: DecisionSite, source: FileSource): Promise<Locations> {
  const configured = configuredFolder(site);
  let sought = configured ? [configured] : USUAL_FOLDERS;
  let entries = source.find([...SIDE_FILES, ...sought]);
  const sideFiles = entries.filter(({ path }) => SIDE_FILES.includes(path));
  const settings = await readSettings(site, source, sideFiles);
  if (!configured && settings.named) {
    sought = [settings.named.directory];
    entries = source.find(sought);
  }
  // A folder that was named must not go missing in silence because a link stands above it.
  if (sought.length === 1 && !entries.some(({ path }) => sought.includes(path.normalize('NFC')))) {
    const above = sought.flatMap(selfAndFolders).slice(1);
    return { sought, found: source.find(above).filter(({ kind }) => kind === 'link'), settings };
  }
  const found = sought.flatMap((folder) => entries.filter(({ path }) => path.normalize('NFC') === folder));
  return { sought, found: found.filter(({ kind }) => kind !== 'file'), settings };
}

async function readRecords(site: DecisionSite, source: FileSource, files: FileEntry[]): Promise<Decision[]> {
  const cache = cacheOf(site);
  const known = new Map(cache.get<Decision[]>('records')?.map((one) => [`${one.version} ${one.path}`, one]));
  const keyOf = ({ id, path }: FileEntry): string => `${id} ${path}`;
  const unseen = files.filter((file) => !known.has(keyOf(file)));
  if (unseen.length === 0) return files.flatMap((file) => known.get(keyOf(file)) ?? []);

  const { parseRecord, unreadableRecord } = await import('./format/record.js');
  const faultOf = (file: FileEntry): string | undefined => whyUnread(file, 'decisionRecordBytes');
  // The start of a record that is too large still tells which paths it must keep agents from.
  const isOnlyLarge = (file: FileEntry): boolean =>
    file.kind === 'file' && !file.error && file.size <= LARGEST_READ_IN_PART;
  const readable = unseen.filter((file) => {
    const why = faultOf(file);
    if (why) known.set(keyOf(file), { ...unreadableRecord(file.path, why), version: file.id });
    return !why || isOnlyLarge(file);
  });
  for (const [file, bytes] of source.read(readable)) {
    const message = faultOf(file);
    const record = parseRecord(message ? bytes.subarray(0, BYTES_READ_IN_PART) : bytes, file.path);
    if (message && record.forbid.length === 0) continue;
    known.set(keyOf(file), { ...record, ...(message && { faults: [{ part: 'forbid', message }] }), version: file.id });
  }
  const decisions = files.flatMap((file) => known.get(keyOf(file)) ?? []);
  // Other branches' versions are kept too, after these.
  const kept = [...new Set([...decisions, ...known.values()])].filter(({ version }) => version);
  if (readable.length > 0) cache.set('records', kept.slice(0, decisions.length + LIMITS.decisionRecords.most));
  return decisions;
}

/** The records of the first folder that has any. */
async function readDecisions(site: DecisionSite, source: FileSource, where: Locations): Promise<DecisionSet> {
  const problems: RecordProblem[] = [...where.settings.problems];
  for (const folder of where.found) {
    const directory = folder.path;
    if (folder.kind === 'link') {
      problems.push({ code: 'unreadable-folder', severity: 'error', path: directory, message: NOT_FOLLOWED });
      continue;
    }
    const listed = source.list(folder, (path) => isRecordPath(path, directory) || isUnreadRecord(path, directory));
    const files = listed.filter(({ path }) => isRecordPath(path, directory));
    const unread = listed.find(({ path }) => isUnreadRecord(path, directory));
    if (unread) {
      const message = `only Markdown is read, which leaves out ${counted(listed.length - files.length, 'file')} such as \`${unread.path}\``;
      problems.push({ code: 'unsupported-format', severity: 'warning', path: directory, message });
    }
    if (files.length === 0) continue;
    checkLimit('decisionRecords', files.length, `\`${directory}\``);
    files.sort((a, b) => (a.path < b.path ? -1 : 1));
    const applied = applySettings(await readRecords(site, source, files), where.settings);
    return { directory, decisions: applied.decisions, problems: [...problems, ...applied.problems] };
  }
  return { decisions: [], problems };
}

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
  let trees = cache.get<CachedTree[]>('trees') ?? [];
  const seen = (id: string): CachedTree | undefined =>
    trees.find((one) => one.tree === id && one.configured === configured);
  const remember = (cached: CachedTree): CachedTree => {
    trees = [cached, ...trees].slice(0, TREES_CACHED);
    cache.set('trees', trees);
    return cached;
  };
  const inspect = async (): Promise<CachedTree> => {
    const where = await findLocations(site, source);
    const isEmpty = where.found.length === 0 && where.settings.problems.length === 0;
    return remember({ tree, configured, sought: where.sought, key: isEmpty ? undefined : cacheKey(where) });
  };

  const cached = seen(tree) ?? (await inspect());
  const { key, sought } = cached;
  const read = async (): Promise<DecisionSet> => {
    if (!key) return { decisions: [], problems: [] };
    return cache.remember(`set-${key}`, async () => readDecisions(site, source, await findLocations(site, source)));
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
    alsoIn: (other) => void (seen(other) ?? remember({ ...cached, tree: other })),
  };
}

export async function committedDecisions(site: DecisionSite, tree: string | undefined): Promise<DecisionSet> {
  return tree ? (await committedIn(site, tree)).read() : { decisions: [], problems: [] };
}

/** The records as the working tree has them, committed or not. */
export async function decisionsOnDisk(site: DecisionSite): Promise<DecisionSet & { disk: DiskFiles }> {
  const { adrDirectory, repository } = site;
  const fault = adrDirectory?.startsWith('/') ? 'it must be relative' : patternFault(adrDirectory ?? '.');
  if (fault) throw usage(`\`--adr-directory ${adrDirectory}\` cannot be used: ${fault}`);
  const disk = diskFiles(repository.root, LIMITS.configBytes.most);
  const where = await findLocations(site, disk);
  const set = await readDecisions(site, disk, where);
  const [folder, ...others] = where.sought;
  if (folder && others.length === 0 && where.found.length === 0) {
    if (adrDirectory) throw usage(`\`--adr-directory ${adrDirectory}\` is no folder of this repository`);
    const message = `${site.policy.decisions.directory ? 'the config' : `\`${where.settings.named?.by}\``} names this folder, which does not exist`;
    set.problems.push({ code: 'missing-folder', severity: 'warning', path: folder, message });
  }
  for (const other of where.found.filter(({ kind, path }) => kind === 'folder' && path !== set.directory)) {
    if (disk.list(other, (path) => isRecordPath(path, other.path)).length === 0) continue;
    const message = `its records are not read, because \`${set.directory}\` is found first: set \`decisions.directory\``;
    set.problems.push({ code: 'second-folder', severity: 'warning', path: other.path, message });
  }
  return { ...set, disk };
}

/** Tracked files, and new ones that git does not ignore. */
export function workingFiles({ repository }: DecisionSite): string[] {
  return repository.isGit ? listFiles(repository).map(({ path }) => path) : [];
}
