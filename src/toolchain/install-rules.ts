// What an install reads, so that it runs again only when that has changed. A command that is not known reads it all.
// For known installs that run no install script of the project's, these do not count: a package.json's other scripts and
// fields such as `exports`, the tables of linters and test runners in a pyproject.toml, the files of a language that is not
// installed, and the nested packages of a Node project that has no workspace and links none.
import { posix } from 'node:path';
import { tidyPath } from '../base/paths.js';
import { manifestOf, type TreeFiles } from './command-rules.js';
import { buildsSources } from './setup-rules.js';

/** Lockfiles, and the manifests that they follow. */
const DEPENDENCY_FILE =
  /(\.lockb?|[.-]lock\.(json|ya?ml)|\.lockfile)$|(^|\/)(package\.json|npm-shrinkwrap\.json|go\.(mod|sum|work)|(pyproject|Cargo|uv|poetry|bunfig)\.toml|requirements([^/]*|\/[^/]*)\.txt|setup\.(py|cfg)|\.python-version|pnpm-workspace\.yaml|\.(npmrc|yarnrc(\.yml)?)|[^/]*\.(patch|prisma|gemspec)|Gemfile|Pipfile|composer\.json|pom\.xml|\.gitmodules)$/;
const NODE_FILE = /(^|\/)(package(-lock)?\.json|(npm|pnpm|yarn|bun|bunfig)[.-][^/]*|\.npmrc|\.yarnrc[^/]*)$/;
/** An install may read these wherever they are. */
const READ_ANYWHERE = /\.(patch|prisma|gitmodules)$/;

const NODE_INSTALL = /^(npm|pnpm|yarn|bun) (ci|install|i)( -[\w-]+)*$|^yarn$/;
const OTHER_INSTALL =
  /^((uv|poetry|bundle|composer) (sync|install)|(\S*python[\d.]* -m )?(venv|pip\d* install)|cargo fetch|go mod download)( [^;|&$`]*)?$/;
const NO_INSTALL = /^(cd|git diff) [^;|&$`]*$/;

/** The fields of a package.json that are for people, for loading the package, or for other tools. */
const UNREAD_FIELD =
  /^(description|keywords|homepage|bugs|repository|author|contributors|license|funding|type|main|module|browser|types|typings|exports|imports|files|sideEffects|browserslist|jest|ava|mocha|c8|nyc|eslintConfig|prettier|lint-staged)$/;
const INSTALL_SCRIPT = /install$|prepare$|^(prepublish|prepack|dependencies)$/;
const LINKS_PACKAGES = /"workspaces"|"(file:|link:|portal:|\.\.?\/)/;
/** The tables of a pyproject.toml that hold the settings of linters and test runners. */
const UNREAD_TABLE = /^\[+tool\.(ruff|pytest|mypy|pyright|black|isort|coverage|pylint)[.\]]/;

function withoutUnreadFields(text: string): string {
  const { scripts, ...fields } = manifestOf(text);
  const all = Object.entries(scripts ?? {});
  const run = all.filter(([name]) => INSTALL_SCRIPT.test(name));
  const mayRunOthers = run.some(([, line]) => /\b(run|yarn|pnpm)\b/.test(line));
  const read = Object.entries(fields).filter(([name]) => !UNREAD_FIELD.test(name));
  // A manifest that cannot be parsed has no fields, and the install must get to report it.
  return read.length > 0 ? JSON.stringify([read, mayRunOthers ? all : run]) : text;
}

function withoutUnreadTables(text: string): string {
  const tables = text.split(/^(?=\[)/m).filter((table) => !UNREAD_TABLE.test(table));
  return tables.map((table) => table.trimEnd()).join('\n');
}

/** The lines of shell that the setup runs, with `sh -c "cd web && npm ci"` as two. */
function linesOf(setup: string[][]): string[] {
  return setup.flatMap((words) =>
    words
      .join(' ')
      .replace(/^sh -c /, '')
      .split(' && '),
  );
}

/**
 * The tree without the manifests and lockfiles that are none of the setup's business, such as a fixture's. Returns
 * nothing if the setup runs a program or script of the project's, which may read any.
 */
export function installedTree(tree: TreeFiles, setup: string[][]): TreeFiles | undefined {
  const lines = linesOf(setup).filter((line) => !NO_INSTALL.test(line));
  if (!lines.every((line) => NODE_INSTALL.test(line) || OTHER_INSTALL.test(line))) return undefined;
  const [hasNode, hasOther] = [NODE_INSTALL, OTHER_INSTALL].map((kind) => lines.some((line) => kind.test(line)));
  const isOnePackage =
    linesOf(setup).every((line) => !line.startsWith('cd ')) &&
    !tree.paths.has('pnpm-workspace.yaml') &&
    !LINKS_PACKAGES.test(withoutUnreadFields(tree.read('package.json')));
  const isRead = (path: string): boolean => {
    if (!DEPENDENCY_FILE.test(path) || READ_ANYWHERE.test(path)) return true;
    return Boolean(NODE_FILE.test(path) ? hasNode && !(isOnePackage && path.includes('/')) : hasOther);
  };
  const installed = { paths: new Set([...tree.paths].filter(isRead)), read: tree.read };
  return buildsSources(installed, setup, ['node_modules']) ? undefined : installed;
}

/** The files whose text `setupInputs` may ask for. */
export const isManifest = (path: string): boolean => /(^|\/)(package\.json|pyproject\.toml)$/.test(path);

/** Each file that decides what the setup installs, with the part of its text that does, if not all of it. */
export function setupInputs(tree: TreeFiles, setup: string[][]): [path: string, part?: string][] {
  const named = new Set(setup.flat().map(tidyPath));
  const installed = installedTree(tree, setup);
  return [...(installed ?? tree).paths]
    .filter((path) => DEPENDENCY_FILE.test(path) || named.has(path))
    .map((path) => {
      if (!installed || !isManifest(path)) return [path];
      const narrowed = posix.extname(path) === '.json' ? withoutUnreadFields : withoutUnreadTables;
      return [path, narrowed(tree.read(path))];
    });
}
