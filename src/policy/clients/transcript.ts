// What the four clients' readers share: each tells a `Transcript` what its events mean.
import { type Fields, fieldsOf } from '../../base/collections.js';
import { logIgnored } from '../../base/debug.js';
import { clipped, MINUTE, safe } from '../../base/text.js';
import type { ClientEnding, ClientFailure, EventReader, ReaderOptions, Usage } from './driver.js';

const PROGRESS_CHARACTERS = 100;
const TEXT_CHARACTERS = 2000;
const ID_CHARACTERS = 200;
const CALLS_KEPT = 100;
/** A call that fails after this long has run, as tests do, and was not refused. */
const REFUSAL_MS = MINUTE;

export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
export const amountOf = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : undefined;

export function sumOf(fields: unknown, ...keys: string[]): number {
  return keys.reduce((sum, key) => sum + (amountOf(fieldsOf(fields)[key]) ?? 0), 0);
}

/** This start's share of a whole conversation's count. A count that has fallen has begun anew. */
export function since(before = 0, total?: number): number | undefined {
  return total !== undefined && total >= before ? total - before : total;
}

export function jsonIn(text: string): Fields | undefined {
  if (!text.trimStart().startsWith('{')) return undefined;
  try {
    return JSON.parse(text);
  } catch (error) {
    logIgnored(error);
    return undefined;
  }
}

/** A slice would keep the whole of a long line in memory. */
const kept = (text: string, most: number): string =>
  text.length > most ? Buffer.from(clipped(text, most)).toString() : text;
const brief = (text: string): string => safe(kept(text.trimStart(), PROGRESS_CHARACTERS).replace(/\s+/g, ' ').trim());

const BY_TEXT: [ClientFailure['kind'], RegExp][] = [
  [
    'context-full',
    /prompt (is|as) too long|ran out of room|context (window|length)|exceeds the maximum number of tokens/i,
  ],
  ['no-credit', /credit balance|insufficient.quota|out of credits|credits are depleted/i],
  ['signed-out', /not logged in|(log|sign) in again|API key (not valid|expired)/i],
];
const UNREACHABLE =
  /overloaded|at capacity|high demand|waiting for network|fetch failed|connection (error|refused|failed)|stream disconnected|error sending request|ECONN|ENOTFOUND|ETIMEDOUT/i;

/** The kind of a failure that the client has not named. A server out of reach is waited for like an overloaded one. */
export function kindOf(status: number | undefined, text: string): ClientFailure['kind'] | undefined {
  const told = BY_TEXT.find(([, form]) => form.test(text))?.[0];
  if (told && (status !== 429 || told === 'no-credit')) return told;
  if (status === 401 || status === 403) return 'signed-out';
  if (status === 402) return 'no-credit';
  if (status === 429) return 'usage-limit';
  return (status ?? 0) >= 500 || UNREACHABLE.test(text) ? 'overloaded' : undefined;
}

const UNITS: Record<string, number> = { d: 1440 * MINUTE, h: 60 * MINUTE, m: MINUTE, s: 1000 };
const SPAN = /(\d{1,9}(?:\.\d{1,12})?) ?(d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])/g;

/** The wait in `retry after 7200s`, `reset after 2h3m` or `try again in 2 hours 5 minutes`. */
function waitIn(text: string): number | undefined {
  const [, rest = ''] = /(?:retry|resets?|again) (?:in|after) (\d.{0,40})/i.exec(text) ?? [];
  const spans = [...rest.matchAll(SPAN)].map(([, count, unit = '']) => Number(count) * (UNITS[unit.charAt(0)] ?? 0));
  return spans.length > 0 ? Math.ceil(spans.reduce((sum, span) => sum + span)) : undefined;
}

function dropOldest(items: Set<string> | Map<string, unknown>): void {
  const [oldest = ''] = items.keys();
  if (items.size > CALLS_KEPT) items.delete(oldest);
}

/** One client's events. */
interface EventFormat {
  event(event: Fields): string | undefined;
  /** A line of stderr, which is never progress. */
  complaint?(line: string): void;
  end(exitCode: number | undefined): Usage;
}

export class Transcript implements EventReader {
  session?: string;
  private readonly dialect: EventFormat;
  private readonly reading: ReaderOptions;
  /** What each open call asks for, by its id. */
  private readonly calls = new Map<string, { call: string; at: number }>();
  /** The calls that have failed at once since the last that worked. Making one again is no progress, unless it then works. */
  private readonly failed = new Set<string>();
  private isRepeating = false;
  private words = '';
  private isSpeaking = false;
  private failure?: ClientFailure;
  private error?: string;
  private lastComplaint?: string;

  constructor(reading: ReaderOptions, dialect: (transcript: Transcript) => EventFormat) {
    this.reading = reading;
    this.session = reading.session;
    this.dialect = dialect(this);
  }

  get isInCall(): boolean {
    return this.calls.size > 0;
  }

  read(line: string, stream: 'stdout' | 'stderr'): string | undefined {
    if (!line.trim()) return undefined;
    if (stream === 'stderr') {
      const text = kept(line, TEXT_CHARACTERS);
      if (/^\W*(\w*error|fatal)\b/i.test(text) || !/error|fatal/i.test(this.lastComplaint ?? ''))
        this.lastComplaint = text;
      this.dialect.complaint?.(text);
      return undefined;
    }
    const event = jsonIn(line);
    if (event) return this.dialect.event(event);
    // A line that was cut short for its size is most likely a call's result.
    const start = line.slice(0, TEXT_CHARACTERS);
    for (const id of this.calls.keys()) if (start.includes(`"${id}"`)) this.calls.delete(id);
    return brief(line);
  }

  end(exitCode: number | undefined): ClientEnding {
    const { tokens, dollars } = this.dialect.end(exitCode);
    const error = this.failure ? undefined : (this.error ?? (exitCode ? this.lastComplaint : undefined));
    const ending = { tokens, dollars, failure: this.failure, error, lastWords: this.words.trim() || undefined };
    return Object.fromEntries(Object.entries(ending).filter(([, value]) => value !== undefined));
  }

  /** The id goes on a later command line, so it must not pass for an option. */
  named(session: unknown): undefined {
    if (/^\w[\w.:-]{0,199}$/.test(textOf(session))) this.session = textOf(session);
  }

  /** The model has answered, so whatever was being retried has passed. */
  answered(): undefined {
    this.failure = undefined;
    this.error = undefined;
  }

  /** Progress that is neither a call nor a message. */
  busy(what: string): string | undefined {
    this.answered();
    return this.isRepeating ? undefined : brief(what) || undefined;
  }

  said(text: string, isPiece = false): string | undefined {
    const { mostWords = TEXT_CHARACTERS } = this.reading;
    this.words = kept(isPiece && this.isSpeaking ? this.words + text : text, mostWords);
    this.isSpeaking = isPiece;
    return this.busy(this.words);
  }

  began(id: unknown, tool: string, input: unknown): string | undefined {
    const { description: _, ...asked } = fieldsOf(input);
    const values = Object.values(asked).map((value) => (typeof value === 'object' ? '' : String(value)));
    const call = kept(`${values.join('').length} ${tool} ${values.join(' ')}`, TEXT_CHARACTERS);
    this.calls.set(kept(textOf(id), ID_CHARACTERS), { call, at: this.reading.now() });
    dropOldest(this.calls);
    this.isSpeaking = false;
    this.isRepeating = this.failed.has(call);
    const subject = textOf(asked.command ?? asked.file_path ?? asked.filePath ?? asked.path ?? asked.pattern);
    return this.busy(subject ? `${tool}: ${subject}` : tool);
  }

  ended(id: unknown, hasFailed: boolean): string | undefined {
    const open = this.calls.get(textOf(id));
    if (!open) return undefined;
    this.calls.delete(textOf(id));
    if (hasFailed && this.reading.now() - open.at < REFUSAL_MS) {
      const isNew = !this.failed.has(open.call);
      dropOldest(this.failed.add(open.call));
      return isNew ? 'thinking' : undefined;
    }
    this.failed.clear();
    this.isRepeating = false;
    return 'thinking';
  }

  /** A retry or a final error. Either stands until the model answers. */
  failing(kind: ClientFailure['kind'] | undefined, said: string, resetsAt?: number): undefined {
    const text = kept(said, TEXT_CHARACTERS).trim() || 'it gave no reason';
    const wait = waitIn(text);
    const at = resetsAt ?? (wait === undefined ? undefined : this.reading.now() + wait);
    this.failure = kind && { kind, text, ...(kind === 'usage-limit' && at !== undefined && { resetsAt: at }) };
    this.error = text;
  }

  get hasFailure(): boolean {
    return this.failure !== undefined;
  }
}
