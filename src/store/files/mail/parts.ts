// The write-once files of an inbox.
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Message } from '../../../core/mail/messages.js';
import { type Documents, readIfPresent } from '../documents.js';
import { documentText, parseDocument, stateOrThrow } from '../format.js';
import { HEAD_NAME, PART_NAME, partSpec } from './format.js';

export type PartKind = 'spill' | 'archive';

export interface Part {
  name: string;
  /** Relative to the store's folder. */
  file: string;
  agentId: string;
  first: number;
  last: number;
}

export function partNamed(name: string): Part {
  const [, agentId = '', first, last, gzip] = PART_NAME.exec(name) ?? [];
  const file = `messages/${gzip ? 'archive' : 'spill'}/${name}`;
  return { name, file, agentId, first: Number(first), last: Number(last) };
}

/** A file that is left only as a spare copy counts, so that its loss shows. */
function namesIn(documents: Documents, folder: string): string[] {
  const folders = [documents.pathOf(folder), documents.spareOf(folder)];
  return [...new Set(folders.flatMap((each) => (existsSync(each) ? readdirSync(each) : [])))].sort();
}

export function listParts(documents: Documents, kind: PartKind, agentId?: string): Part[] {
  const prefix = agentId === undefined ? '' : `inbox-${agentId}.`;
  return namesIn(documents, `messages/${kind}`)
    .filter((name) => name.startsWith(prefix) && PART_NAME.test(name))
    .map(partNamed);
}

export function listInboxes(documents: Documents): string[] {
  return namesIn(documents, 'messages')
    .flatMap((name) => HEAD_NAME.exec(name)?.[1] ?? [])
    .sort();
}

export function readPart(documents: Documents, part: Part): Message[] {
  const file = documents.pathOf(part.file);
  return stateOrThrow(file, parseDocument(partSpec(part), readIfPresent(file))).messages;
}

/** Under the inbox's lock. Gives the new file's name. */
export function writePart(documents: Documents, kind: PartKind, agentId: string, messages: Message[]): string {
  const sorted = messages.toSorted((a, b) => a.sequence - b.sequence);
  const range = `${sorted[0]?.sequence}-${sorted.at(-1)?.sequence}`;
  const name = `inbox-${agentId}.${range}.${randomBytes(4).toString('hex')}.json${kind === 'archive' ? '.gz' : ''}`;
  const text = documentText({ messages: sorted });
  documents.writeBytes(partNamed(name).file, kind === 'archive' ? gzipSync(text) : text);
  return name;
}

/** A file that cannot be removed does no harm, and `doctor --fix` sees it. */
export function removePart(documents: Documents, { file }: Part): void {
  try {
    for (const each of [documents.spareOf(file), documents.pathOf(file)]) rmSync(each, { force: true });
  } catch {}
}
