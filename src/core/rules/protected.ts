import { CLIENTS } from '../clients/index.js';
import { pathKey } from '../paths/paths.js';
import { matcher } from '../paths/patterns.js';
import type { Policy } from '../policy/policy.js';

export const CONFIG_FILES = ['.comunicaterc', '.comunicaterc.json', '.comunicaterc.yaml', '.comunicaterc.yml'];
export const AGENT_DEFINITION_FOLDERS = ['.aiox-core/development/agents', '.aios-core/development/agents'];
export const STORE_LINK = '.comunicate';

function withExtensions(names: string[], extensions: string[]): string[] {
  return names.flatMap((name) => extensions.map((extension) => `${name}.${extension}`));
}

/** `suffix` is `-local` for the untracked override file. */
export function lefthookConfigs(suffix = ''): string[] {
  const names = ['lefthook', '.lefthook', '.config/lefthook'].map((name) => name + suffix);
  return withExtensions(names, ['yml', 'yaml', 'json', 'jsonc', 'toml']);
}

export const SIMPLE_GIT_HOOKS_CONFIGS = withExtensions(
  ['.simple-git-hooks', 'simple-git-hooks'],
  ['js', 'cjs', 'mjs', 'json'],
);

// No globs here: compiling one would slow every commit.
const ALWAYS = [
  ...CONFIG_FILES,
  STORE_LINK,
  '.husky',
  '.githooks',
  '.lefthook',
  '.lefthook-local',
  ...lefthookConfigs(),
  ...lefthookConfigs('-local'),
  ...withExtensions(['.pre-commit-config'], ['yaml', 'yml']),
  ...SIMPLE_GIT_HOOKS_CONFIGS,
  ...CLIENTS.flatMap(({ hooks, protects = [] }) => [hooks.folder, hooks.file, ...protects]),
];

/** Tells the paths that no agent may change or claim. */
export function protectedPaths(policy: Policy, ignoreCase: boolean): (path: string) => boolean {
  const { store, agentDefinitions } = policy;
  const listed = matcher([...ALWAYS, ...policy.protected, ...(store.dir ? [store.dir] : [])], ignoreCase);
  const definitionFolders = new Set(
    [...AGENT_DEFINITION_FOLDERS, ...(agentDefinitions ? [agentDefinitions] : [])].map((f) => pathKey(f, ignoreCase)),
  );
  // Subfolders hold the notes that agents keep, such as `dev/MEMORY.md`, and are no definitions.
  const isDefinition = (key: string): boolean =>
    definitionFolders.has(key) || (key.endsWith('.md') && definitionFolders.has(key.slice(0, key.lastIndexOf('/'))));
  return (path) => /(^|\/)\.git(\/|$)/i.test(path) || listed(path) || isDefinition(pathKey(path, ignoreCase));
}

/** Ignored files that the hooks do without, or that their installer writes again. `git clean -x` may take them. */
export function isMadeAgain(path: string): boolean {
  return path === STORE_LINK || path === 'lefthook-local.yml' || path.startsWith('.husky/_/');
}

const NOTE_IN_GIT = /^\.git\/(worktrees\/[^/]+\/)?(?!comunicate)[^/]*(msg|message|body|\.(txt|md|patch|diff|log))$/i;
const SUBMODULE_IN_GIT = /^\.git\/(worktrees\/[^/]+\/)?modules(\/(?!hooks|config|comunicate)[^/*]+)+$/i;

/** What everyday work changes in git's folder, with no bearing on the hooks. `removes`: the path is only removed. */
export function isOpenInGitFolder(path: string, removes: boolean): boolean {
  return path === '.git/info/exclude' || NOTE_IN_GIT.test(path) || (removes && SUBMODULE_IN_GIT.test(path));
}
