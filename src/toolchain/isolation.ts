// An environment in which a command sees only its own checkout of the project. With the person's virtual environment
// active, a check would import the person's files, and an install would change what the person has installed.

import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, join, sep } from 'node:path';
import { isFile, isFolder } from '../base/disk.js';
import type { Repository } from '../git/repository.js';
import { linkedWorktrees } from '../git/worktrees.js';
import { findProgram } from '../process/find-program.js';
import { spawnSync } from '../process/spawn.js';

/** These variables name the machine's own places, even where the project is the home folder. */
const ALWAYS_KEPT = /^(HOME|USERPROFILE|TMPDIR|TE?MP|XDG_\w+)$/;
/** These variables make a package manager use an environment that is not the checkout's own. */
const OTHER_ENVIRONMENTS = [
  'VIRTUAL_ENV',
  'VIRTUAL_ENV_PROMPT',
  'UV_PROJECT_ENVIRONMENT',
  'POETRY_ACTIVE',
  'PIPENV_ACTIVE',
];
/** What an earlier candidate installed then goes with the checkout's `.venv`. */
const OWN_ENVIRONMENT = { POETRY_VIRTUALENVS_CREATE: 'true', POETRY_VIRTUALENVS_IN_PROJECT: 'true' };

const PYTHON_PROJECT = ['pyproject.toml', 'setup.py', 'setup.cfg'];

const namesIn = (folder: string): string[] => (isFolder(folder) ? readdirSync(folder) : []);

function packageFolders(prefix: string): string[] {
  const versions = namesIn(join(prefix, 'lib')).filter((name) => name.startsWith('python'));
  return [join(prefix, 'Lib'), ...versions.map((name) => join(prefix, 'lib', name))].map((folder) =>
    join(folder, 'site-packages'),
  );
}

/** The lines by which a Python with these folders of packages finds projects that were installed as editable. */
function editableLinks(folders: string[]): string[] {
  return folders
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .filter((file) => /(\.pth|\.egg-link|__editable__.*\.py)$/.test(file) && isFile(file))
    .flatMap((file) => readFileSync(file, 'utf8').split('\n'));
}

/** Returns a test of whether a text names a checkout of the project other than `root`. */
function outsideOf(project: Repository, root: string): (text: string) => boolean {
  const others = [project.mainRoot, ...linkedWorktrees(project).map((one) => one.root)].filter((one) => one !== root);
  // `/project` is not in `/project.land` or in `/old/project`, but it is in `-I/project/include`.
  const mentions = (text: string, folder: string): boolean =>
    text
      .split(folder)
      .some(
        (before, at, parts) => /(^|[^\w./-]|-\w|:\/\/)$/.test(before) && /^($|[\\/\s"':;,])/.test(parts[at + 1] ?? '.'),
      );
  return (text) => {
    const real = isAbsolute(text) && existsSync(text) ? realpathSync.native(text) : text;
    return [text, real].some((one) => !mentions(one, root) && others.some((other) => mentions(one, other)));
  };
}

/** The machine's own Python cannot be left out of PATH, so it is asked whether it would import another checkout. */
export function pythonLeadingOut(project: Repository, root: string, env: NodeJS.ProcessEnv): string | undefined {
  if (!PYTHON_PROJECT.some((name) => isFile(join(root, name)))) return undefined;
  const python = findProgram('python3', root, env) ?? findProgram('python', root, env);
  if (!python) return undefined;
  const ask = ['-c', 'import sys; print("\\n".join(sys.path))'];
  const { stdout } = spawnSync(python, ask, { cwd: root, env, encoding: 'utf8', timeout: 60_000, windowsHide: true });
  const folders = (stdout ?? '').split(/\r?\n/).filter(Boolean);
  return [...folders, ...editableLinks(folders)].some(outsideOf(project, root)) ? python : undefined;
}

export function isolatedFrom(project: Repository, root: string, given: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const leadsOut = outsideOf(project, root);
  const hasLinkOut = (prefix: string): boolean => editableLinks(packageFolders(prefix)).some(leadsOut);
  const linked = [given.VIRTUAL_ENV, given.CONDA_PREFIX].filter((prefix) => prefix && hasLinkOut(prefix));
  const isDropped = (entry: string): boolean =>
    leadsOut(entry) || linked.some((prefix) => `${entry}${sep}`.startsWith(`${prefix}${sep}`));

  const env: NodeJS.ProcessEnv = { ...OWN_ENVIRONMENT };
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined || name in OWN_ENVIRONMENT || OTHER_ENVIRONMENTS.includes(name)) continue;
    const entries = /PATH$/.test(name) ? value.split(delimiter) : [value];
    const left = ALWAYS_KEPT.test(name) ? entries : entries.filter((entry) => !isDropped(entry));
    if (left.length > 0) env[name] = left.join(delimiter);
  }
  // Poetry takes an active conda environment for the project's.
  if (isFile(join(root, 'poetry.lock'))) env.CONDA_PREFIX = undefined;
  if (given.HOME && hasLinkOut(join(given.HOME, '.local'))) env.PYTHONNOUSERSITE = '1';
  return env;
}
