import { existsSync, mkdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import type { StoreFault } from '../store.js';
import { type Documents, readIfPresent } from './documents.js';
import { type DocumentSpec, damaged, documentText, parseDocument, tooNew } from './format.js';

/** Moves a damaged file to `damaged/`, and gives the end of a sentence that says so. */
export function setAside(documents: Documents, file: string): string {
  if (!existsSync(documents.pathOf(file))) return '';
  const aside = documents.pathOf(`damaged/${Date.now()}-${file.replaceAll('/', '-')}`);
  mkdirSync(path.dirname(aside), { recursive: true });
  renameSync(documents.pathOf(file), aside);
  return `; the damaged file is now \`${aside}\``;
}

export function examine<State>(spec: DocumentSpec<State>, file: string) {
  const bytes = readIfPresent(file);
  return { bytes, parsed: parseDocument(spec, bytes) };
}

function restore<State>(documents: Documents, spec: DocumentSpec<State>, withoutSpare?: () => string): string {
  const file = documents.pathOf(spec.file);
  const main = examine(spec, file);
  if ('newer' in main.parsed) throw tooNew(file, main.parsed.newer);
  if (main.bytes && 'state' in main.parsed) {
    documents.writeBytes(spec.file, main.bytes);
    return `wrote a new spare copy of \`${file}\``;
  }
  const spare = examine(spec, documents.spareOf(spec.file));
  if ('newer' in spare.parsed) throw tooNew(documents.spareOf(spec.file), spare.parsed.newer);
  const sound = 'state' in spare.parsed ? spare.bytes : undefined;
  if (!sound && withoutSpare) return withoutSpare();
  const aside = setAside(documents, spec.file);
  if (!sound) setAside(documents, `spare/${spec.file}`);
  documents.writeBytes(spec.file, sound ?? documentText(spec.empty));
  if (sound) return `restored \`${file}\` from its spare copy${aside}`;
  return `\`${file}\` had no sound spare copy, and starts empty${aside}`;
}

/** With no sound spare copy a repair starts the file empty, unless `withoutSpare` does something else. */
export function inspectDocument<State>(
  documents: Documents,
  spec: DocumentSpec<State>,
  withoutSpare?: () => string,
): StoreFault[] {
  const file = documents.pathOf(spec.file);
  const { bytes, parsed } = examine(spec, file);
  if (!bytes && !spec.partOf && !documents.isExpected(spec.file)) return [];
  if ('newer' in parsed) {
    const { message, help } = tooNew(file, parsed.newer);
    return [{ problem: message, help }];
  }
  const repair = (): Promise<string> =>
    documents.locked(spec.partOf ?? spec.file, () => restore(documents, spec, withoutSpare));
  const spare = examine(spec, documents.spareOf(spec.file)).parsed;
  if ('damage' in parsed) {
    return [{ problem: damaged(file, parsed.damage).message, repair, resets: 'damage' in spare && !withoutSpare }];
  }
  return 'damage' in spare ? [{ problem: `the spare copy of \`${file}\` is damaged: ${spare.damage}`, repair }] : [];
}
