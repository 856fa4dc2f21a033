// Finds and reads the records, from a tree or from disk. The parsers load only for what the cache has not seen.
import { createHash } from 'node:crypto';
import { counted } from '../../core/answers/duration.js';
import { checkLimit, LIMITS } from '../../core/answers/limits.js';
import { applySettings, type SideSettings } from '../../core/decisions/assemble.js';
import type { Decision, DecisionSet, Problem } from '../../core/decisions/decision.js';
import { isRecordPath, isUnreadRecord, SIDE_FILES, USUAL_FOLDERS } from '../../core/decisions/files.js';
import { selfAndFolders, tidyPath } from '../../core/paths/paths.js';
import type { FileEntry, FileSource } from '../../system/git/tree-files.js';
import { cloneCache } from '../../system/places.js';
import { type Values, valuesIn } from '../../system/private-files.js';
import type { Workspace } from '../workspace.js';

/** Decisions need no store. */
export type DecisionSite = Pick<Workspace, 'repository' | 'policy' | 'shell' | 'adrDirectory' | 'decisionsAt'>;

/** Where records may be. */
export interface Whereabouts {
  /** The folders that were looked for, in order. */
  sought: string[];
  found: FileEntry[];
  settings: SideSettings;
}

/** Raise it whenever a file would be read differently, so that no reading by an older release is used. */
const CACHE_FORMAT = 2;
const VALUES_CACHED = 48;
const LARGEST_GLANCED = 64 * 1024 * 1024;
const BYTES_GLANCED = 32 * 1024;
const NOT_FOLLOWED = 'it is a symbolic link or a submodule, which is not followed';

export function cacheOf({ repository }: DecisionSite): Values {
  return valuesIn(repository.isGit ? cloneCache(repository, `decisions-${CACHE_FORMAT}`) : undefined, VALUES_CACHED);
}

export function cacheKey(value: unknown): string {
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
    const { parseSideFiles } = await import('../../formats/decisions/side-files.js');
    const contents = new Map<string, Uint8Array | string>();
    for (const file of files) {
      const [read] = whyUnread(file, 'configBytes') ? [] : source.read([file]);
      contents.set(file.path, read?.[1] ?? whyUnread(file, 'configBytes') ?? '');
    }
    return parseSideFiles(contents);
  });
}

export async function findWhereabouts(site: DecisionSite, source: FileSource): Promise<Whereabouts> {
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

  const { parseRecord, unreadableRecord } = await import('../../formats/decisions/record.js');
  const faultOf = (file: FileEntry): string | undefined => whyUnread(file, 'decisionRecordBytes');
  // The start of a record that is too large still tells which paths it must keep agents from.
  const isOnlyLarge = (file: FileEntry): boolean => file.kind === 'file' && !file.error && file.size <= LARGEST_GLANCED;
  const readable = unseen.filter((file) => {
    const why = faultOf(file);
    if (why) known.set(keyOf(file), { ...unreadableRecord(file.path, why), version: file.id });
    return !why || isOnlyLarge(file);
  });
  for (const [file, bytes] of source.read(readable)) {
    const message = faultOf(file);
    const record = parseRecord(message ? bytes.subarray(0, BYTES_GLANCED) : bytes, file.path);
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
export async function readDecisions(site: DecisionSite, source: FileSource, where: Whereabouts): Promise<DecisionSet> {
  const problems: Problem[] = [...where.settings.problems];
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
