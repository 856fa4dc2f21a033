// How a project installs its dependencies, runs its tests and rewrites its lockfile.
import { posix } from 'node:path';
import { selfAndFolders } from '../base/paths.js';
import { shellWord } from '../base/refusal.js';
import type { Check, Regeneration } from '../policy/land-settings.js';
import type { Manifest } from '../toolchain/manifests.js';
import { firstFile, hasFile, type Project, projectIn } from './project-rules.js';

interface Toolchain {
  installs: string[][];
  checks: Check[];
  regenerate: Regeneration[];
}

interface Manager {
  lockfiles: string[];
  /** Installs exactly what is locked, and fails if the lockfile is out of date. Several commands are joined by ` && `. */
  install: string;
  /** For a project that commits no lockfile. The command must leave none behind. */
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
  unlocked: 'yarn install --no-immutable',
  relock: 'yarn install --mode update-lockfile',
};

/** In a workspace, `--frozen-lockfile` lets a lockfile through that is out of date. */
const YARN_1_WORKSPACES: Manager = { ...NODE_MANAGERS.yarn, install: 'yarn install && git diff --exit-code yarn.lock' };

/** Manifests in these folders are the data of tests, or other people's code. */
const NOT_OURS = /(^|\/)(_[^/]*|\.[^/]*|testdata|(test[_-]?)?fixtures?|vendor|third_party|fuzz)\//;
const PYTHON_TEST = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;

const words = (line: string): string[] => line.split(' ');
const tests = (line?: string): Check[] => (line ? [{ name: 'tests', command: words(line) }] : []);

function managed(project: Project, { lockfiles, install, unlocked, relock }: Manager): Omit<Toolchain, 'checks'> {
  const lockfile = firstFile(project, ...lockfiles);
  if (!lockfile) return { installs: unlocked ? [words(unlocked)] : [], regenerate: [] };
  return { installs: install.split(' && ').map(words), regenerate: [{ paths: [lockfile], command: words(relock) }] };
}

/** The folders that hold a file of this name. The root's is `.`. */
function foldersWith({ files }: Project, name: string): string[] {
  return files.filter((file) => posix.basename(file) === name && !NOT_OURS.test(file)).map(posix.dirname);
}

/** The deepest of the folders that holds this path. */
function homeOf(path: string, folders: string[]): string | undefined {
  return [...selfAndFolders(path).slice(1), '.'].find((folder) => folders.includes(folder));
}

const testsIn = (folder: string, command: string[]): Check => ({
  name: folder === '.' ? 'tests' : `tests of ${folder}`,
  command,
});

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
  const classic = name === 'yarn' && project.packages.length > 0 ? YARN_1_WORKSPACES : NODE_MANAGERS[name];
  const { installs, regenerate } = managed(project, isBerry ? BERRY : classic);
  const needsInstall = regenerate.length + project.packages.length + (root?.dependencies.length ?? 0) > 0;
  return [{ installs: needsInstall ? installs : [], regenerate, checks: nodeChecks(project, name) }];
}

/** `run` starts Python in what `install` made. */
function pythonManager(project: Project): (Manager & { run: string }) | undefined {
  if (firstFile(project, 'uv.lock')) {
    // Extras and groups that exclude each other cannot all be installed.
    const all = /^conflicts *=/m.test(project.text('pyproject.toml')) ? '' : ' --all-extras --all-groups';
    const flags = `--locked --all-packages${all}`;
    return { lockfiles: ['uv.lock'], install: `uv sync ${flags}`, relock: 'uv lock', run: `uv run ${flags} python` };
  }
  if (!firstFile(project, 'poetry.lock')) return undefined;
  const isVersion1 = /generated by Poetry 1\./.test(project.text('poetry.lock'));
  return {
    lockfiles: ['poetry.lock'],
    install: isVersion1 ? 'poetry install --sync --all-extras' : 'poetry sync --all-extras --all-groups',
    relock: isVersion1 ? 'poetry lock --no-update' : 'poetry lock',
    run: 'poetry run python',
  };
}

/** With no package manager, each checkout gets a `.venv` of its own, which is first on the PATH of the commands that follow. */
function pipInstalls(project: Project, interpreter: string, usesPytest: boolean): string[][] {
  const manifest = ['pyproject.toml', 'setup.cfg', 'setup.py'].map((file) => project.text(file)).join('\n');
  const isPackage = /^\[(project|build-system|metadata)\]/m.test(manifest) || firstFile(project, 'setup.py');
  const namesUnder = (table: string): string[] => {
    const rows = manifest.split(/^(?=\[[a-z])/m).find((part) => part.startsWith(`[${table}]`)) ?? '';
    return rows.match(/^(tests?|testing|dev)(?= *=)/gm) ?? [];
  };
  const extras = [
    ...namesUnder('project.optional-dependencies'),
    ...namesUnder('options.extras_require'),
    ...(project
      .text('setup.py')
      .split('extras_require')[1]
      ?.match(/(?<=["'])(tests?|testing|dev)(?=["'] *:)/g) ?? []),
  ];
  const lists = project.files.filter((file) =>
    /^(requirements([-_/](base|dev|tests?|testing))?|(dev|tests?)[-_/]requirements)\.txt$/.test(file),
  );
  const groups = namesUnder('dependency-groups');
  const wanted = [
    ...lists.flatMap((file) => ['-r', file]),
    ...(isPackage ? ['-e', extras.length > 0 ? `.[${extras.join(',')}]` : '.'] : []),
    ...groups.flatMap((group) => ['--group', group]),
  ];
  const isListed = lists.some((file) => /^pytest\b(?!-)/m.test(project.text(file)));
  if (usesPytest && !isListed) wanted.push('pytest');
  const pip = [interpreter, '-m', 'pip', 'install', '--require-virtualenv'];
  const newerPip = groups.length > 0 ? [[...pip, 'pip>=25.1']] : [];
  return wanted.length > 0 ? [[interpreter, '-m', 'venv', '.venv'], ...newerPip, [...pip, ...wanted]] : [];
}

/** unittest looks only into packages and at one pattern of names, and passes when it finds no test. */
function unittestChecks(project: Project, run: string[]): Check[] {
  const checks = project.files
    .filter((file) => PYTHON_TEST.test(file) && !NOT_OURS.test(file))
    .map((file) => {
      const start =
        selfAndFolders(file)
          .slice(1)
          .find((folder) => !firstFile(project, `${folder}/__init__.py`)) ?? '.';
      const pattern = posix.basename(file).startsWith('test') ? [] : ['-p', '*_test.py'];
      return testsIn(start, [...run, 'unittest', 'discover', ...(start === '.' ? [] : ['-s', start]), ...pattern]);
    });
  const distinct = [...new Map(checks.map((check) => [check.command.join(' '), check])).values()];
  return distinct.length === 1 ? distinct.map(({ command }) => testsIn('.', command)) : distinct;
}

/** `apart` are the folders of projects that are tested by themselves. */
function python(project: Project, apart: string[] = []): Toolchain[] {
  const manager = pythonManager(project);
  const settings = project.files.filter((file) =>
    /^(pyproject\.toml|setup\.(cfg|py)|tox\.ini|requirements.*\.txt)$/.test(file),
  );
  const firstTest = project.files.find((file) => PYTHON_TEST.test(file));
  const usesPytest =
    hasFile(project, /(^|\/)(conftest\.py|pytest\.ini)$/) ||
    settings.some((file) => project.text(file).includes('pytest')) ||
    !project.text(firstTest ?? '').includes('unittest');
  const plain = project.canRun('python3') ? 'python3' : 'python';
  const run = [...words(manager?.run ?? plain), '-m'];
  const isWanted = firstTest && (manager || settings.length > 0 || !project.manifests['.']);
  const all = usesPytest
    ? [testsIn('.', [...run, 'pytest', ...apart.map((folder) => `--ignore=${folder}`)])]
    : unittestChecks(project, run);
  const checks = isWanted ? all : [];
  if (manager) return [{ ...managed(project, manager), checks }];
  return [{ installs: checks.length > 0 ? pipInstalls(project, plain, usesPytest) : [], regenerate: [], checks }];
}

/** Cargo fetches as it builds. A workspace tests its members, and each crate outside one is tested by itself. */
function cargo(project: Project): Toolchain[] {
  const crates = foldersWith(project, 'Cargo.toml');
  const manifestOf = (folder: string): string => posix.join(folder, 'Cargo.toml');
  const workspaces = crates.filter((folder) => /^\[workspace[\].]/m.test(project.text(manifestOf(folder))));
  const roots = crates.filter((folder) => workspaces.includes(folder) || !homeOf(manifestOf(folder), workspaces));
  return roots.map((folder) => {
    const lockfile = firstFile(project, posix.join(folder, 'Cargo.lock'));
    const where = folder === '.' ? [] : ['--manifest-path', manifestOf(folder)];
    return {
      installs: [],
      checks: [testsIn(folder, ['cargo', 'test', '--workspace', ...(lockfile ? ['--locked'] : []), ...where])],
      regenerate: lockfile ? [{ paths: [lockfile], command: ['cargo', 'update', '--workspace', ...where] }] : [],
    };
  });
}

/** `./...` ends at the next module, and fails in one that has no code. Go refuses a module that `go.work` leaves out. */
function go(project: Project): Toolchain[] {
  const modules = foldersWith(project, 'go.mod');
  const withCode = new Set(project.files.filter((file) => file.endsWith('.go')).map((file) => homeOf(file, modules)));
  const used = project
    .text('go.work')
    .replace(/\/\/.*/g, '')
    .split(/[\s()"]+/)
    .map((word) => posix.join(word || '/', '.'));
  return modules
    .filter((folder) => modules.length === 1 || withCode.has(folder))
    .map((folder) => {
      const lockfile = firstFile(project, posix.join(folder, 'go.sum'));
      const alone = firstFile(project, 'go.work') && !used.includes(folder) ? ['env', 'GOWORK=off'] : [];
      const program = [...alone, 'go', ...(folder === '.' ? [] : ['-C', folder])];
      return {
        installs: [],
        checks: [testsIn(folder, [...program, 'test', './...'])],
        regenerate: lockfile ? [{ paths: [lockfile], command: [...program, 'mod', 'tidy'] }] : [],
      };
    });
}

/** What is proposed for a project in a folder of its own, such as `backend`, if it has tests. */
function inFolder(project: Project, folder: string, toolchain: (project: Project) => Toolchain[]): Toolchain[] {
  // The `.venv` that is first on PATH is the root's.
  const there = (command: string[]): string[] =>
    command[2] === 'venv' ? command : ['sh', '-c', `cd ${shellWord(folder)} && ${command.map(shellWord).join(' ')}`];
  return toolchain(projectIn(project, folder))
    .filter(({ checks }) => checks.length > 0)
    .map(({ installs, checks, regenerate }) => ({
      installs: installs.map(there),
      checks: checks.map(({ name = '', command }) => ({ name: `${name} in ${folder}`, command: there(command) })),
      regenerate: regenerate.map(({ paths, command }) => ({
        paths: paths.map((path) => `${folder}/${path}`),
        command: there(command),
      })),
    }));
}

/** The outermost folders below the root that hold one of these files, but for samples and documentation. */
function projectFolders(project: Project, names: string[]): string[] {
  const folders = [...new Set(names.flatMap((name) => foldersWith(project, name)))].filter(
    (folder) =>
      folder !== '.' && !/(^|\/)(examples?|samples?|demos?|templates?|docs?|tests?|bench(marks?)?)(\/|$)/.test(folder),
  );
  return folders.filter((folder) => !homeOf(folder, folders));
}

function everyNode(project: Project): Toolchain[] {
  const apart = projectFolders(project, ['package.json']).filter((folder) => !project.packages.includes(folder));
  return [...node(project), ...apart.flatMap((folder) => inFolder(project, folder, node))];
}

/** A manifest at the root answers for all the Python below it. */
function everyPython(project: Project): Toolchain[] {
  const manifests = ['pyproject.toml', 'setup.py', 'requirements.txt'];
  const apart = firstFile(project, ...manifests) ? [] : projectFolders(project, manifests);
  const rest = { ...project, files: project.files.filter((file) => !homeOf(file, apart)) };
  return [...python(rest, apart), ...apart.flatMap((folder) => inFolder(project, folder, python))];
}

export function proposeCommands(project: Project): Toolchain {
  const found = [everyNode, everyPython, cargo, go].flatMap((toolchain) => toolchain(project));
  const installs = new Map(found.flatMap((one) => one.installs).map((command) => [command.join(' '), command]));
  const checks = found.flatMap((one) => one.checks);
  const isShared = (name?: string): boolean => checks.filter((check) => check.name === name).length > 1;
  return {
    installs: [...installs.values()],
    checks:
      checks.length > 0
        ? checks.map(({ name, command }) => ({ name: isShared(name) ? `${command[0]} ${name}` : name, command }))
        : tests(/^test\s*:(?!=)/m.test(project.text('Makefile')) ? 'make test' : undefined),
    regenerate: found.flatMap(({ regenerate }) => regenerate),
  };
}
