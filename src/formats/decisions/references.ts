// What a record says of other records and files.
import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import type { Relation, RelationType } from '../../core/decisions/decision.js';
import { idKey, isMarkdown } from '../../core/decisions/files.js';
import { isStatusSection, openingSections, type Section } from './body.js';
import type { Line } from './markdown.js';
import { fold, PARTLY } from './status.js';

const PHRASES: [RelationType, string][] = [
  [
    'superseded-by',
    '(?:super[sc]eded|replaced)(?: in part)?[ -]by|(?:substituid|superad)[oa](?: parcialmente| em parte)? (?:por|pel[oa])',
  ],
  ['superseded-by', 'super[sc]eded|substituid[oa]'],
  ['supersedes', 'super[sc]edes|replaces|substitui'],
  ['amended-by', 'amended[ -]by|(?:emendad|alterad)[oa] (?:por|pel[oa])'],
  ['amends', 'amends|emenda'],
  ['depends-on', 'depends[ -]on|dependencies|depende d[eoa]|dependencias'],
];
const PHRASE = new RegExp(`\\b(?:${PHRASES.map(([, words]) => `(${words})`).join('|')})\\b`, 'g');
const IN_PART: Partial<Record<RelationType, RelationType>> = { supersedes: 'amends', 'superseded-by': 'amended-by' };
const LINK_SECTION = /^(links?|related|relacionad|references?|referencias|more information|metadata)/;

/** Where a link leads, from the root, unless it leaves for the web or stays on the page. */
export function linkTarget(url: string, recordPath: string): string | undefined {
  if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(url)) return undefined;
  const target = percentDecode(url.split(/[?#]/)[0] ?? '').replaceAll('\\', '/');
  if (!target) return undefined;
  const joined = posix.join(target.startsWith('/') ? '.' : posix.dirname(recordPath), target);
  return joined.replace(/\/$/, '').normalize('NFC');
}

/** `text` is folded. A bare number counts only at its start, since dates and versions are numbers too. */
function targetsIn(text: string, links: Line['links'], type: RelationType, path: string): Relation[] {
  const relations: Relation[] = [];
  let rest = text;
  for (const link of links) {
    const target = linkTarget(link.url, path);
    if (!target || !isMarkdown(target) || !text.includes(fold(link.text).split('\n')[0] ?? '')) continue;
    relations.push({ type, by: 'link', target });
    rest = rest.replace(fold(link.text), ' _ ');
  }
  if (relations.length > 0 && !/\badr/.test(rest)) return relations;
  const ids = rest.match(/\b(?:adr[- ]?|arch-)\d{1,7}\b|(?<=^[\s:#]{0,4})\d{1,7}(?![\w/-]|\.\d| \w)/g) ?? [];
  return [...relations, ...ids.map((id): Relation => ({ type, by: 'id', target: idKey(id).toUpperCase() }))];
}

/** `Supersedes X, amended by Y`: each phrase takes what follows it. `lead` is the type that a heading has given. */
export function relationsInLine(line: Pick<Line, 'text' | 'links'>, path: string, lead?: RelationType): Relation[] {
  // A link's own text, such as "Cache replaces polling", holds no phrase.
  const text = fold(line.text);
  const masked = line.links.reduce((all, link) => all.replace(fold(link.text), (own) => '_'.repeat(own.length)), text);
  const phrases = [...masked.matchAll(PHRASE)];
  if (phrases.length === 0) return lead ? targetsIn(text, line.links, lead, path) : [];
  return phrases.flatMap((phrase, at) => {
    const whole = phraseType(phrase);
    const end = phrases[at + 1]?.index;
    const partial = PARTLY.test(masked.slice(Math.max(0, phrase.index - 14), end));
    const type = (partial && IN_PART[whole]) || whole;
    return targetsIn(text.slice(phrase.index + phrase[0].length, end), line.links, type, path);
  });
}

function phraseType(phrase: RegExpMatchArray): RelationType {
  return PHRASES[phrase.slice(1).findIndex(Boolean)]?.[0] ?? 'depends-on';
}

function leadingPhrase(text: string): RegExpMatchArray | undefined {
  const words = fold(text).replace(/^[^a-z]*(status\W*)?((partly|partially|parcialmente) )?/, '');
  return [...words.matchAll(PHRASE)].find(({ index }) => index === 0);
}

/** Only where records declare such things: prose that mentions another record declares nothing. */
export function declaredRelations(sections: readonly Section[], path: string): Relation[] {
  const opening = new Set(openingSections(sections));
  return sections.flatMap((section) => {
    const heading = leadingPhrase(section.name);
    if (heading?.[0] === section.name) {
      return section.lines.flatMap((line) => relationsInLine(line, path, phraseType(heading)));
    }
    if (isStatusSection(section)) {
      return section.lines
        .filter(({ text }) => !/^(\[ ?\]|~~.*~~$)/.test(text))
        .flatMap((line) => relationsInLine(line, path));
    }
    if (!opening.has(section) && !LINK_SECTION.test(section.name)) return [];
    return [...(section.heading ? [section.heading] : []), ...section.lines]
      .filter(({ text }) => leadingPhrase(text) || /^\W*(status|estado|situacao)\b/.test(fold(text)))
      .flatMap((line) => relationsInLine(line, path));
  });
}
