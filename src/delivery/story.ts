// Marks a handoff's story ready for review. A story is Markdown with a status and a Dev Notes section, and is edited by
// offsets, so that every other byte stays.

import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { toString as textOf } from 'mdast-util-to-string';
import { badValue } from '../base/failure.js';
import type { Violation } from '../base/refusal.js';
import { editRule } from '../claims/edit-rules.js';
import { editFacts } from '../claims/edits.js';
import { isIgnored } from '../git/run.js';
import { entryAt, isFileEntry, readBlob, writeBlob } from '../git/trees.js';
import type { Finding } from '../records/reviews.js';
import type { Delivery } from '../review/apply-fixes.js';
import { findingNotes, NOTES_END, NOTES_START } from '../review/report-rules.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';

const READY = 'Ready for Review';
const NOTES_WRITTEN = 200;

const FRONT_MATTER = /^---[ \t]*\r?\n[\s\S]*?\n---[ \t]*(?:\r?\n|$)/;
const BOM = '\uFEFF';

// Each has two groups: what stands before the value, and the value.
const FRONT_STATUS = /^(status:[ \t]*["']?)([^"'#\r\n]*[^"'#\s]|)/im;
const LABELLED_STATUS =
  /^([ \t>#+-]{0,12}(?:\* )?[*_]{0,2}Status[*_]{0,2} ?:(?:[*_]{2}(?=\s))?[ \t]*[*_`]{0,2})([^*_`|\r\n]*[^*_`|\s])/im;
const TABLE_STATUS =
  /^(\|[ \t]*[*_]{0,2}Status:?[*_]{0,2}[ \t]*\|[ \t]*[*_`]{0,2})([^*_`|\r\n]*[^*_`|\s])(?![^\n]*\n\|[ \t:]*-)/im;
const BARE_VALUE = /^((?:[-*+>] )?[*_`]{0,2})([^*_`\r\n]*[^*_`\s])/;

interface StoryBlock {
  type: string;
  start: number;
  end: number;
  /** A heading's words, without emoji or numbering. */
  title?: string;
  text: string;
}

function blocksOf(story: string): StoryBlock[] {
  const front = FRONT_MATTER.exec(story)?.[0] ?? '';
  return fromMarkdown(story.slice(front.length)).children.map((node) => ({
    type: node.type,
    start: front.length + (node.position?.start.offset ?? 0),
    end: front.length + (node.position?.end.offset ?? 0),
    title:
      node.type === 'heading'
        ? textOf(node)
            .toLowerCase()
            .match(/\p{L}+/gu)
            ?.join(' ')
        : undefined,
    text: textOf(node),
  }));
}

function splice(story: string, start: number, end: number, text: string): string {
  return story.slice(0, start) + text + story.slice(end);
}

function setValue(story: string, form: RegExp, { start, end }: { start: number; end: number }): string | undefined {
  const match = form.exec(story.slice(start, end));
  if (!match) return undefined;
  const [whole, before = ''] = match;
  const at = start + match.index;
  return splice(story, at + before.length, at + whole.length, before.endsWith(':') ? ` ${READY}` : READY);
}

function withStatus(story: string, eol: string): string {
  const front = { start: 0, end: FRONT_MATTER.exec(story)?.[0].length ?? 0 };
  const inFront = setValue(story, FRONT_STATUS, front);
  const text = inFront ?? story;
  const blocks = blocksOf(text);
  const section = blocks.findIndex(({ title }) => title === 'status');
  // A `Status:` further down belongs to something else, such as a QA gate or an HTTP example.
  const body = blocks.findIndex(({ title }) => /^(acceptance criteria|tasks|dev notes|qa results)\b/.test(title ?? ''));
  const candidates = section >= 0 ? blocks.slice(section, section + 2) : blocks.slice(0, body < 0 ? undefined : body);
  for (const block of candidates.filter(({ type }) => type !== 'code' && type !== 'html')) {
    const bare = section >= 0 && block.type !== 'heading' ? [BARE_VALUE] : [];
    const changed = [LABELLED_STATUS, TABLE_STATUS, ...bare].map((form) => setValue(text, form, block)).find(Boolean);
    if (changed) return changed;
  }
  const heading = blocks[section];
  if (heading) return splice(text, heading.end, heading.end, eol + eol + READY);
  if (inFront) return inFront;
  const added = `## Status${eol}${eol}${READY}`;
  const next = blocks.slice(1).find(({ type }) => type === 'heading');
  return next ? splice(text, next.start, next.start, added + eol + eol) : text.trimEnd() + eol + eol + added + eol;
}

function withNotes(story: string, notes: string[], eol: string): string {
  const blocks = blocksOf(story);
  const marker = (text: string, from = 0): StoryBlock | undefined =>
    blocks.find((block) => block.type === 'html' && block.start >= from && story.startsWith(text, block.start));
  const block = [NOTES_START, '', 'Review findings left open:', '', ...notes, '', NOTES_END].join(eol);
  const opening = marker(NOTES_START);
  if (opening) {
    // If the closing marker was deleted, what follows may be a person's: only the opening one is replaced.
    const closing = marker(NOTES_END, opening.start);
    const end = closing ? closing.start + NOTES_END.length : opening.start + NOTES_START.length;
    if (notes.length > 0) return splice(story, opening.start, end, block);
    return story.slice(0, opening.start).trimEnd() + story.slice(end);
  }
  if (notes.length === 0) return story;
  const section = blocks.findIndex(({ title }) => /^dev(eloper)? notes\b/.test(title ?? ''));
  if (section < 0) return [story.trimEnd(), '## Dev Notes', block].join(eol + eol) + eol;
  const next = blocks.findIndex(({ type }, at) => at > section && type === 'heading');
  const end = blocks.at(next < 0 ? -1 : next - 1)?.end ?? story.length;
  return splice(story, end, end, eol + eol + block);
}

/** The story marked ready, with `notes` (Markdown list items) in the place of those from the last time. */
export function readyStory(story: string, notes: string[]): string {
  const bom = story.startsWith(BOM) ? BOM : '';
  const eol = story.includes('\r\n') ? '\r\n' : '\n';
  return bom + withNotes(withStatus(story.slice(bom.length), eol), notes, eol);
}

export function storyTitle(story: string): string | undefined {
  const [first] = blocksOf(story.replace(BOM, ''));
  return first?.type === 'heading' && first.title !== 'status' ? first.text : undefined;
}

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

interface StoryUpdate {
  edit: Delivery;
  /** Git ignores the story, so only the file changes. */
  ignored: boolean;
  title?: string;
}

/** The story as `tree` has it, marked ready. A story that was never committed is read from disk. */
export function updateStory(workspace: Workspace, path: string, tree: string, documented: Finding[]): StoryUpdate {
  const { repository } = workspace;
  const notes = findingNotes(documented, NOTES_WRITTEN);
  const redo = (content: Buffer): Buffer => Buffer.from(readyStory(content.toString(), notes));
  const before = entryAt(repository, tree, path);
  const source = isFileEntry(before)
    ? before
    : { mode: '100644', blob: writeBlob(repository, readStory(workspace, path), path) };
  const content = readBlob(repository, source.blob);
  return {
    edit: { path, before, after: { ...source, blob: writeBlob(repository, redo(content)) }, redo },
    ignored: !before && isIgnored(repository, path),
    title: storyTitle(content.toString()),
  };
}
