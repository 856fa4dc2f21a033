// An inbox is a small head file, which is the commit point, and write-once parts: spills of unread mail that the head
// lists, and gzip archives of read mail. So the cost of a send or a read does not grow with what the inbox holds.
import { MESSAGE, PRIORITIES } from '../../../core/mail/messages.js';
import { listOf, misfit, number, oneOf, type RecordOf, record } from '../../../core/records/shape.js';
import type { DocumentSpec } from '../format.js';

/** `inbox-<agent>.<first sequence>-<last sequence>.<random>.json`, and `.gz` for an archive. */
export const PART_NAME = /^inbox-([a-z0-9-]+)\.(\d+)-(\d+)\.[0-9a-f]+\.json(\.gz)?$/;
export const HEAD_NAME = /^inbox-([a-z0-9-]+)\.json$/;

export type Spill = RecordOf<typeof SPILL>;
const SPILL = {
  /** A file in `messages/spill/`. Its messages have one priority, and are older than the head's of that priority. */
  name: (name: unknown) => (PART_NAME.test(String(name)) ? String(name) : misfit('it must name a spill')),
  priority: oneOf(PRIORITIES),
  /** Mail is read in order, so the unread are the file's last so many. */
  unread: number,
};

export type Head = RecordOf<typeof HEAD>;
const HEAD = {
  /** The sequence number of the last delivery. */
  sequence: number,
  /** Mail up to this sequence has been announced. */
  announced: number,
  messages: listOf(record(MESSAGE)),
  spills: listOf(record(SPILL)),
};

const EMPTY_HEAD: Head = { sequence: 0, announced: 0, messages: [], spills: [] };

export function headSpec(agentId: string): DocumentSpec<Head> {
  return { file: `messages/inbox-${agentId}.json`, empty: EMPTY_HEAD, shape: record(HEAD) };
}

export function partSpec({ file, agentId }: { file: string; agentId: string }): DocumentSpec<Pick<Head, 'messages'>> {
  return { file, empty: EMPTY_HEAD, shape: record({ messages: HEAD.messages }), partOf: headSpec(agentId).file };
}
