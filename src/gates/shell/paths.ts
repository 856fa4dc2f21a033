// The files that a word stands for: a pattern, or a list that a command prints, as in `grep -rl old . | xargs sed -i`.
// Words are expanded only for a command that changes files. A listing is then run, in a form that changes nothing.

import { isGlob, matcher } from '../../base/paths.js';
import { isKnown, UNKNOWN } from '../effects.js';
import { type ParsedOptions, readOptions } from './options.js';
import { deeper, type FileList, locate, type Scope, spend } from './scope.js';

const LIST = new RegExp(`${UNKNOWN}list:(\\d+)${UNKNOWN}`);
const NOT_WALKED = new Set(['.git', 'node_modules']);
const FIND_FLAGS = /^(-(a|and|o|or|not|true|false|empty|prune|depth|xdev|mount|readable|writable|executable)|[()!])$/;

const FIND_TESTS =
  /^-(i?(name|path|wholename|regex)|regextype|type|size|perm|user|group|newer(mt)?|[acm](time|min)|(max|min)depth)$/;

const FIND_RUNS = /^-(exec|ok)(dir)?$/;

const SEARCH_OPTIONS =
  /^(-[lLirRwFEPIzZ0egt]|--(files(-with-matches|-without-match)?|include|exclude(-dir)?|glob|null))$/;

interface Find {
  starts: string[];
  /** A test is its words. An action is the command that it amounts to, and `['echo']` if it prints. */
  terms: ({ test: string[] } | { action: string[] })[];
  isUnderstood: boolean;
}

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

/** `under` is a folder that holds all the files, for when the listing cannot be run. */
export function listOf(words: string[] | undefined, scope: Scope, under = '.'): string {
  const here = { ...scope };
  const files = (): string[] | undefined => {
    const args = words?.flatMap((word) => argumentsOf(word, here));
    return args?.every(isKnown) && here.folder ? here.reading.surroundings.listedBy(args, here.folder) : undefined;
  };
  return listWord(scope, { files, under: locate(scope.folder, under) });
}

function parseFind(args: string[]): Find {
  const rest = [...args];
  const take = (isEnd: (word: string) => boolean): string[] =>
    rest.splice(0, rest.some(isEnd) ? rest.findIndex(isEnd) : rest.length);
  const options = take((word) => !/^-[HLPE]$/.test(word));
  const starts = take((word) => /^[-(!]/.test(word));
  const find: Find = { starts: [...options, ...(starts.length > 0 ? starts : ['.'])], terms: [], isUnderstood: true };
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (FIND_RUNS.test(word)) {
      find.terms.push({ action: take((end) => end === ';' || end === '+') });
      rest.shift();
    } else if (word === '-delete') find.terms.push({ action: ['unlink', '{}'] });
    else if (/^-print0?$/.test(word)) find.terms.push({ action: ['echo'] });
    else if (FIND_TESTS.test(word)) find.terms.push({ test: [word, ...rest.splice(0, 1)] });
    else if (FIND_FLAGS.test(word)) find.terms.push({ test: [word] });
    else find.isUnderstood = false;
  }
  return find;
}

/** The files that reach the chosen actions: the same search with `-print0` for those, and without the others. */
function foundFor({ starts, terms, isUnderstood }: Find, isChosen: (action: string[]) => boolean, scope: Scope) {
  const expression = terms.flatMap((term) =>
    'test' in term ? term.test : isChosen(term.action) ? '-print0' : '-true',
  );
  const folders = starts.filter((word) => !word.startsWith('-'));
  const words = isUnderstood ? ['find', ...starts, ...expression] : undefined;
  return listOf(words, scope, folders.length === 1 ? folders[0] : '.');
}

export function readFind(args: string[], scope: Scope): void {
  const find = parseFind(args);
  for (const term of find.terms) {
    if (!('action' in term) || term.action.length === 0) continue;
    const found = foundFor(find, (action) => action === term.action, scope);
    scope.reading.run({ words: term.action.map((word) => word.replaceAll('{}', found)) }, deeper(scope));
  }
}

const only = (given: ParsedOptions, allowed: RegExp): boolean => given.options.every(({ name }) => allowed.test(name));
const namesFiles = (given: ParsedOptions): boolean =>
  given.has('-l', '-L', '--files-with-matches', '--files-without-match');

/** Whether these arguments make the program print names, and do nothing else. */
const LISTERS = new Map<string, (given: ParsedOptions) => boolean>([
  ['grep', (given) => namesFiles(given) && only(given, SEARCH_OPTIONS)],
  [
    'rg',
    (given) => given.has('-l', '--files-with-matches', '--files') && !given.has('-z') && only(given, SEARCH_OPTIONS),
  ],
  ['git grep', (given) => namesFiles(given) && only(given, SEARCH_OPTIONS)],
  ['git ls-files', (given) => only(given, /^(-[cdmoiz]|--(cached|deleted|modified|others|ignored|exclude-standard))$/)],
  ['git diff', (given) => given.has('--name-only') && only(given, /^(-z|--(name-only|cached|staged|diff-filter))$/)],
]);

function lsFiles(operands: string[], scope: Scope): string[] {
  return (operands.length > 0 ? operands : ['.'])
    .flatMap((word) => pathsOf(word, scope))
    .flatMap((file) => {
      const names = entriesAt(file, scope).map(({ name }) => name);
      return names.length > 0 ? names.filter((name) => !name.startsWith('.')) : [file];
    });
}

/** The word for what a command prints, if that is a list of files. */
export function listOutput(words: string[], input: string | undefined, scope: Scope): string | undefined {
  const [program = '', ...args] = words;
  const piped = listIn(input, scope);
  if (piped && /^(sort|uniq|head|tail)$/.test(program)) return input;
  if (piped && program === 'grep') return listWord(scope, { files: () => undefined, under: piped.under });
  if (program === 'find') return foundFor(parseFind(args), ([name]) => name === 'echo', scope);
  if (program === 'ls') {
    const [given, here] = [readOptions(args), { ...scope }];
    const files = (): string[] | undefined => (only(given, /^-[1tr]$/) ? lsFiles(given.operands, here) : undefined);
    return listWord(scope, { files, under: scope.folder });
  }
  const isLister = LISTERS.get(program === 'git' ? `git ${args[0]}` : program);
  return isLister?.(readOptions(args)) ? listOf(words, scope) : undefined;
}
