// The files that common programs write or remove.
import { isKnown, UNKNOWN } from '../effects.js';
import { type OptionSyntax, type ParsedOptions, readOptions } from './options.js';
import { entriesAt, listIn, pathsOf } from './paths.js';
import { type Command, locate, report, type Scope } from './scope.js';

// A line that starts with a space is context, whatever follows.
const FILE_LINE = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;

/** The files that an `apply_patch` envelope touches, both sides of a move included. */
export function patchedPaths(patch: string): string[] {
  return [...patch.matchAll(FILE_LINE)].map((match) => (match[1] as string).trim());
}

/** The files that a unified diff touches, each without its first `strip` folders, as `patch -p` counts them. */
function diffedPaths(diff: string, strip: number): string[] {
  // --- a/src/old.ts TAB 2020-01-01 LF +++ b/src/new.ts
  const sides = [...diff.matchAll(/^--- ([^\t\r\n]+).*\r?\n\+\+\+ ([^\t\r\n]+)/gm)].flatMap((match) => match.slice(1));
  const stripped = sides
    .filter((name) => name !== '/dev/null')
    .map((name) => name.split('/'))
    .map((segments) => segments.slice(Math.min(strip, segments.length - 1)).join('/'));
  const renamed = [...diff.matchAll(/^rename (?:from|to) ([^\r\n]+)/gm)].map((match) => match[1] as string);
  return [...new Set([...stripped, ...renamed])];
}

export function reportWrite(word: string, scope: Scope, tree = false): void {
  for (const typed of pathsOf(word, scope)) {
    const under = typed.startsWith(UNKNOWN) ? listIn(typed, scope)?.under : undefined;
    if (under) {
      const how = 'a command whose files are known only when it runs';
      report(scope, {
        kind: 'discard',
        how,
        folder: under,
        pathspecs: ['.'],
        takes: ['staged', 'edited', 'untracked'],
      });
    }
    // Of `.git/hooks/$name` the folder is known, which is enough to tell that it is protected.
    const path = locate(scope.folder, typed.startsWith(UNKNOWN) ? undefined : typed.replaceAll(UNKNOWN, '*'));
    if (path && typed && !typed.startsWith('/dev/')) report(scope, { kind: 'write', path, incidental: true, tree });
  }
}

type Files = (given: ParsedOptions, scope: Scope, command: Command) => string[];

interface Writer extends OptionSyntax {
  writes?: Files;
  removes?: Files;
}

function isFolder(typed: string, scope: Scope): boolean {
  const folder = locate(scope.folder, typed);
  return folder !== undefined && scope.reading.surroundings.isFolder(folder);
}

/** A folder that is copied onto another replaces only the files that it has. */
function overwritten(source: string, target: string, scope: Scope): string[] {
  if (!isFolder(source, scope) || !isFolder(target, scope)) return [target];
  return entriesAt(source, scope).flatMap(({ name, isFolder: descends }) =>
    descends ? overwritten(`${source}/${name}`, `${target}/${name}`, scope) : `${target}/${name}`,
  );
}

const TARGET = ['-t', '--target-directory'];
const all: Files = ({ operands }) => operands;
const sources: Files = (given) => given.operands.slice(0, given.values(...TARGET).length > 0 ? undefined : -1);

/** `intoItself` tells the sources whose content goes straight into the target, and not under their own name. */
function copies(
  intoItself = (_source: string, given: ParsedOptions) => given.has('-T', '--no-target-directory'),
): Files {
  return (given, scope, command) => {
    const target = given.values(...TARGET)[0] ?? given.operands.at(-1);
    if (target === undefined) return [];
    const isInto = /[\\/]$/.test(target) || isFolder(target, scope);
    if (!isInto) return sources(given, scope, command).length > 0 ? [target] : [];
    return sources(given, scope, command)
      .flatMap((word) => pathsOf(word, scope))
      .flatMap((source) => {
        const name = intoItself(source, given) ? '.' : source.split(/[\\/]/).findLast(Boolean);
        return overwritten(source, `${target}/${name}`, scope);
      });
  };
}

/** All operands, but for the script, which comes first unless an option gives it. */
const afterScript: Files = (given) =>
  given.operands.slice(given.values('-e', '-E', '-f', '--expression', '--file').length > 0 ? 0 : 1);

function withOption(names: string, files: Files): Files {
  return (given, ...rest) => (given.has(...names.split(' ')) ? files(given, ...rest) : []);
}

/** `files` hold the patch. With none it is the command's input. */
export function patchedBy(files: string[], { input, inputFile }: Command, scope: Scope, strip: number): string[] {
  const texts = [...files, inputFile].map((typed) => {
    const file = locate(scope.folder, typed);
    return file ? scope.reading.surroundings.textOf(file) : '';
  });
  return [...texts, input ?? ''].flatMap((text) => diffedPaths(text, strip));
}

const patches: Files = (given, scope, command) => {
  if (given.has('--dry-run')) return [];
  const strip = Number(given.values('-p', '--strip')[0] ?? Infinity);
  const named = given.operands.slice(0, 1);
  const files = named.length > 0 ? named : patchedBy(given.values('-i', '--input'), command, scope, strip);
  return files.map((file) => [...given.values('-d', '--directory'), file].join('/'));
};

const rsync: Writer = {
  valued: '-e -f --exclude --include --filter --exclude-from --rsh',
  writes: (given, ...rest) =>
    given.has('-n', '--dry-run') ? [] : copies((from) => from.endsWith('/'))(given, ...rest),
  removes: (given) => {
    const [from = '', target] = given.operands.slice(-2);
    if (!given.options.some(({ name }) => name.startsWith('--del')) || given.has('-n', '--dry-run')) return [];
    return isKnown(target) ? [`${target}/${from.split('/').at(-1)}`] : [];
  },
};

const FORMATTER_OPTIONS = '-c --config --ignore-path --ignore-pattern --plugin --cache-location --config-path';

const GROUPS: [string, Writer][] = [
  ['rm rimraf trash trash-put', { removes: all }],
  // These leave a folder with files in it alone.
  ['rmdir unlink tee sponge dos2unix unix2dos', { writes: all }],
  ['shred', { valued: '-n -s', writes: all }],
  ['chmod', { writes: ({ operands }) => operands.filter((word) => !/^([0-7]+|[ugoa]*[+=-][\w,+=-]*)$/.test(word)) }],
  ['mv', { valued: TARGET.join(' '), writes: copies(), removes: sources }],
  ['cp ln', { valued: TARGET.join(' '), writes: copies() }],
  ['install', { valued: `${TARGET.join(' ')} -m -o -g`, writes: copies() }],
  ['rsync', rsync],
  ['touch', { valued: '-d -r -t', writes: all }],
  ['truncate', { valued: '-s --size -r', writes: all }],
  ['dd', { writes: ({ operands }) => operands.filter((word) => word.startsWith('of=')).map((word) => word.slice(3)) }],
  ['sort', { valued: '-o --output -k -t', writes: (given) => given.values('-o', '--output') }],
  [
    'sed gsed',
    { valued: '-e -f --expression --file', attached: '-i', writes: withOption('-i --in-place', afterScript) },
  ],
  ['perl ruby', { valued: '-e -E', attached: '-i -M -I -r', writes: withOption('-i', afterScript) }],
  ['awk gawk', { valued: '-i -e -f -v -F', writes: withOption('-i', afterScript) }],
  ['yq', { writes: withOption('-i --inplace', afterScript) }],
  ['sd', { valued: '-f -n', writes: (given) => (given.has('-p', '--preview') ? [] : given.operands.slice(2)) }],
  ['patch', { valued: '-p --strip -i --input -d --directory -F -r', writes: patches }],
  ['prettier gofmt', { valued: FORMATTER_OPTIONS, writes: withOption('-w --write', all) }],
  ['eslint biome', { valued: FORMATTER_OPTIONS, writes: withOption('--fix --write', all) }],
];

const WRITERS = new Map(GROUPS.flatMap(([names, writer]) => names.split(' ').map((name) => [name, writer])));

export function readFileCommand(program: string, command: Command, scope: Scope): void {
  const writer = WRITERS.get(program);
  if (!writer) return;
  const given = readOptions(command.words.slice(1), writer);
  for (const file of writer.writes?.(given, scope, command) ?? []) reportWrite(file, scope);
  for (const file of writer.removes?.(given, scope, command) ?? []) reportWrite(file, scope, true);
}
