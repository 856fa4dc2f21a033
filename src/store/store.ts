// The interface that the file store and PostgreSQL both implement.
import type { PageSize } from '../base/limits.js';
import { type CollectionName, type CollectionSpec, collectionSpecs, type StateOf } from '../records/catalogue.js';
import type { MailQuery, Message, OutgoingMessage } from '../records/messages.js';
import type { ContextSection, ContextState } from '../records/tasks.js';
import type { AuditEntry } from '../records/team.js';

/** Some state that changes only through a pure decision, made while nobody else can change it. */
export interface Collection<State> {
  /** The same object while nothing has changed, so never modify it. */
  read(): Promise<State>;
  /**
   * Keeps `state`, if `decide` returns one, before it resolves to `result`. `now` is the store's clock.
   * If another process gets in first, `decide` runs again, so it must change nothing itself.
   */
  update<Result>(decide: (state: State, now: number) => { state?: State; result: Result }): Promise<Result>;
}

/** A collection's state, to code that serves them all. */
export type AnyState = Record<string, unknown>;

type Collections = { [Name in CollectionName]: Collection<StateOf<Name>> } & {
  context: Record<ContextSection, Collection<ContextState>>;
};

/** The pages of the collections' archives. `archive.ts` works with them. */
interface Pages {
  /** The numbers of those that have been written. */
  pages(owner: CollectionSpec): Promise<number[]>;
  page(spec: CollectionSpec): Collection<AnyState>;
}

/** Git bundles, by the id of their handoff. */
export interface Bundles {
  put(id: string, bundle: Uint8Array): Promise<void>;
  get(id: string): Promise<Uint8Array | undefined>;
  remove(id: string): Promise<void>;
}

export interface Presence {
  /** Records a heartbeat, without a lock. Only an import gives `at`. */
  touch(agentId: string, at?: string): Promise<void>;
  /** Returns a function that tells when an agent was last heard from. */
  read(): Promise<(agentId: string) => string | undefined>;
}

export interface AuditLog {
  append(entry: AuditEntry): Promise<void>;
  /** Appends many, for an import. */
  load(entries: AuditEntry[]): Promise<void>;
  /** The newest entries that `keep` accepts, oldest first. */
  recent(limit: number, keep?: (entry: AuditEntry) => boolean): Promise<AuditEntry[]>;
}

export interface Mail {
  /** Puts the message in each inbox, with its next sequence. A notice on a topic withdraws the earlier ones. */
  deliver(message: OutgoingMessage, recipientIds: string[]): Promise<void>;
  /** Marks the notices on a topic as read. The file store checks only the newest 100 unread messages. */
  withdraw(agentId: string, threadId: string): Promise<void>;
  unreadCount(agentId: string): Promise<number>;
  /** The first page of unread mail, in `readingOrder`. Changes nothing. */
  peek(agentId: string, size: PageSize): Promise<Message[]>;
  /**
   * What `peek` would give, now with `readAt`. No two callers get the same message. If `signal` is aborted while it
   * waits for its turn, it takes nothing.
   */
  take(agentId: string, size: PageSize, signal?: AbortSignal): Promise<Message[]>;
  /**
   * The unread messages that no call has given before, in `readingOrder`. No two callers get the same message.
   * With none to give it takes no lock and writes nothing.
   */
  announce(agentId: string): Promise<Message[]>;
  /** Moves read mail to the archive now, and gives how many messages moved. `search` still finds them. */
  archiveRead(agentId: string): Promise<number>;
  /** The newest matches, archived ones too, newest first: by sequence in one inbox, and by `sentAt` across inboxes. */
  search(query: MailQuery, limit: number): Promise<Message[]>;
  /** Every message of every inbox, by recipient and then by sequence. */
  everything(): Promise<Message[]>;
  /**
   * Adds what `everything` gave, but for ids that their inbox has already. A message keeps its `readAt`, and its
   * sequence if that is past the inbox's last; otherwise it gets the next.
   */
  load(messages: Message[]): Promise<void>;
  /** Empties every inbox, for an import that replaces them. */
  clear(): Promise<void>;
}

/** Something wrong in a store, for `doctor`. */
export interface StoreFault {
  problem: string;
  /** What to do about it by hand, when there is no `repair`. */
  help?: string;
  /** Fixes the problem, and says what was done. */
  repair?: () => Promise<string>;
  /** The repair cannot bring the data back, and starts afresh. */
  resets?: boolean;
}

/** `mail` is any inbox. `agents` is the registry, not heartbeats. `reviews` includes handoffs. */
export type Topic = Exclude<CollectionName, 'handoffs'> | 'context' | `inbox:${string}` | 'mail' | 'audit';

export type StopWatching = () => void;

export interface StoreData extends Collections {
  archive: Pages;
  mail: Mail;
  bundles: Bundles;
  presence: Presence;
  audit: AuditLog;
  /** The clock that decides expiry. */
  now(): Promise<number>;
}

export interface Store extends StoreData {
  /** Where the store is, for people. Never holds a password. */
  readonly location: string;
  /**
   * Marks the start of a call, a command or a hook. What is read after it is no older than this moment, this process's
   * last change to a collection, or the last call of a watcher. It may lack what others did in the last second.
   */
  beginCall(): void;
  /**
   * Once this has resolved, `listener` is called soon after any process changes the topic. Several changes may give one
   * call, and a call may come with no change. The watch keeps the process alive until it is stopped.
   */
  watch(topic: Topic, listener: () => void): Promise<StopWatching>;
  /** For export and import. In PostgreSQL `work` is one transaction, and may be started again. */
  whole<T>(access: 'read' | 'write', work: (data: StoreData) => Promise<T>): Promise<T>;
  /** Makes an empty store if there is none yet. */
  create(): Promise<void>;
  inspect(): Promise<StoreFault[]>;
  close(): Promise<void>;
}

export interface Waiting {
  signal?: AbortSignal;
  /** When to stop, as `Date.now()` counts. */
  until?: number;
  /** The longest time between two yields, for what changes with no write. */
  everyMs: number;
}

export function openCollections(open: (spec: CollectionSpec) => Collection<AnyState>): Collections {
  const all: AnyState & { context: AnyState } = { context: {} };
  for (const spec of collectionSpecs()) (spec.section ? all.context : all)[spec.section ?? spec.name] = open(spec);
  return all as Collections;
}

export function collectionIn(store: Collections, { name, section }: CollectionSpec): Collection<AnyState> {
  return Reflect.get(section ? store.context : store, section ?? name);
}

/** Yields at once, and then whenever the topic may have changed. A change while the caller is busy is not missed. */
export async function* changesOf(
  store: Store,
  topic: Topic,
  { signal, until = Infinity, everyMs }: Waiting,
): AsyncGenerator<void> {
  let wake = (): void => {};
  const onChange = (): void => wake();
  const stop = await store.watch(topic, onChange);
  signal?.addEventListener('abort', onChange);
  try {
    while (!signal?.aborted) {
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      yield;
      if (Date.now() >= until) return;
      const timer = setTimeout(onChange, Math.min(everyMs, until - Date.now()));
      await changed;
      clearTimeout(timer);
    }
  } finally {
    signal?.removeEventListener('abort', onChange);
    stop();
  }
}
