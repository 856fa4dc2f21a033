// Sorts a project's files into parts of the source, what everyone shares, and the tooling.
import { posix } from 'node:path';
import { groupBy } from '../base/collections.js';
import { isGlob, patternFault, selfAndFolders } from '../base/paths.js';
import { readCodeowners } from './codeowners-rules.js';
import type { Project } from './project-rules.js';

const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|py|go|rs|rb|php|java|kt|scala|cs|swift|dart|exs?|c|cc|cpp|h|hpp|lua|zig|hs|html|s?css)$/;
const PROSE = /\.(mdx?|rst|adoc)$/;
const MANIFEST =
  /^(package\.json|deno\.jsonc?|Cargo\.toml|go\.mod|pyproject\.toml|setup\.(py|cfg)|pom\.xml|build\.gradle(\.kts)?|.*\.(gemspec|csproj)|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift)$/;
/** What else at the root lists packages or dependencies. The starter config opens the common lockfiles. */
const DEPENDENCY_LIST =
  /^(pnpm-workspace\.yaml|jsr\.json|go\.work(\.sum)?|requirements.*\.(txt|in)|Pipfile(\.lock)?|Gemfile|settings\.gradle(\.kts)?|gradle\.properties|(deno|pdm|mix|pubspec)\.lock|bun\.lockb|Package\.resolved)$/;
const CHANGELOG =
  /^((CHANGELOG|ChangeLog|CHANGES|HISTORY|NEWS|RELEASE[-_]NOTES)(\.(md|rst|txt|adoc))?|([Cc]hangelog|History)\.(md|rst))$/;
/** Prose that is not for agents to change in passing. */
const NOT_DOCS = /^(AGENTS|CLAUDE|GEMINI|LICEN[CS]E|COPYING)/i;
const ROOT_TOOLING =
  /^(.*\.(config|conf|workspace)\..*|[jt]sconfig.*\.json|(Make|Docker|Jenkins|[Jj]ust|Rake)file.*|(docker-)?compose.*\.ya?ml|(gulp|Grunt|nox)file\..*|tox\.ini|(netlify|rustfmt)\.toml|(nx|turbo|knip|biome|renovate)\.jsonc?|\.(gitignore|gitlab-ci\.yml|dockerignore|editorconfig|(eslint|prettier|golangci|goreleaser|readthedocs).*|npmrc|nvmrc|node-version|tool-versions|.*rc\.[cm]?js))$/;

const TESTS = /^(specs?|acceptance|testing|testdata)$|(^|[-_.])(tests?|e2e)$|^_*(tests?|e2e)[-_]/i;
const SAMPLES =
  /^(samples?|demos?|playgrounds?|benchsuite|perf(-.*)?)$|(^|[-_])(examples?|fixtures?|bench(es|marks?)?|fuzz(ers?|ing)?)([-_]|$)/i;
const DOCS = /^(docs?|documentation|wiki|man)$/i;
const SITE = /^(site|website|www)$/i;
const SHARED_AT_ROOT = /^(\.changesets?|\.changes|changelog(\.d|s)?|newsfragments|releasenotes|requirements)$/i;
const TOOLING_FOLDER =
  /^(\.(circleci|buildkite|devcontainer|storybook|cargo|mvn)|\.?ci|scripts?|hack|deploy|devops|infra|ops|k8s|helm|terraform)$/;
const IN_GITHUB = ['.github/workflows', '.github/actions', '.github/scripts', '.github/dependabot.yml'];
/** Such a folder needs an owner, but is no reason for an agent. */
const MINOR = /^(\..+|tools|vendor|third[-_]party|dist|build|out|target|coverage|public|static|assets)$/i;
/** Folders that hold the parts of a project, and are no part themselves. */
const CONTAINERS = ['src', 'apps', 'packages', 'services', 'libs', 'crates', 'pkg', 'internal', 'cmd'];
/** A folder with this many source files, and most of the project's, is divided like a container. */
const LARGE_FOLDER = 100;

/** What one agent gets whole: a folder, or the files that lie loose in a folder that is divided. */
export interface Part {
  folder: string;
  files: string[];
  /** How many of the files are source. 0 for a part that is no reason for an agent. */
  size: number;
  isLoose: boolean;
  /** Who has it by CODEOWNERS, if that is not the owner of `*`. Otherwise ''. */
  owners: string;
}

export interface Layout {
  parts: Part[];
  /** Files and folders that belong to no part: docs, tests, examples and root manifests. */
  shared: string[];
  /** Files and folders for CI, deployment and the tools' settings. */
  tooling: string[];
}

export function isCode(file: string): boolean {
  return CODE.test(file);
}

/** A release or a dependency update changes such files in many packages, and shows nothing about the work. */
export function isBookkeeping(file: string): boolean {
  return [MANIFEST, CHANGELOG].some((kind) => kind.test(posix.basename(file)));
}

export function isTestFolder(folder: string): boolean {
  return TESTS.test(posix.basename(folder));
}

/** Whether a file is in a folder of tests, examples or scripts, at any depth. */
function isAside(file: string): boolean {
  const folders = posix.dirname(file).split('/');
  return folders.some((name) => TESTS.test(name) || SAMPLES.test(name) || /^scripts?$/.test(name));
}

function isMinor(path: string): boolean {
  return MINOR.test(path.split('/')[0] ?? '');
}

/** The project's own changelogs, and not those of its test data or of what it vendors. */
export function changelogs({ files }: Project): string[] {
  return files.filter((file) => CHANGELOG.test(posix.basename(file)) && !isAside(file) && !isMinor(file));
}

/** Of the files below a folder, those that lie in it, and the others by subfolder. */
function contents(folder: string, files: string[]): { loose: string[]; folders: [string, string[]][] } {
  const end = (file: string): number => file.indexOf('/', folder === '.' ? 0 : folder.length + 1);
  return {
    loose: files.filter((file) => end(file) < 0),
    folders: [...groupBy(files, (file) => (end(file) < 0 ? [] : [file.slice(0, end(file))]))],
  };
}

function commonest(values: string[]): string {
  return [...groupBy(values, (value) => [value])].sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? '';
}

/** By folder, who has most of the source in it. The owner of `*` is ''. */
function folderOwners(project: Project, source: string[]): Map<string, string> {
  const { fallback, of } = readCodeowners(project);
  const ownersOf = (file: string): string => {
    const owners = of(file);
    return owners === fallback ? '' : owners;
  };
  const folders = groupBy(source, (file) => [posix.dirname(file)]);
  return new Map([...folders].map(([folder, files]) => [folder, commonest(files.map(ownersOf))]));
}

function isSharedAtRoot(file: string): boolean {
  const isDocs = PROSE.test(file) && !NOT_DOCS.test(file);
  return isDocs || [CHANGELOG, MANIFEST, DEPENDENCY_LIST].some((kind) => kind.test(file));
}

function isSharedFolder(folder: string, files: string[], isPackage: boolean): boolean {
  const name = posix.basename(folder);
  const isProse = files.filter((file) => PROSE.test(file)).length > files.filter(isCode).length;
  // `internal/docs` may be the source that writes the docs, and `site` may be the product.
  const isDocs = DOCS.test(name) ? name === folder || isPackage || isProse : SITE.test(name) && isProse;
  return isDocs || TESTS.test(name) || SAMPLES.test(name) || SHARED_AT_ROOT.test(folder);
}

export function layoutOf(project: Project): Layout {
  const layout: Layout = { parts: [], shared: [], tooling: [] };
  const source = new Set(project.files.filter((file) => isCode(file) && !isAside(file)));
  const owners = folderOwners(project, [...source]);
  const packages = new Set(project.files.filter((file) => MANIFEST.test(posix.basename(file))).map(posix.dirname));
  const aboveWorkspacePackages = new Set(project.packages.flatMap((folder) => selfAndFolders(folder).slice(1)));
  const sourceIn = (files: string[]): string[] => files.filter((file) => source.has(file));
  const ownersIn = (files: string[]): string[] => sourceIn(files).map((file) => owners.get(posix.dirname(file)) ?? '');

  const addPart = (folder: string, files: string[], isLoose = false): void => {
    const size =
      packages.has(folder) && !isLoose ? sourceIn(files).length || 1 : isMinor(folder) ? 0 : sourceIn(files).length;
    if (files.length > 0) layout.parts.push({ folder, files, size, isLoose, owners: commonest(ownersIn(files)) });
  };
  /** A folder stays whole, with its tests, except for the folders that have other code owners. */
  const addWhole = (folder: string, files: string[]): void => {
    const own = commonest(ownersIn(files));
    const keep = (outer: string, held: string[]): string[] => {
      const { loose, folders } = contents(outer, held);
      const kept = folders.flatMap(([inner, below]) => {
        const found = ownersIn(below);
        if (found.every((one) => one === own)) return below;
        if (found.includes(own)) return keep(inner, below);
        addWhole(inner, below);
        return [];
      });
      return [...loose, ...kept];
    };
    addPart(folder, keep(folder, files));
  };
  const isContainer = (folder: string, files: string[]): boolean => {
    const held = sourceIn(files);
    const { loose, folders } = contents(folder, held);
    if (aboveWorkspacePackages.has(folder) || (loose.length === 0 && new Set(ownersIn(held)).size > 1)) return true;
    const isLarge = held.length >= Math.max(LARGE_FOLDER, source.size / 2) && !isMinor(folder);
    return (isLarge || CONTAINERS.includes(posix.basename(folder))) && (loose.length === 0 || folders.length > 1);
  };
  const visit = (folder: string, files: string[]): void => {
    if (isSharedFolder(folder, files, packages.has(folder))) layout.shared.push(folder);
    else if (packages.has(folder) || !isContainer(folder, files)) addWhole(folder, files);
    else {
      const { loose, folders } = contents(folder, files);
      for (const [inner, held] of folders) visit(inner, held);
      addPart(folder, loose, true);
    }
  };

  const { loose, folders } = contents('.', project.files);
  for (const [folder, files] of folders) {
    const isHidden = folder.startsWith('.') && !SHARED_AT_ROOT.test(folder);
    if (TOOLING_FOLDER.test(folder)) layout.tooling.push(folder);
    else if (!isHidden) visit(folder, files);
  }
  layout.tooling.unshift(...IN_GITHUB.filter((path) => project.files.some((file) => file.startsWith(path))));
  layout.shared.push(...loose.filter(isSharedAtRoot));
  const others = loose.filter((file) => !isSharedAtRoot(file));
  layout.tooling.push(...others.filter((file) => ROOT_TOOLING.test(file)));
  addPart(
    '.',
    others.filter((file) => isCode(file) && !file.startsWith('.') && !ROOT_TOOLING.test(file)),
    true,
  );
  return layout;
}

/**
 * Returns few patterns that match the `wanted` files below `folder`, and none of the other `files` there. Patterns
 * cannot be negated, so what lies beside another's folder is listed.
 */
export function patternsFor(wanted: Set<string>, files: string[], folder = '.'): string[] {
  const { loose, folders } = contents(folder, files);
  const inFolders = folders.flatMap(([inner, held]) => {
    const count = held.filter((file) => wanted.has(file)).length;
    return count === 0 ? [] : count === held.length ? [inner] : patternsFor(wanted, held, inner);
  });
  // A glob also matches a folder with such a name, as `*.js` does `next.js`.
  const others = [...loose.filter((file) => !wanted.has(file)), ...folders.map(([inner]) => inner)];
  const taken = new Set(others.map((path) => posix.extname(path)));
  const isAllWanted = folder !== '.' && others.every((path) => !posix.basename(path).includes('.'));
  const patternOf = (file: string): string => {
    const extension = posix.extname(file);
    if (!extension || taken.has(extension) || isGlob(folder)) return file;
    return posix.join(folder, isAllWanted ? '*.*' : `*${extension}`);
  };
  const inFolder = new Set(loose.filter((file) => wanted.has(file)).map(patternOf));
  return [...inFolders, ...inFolder].filter((pattern) => !patternFault(pattern));
}
