// The files in which other tools name the folder of records, and map records to code.

import { isFields } from '../../base/collections.js';
import { patternFault, tidyPath } from '../../base/paths.js';
import { ADR_DIR_FILE, ADR_GUARD_FILE, clip, IMPACT_FILE, LOG4BRAINS_FILE, STATUSES } from '../decision.js';
import type { SideSettings } from '../scope-rules.js';
import { parseYaml } from './markdown.js';
import { governsFault, listOf } from './record.js';

function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isFields(inner) ? inner[key] : undefined), value);
}

function textAt(value: unknown, ...keys: string[]): string | undefined {
  const found = at(value, ...keys);
  return (typeof found === 'string' && found.trim()) || undefined;
}

function nameFolder(settings: SideSettings, typed: string | undefined, by: string): void {
  if (!typed || settings.named) return;
  const fault = typed.startsWith('/') ? "it must be relative to the repository's root" : patternFault(typed);
  if (fault) throw new Error(`the folder \`${clip(typed, 80)}\` cannot be used: ${fault}`);
  settings.named = { directory: tidyPath(typed), by };
}

function readAdrGuard(text: string, settings: SideSettings): void {
  const config = parseYaml(text);
  for (const pair of textAt(config, 'lifecycle-statuses')?.split(',') ?? []) {
    const [word, kind] = pair.split('=').map((side) => side.trim().toLowerCase());
    const status = STATUSES.find((known) => known === kind);
    if (word && status) settings.statuses.push([word, status]);
  }
  nameFolder(settings, textAt(config, 'adr-directory'), ADR_GUARD_FILE);
}

function readImpactMap(text: string, settings: SideSettings): void {
  const mappings = at(JSON.parse(text), 'mappings');
  if (!Array.isArray(mappings)) throw new Error('it needs a list of `mappings`');
  const faults = mappings.flatMap((mapping, index) => {
    const patterns = listOf(at(mapping, 'patterns'));
    const usable = patterns.filter((pattern) => !governsFault(pattern));
    settings.mappings.push({
      id: textAt(mapping, 'decision', 'stableId'),
      path: textAt(mapping, 'decision', 'path'),
      patterns: usable.map((pattern) => tidyPath(String(pattern))),
    });
    const fault = patterns.length === 0 ? 'it has no `patterns`' : patterns.map(governsFault).find(Boolean);
    return fault ? [`mapping ${index + 1}: ${fault}`] : [];
  });
  if (faults[0]) throw new Error(faults[0]);
}

const READERS: Record<string, (text: string, settings: SideSettings) => void> = {
  [ADR_GUARD_FILE]: readAdrGuard,
  [ADR_DIR_FILE]: (text, settings) => nameFolder(settings, /^[^\r\n]*/.exec(text.trim())?.[0].trim(), ADR_DIR_FILE),
  [LOG4BRAINS_FILE]: (text, settings) =>
    nameFolder(settings, textAt(parseYaml(text), 'project', 'adrFolder'), LOG4BRAINS_FILE),
  [IMPACT_FILE]: readImpactMap,
};

/** `files` holds each file's bytes, or why they were not read. */
export function parseSideFiles(files: Map<string, Uint8Array | string>): SideSettings {
  const settings: SideSettings = { statuses: [], mappings: [], problems: [] };
  for (const [path, read] of Object.entries(READERS)) {
    const content = files.get(path);
    try {
      if (typeof content === 'string') throw new Error(content);
      if (content?.includes(0)) throw new Error('it is not UTF-8 text: save it as UTF-8');
      if (content) read(new TextDecoder().decode(content), settings);
    } catch (error) {
      const message = clip((error as Error).message, 300);
      settings.problems.push({ code: 'bad-settings', severity: 'error', path, message });
    }
  }
  return settings;
}
