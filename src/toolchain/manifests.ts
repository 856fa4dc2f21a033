// The files in which package managers describe a project.
import { posix } from 'node:path';
import picomatch from 'picomatch/posix.js';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { type Fields, fieldsOf } from '../base/collections.js';
import { logIgnored } from '../base/debug.js';
import { usage } from '../base/failure.js';
import { tidyPath } from '../base/paths.js';
import { withoutComments } from './command-rules.js';

const PARSERS: Record<string, (text: string) => unknown> = {
  '.json': JSON.parse,
  '.yaml': parseYaml,
  '.toml': parseToml,
};

/** Where a workspace lists its packages, and the file that makes a folder one. */
const WORKSPACES = [
  { file: 'pnpm-workspace.yaml', lists: ['packages'], manifest: 'package.json' },
  { file: 'package.json', lists: ['workspaces', 'workspaces.packages'], manifest: 'package.json' },
  { file: 'Cargo.toml', lists: ['workspace.members'], excluded: 'workspace.exclude', manifest: 'Cargo.toml' },
  {
    file: 'pyproject.toml',
    lists: ['tool.uv.workspace.members'],
    excluded: 'tool.uv.workspace.exclude',
    manifest: 'pyproject.toml',
  },
];

/** How Maven and Gradle name their modules. Their files are searched, not parsed. */
const MODULES: [file: RegExp, list: RegExp, name: RegExp][] = [
  [/^pom\.xml$/, /<(module|subproject)>[^<]*</g, /(?<=>\s*)[^<\s]+/g],
  [/^settings\.gradle(\.kts)?$/, /^\s*include\w*\s*(\([^)]*\)|(.*,\s*\n)*.*)/gm, /(?<=["']:?)\w[^"',\s]*(?=["'])/g],
];

export interface Manifest {
  name?: string;
  /** The files that importing the package loads. */
  entries: string[];
  scripts: Record<string, string>;
  /** Of every kind. */
  dependencies: string[];
  /** Such as `pnpm@9.1.0`. */
  packageManager?: string;
  /** The top-level keys, since tools keep their settings under their names. */
  keys: string[];
}

function fieldsIn(file: string, text: string): Fields {
  try {
    return fieldsOf(text.trim() && PARSERS[posix.extname(file)]?.(text));
  } catch (error) {
    throw usage(`\`${file}\` cannot be read: ${(error as Error).message.split('\n')[0]}`, 'correct it, then try again');
  }
}

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

export function parseManifest(file: string, text: string): Manifest {
  const fields = fieldsIn(file, text);
  const scripts = Object.entries(fieldsOf(fields.scripts)).map(([name, script]) => [name, String(script)]);
  return {
    name: typeof fields.name === 'string' ? fields.name : undefined,
    entries: stringsIn([fields.main, fields.exports]),
    scripts: Object.fromEntries(scripts),
    dependencies: [fields.dependencies, fields.devDependencies].flatMap((table) => Object.keys(fieldsOf(table))),
    packageManager: typeof fields.packageManager === 'string' ? fields.packageManager : undefined,
    keys: Object.keys(fields),
  };
}

function listAt(fields: Fields, key: string): string[] {
  const list = key.split('.').reduce<unknown>((value, name) => fieldsOf(value)[name], fields);
  return Array.isArray(list) ? list.map(String) : [];
}

/**
 * The members that a file lists, if it is one that can describe a workspace. An excluded member starts with `!`.
 * A file that cannot be read lists none.
 */
export function workspaceMembers(path: string, text: string): string[] | undefined {
  const [, list, name] = MODULES.find(([file]) => file.test(posix.basename(path))) ?? [];
  if (list && name) return (withoutComments(text).match(list) ?? []).flatMap((one) => one.match(name) ?? []);
  const kind = WORKSPACES.find(({ file }) => file === posix.basename(path));
  if (!kind) return undefined;
  try {
    const fields = fieldsIn(path, text.replace(/^\uFEFF/, ''));
    const excluded = kind.excluded ? listAt(fields, kind.excluded) : [];
    return [...kind.lists.flatMap((key) => listAt(fields, key)), ...excluded.map((one) => `!${one}`)];
  } catch (error) {
    logIgnored(error);
    return [];
  }
}

/** The folders of the packages that the root's workspace files list. */
export function workspacePackages(files: string[], textOf: (file: string) => string): string[] {
  const folders = WORKSPACES.flatMap(({ file, lists, manifest }) => {
    const fields = fieldsIn(file, textOf(file));
    const patterns = lists.flatMap((key) => listAt(fields, key));
    const matching = (negated: boolean): ((folder: string) => boolean) =>
      picomatch(
        patterns
          .filter((pattern) => pattern.startsWith('!') === negated)
          .map((pattern) => tidyPath(pattern.replace(/^!/, ''))),
      );
    const [isListed, isLeftOut] = [matching(false), matching(true)];
    return files
      .filter((one) => one.endsWith(`/${manifest}`))
      .map(posix.dirname)
      .filter((folder) => isListed(folder) && !isLeftOut(folder));
  });
  return [...new Set(folders)];
}
