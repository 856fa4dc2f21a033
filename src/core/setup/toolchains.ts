// How a project installs its dependencies, runs its tests and rewrites its lockfile.
import type { Check, Regeneration } from '../land/settings.js';
import { firstFile, hasFile, type Manifest, type Project } from './project.js';

export interface Toolchain {
  install?: string[];
  checks: Check[];
  regenerate?: Regeneration;
}

interface Manager {
  lockfiles: string[];
  install: string;
  /** For a project that commits no lockfile. It must leave none behind. */
  unlocked?: string;
  relock: string;
}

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
  unlocked: 'yarn install',
  relock: 'yarn install --mode update-lockfile',
};

const PYTHON_MANAGERS: Record<string, Manager> = {
  uv: { lockfiles: ['uv.lock'], install: 'uv sync --frozen', relock: 'uv lock' },
  poetry: { lockfiles: ['poetry.lock'], install: 'poetry install', relock: 'poetry lock' },
};

/** These fetch their dependencies as they build. */
const BUILDERS = [
  { manifest: 'Cargo.toml', test: 'cargo test', lockfile: 'Cargo.lock', relock: 'cargo update --workspace' },
  { manifest: 'go.mod', test: 'go test ./...', lockfile: 'go.sum', relock: 'go mod tidy' },
];

const words = (line: string): string[] => line.split(' ');
const tests = (line?: string): Check[] => (line ? [{ name: 'tests', command: words(line) }] : []);

function managed(project: Project, { lockfiles, install, unlocked, relock }: Manager): Omit<Toolchain, 'checks'> {
  const lockfile = firstFile(project, ...lockfiles);
  if (!lockfile) return { install: unlocked ? words(unlocked) : undefined };
  return { install: words(install), regenerate: { paths: [lockfile], command: words(relock) } };
}

/** `npm init` writes a test script that only fails, and one that watches never ends. */
function testScript(manifest?: Manifest): string | undefined {
  return ['test', 'test:ci'].find((name) => {
    const script = manifest?.scripts[name];
    return script && !/no test specified|--watch(All)?(\s|$)/.test(script);
  });
}

function nodeChecks({ manifests, packages }: Project, name: NodeManager): Check[] {
  // `bun test` is Bun's own runner, not the script.
  const run = (script: string): string => (script === 'test' && name !== 'bun' ? script : `run ${script}`);
  const own = testScript(manifests['.']);
  if (own) return tests(`${name} ${run(own)}`);
  const scripted = packages.filter((folder) => manifests[folder]?.scripts.test !== undefined);
  const allRun = scripted.length > 0 && scripted.every((folder) => testScript(manifests[folder]) === 'test');
  if (allRun && name === 'npm') return tests('npm test --workspaces --if-present');
  if (allRun && name === 'pnpm') return tests('pnpm --recursive test');
  const folderFlag = { npm: '--prefix', pnpm: '--dir', yarn: '--cwd', bun: '--cwd' }[name];
  return packages.flatMap((folder) => {
    const script = testScript(manifests[folder]);
    if (!script) return [];
    const where = [folderFlag, folder];
    const command = name === 'bun' ? [name, 'run', ...where, script] : [name, ...where, ...words(run(script))];
    return { name: `tests of ${folder}`, command };
  });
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
  const { install, regenerate } = managed(project, isBerry ? BERRY : NODE_MANAGERS[name]);
  const needsInstall = regenerate || project.packages.length > 0 || (root?.dependencies.length ?? 0) > 0;
  return [{ install: needsInstall ? install : undefined, regenerate, checks: nodeChecks(project, name) }];
}

function python(project: Project): Toolchain[] {
  const [name, manager] = Object.entries(PYTHON_MANAGERS).find(([, one]) => firstFile(project, ...one.lockfiles)) ?? [];
  const settings = project.files.filter((file) =>
    /^(pyproject\.toml|(setup\.cfg|tox\.ini)|requirements.*\.txt)$/.test(file),
  );
  const firstTest = project.files.find((file) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(file));
  const usesPytest =
    hasFile(project, /(^|\/)(conftest\.py|pytest\.ini)$/) ||
    settings.some((file) => project.text(file).includes('pytest')) ||
    !project.text(firstTest ?? '').includes('unittest');
  // unittest looks only into packages, and passes when it finds no test.
  const folder = firstTest?.split('/').slice(0, -1).join('/');
  const start = folder && !firstFile(project, `${folder}/__init__.py`) ? ['-s', folder] : [];
  const interpreter = name ? [name, 'run', 'python'] : [project.canRun('python3') ? 'python3' : 'python'];
  const command = [...interpreter, '-m', ...(usesPytest ? ['pytest'] : ['unittest', 'discover', ...start])];
  const checks =
    firstTest && (manager || settings.length > 0 || !project.manifests['.']) ? [{ name: 'tests', command }] : [];
  return [{ ...(manager && managed(project, manager)), checks }];
}

function builders(project: Project): Toolchain[] {
  return BUILDERS.filter(({ manifest }) => firstFile(project, manifest)).map(({ test, lockfile, relock }) => ({
    checks: tests(test),
    regenerate: firstFile(project, lockfile) ? { paths: [lockfile], command: words(relock) } : undefined,
  }));
}

export function proposeCommands(project: Project): {
  installs: string[][];
  checks: Check[];
  regenerate: Regeneration[];
} {
  const found = [...node(project), ...python(project), ...builders(project)];
  const checks = found.flatMap((one) => one.checks);
  const isShared = (name?: string): boolean => checks.filter((check) => check.name === name).length > 1;
  return {
    installs: found.flatMap(({ install }) => (install ? [install] : [])),
    checks:
      checks.length > 0
        ? checks.map(({ name, command }) => ({ name: isShared(name) ? `${command[0]} ${name}` : name, command }))
        : tests(/^test\s*:(?!=)/m.test(project.text('Makefile')) ? 'make test' : undefined),
    regenerate: found.flatMap(({ regenerate }) => regenerate ?? []),
  };
}
