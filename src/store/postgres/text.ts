// PostgreSQL's text holds neither NUL nor half a surrogate pair, and agents send both. Each is stored as a mark and its
// four hex digits. The mark is a Unicode noncharacter, so that all other text reads in the tables as it was written.
const MARK = '\ufdd0';
/** In JSON, where NUL and half a pair are escapes. */
const MAY_NEED_MARK = /\\u(0000|d)|\ufdd0/;

function storable(text: string): string {
  return text.replace(/[\0\ufdd0\p{Cs}]/gu, (unit) => MARK + unit.charCodeAt(0).toString(16).padStart(4, '0'));
}

function restored(text: string): string {
  return text.replace(/\ufdd0([0-9a-f]{4})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

function onStrings(change: (text: string) => string): (key: string, value: unknown) => unknown {
  return (_key, value) => (typeof value === 'string' ? change(value) : value);
}

/** A value for a statement. A list or an object goes as JSON. */
export function parameter(value: unknown): unknown {
  if (typeof value === 'string') return storable(value);
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (value instanceof Uint8Array) return Buffer.from(value.buffer, value.byteOffset, value.length);
  if (value === undefined || value === null) return null;
  const json = JSON.stringify(value);
  return MAY_NEED_MARK.test(json) ? JSON.stringify(value, onStrings(storable)) : json;
}

/** Stored text comes back only as JSON, so that it all passes through here. */
export function parseStored(json: string): unknown {
  return JSON.parse(json, json.includes(MARK) ? onStrings(restored) : undefined);
}
