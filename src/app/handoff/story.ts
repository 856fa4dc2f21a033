// The story's part in a handoff.
import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { badValue } from '../../core/answers/failure.js';
import type { Violation } from '../../core/answers/violation.js';
import type { Finding } from '../../core/review/finding.js';
import { findingNotes } from '../../core/review/notes.js';
import { editRule } from '../../core/rules/edit-rule.js';
import type { Actor } from '../../core/team/identity.js';
import { readyStory, storyTitle } from '../../formats/story.js';
import { isIgnored } from '../../system/git/run.js';
import { entryAt, isFile, readBlob, writeBlob } from '../../system/git/trees.js';
import type { Delivery } from '../../system/review/deliver.js';
import { editFacts } from '../claims/edits.js';
import type { Workspace } from '../workspace.js';

const NOTES_WRITTEN = 200;

function readStory({ repository }: Workspace, path: string): Buffer {
  const file = join(repository.root, path);
  if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) throw badValue('story', `\`${path}\` is no file`);
  const content = readFileSync(file);
  if (!isUtf8(content) || content.includes(0))
    throw badValue('story', `\`${path}\` is not UTF-8 text`, 'save it as UTF-8');
  return content;
}

/** A story needs no claim, unless it is protected or another agent holds it. */
export async function judgeStory(workspace: Workspace, actor: Actor, path: string): Promise<Violation | undefined> {
  readStory(workspace, path);
  const violation = editRule(actor, await editFacts(workspace))(path);
  return violation?.rule === 'unclaimed-file' ? undefined : violation;
}

export interface StoryUpdate {
  edit: Delivery;
  /** Git ignores the story, so only the file changes. */
  ignored: boolean;
  title?: string;
}

/** The story as `tree` has it, marked ready. One that was never committed is taken as it is on disk. */
export function updateStory(workspace: Workspace, path: string, tree: string, documented: Finding[]): StoryUpdate {
  const { repository } = workspace;
  const notes = findingNotes(documented, NOTES_WRITTEN);
  const redo = (content: Buffer): Buffer => Buffer.from(readyStory(content.toString(), notes));
  const before = entryAt(repository, tree, path);
  const source = isFile(before)
    ? before
    : { mode: '100644', blob: writeBlob(repository, readStory(workspace, path), path) };
  const content = readBlob(repository, source.blob);
  return {
    edit: { path, before, after: { ...source, blob: writeBlob(repository, redo(content)) }, redo },
    ignored: !before && isIgnored(repository, path),
    title: storyTitle(content.toString()),
  };
}
