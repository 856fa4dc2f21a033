// What `review` prints.
import { groupBy } from '../base/collections.js';
import { counted, safe, shortList } from '../base/text.js';
import type { Unread } from './loop-rules.js';
import type { ReviewReport } from './report-rules.js';

const FILES_NAMED = 20;

function unreadLines(unread: Unread[]): string[] {
  return [...groupBy(unread, ({ reviewer }) => [reviewer ?? 'any reviewer'])].map(([who, files]) => {
    const names = files.map(({ path }) => path);
    return safe(`Not searched by ${who}: ${shortList(names, FILES_NAMED)}`);
  });
}

function passedLine({ files, changed, reviewers }: ReviewReport): string {
  if (reviewers.length === 0) return `No reviewer read anything in this change of ${counted(changed, 'file')}.`;
  return `${files > 0 ? counted(files, 'file') : 'The project'} passed review by ${safe(reviewers.join(', '))}.`;
}

export function cleanText(report: ReviewReport): string {
  const { changed, reviewers, idle, unread, fixed, documented, waived } = report;
  if (changed === 0) return 'There is no change to review.';
  if (reviewers.length + idle.length === 0) return 'No reviewer is configured.';
  const counts = Object.entries({ fixed, noted: documented, waived })
    .filter(([, findings]) => findings.length > 0)
    .map(([word, findings]) => `${findings.length} ${word}`);
  const findings = counts.length > 0 ? ` Findings: ${counts.join(', ')}.` : '';
  return [passedLine(report) + findings, ...unreadLines(unread)].join('\n');
}

export function refusalHeadline({ state, findings, fixes }: ReviewReport): string {
  if (state === 'inconclusive') return 'the review came to no result';
  const after = fixes > 0 ? ` after ${fixes} ${fixes === 1 ? 'fix' : 'fixes'}` : '';
  return `the review ${state === 'halted' ? 'halted' : 'failed'}${after}, with ${counted(findings.length, 'finding')} left`;
}
