// Which of the project's files the result of its setup depends on.
import { posix } from 'node:path';
import type { TreeFiles } from './command-rules.js';
import { manifestOf, RUN_BY_INSTALL } from './command-rules.js';

const DEPENDENCIES =
  /(^|\/)(node_modules|\.?venv|vendor|__pycache__|\.husky|\.yarn|\.pnp\.[^/]*|[^/]*\.egg-info)(\/|$)/;
const BUILD_OUTPUT = /^(dist|build|out|lib|generated)$|\/|\.([cm]?[jt]sx?|py|so|pyd|go|rs|css|wasm)$/;
/** Install scripts that read no source. */
const HARMLESS =
  /^((npx |pnpm |yarn )?(husky|lefthook|simple-git-hooks|patch-package|only-allow|is-ci|true)\b[^&|;]*([&|;]+ *|$))+$/;

/** By the name of a file: how it names a local package that an install copies, where it would link a workspace member. */
const LOCAL_PACKAGES: [RegExp, RegExp][] = [
  [/^package\.json$/, /"file:([^"]+)"/g],
  [/^uv\.lock$/, /^source = \{ (?:directory|path) = "([^"]+)"/gm],
  [/^poetry\.lock$/, /^type = "(?:directory|file)"\r?\nurl = "([^"]+)"/gm],
  [/requirements.*\.txt$/, /^(?:file:)?(\.[^\s[]*)/gm],
];

/** The folders of the local packages that are installed as copies. */
export function copiedPackages(tree: TreeFiles, setup: string[][]): string[] {
  const named = [...tree.paths].flatMap((path) => {
    const [, pattern] = LOCAL_PACKAGES.find(([name]) => name.test(posix.basename(path))) ?? [];
    const found = pattern ? [...tree.read(path).matchAll(pattern)] : [];
    return found.map(([, folder = '']) => posix.join(posix.dirname(path), folder, '.'));
  });
  const isCopy = (line: string): boolean =>
    /\bpip\d* install\b.*(?<!-e|--editable) ["']?\.(\/|\[|["' ]|$)|--no-editable/.test(line);
  const own = setup.some((words) => isCopy(words.join(' '))) ? ['.'] : [];
  return [...new Set([...own, ...named])].filter((folder) => !folder.startsWith('..'));
}

/**
 * Whether the setup built from the sources. Its output then holds for another candidate only if those are the same.
 * `made` are the untracked paths that the setup left, apart from those that the config keeps.
 */
export function buildsSources(tree: TreeFiles, setup: string[][], made: string[]): boolean {
  if (made.some((path) => !DEPENDENCIES.test(path) && BUILD_OUTPUT.test(path))) return true;
  const runsScripts =
    made.some((path) => /node_modules|\.pnp/.test(path)) && !setup.flat().includes('--ignore-scripts');
  const hasScript = (path: string): boolean => {
    const { scripts = {} } = manifestOf(tree.read(path));
    return RUN_BY_INSTALL.some((name) => scripts[name] && !HARMLESS.test(scripts[name]));
  };
  return runsScripts && [...tree.paths].some((path) => posix.basename(path) === 'package.json' && hasScript(path));
}
