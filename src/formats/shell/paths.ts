// The files that a word stands for. Patterns and lists are expanded only for a command that changes files.
import { isGlob, matcher } from '../../core/paths/patterns.js';
import { isKnown, UNKNOWN } from '../../core/rules/effects.js';
import { type FileList, locate, type Scope, spend } from './scope.js';

const LIST = new RegExp(`${UNKNOWN}list:(\\d+)${UNKNOWN}`);
const NOT_WALKED = new Set(['.git', 'node_modules']);

/** A word that stands for each file of a list. To every other reader it is an unknown word. */
export function listWord({ reading }: Scope, list: FileList): string {
  return `${UNKNOWN}list:${reading.lists.push(list) - 1}${UNKNOWN}`;
}

export function listIn(word: string | undefined, { reading }: Scope): FileList | undefined {
  return reading.lists[Number(LIST.exec(word ?? '')?.[1])];
}

export function entriesAt(typed: string, scope: Scope): { name: string; isFolder: boolean }[] {
  const folder = locate(scope.folder, typed || '.');
  const entries = folder ? scope.reading.surroundings.entriesIn(folder) : [];
  spend(scope, entries.length);
  return entries;
}

export function exists(typed: string, scope: Scope): boolean {
  const file = locate(scope.folder, typed);
  return file !== undefined && scope.reading.surroundings.exists(file);
}

/** `start` is empty or ends in a slash. As in zsh, `**` stands for any number of folders. */
function matches(start: string, [segment = '', ...rest]: string[], scope: Scope): string[] {
  const below = (name: string): string[] =>
    rest.length > 0 ? matches(`${start}${name}/`, rest, scope) : exists(start + name, scope) ? [start + name] : [];
  // A folder may really be called `[id]`.
  if (!isGlob(segment) || exists(start + segment, scope)) return below(segment);
  const visible = entriesAt(start, scope).filter(({ name }) => !name.startsWith('.') || segment.startsWith('.'));
  if (segment === '**' && rest.length > 0) {
    const folders = visible.filter(({ name, isFolder }) => isFolder && !NOT_WALKED.has(name));
    const nested = folders.flatMap(({ name }) => matches(`${start}${name}/`, [segment, ...rest], scope));
    return [...matches(start, rest, scope), ...nested];
  }
  const fits = matcher([segment.replaceAll('[!', '[^')], false);
  return visible.flatMap(({ name }) => (fits(name) ? below(name) : []));
}

/**
 * A word with its list or pattern expanded. Quotes do not count, since PowerShell's commands and many tools expand
 * patterns themselves. What cannot be expanded stays as it is.
 */
export function pathsOf(word: string, scope: Scope): string[] {
  const files = listIn(word, scope)?.files();
  if (files) return files.map((file) => word.replace(LIST, () => file));
  const found = isKnown(word) && isGlob(word) && word.length <= 4096 ? matches('', word.split('/'), scope) : [];
  return found.length > 0 ? found : [word];
}

/** The arguments that the shell makes of a word, for a program that gives quoted patterns a meaning of its own. */
export function argumentsOf(word: string, scope: Scope): string[] {
  return isKnown(word) && !scope.reading.unquoted.has(word) ? [word] : pathsOf(word, scope);
}
