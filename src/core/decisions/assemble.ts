import type { Decision, DecisionStatus, Problem } from './decision.js';
import { IMPACT_FILE } from './files.js';
import { decisionFinder } from './relations.js';

/** What other tools' files say about the records. */
export interface SideSettings {
  /** The folder, and the file that names it. */
  named?: { directory: string; by: string };
  /** A team's own words for statuses, in lower case. */
  statuses: [string, DecisionStatus][];
  mappings: { id?: string; path?: string; patterns: string[] }[];
  problems: Problem[];
}

/** Gives records the statuses and paths that the settings add. */
export function applySettings(
  records: readonly Decision[],
  { statuses, mappings }: SideSettings,
): { decisions: Decision[]; problems: Problem[] } {
  const words = new Map(statuses);
  const decisions = records.map((one) => ({ ...one, status: words.get(one.rawStatus.toLowerCase()) ?? one.status }));
  const find = decisionFinder(mappings.length > 0 ? decisions : []);
  const problems: Problem[] = [];
  for (const { id, path, patterns } of mappings) {
    const [decision] = [path, id].map((name) => (name ? find(name) : [])).find(({ length }) => length === 1) ?? [];
    if (decision) decision.governs = [...new Set([...decision.governs, ...patterns])];
    else {
      const message = `it maps \`${path ?? id ?? ''}\`, which is no record`;
      problems.push({ code: 'broken-link', severity: 'error', path: IMPACT_FILE, message });
    }
  }
  return { decisions, problems };
}
