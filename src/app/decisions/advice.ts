// What an agent can be told before it edits. The commit has the last word, and never relies on this.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Violation } from '../../core/answers/violation.js';
import type { DecisionSet } from '../../core/decisions/decision.js';
import { isMarkdown, SIDE_FILES, USUAL_FOLDERS } from '../../core/decisions/files.js';
import { judgeRecordEdits, mayDecide } from '../../core/decisions/rule.js';
import type { Actor } from '../../core/team/identity.js';
import { committedDecisions, headCommit } from './committed.js';
import { configuredFolder, type DecisionSite } from './read.js';

/** HEAD's records. Advice may trust the disk to say that there are none, which spares every claim a git call. */
export async function recordsForAdvice(site: DecisionSite): Promise<DecisionSet> {
  const { root, gitDir } = site.repository;
  const signs = [...SIDE_FILES, ...[configuredFolder(site) ?? USUAL_FOLDERS].flat()].map((path) => join(root, path));
  const mayHaveAny = [...signs, join(gitDir, 'info/sparse-checkout')].some(existsSync);
  return committedDecisions(site, mayHaveAny ? headCommit(site) : undefined);
}

/** The paths that are records which this actor may not change. Free unless one of them is Markdown. */
export async function recordEditViolations(
  site: DecisionSite,
  actor: Actor,
  paths: readonly string[],
): Promise<Violation[]> {
  if (mayDecide(actor) || !paths.some(isMarkdown)) return [];
  return judgeRecordEdits(await recordsForAdvice(site), paths, site.shell);
}
