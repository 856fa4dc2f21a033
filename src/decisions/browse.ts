// Listing, showing and validating records. These read the working tree, so a record can be checked before its commit.

import { badValue } from '../base/failure.js';
import type { DiskFiles } from '../git/tree-files.js';
import {
  clip,
  type Decision,
  type DecisionStatus,
  type DecisionSummary,
  type RecordProblem,
  summarize,
} from './decision.js';
import { fold } from './format/status.js';
import { type DecisionSite, decisionsOnDisk, whyUnread, workingFiles } from './read.js';
import { decisionFinder, type Relationship, relationshipsOf } from './relation-rules.js';
import { pathSelector } from './scope-rules.js';
import { faultProblems, validateDecisions } from './validation-rules.js';

export interface DecisionList {
  directory: string | null;
  adrs: (DecisionSummary & { excerpt?: string })[];
  /** What could not be read. */
  problems: RecordProblem[];
  untrusted: true;
}

export interface DecisionDetail {
  adr: DecisionSummary & Pick<Decision, 'governs' | 'forbid'>;
  relationships: Relationship[];
  problems: RecordProblem[];
  content: string;
  untrusted: true;
}

export interface Validation {
  valid: boolean;
  directory: string | null;
  records: number;
  problems: RecordProblem[];
}

function contentOf(disk: DiskFiles, decision: Decision): string {
  const files = disk.find([decision.path]).filter((file) => !whyUnread(file, 'decisionRecordBytes'));
  const [read] = disk.read(files);
  return new TextDecoder().decode(read?.[1]).replace(/\r\n?/g, '\n');
}

/** Every word must occur, in any case and with or without accents. Records with the words in their title come first. */
function search(disk: DiskFiles, decisions: Decision[], words: string[]): DecisionList['adrs'] {
  const hits = decisions.flatMap((decision) => {
    const name = fold(`${decision.id} ${decision.title}`);
    const content = contentOf(disk, decision);
    const text = fold(content);
    if (!words.every((word) => name.includes(word) || text.includes(word))) return [];
    const inBody = words.find((word) => !name.includes(word));
    const line = inBody && content.split('\n').find((one) => fold(one).includes(inBody));
    const start = line ? Math.max(0, fold(line).indexOf(inBody) - 80) : 0;
    const excerpt = line ? clip(`${start > 0 ? '…' : ''}${line.slice(start)}`, 240) : decision.excerpt;
    return [{ rank: words.filter((word) => name.includes(word)).length, adr: { ...summarize(decision), excerpt } }];
  });
  return hits.sort((a, b) => b.rank - a.rank).map(({ adr }) => adr);
}

export async function listDecisions(
  site: DecisionSite,
  { query = '', status }: { query?: string; status?: DecisionStatus } = {},
): Promise<DecisionList> {
  const { directory = null, decisions, problems, disk } = await decisionsOnDisk(site);
  const words = fold(query).split(/\s+/).filter(Boolean);
  const wanted = decisions.filter((decision) => !status || decision.status === status);
  return {
    directory,
    adrs: words.length > 0 ? search(disk, wanted, words) : wanted.map(summarize),
    problems: [...problems, ...decisions.flatMap(faultProblems)],
    untrusted: true,
  };
}

/** `name` is an id, a number or a record's path. It is only ever compared with the records, never opened. */
export async function showDecision(site: DecisionSite, name: string): Promise<DecisionDetail> {
  const { directory, decisions, disk } = await decisionsOnDisk(site);
  const [decision, ...others] = decisionFinder(decisions, directory)(name);
  if (!decision)
    throw badValue('name', `there is no decision record \`${clip(name, 200)}\``, 'see them all: `comunicate adr list`');
  if (others.length > 0) {
    const paths = [decision, ...others.slice(0, 9)].map(({ path }) => `\`${path}\``).join(', ');
    throw badValue('name', `\`${name}\` names several records: ${paths}`, 'give the path of one');
  }
  return {
    adr: { ...summarize(decision), governs: decision.governs, forbid: decision.forbid },
    relationships: relationshipsOf(decision, decisions),
    problems: faultProblems(decision),
    content: contentOf(disk, decision),
    untrusted: true,
  };
}

export async function validateRecords(site: DecisionSite): Promise<Validation> {
  const { disk, ...set } = await decisionsOnDisk(site);
  const { isGit, ignoreCase } = site.repository;
  const select = pathSelector(
    set.decisions.some(({ governs }) => governs.length > 0) ? workingFiles(site) : [],
    ignoreCase,
  );
  const problems = validateDecisions(set, {
    exists: disk.exists,
    matchesSomeFile: (pattern) => !isGit || select([pattern]).length > 0,
  });
  const valid = problems.every(({ severity }) => severity !== 'error');
  return { valid, directory: set.directory ?? null, records: set.decisions.length, problems };
}
