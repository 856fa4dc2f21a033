// Git takes a merge's attributes, such as `merge=union`, from the working tree that it runs in. We want the base's.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { isFile } from '../base/disk.js';
import { selfAndFolders } from '../base/paths.js';
import { type GitPlace, git, splitLines } from './run.js';
import { blobsAt, inScratchFolder, readBlob } from './trees.js';

/** The attribute files that bear on these paths, by name, as the commit has them. A missing file is empty. */
function attributeFiles(place: GitPlace, commit: string, paths: string[]): Map<string, string> {
  const folders = new Set(['.', ...paths.flatMap((path) => selfAndFolders(path).slice(1))]);
  const names = [...folders].map((one) => posix.join(one, '.gitattributes'));
  const blobs = blobsAt(place, commit, names);
  const textOf = (blob?: string): string => (blob ? readBlob(place, blob).toString() : '');
  return new Map(names.map((name) => [name, textOf(blobs.get(name))]));
}

/**
 * Runs `work` in a place where these paths have the commit's attributes. Returns undefined, without running
 * `work`, if they have those attributes here already.
 */
export function underAttributesOf<Result>(
  place: GitPlace,
  commit: string,
  paths: string[],
  work: (place: GitPlace) => Result,
): Result | undefined {
  if (paths.length === 0) return undefined;
  const files = [...attributeFiles(place, commit, paths)];
  const here = (name: string): string =>
    isFile(join(place.root, name)) ? readFileSync(join(place.root, name), 'utf8') : '';
  if (files.every(([name, text]) => here(name).replaceAll('\r', '') === text.replaceAll('\r', ''))) return undefined;
  const [gitDir] = splitLines(git(place, ['rev-parse', '--absolute-git-dir']));
  return inScratchFolder((folder) => {
    const root = join(folder, 'tree');
    for (const [name, text] of files) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), text);
    }
    const own = { GIT_DIR: gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: join(folder, 'index') };
    return work({ root, env: { ...place.env, ...own } });
  }, place);
}

/**
 * Options for git's own merge or rebase here. They turn into a plain merge each driver that this working tree names for
 * these paths and the base does not, since it would settle what the base calls a conflict.
 */
export function withoutOwnDrivers(place: GitPlace, base: string, paths: string[]): string[] {
  // src/a.ts NUL merge NUL union NUL
  const drivers = (where: GitPlace): string[] =>
    git(where, ['check-attr', '-z', '--stdin', 'merge'], { input: paths.join('\0') })
      .split('\0')
      .filter((_, at) => at % 3 === 2);
  const inBase = underAttributesOf(place, base, paths, drivers);
  const own = inBase
    ? drivers(place).filter((name, at) => name !== inBase[at] && !/^(unspecified|(un)?set)$/.test(name))
    : [];
  const plain = 'git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B';
  return [...new Set(own)].flatMap((name) => ['-c', `merge.${name}.driver=${plain}`]);
}
