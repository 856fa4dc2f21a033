// Divides a project among agents.
import { posix } from 'node:path';
import { patternFault, selfAndFolders } from '../base/paths.js';
import type { Project } from './project-rules.js';

export interface Member {
  id: string;
  role: string;
  domains: string[];
  capabilities?: string[];
}

const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|py|go|rs|rb|php|java|kt|scala|cs|swift|dart|exs?|c|cc|cpp|h|hpp|lua|zig|hs|html|s?css)$/;
const TEST_FOLDERS = ['test', 'tests', 'spec', '__tests__'];
const NOT_SOURCE =
  /^(\..*|_*tests?_*|specs?|e2e|docs?|examples?|samples?|fixtures|bench(marks?)?|scripts?|tools|vendor|third[-_]party|node_modules|venv|dist|build|out|target|coverage|public|static|assets)$/i;
/** Folders that hold the parts of a project, and are no part themselves. */
const CONTAINERS = ['src', 'apps', 'packages', 'services', 'libs', 'crates'];
const OPERATIONS = [
  ...['.github/workflows', '.gitlab-ci.yml', '.circleci', 'Dockerfile', 'compose.yaml', 'docker-compose.yml'],
  ...['deploy', 'devops', 'infra', 'ops', 'k8s', 'helm', 'terraform'],
];
const RESERVED_IDS = ['devops', 'person'];
/** Past this many source folders, a team is easier to run by the folders above them. */
const LARGEST_TEAM = 30;

export function isCode(file: string): boolean {
  return CODE.test(file);
}

function foldersOf(files: string[]): Set<string> {
  return new Set(files.flatMap((file) => selfAndFolders(file).slice(1)));
}

function slug(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join('-').slice(0, 56);
}

/** Each is named after its folder. Where two would share a name, both are named after their whole paths. */
function named(folders: string[]): Member[] {
  const short = folders.map((folder) => slug(posix.basename(folder)));
  const taken = new Set(RESERVED_IDS);
  return folders.map((folder, at) => {
    const name = short[at] ?? '';
    const isUnique = name !== '' && !RESERVED_IDS.includes(name) && short.indexOf(name) === short.lastIndexOf(name);
    const wanted = isUnique ? name : slug(folder) || 'dev';
    let id = wanted;
    for (let count = 2; taken.has(id); count++) id = `${wanted}-${count}`;
    taken.add(id);
    // The role is spelled out: a folder named like a role must not give its agent that role's rights.
    return { id, role: 'dev', domains: [folder] };
  });
}

function isOperations(folder: string): boolean {
  return OPERATIONS.some((path) => selfAndFolders(folder).includes(path));
}

function ownedFolders({ owned }: Project, folders: Set<string>): string[] {
  const rules = owned.filter(({ path }) => folders.has(path) && !path.startsWith('.') && !isOperations(path));
  const repeatsOuter = ({ path, owners }: Project['owned'][number]): boolean =>
    rules.some((outer) => outer.owners === owners && path.startsWith(`${outer.path}/`));
  return [...new Set(rules.filter((rule) => !repeatsOuter(rule)).map(({ path }) => path))];
}

function sourceFolders({ files }: Project): string[] {
  const code = files.filter(isCode);
  const folders = [...foldersOf(code)];
  const inside = (parent: string): string[] =>
    folders.filter((one) => one !== '.' && posix.dirname(one) === parent && !NOT_SOURCE.test(posix.basename(one)));
  return inside('.')
    .filter((folder) => !isOperations(folder))
    .flatMap((folder) => {
      const parts = CONTAINERS.includes(folder) ? inside(folder) : [];
      const hasLooseFiles = code.some((file) => posix.dirname(file) === folder);
      return parts.length > (hasLooseFiles ? 1 : 0) && parts.length <= LARGEST_TEAM ? parts : folder;
    });
}

/** `from` says what the team follows, for a person to read. */
export function proposeTeam(project: Project): { developers: Member[]; from: string } {
  const folders = foldersOf(project.files);
  const usable = (found: string[]): string[] => found.filter((folder) => !patternFault(folder)).sort();
  const packages = usable(project.packages);
  if (packages.length > 0) return { developers: named(packages), from: 'the workspace packages' };

  const owned = usable(ownedFolders(project, folders));
  const developers = named(owned.length > 0 ? owned : usable(sourceFolders(project)));
  if (developers.length === 0) {
    return { developers: [{ id: 'dev', role: 'dev', domains: ['**'] }], from: 'no source folders were found' };
  }
  const given = new Set(developers.flatMap(({ domains }) => domains));
  for (const { domains } of developers) {
    const own = developers.length > 1 ? `/${posix.basename(domains[0] ?? '')}` : '';
    domains.push(...TEST_FOLDERS.map((tests) => tests + own).filter((one) => folders.has(one) && !given.has(one)));
  }
  return { developers, from: owned.length > 0 ? 'CODEOWNERS' : 'the source folders' };
}

/** The agent that may push. It gets the CI and deployment files that no other agent has. */
export function proposeDevops({ files }: Project, others: Member[]): Member {
  const [folders, given] = [foldersOf(files), others.flatMap(({ domains }) => domains)];
  const domains = OPERATIONS.filter((path) => (folders.has(path) || files.includes(path)) && !given.includes(path));
  return { id: 'devops', role: 'devops', domains };
}
