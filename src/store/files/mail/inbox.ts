import { loadedInto, type MailQuery, type Message, matchesQuery, PRIORITIES } from '../../../core/mail/messages.js';
import type { Documents } from '../documents.js';
import type { DocumentSpec } from '../format.js';
import { type Head, headSpec, type Spill } from './format.js';
import { listParts, partNamed, readPart, removePart, writePart } from './parts.js';

const UNREAD_IN_HEAD = 100;
const READ_IN_HEAD = 50;
const CHARACTERS_IN_HEAD = 128 * 1024;
const MESSAGES_IN_PART = 500;

export const isUnread = (message: Message): boolean => message.readAt === undefined;

function overflows(messages: Message[], most: number): boolean {
  return messages.length > most || messages.reduce((sum, { content }) => sum + content.length, 0) > CHARACTERS_IN_HEAD;
}

function* batches(messages: Message[]): Generator<Message[]> {
  for (let at = 0; at < messages.length; at += MESSAGES_IN_PART) yield messages.slice(at, at + MESSAGES_IN_PART);
}

/** One agent's files. */
export class Inbox {
  readonly spec: DocumentSpec<Head>;

  constructor(
    private readonly documents: Documents,
    readonly agentId: string,
  ) {
    this.spec = headSpec(agentId);
  }

  /** Takes no lock. A writer may remove a spill that the head listed a moment ago: then it looks again. */
  look<T>(work: (head: Head) => T): T {
    for (let head = this.documents.read(this.spec); ; ) {
      try {
        return work(head);
      } catch (error) {
        const again = this.documents.read(this.spec);
        if (again === head) throw error;
        head = again;
      }
    }
  }

  change<T>(work: (head: Head) => T): Promise<T> {
    return this.documents.change(this.spec.file, () => work(this.documents.read(this.spec)));
  }

  private unreadIn({ name, unread }: Spill): Message[] {
    return readPart(this.documents, partNamed(name)).slice(-unread);
  }

  /** In reading order, from the sequence after `after`. A spill is opened only when its turn comes. */
  *unread(head: Head, after = 0): Generator<Message> {
    for (const priority of PRIORITIES.toReversed()) {
      const wanted = (message: Message): boolean =>
        message.priority === priority && message.sequence > after && isUnread(message);
      for (const spill of head.spills) {
        if (spill.priority !== priority || (after > 0 && partNamed(spill.name).last <= after)) continue;
        yield* this.unreadIn(spill).filter(wanted);
      }
      yield* head.messages.filter(wanted);
    }
  }

  /** Newest first. It opens only the files that can hold one of the newest `limit`. */
  search(head: Head, query: MailQuery, limit: number): Message[] {
    const { read, before = Infinity, after = 0 } = query;
    const spills = read === true ? [] : head.spills;
    const archives = (): Source[] =>
      listParts(this.documents, 'archive', this.agentId).map((part) => ({
        ...part,
        load: () => readPart(this.documents, part),
      }));
    const found = new Map<string, Message>();
    const newest = (): Message[] => [...found.values()].sort((a, b) => b.sequence - a.sequence).slice(0, limit);
    // A writer killed between the archive and the head leaves a message in both. The inbox's copy is the true one.
    const seen = new Set<string>();
    const add = (messages: Message[]): void => {
      for (const message of messages) {
        if (!seen.has(message.id) && matchesQuery(message, query)) found.set(message.id, message);
        seen.add(message.id);
      }
    };
    const addFrom = (sources: Source[]): void => {
      for (const { first, last, load } of sources.sort((a, b) => b.last - a.last)) {
        if (found.size >= limit && last < (newest().at(-1)?.sequence ?? Infinity)) return;
        if (first < before && last > after) add(load());
      }
    };
    add(head.messages);
    addFrom(spills.map((spill) => ({ ...partNamed(spill.name), load: () => this.unreadIn(spill) })));
    if (read !== false && !(query.id !== undefined && found.size > 0)) addFrom(archives());
    return newest();
  }

  /** Under the lock. Whatever leaves the head is on disk before the head that lacks it. */
  commit(before: Head, next: Head, { archiveAll = false } = {}): void {
    const { documents, agentId } = this;
    let unread = next.messages.filter(isUnread);
    let read = next.messages.filter((message) => !isUnread(message));
    if (archiveAll || overflows(read, READ_IN_HEAD)) {
      for (const batch of batches(read)) writePart(documents, 'archive', agentId, batch);
      read = [];
    }
    const spills = next.spills.filter((spill) => spill.unread > 0);
    if (overflows(unread, UNREAD_IN_HEAD)) {
      // The largest groups go first, so that the head lists few files.
      const groups = PRIORITIES.map((priority) => ({ priority, of: unread.filter((m) => m.priority === priority) }));
      for (const { priority, of } of groups.sort((a, b) => b.of.length - a.of.length)) {
        if (!overflows(unread, UNREAD_IN_HEAD)) break;
        for (const batch of batches(of)) {
          spills.push({ name: writePart(documents, 'spill', agentId, batch), priority, unread: batch.length });
        }
        unread = unread.filter((message) => message.priority !== priority);
      }
    }
    documents.write(this.spec, { ...next, messages: [...read, ...unread], spills });
    const kept = new Set(spills.map(({ name }) => name));
    for (const { name } of before.spills) if (!kept.has(name)) removePart(documents, partNamed(name));
  }

  /** Under the lock. Adds those whose ids it lacks, and gives their number. */
  load(head: Head, messages: Message[]): number {
    const held = this.search(head, {}, Infinity).map(({ id }) => id);
    const { added, sequence } = loadedInto(held, head.sequence, messages);
    if (added.length > 0) this.commit(head, { ...head, sequence, messages: [...head.messages, ...added] });
    return added.length;
  }
}

interface Source {
  first: number;
  last: number;
  load(): Message[];
}
