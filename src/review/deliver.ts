// Delivers a review's fixes to the user's index and files, with a notice for each that could not go in.
import type { Edit } from '../git/trees.js';
import type { Workspace } from '../team/workspace.js';
import { type Delivery, stageEdits, writeEdits } from './apply-fixes.js';
import type { ReviewReport } from './report-rules.js';
import type { Reviewed } from './review.js';

/**
 * Brings edits into the index and the files, and says where it could not. With `ofFiles` they were made on working
 * files, so one is staged only where all that it was made on is staged.
 */
export function applyEdits({ repository }: Workspace, edits: Delivery[], ofFiles = false): string[] {
  const notWritten = writeEdits(repository, edits);
  const notStaged = stageEdits(repository, edits, ofFiles);
  return [
    ...(ofFiles ? [] : notStaged).map(
      (path) => `\`${path}\` has other staged edits in the way, so the index lacks the fix`,
    ),
    ...notWritten.map((path) => `\`${path}\` has unstaged edits in the way: it was left as it is, and lacks the fix`),
  ];
}

/** Applies the fixes, and puts the fixer's refused edits in the files alone. */
export function deliver(workspace: Workspace, { report, fixes, rejected }: Reviewed, ofFiles = false): ReviewReport {
  const notices = [...report.notices, ...applyEdits(workspace, fixes, ofFiles)];
  // A protected file, such as a hook, would take effect without ever being committed.
  const harmless = rejected.filter(({ violation }) => violation.rule !== 'protected-path').map(({ edit }) => edit);
  const collided = new Set(writeEdits(workspace.repository, harmless));
  const fate = (edit: Edit): string =>
    harmless.includes(edit) && !collided.has(edit.path) ? 'left unstaged' : 'dropped';
  for (const { edit, violation } of rejected) {
    notices.push(`the fixer's edit of \`${edit.path}\` was ${fate(edit)}: ${violation.reason} [${violation.rule}]`);
  }
  return { ...report, notices };
}
