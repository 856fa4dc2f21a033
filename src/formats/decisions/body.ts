// Finds the title, the status and the decision in a record's text, whichever template it follows.
import type { Line } from './markdown.js';
import { fold, normalizeStatus } from './status.js';

export interface Section {
  /** Folded, without numbering, emoji or a closing colon. Empty for what comes before any section. */
  name: string;
  heading?: Line;
  lines: Line[];
}

const STATUS = /^(status|state|estado|situacao)( d[ao] (decisao|adr))?$/;
const DECISION = /^(decisions?( outcome)?|decis(ao|oes)( tomada)?|resultado da decisao)$/;
const PROSE = /^(context|decis(ion|ao)(?! (metadata|record|details))|consequenc|considered|options|opcoes|alternativ)/;

function label(text: string): string {
  return fold(text)
    .replace(/[^a-z]+/g, ' ')
    .trim();
}

export function isStatusSection({ name }: Section): boolean {
  return STATUS.test(name);
}

export function titleLine(lines: readonly Line[]): Line | undefined {
  const [first] = lines.filter(({ depth }) => depth);
  return first && (first.depth === 1 || !(STATUS.test(label(first.text)) || PROSE.test(label(first.text))))
    ? first
    : lines.find(({ depth }) => depth === 1);
}

/** Without the `5.`, `ADR-003:` or `ADR 0009 —` before it. */
export function plainTitle(title: string): string {
  return title.replace(
    /^(\[?(adr[- #]?|[A-Z]{2,12}-)\d+\]?\s*[.:·—–-]\s+|\[?adr[- #]?\d+\]?:?\s+|\d+\s?[.:·—–-]\s+)/i,
    '',
  );
}

export function sectionsOf(lines: readonly Line[], title: Line | undefined): Section[] {
  let section: Section = { name: '', lines: [] };
  const sections = [section];
  for (const line of lines) {
    if (line === title) continue;
    if (line.depth) {
      section = { name: label(line.text), heading: line, lines: [] };
      sections.push(section);
    } else section.lines.push(line);
  }
  return sections;
}

/** The sections before the prose begins, where a `Status: …` line is about the record itself. */
export function openingSections(sections: readonly Section[]): Section[] {
  const end = sections.findIndex(({ name }) => PROSE.test(name));
  return sections.slice(0, end < 0 ? undefined : end);
}

function cells(line: Line | undefined): string[] {
  return line?.text.startsWith('|') ? line.text.slice(1).split('|') : [];
}

/** The value of `Name: value`, also among other fields in a line, or of a table's row or column of that name. */
function field(lines: readonly Line[], name: RegExp): string | undefined {
  for (const [at, line] of lines.entries()) {
    const column = cells(line).findIndex((cell) => name.test(label(cell)));
    if (column >= 0) {
      const beside = cells(line)[column + 1] ?? '';
      const isHeader = /^[\s|:-]+$/.test(lines[at + 1]?.text ?? '') && normalizeStatus(beside) === 'unknown';
      return (isHeader ? cells(lines[at + 2])[column] : beside)?.trim();
    }
    const parts = line.text.split(/(?= [|·•] )/);
    const start = parts.findIndex((part) => part.includes(':') && name.test(label(part.split(':')[0] ?? '')));
    if (start < 0) continue;
    const [, ...value] = parts.slice(start).join('').split(':');
    return value.join(':').trim() || chosenLine(lines.slice(at + 1));
  }
  return undefined;
}

/** The first line, or of a tick list the last that is ticked. A line that is struck out is history. */
function chosenLine(lines: readonly Line[]): string | undefined {
  const texts = lines.map(({ text }) => text).filter((text) => text && !/^~~[^~]*~~$/.test(text));
  if (!/^\[[ x]?\]/i.test(texts[0] ?? '')) return texts[0];
  return texts.findLast((text) => /^\[x\]/i.test(text))?.replace(/^\[x\]\s*/i, '');
}

export function statusText(sections: readonly Section[]): string | undefined {
  const section = sections.find(isStatusSection);
  const stated = section && (field(section.lines.slice(0, 3), STATUS) ?? chosenLine(section.lines));
  if (stated && normalizeStatus(stated) !== 'unknown') return stated;
  const opening = openingSections(sections).flatMap(({ heading, lines }) => (heading ? [heading, ...lines] : lines));
  return field(opening, STATUS) ?? stated;
}

/** What was decided, or failing that how the record starts. */
export function decisionText(sections: readonly Section[]): string {
  const join = (lines: readonly Line[]): string => lines.map(({ text }) => text).join(' ');
  const at = sections.findIndex(({ name }) => DECISION.test(name));
  const stated = at < 0 ? undefined : sections.slice(at).find(({ lines }) => lines.some(({ text }) => text));
  if (stated) return join(stated.lines);
  const all = sections.filter((section) => !isStatusSection(section)).flatMap(({ lines }) => lines);
  return field(all, DECISION) ?? join(all);
}
