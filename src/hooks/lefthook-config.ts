// Our step in lefthook's config. Each hook that lefthook writes starts with `[ -f <rc> ] && . <rc>`, where `<rc>` is
// the config's `rc`, pasted as it is. A job would not do: lefthook skips jobs for some pushes, such as a deletion.
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import { isMap, isNode, isScalar, parseDocument, parse as parseYaml, stringify } from 'yaml';
import { type Fields, isFields } from '../base/collections.js';
import { logIgnored } from '../base/debug.js';
import { usage } from '../base/failure.js';
import { JsonSettings } from '../base/json-settings.js';
import { LEFTHOOK_SCRIPT } from './reach.js';

/** A clone without comunicate lacks the file, so there the step does nothing. */
export const OUR_RC = `"$(git rev-parse --git-common-dir)/${LEFTHOOK_SCRIPT}"`;

// hooks/lefthook-rc.sh finds the project's own `rc` between these two.
const BEFORE_OWN = `"$(f=${OUR_RC}; [ -f "$f" ] && echo "$f" || echo `;
const AFTER_OWN = ')"';

/** lefthook has one `rc`. So with one of the project's, the value names ours where that exists, and else theirs. */
export function stepFor(ownRc?: string): string {
  return ownRc ? BEFORE_OWN + ownRc + AFTER_OWN : OUR_RC;
}

/** The shell reads past these empty quotes. They tell our stand-in from an `rc` that a person wrote. */
const STAND_IN_MARK = '""';

export function standInFor(ownRc?: string): string {
  return STAND_IN_MARK + stepFor(ownRc);
}

const isJson = (file: string): boolean => /\.jsonc?$/.test(file);

/** Returns undefined for a config that does not parse. */
function parseSettings(file: string, text: string): Fields | undefined {
  try {
    if (isJson(file)) return new JsonSettings(text, file).get([]) as Fields;
    const settings = file.endsWith('.toml') ? parseToml(text) : (parseYaml(text, { logLevel: 'error' }) ?? {});
    return isFields(settings) ? settings : undefined;
  } catch (error) {
    // lefthook reports the syntax error.
    return logIgnored(error);
  }
}

export function rcIn(file: string, text: string): string | undefined {
  const rc = parseSettings(file, text.replace(/^\uFEFF/, ''))?.rc;
  return typeof rc === 'string' && rc.trim() ? rc.trim() : undefined;
}

/** Printing the whole document again would reformat it, so only the key's own text changes. */
function editYaml(text: string, rc?: string): string {
  const { contents } = parseDocument(text);
  const value = stringify(rc ?? '', { lineWidth: 0 }).trimEnd();
  if (!isMap(contents)) return `${text}rc: ${value}\n`;
  const pair = contents.items.find(({ key }) => isScalar(key) && key.value === 'rc');
  const [keyStart = 0] = (pair ?? contents.items[0])?.key.range ?? [];
  const head = text.slice(0, keyStart);
  if (!isNode(pair?.value)) {
    const indent = /(?:^|\n)( *)$/.exec(head)?.[1];
    const separator = (contents.flow ? ',' : '') + (indent === undefined ? ' ' : `\n${indent}`);
    return `${head}rc: ${value}${separator}${text.slice(keyStart)}`;
  }
  // A block scalar's range includes its last line break.
  const [valueStart, rangeEnd] = pair.value.range;
  const tail = text.slice(text.slice(0, rangeEnd).trimEnd().length);
  if (rc === undefined) return head + tail.replace(/^,? *(\n *)?/, '');
  return `${text.slice(0, valueStart).trimEnd()} ${value}${tail}`;
}

/** smol-toml keeps no comments or positions, so it only checks the result. */
function editToml(text: string, rc?: string): string {
  const entry =
    rc === undefined ? '' : `rc = ${rc.includes('"') && !rc.includes("'") ? `'${rc}'` : JSON.stringify(rc)}`;
  if (parseToml(text).rc === undefined) return `${entry}\n${text}`;
  return text.replace(/^ *rc *= *(?:"(?:[^"\\]|\\.)*"|'[^']*')(\n?)/m, (_, end: string) => entry && entry + end);
}

function editJson(file: string, text: string, rc?: string): string {
  const settings = new JsonSettings(text, file);
  if (rc === undefined) settings.remove(['rc']);
  else settings.set(['rc'], rc);
  return settings.text;
}

/** Sets or removes `rc`. Throws unless the result parses to the same settings apart from that. */
function withRc(file: string, text: string, rc?: string): string {
  const before = parseSettings(file, text);
  if (!before) throw usage(`${file} does not parse`);
  const edited = isJson(file) ? editJson(file, text, rc) : (file.endsWith('.toml') ? editToml : editYaml)(text, rc);
  const after = parseSettings(file, edited);
  if (!after || after.rc !== rc || !isDeepStrictEqual({ ...after, rc }, { ...before, rc })) {
    throw usage(`${file} is written in a way that comunicate cannot edit`);
  }
  // Empty text would delete the file.
  return edited || '\n';
}

export function withStep(file: string, text: string): string {
  const rc = rcIn(file, text);
  return rc?.includes(LEFTHOOK_SCRIPT) ? text : withRc(file, text, stepFor(rc));
}

/** Puts the project's own `rc` back. A value that the user has changed stays. */
export function withoutStep(file: string, text: string): string {
  const rc = rcIn(file, text);
  if (rc === OUR_RC) return withRc(file, text);
  const own = rc?.slice(BEFORE_OWN.length, -AFTER_OWN.length);
  return own && rc === stepFor(own) ? withRc(file, text, own) : text;
}

/** Sets or removes the stand-in in a local config. A person's own `rc` stays. */
export function withStandIn(file: string, text: string, standIn?: string): string {
  const rc = rcIn(file, text);
  return rc === standIn || (rc && !rc.startsWith(STAND_IN_MARK)) ? text : withRc(file, text, standIn);
}
