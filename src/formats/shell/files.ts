// The files that common programs write or remove.
import { isKnown, UNKNOWN } from '../../core/rules/effects.js';
import { type Options, readOptions } from './options.js';
import { locate, report, type Scope } from './scope.js';

export function reportWrite(typed: string, scope: Scope, tree = false): void {
  // Of `.git/hooks/$name` the folder is known, which is enough to tell that it is protected.
  const file = locate(scope.folder, typed.startsWith(UNKNOWN) ? undefined : typed.replaceAll(UNKNOWN, '*'));
  if (file && typed && !typed.startsWith('/dev/')) report(scope, { kind: 'write', path: file, incidental: true, tree });
}

interface Writer {
  valued?: string;
  attached?: string;
  writes?(given: Options, isFolder: (typed: string) => boolean): string[];
  removes?(given: Options): string[];
}

const all = ({ operands }: Options): string[] => operands;
const TARGET = '-t --target-directory';

function copies(given: Options, isFolder: (typed: string) => boolean): string[] {
  const [named] = given.values('-t', '--target-directory');
  const target = named ?? given.operands.at(-1);
  const sources = named ? given.operands : given.operands.slice(0, -1);
  if (!isKnown(target) || sources.length === 0) return [];
  return isFolder(target) ? sources.map((source) => `${target}/${source.split(/[\\/]/).findLast(Boolean)}`) : [target];
}

function inPlace(given: Options): string[] {
  if (!given.has('-i', '--in-place')) return [];
  return given.operands.slice(given.values('-e', '-E', '-f', '--expression', '--file').length > 0 ? 0 : 1);
}

const WRITERS = new Map<string, Writer>([
  ['rm', { removes: all }],
  ['rmdir', { removes: all }],
  ['unlink', { removes: all }],
  ['shred', { valued: '-n -s', writes: all }],
  ['chmod', { writes: ({ operands }) => operands.filter((word) => !/^([0-7]+|[ugoa]*[+=-][\w,+=-]*)$/.test(word)) }],
  [
    'mv',
    { valued: TARGET, writes: copies, removes: (given) => given.operands.slice(0, given.has('-t') ? undefined : -1) },
  ],
  ['cp', { valued: TARGET, writes: copies }],
  ['ln', { valued: TARGET, writes: copies }],
  ['install', { valued: `${TARGET} -m -o -g`, writes: copies }],
  ['tee', { writes: all }],
  ['touch', { valued: '-d -r -t', writes: all }],
  ['truncate', { valued: '-s --size -r', writes: all }],
  ['sed', { valued: '-e -f --expression --file', attached: '-i', writes: inPlace }],
  ['perl', { valued: '-e -E', attached: '-i -M -I', writes: inPlace }],
  ['dd', { writes: ({ operands }) => operands.filter((word) => word.startsWith('of=')).map((word) => word.slice(3)) }],
]);

export function readFileCommand(program: string, args: string[], scope: Scope): void {
  const writer = WRITERS.get(program);
  if (!writer) return;
  const given = readOptions(args, writer);
  const isFolder = (typed: string): boolean => {
    const folder = locate(scope.folder, typed);
    return /[\\/]$/.test(typed) || (folder !== undefined && scope.reading.surroundings.isFolder(folder));
  };
  for (const file of writer.writes?.(given, isFolder) ?? []) reportWrite(file, scope);
  for (const file of writer.removes?.(given) ?? []) reportWrite(file, scope, true);
}
