// Names, lists, times and durations as messages show them, and checks of what a caller typed.
import { badArgument } from './failure.js';
import { LIMITS } from './limits.js';

export const MINUTE = 60_000;
const LONGEST_QUOTE = 80;
const PATHS_NAMED = 10;
const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/u, '')}…` : text;
}

/** A caller's word in backticks, for an error. */
export function quoted(word: string): string {
  return `\`${clipped(word, LONGEST_QUOTE)}\``;
}

/** Text from outside, on one line, with nothing left that a terminal would obey or that reorders what follows. */
export function safe(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => NAMED[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** What a terminal leaves of a line: a progress bar draws over itself after each carriage return. */
export function lastDrawn(line: string): string {
  return line.slice(line.trimEnd().lastIndexOf('\r') + 1);
}

/** The first `most` items with commas between, then how many of `count` are left out. */
export function shortList(items: string[], most: number, count = items.length): string {
  return items.slice(0, most).join(', ') + (count > most ? ` and ${count - most} more` : '');
}

/** The first paths in backticks, then a count. */
export function pathList(paths: string[]): string {
  const named = paths.slice(0, PATHS_NAMED).map((path) => `\`${path}\``);
  return shortList(named, PATHS_NAMED, paths.length);
}

/** Checks the type too, since the value gets stored and a program without types can pass anything. */
export function checkText(name: string, value: unknown, limit: keyof typeof LIMITS): void {
  if (typeof value !== 'string') throw badArgument(name, 'must be text');
  const [{ most, text }, bytes] = [LIMITS[limit], Buffer.byteLength(value)];
  if (bytes > most) throw badArgument(name, `is over the limit: ${text}, and this is ${bytes}`);
}

/** The text, cut to fit a limit that is counted in bytes. */
export function fitted(text: string, limit: keyof typeof LIMITS): string {
  const [bytes, { most }] = [Buffer.from(text), LIMITS[limit]];
  return bytes.length > most ? `${`${bytes.subarray(0, most - 8)}`.replace(/\uFFFD$/, '')}…` : text;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** What no client has reported is left out. */
export function costFacts({ tokens, dollars }: { tokens?: number; dollars?: number }): (string | false)[] {
  return [
    tokens !== undefined && `${tokens.toLocaleString('en')} tokens`,
    dollars !== undefined && `$${dollars.toFixed(2)}`,
  ];
}

/** A span of time as people say it: seconds, minutes, hours and minutes, or days. */
export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 60) return counted(seconds, 'second');
  const minutes = Math.round(seconds / 60);
  if (minutes < 120) return counted(minutes, 'minute');
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return counted(Math.round(hours / 24), 'day');
  return counted(hours, 'hour') + (minutes % 60 > 0 ? ` ${counted(minutes % 60, 'minute')}` : '');
}

export function ago(time: string, now: number): string {
  return `${duration(now - Date.parse(time))} ago`;
}

export function lastSeenText(lastSeen: string | undefined, now: number): string {
  return lastSeen ? `last seen ${ago(lastSeen, now)}` : 'never seen';
}

export function timestamp(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

// Values from the environment.

/** A client that cannot expand `${NAME}` passes it on as it is, and means "not set". */
export function settingValue(raw: string | undefined): string | undefined {
  const value = raw?.trim();
  return value && !value.startsWith('${') ? value : undefined;
}
