// The commands for npm, pnpm, Yarn and Bun.
import { posix } from 'node:path';
import type { Check } from '../../policy/land-settings.js';
import { isTestFile } from '../../toolchain/command-rules.js';
import type { Manifest } from '../../toolchain/manifests.js';
import { firstFile, type Project } from '../project-rules.js';
import {
  enclosingFolder,
  inFolder,
  type Manager,
  managed,
  projectFolders,
  type Toolchain,
  words,
} from './shared-rules.js';

const NODE_MANAGERS = {
  pnpm: {
    lockfiles: ['pnpm-lock.yaml'],
    install: 'pnpm install --frozen-lockfile',
    unlocked: 'pnpm install --no-lockfile',
    relock: 'pnpm install --lockfile-only',
  },
  yarn: {
    lockfiles: ['yarn.lock'],
    install: 'yarn install --frozen-lockfile',
    unlocked: 'yarn install --no-lockfile',
    relock: 'yarn install --ignore-scripts',
  },
  bun: {
    lockfiles: ['bun.lock', 'bun.lockb'],
    install: 'bun install --frozen-lockfile',
    unlocked: 'bun install --no-save',
    relock: 'bun install --lockfile-only',
  },
  npm: {
    lockfiles: ['npm-shrinkwrap.json', 'package-lock.json'],
    install: 'npm ci',
    unlocked: 'npm install --no-package-lock',
    relock: 'npm install --package-lock-only',
  },
} satisfies Record<string, Manager>;
type NodeManager = keyof typeof NODE_MANAGERS;

/** Yarn 2 and later. */
const BERRY: Manager = {
  lockfiles: ['yarn.lock'],
  install: 'yarn install --immutable',
  unlocked: 'yarn install --no-immutable',
  relock: 'yarn install --mode update-lockfile',
};

/** In a workspace, `--frozen-lockfile` lets a lockfile through that is out of date. */
const YARN_1_WORKSPACES: Manager = { ...NODE_MANAGERS.yarn, install: 'yarn install && git diff --exit-code yarn.lock' };

/** A job that a package does with a script. */
interface ScriptJob {
  name: string;
  /** The names that the script may have, the usual one first. */
  scripts: string[];
  /** A script that matches is no check. */
  unfit: RegExp;
}

/** `npm init` writes a test script that only fails, and one that watches never ends. */
const TESTS: ScriptJob = {
  name: 'tests',
  scripts: ['test', 'test:ci'],
  unfit: /no test specified|--watch(All)?(\s|$)/,
};
const BUILD: ScriptJob = { name: 'build', scripts: ['build'], unfit: /--watch(\s|$)/ };
/** A linter that fixes passes on its own repaired copy, which is not what lands. */
const WATCHES_OR_FIXES = /--(watch|fix|write|apply)(\s|$)/;
const WITHOUT_TESTS: ScriptJob[] = [
  { name: 'lint', scripts: ['lint'], unfit: WATCHES_OR_FIXES },
  { name: 'typecheck', scripts: ['typecheck', 'type-check', 'check-types'], unfit: WATCHES_OR_FIXES },
];

const OUTPUT_FOLDER = /(?<=(?:^|[\s"'=])(?:\.\.?\/)*)(dist|build|lib|out)(?=[/"']|$)/g;
const IMPORTED = /(?<=\b(?:from|import|require)[ (]+["'])[^"'\n]+/g;
const TESTS_READ = 200;

function scriptFor({ scripts, unfit }: ScriptJob, manifest?: Manifest): string | undefined {
  return scripts.find((name) => manifest?.scripts[name] && !unfit.test(manifest.scripts[name]));
}

/** Runs the root's script for the job, or else each package's. */
function checksFor(job: ScriptJob, { manifests, packages }: Project, manager: NodeManager): Check[] {
  // `bun test` is Bun's own runner, not the script.
  const run = (script: string): string => (script === 'test' && manager !== 'bun' ? script : `run ${script}`);
  const only = (line: string): Check[] => [{ name: job.name, command: words(line) }];
  const own = scriptFor(job, manifests['.']);
  if (own) return only(`${manager} ${run(own)}`);
  const [usual = ''] = job.scripts;
  const scripted = packages.filter((folder) => job.scripts.some((name) => manifests[folder]?.scripts[name]));
  const allRun = scripted.length > 0 && scripted.every((folder) => scriptFor(job, manifests[folder]) === usual);
  if (allRun && manager === 'npm') return only(`npm ${run(usual)} --workspaces --if-present`);
  if (allRun && manager === 'pnpm') return only(`pnpm --recursive ${run(usual)}`);
  const folderFlag = { npm: '--prefix', pnpm: '--dir', yarn: '--cwd', bun: '--cwd' }[manager];
  return packages.flatMap((folder) => {
    const script = scriptFor(job, manifests[folder]);
    if (!script) return [];
    const where = [folderFlag, folder];
    const command = manager === 'bun' ? [manager, 'run', ...where, script] : [manager, ...where, ...words(run(script))];
    return { name: `${job.name} of ${folder}`, command };
  });
}

/** Whether the tests load files that git lacks and a build writes: by their path, or as the entry of a package. */
function testsNeedBuild({ files, manifests, packages, text }: Project): boolean {
  const testScripts = (folder: string): string => {
    const name = scriptFor(TESTS, manifests[folder]);
    return name ? `${manifests[folder]?.scripts[`pre${name}`] ?? ''} ${manifests[folder]?.scripts[name]}` : '';
  };
  // Turborepo and Nx build what a task depends on.
  if (/(^|\s)(build|turbo|nx)(\s|$)|(^|\s)tsc(?!.*--noEmit)(\s|$)/.test(testScripts('.'))) return false;
  const folders = ['.', ...packages];
  const namesOutput = (folder: string, line: string): boolean =>
    (line.match(OUTPUT_FOLDER) ?? []).some(
      (name) => !files.some((file) => file.startsWith(posix.join(folder, name, '/'))),
    );
  if (folders.some((folder) => namesOutput(folder, testScripts(folder)))) return true;

  const built = folders.filter((folder) => manifests[folder]?.entries.some((entry) => namesOutput(folder, entry)));
  const builtNames = built.flatMap((folder) => manifests[folder]?.name ?? []);
  if (packages.some((folder) => manifests[folder]?.dependencies.some((name) => builtNames.includes(name)))) return true;
  return files
    .filter(isTestFile)
    .slice(0, TESTS_READ)
    .some((file) =>
      (text(file).match(IMPORTED) ?? []).some((name) => {
        if (!name.startsWith('.')) return builtNames.includes(name);
        const [home = '.', path] = [enclosingFolder(file, folders), posix.join(posix.dirname(file), name, '.')];
        const inside = posix.relative(`/${home}`, `/${path}`);
        return inside ? namesOutput(home, inside) : built.includes(home);
      }),
    );
}

function nodeChecks(project: Project, manager: NodeManager): Check[] {
  const tests = checksFor(TESTS, project, manager);
  if (tests.length === 0) return WITHOUT_TESTS.flatMap((job) => checksFor(job, project, manager));
  const build = checksFor(BUILD, project, manager);
  return build.length > 0 && testsNeedBuild(project) ? [...build, ...tests] : tests;
}

function node(project: Project): Toolchain[] {
  const root = project.manifests['.'];
  const isPnpmWorkspace = firstFile(project, 'pnpm-workspace.yaml') !== undefined;
  if (!root && !isPnpmWorkspace) return [];
  const names = Object.keys(NODE_MANAGERS) as NodeManager[];
  const name =
    names.find((one) => root?.packageManager?.startsWith(`${one}@`)) ??
    names.find((one) => firstFile(project, ...NODE_MANAGERS[one].lockfiles)) ??
    (isPnpmWorkspace ? 'pnpm' : 'npm');
  const isBerry =
    name === 'yarn' && (firstFile(project, '.yarnrc.yml') || /^yarn@[2-9]/.test(root?.packageManager ?? ''));
  const classic = name === 'yarn' && project.packages.length > 0 ? YARN_1_WORKSPACES : NODE_MANAGERS[name];
  const { installs, regenerate } = managed(project, isBerry ? BERRY : classic);
  const needsInstall = regenerate.length + project.packages.length + (root?.dependencies.length ?? 0) > 0;
  return [{ installs: needsInstall ? installs : [], regenerate, checks: nodeChecks(project, name) }];
}

export function everyNode(project: Project): Toolchain[] {
  const apart = projectFolders(project, ['package.json']).filter((folder) => !project.packages.includes(folder));
  return [...node(project), ...apart.flatMap((folder) => inFolder(project, folder, node))];
}
