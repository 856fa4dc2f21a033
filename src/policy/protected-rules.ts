// The paths that no agent may change, unless a person allows it.
import { isWithin, matcher, pathKey, STORE_LINK } from '../base/paths.js';
import { type Allowance, lasts } from '../records/claims.js';
import { type Client, launcherFile, oldLauncherFiles } from './clients/client.js';
import { CLIENTS } from './clients/index.js';
import type { Policy } from './policy-rules.js';

export const CONFIG_FILES = ['.comunicaterc', '.comunicaterc.json', '.comunicaterc.yaml', '.comunicaterc.yml'];
export const AGENT_DEFINITION_FOLDERS = ['.aiox-core/development/agents', '.aios-core/development/agents'];
const NOTE_IN_GIT = /^\.git\/(worktrees\/[^/]+\/)?(?!comunicate)[^/]*(msg|message|body|\.(txt|md|patch|diff|log))$/i;
const SUBMODULE_IN_GIT = /^\.git\/(worktrees\/[^/]+\/)?modules(\/(?!hooks|config|comunicate)[^/*]+)+$/i;

interface ProtectionFacts {
  policy: Policy;
  ignoreCase: boolean;
  now: number;
  allowances?: readonly Allowance[];
}

function withExtensions(names: string[], extensions: string[]): string[] {
  return names.flatMap((name) => extensions.map((extension) => `${name}.${extension}`));
}

/** `suffix` is `-local` for the untracked override file. */
export function lefthookConfigs(suffix = ''): string[] {
  const names = ['lefthook', '.lefthook', '.config/lefthook'].map((name) => name + suffix);
  return withExtensions(names, ['yml', 'yaml', 'json', 'jsonc', 'toml']);
}

/** The local config that stands in for our step, where a person has none of their own. */
export const LEFTHOOK_STAND_IN = '.lefthook-local.toml';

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

/** Returns a test for the paths that no agent may change or claim. */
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
  return [STORE_LINK, LEFTHOOK_STAND_IN, 'lefthook-local.yml'].includes(path) || path.startsWith('.husky/_/');
}

/** What everyday work changes in git's folder, with no bearing on the hooks. `removes`: the path is only removed. */
export function isOpenInGitFolder(path: string, removes: boolean): boolean {
  return path === '.git/info/exclude' || NOTE_IN_GIT.test(path) || (removes && SUBMODULE_IN_GIT.test(path));
}

export function clientFiles(client: Client): string[] {
  return [...new Set([client.hooks.file, launcherFile(client), client.server.file, client.instructions.file])];
}

/** The project files that `setup` writes, for every client and in every version. */
export const SETUP_FILES = [
  '.gitattributes',
  ...CONFIG_FILES,
  ...CLIENTS.flatMap((client) => [...clientFiles(client), ...oldLauncherFiles(client)]),
];

/** The files of `setup` that no agent may change. */
export const GUARDING_FILES = [...CONFIG_FILES, ...lefthookConfigs(), ...CLIENTS.map(({ hooks }) => hooks.file)];

/**
 * Returns a test for the paths that the guard depends on: the store, git's folders, the hooks and the clients'
 * settings. The config and agent definitions are not among them, since a change there counts only after a person's
 * `apply`.
 */
export function guardsOwnPaths(policy: Policy, ignoreCase: boolean): (path: string) => boolean {
  const isBuiltIn = protectedPaths({ ...policy, protected: [], agentDefinitions: undefined }, ignoreCase);
  const isPolicySource = matcher([...CONFIG_FILES, ...AGENT_DEFINITION_FOLDERS], ignoreCase);
  return (path) => isBuiltIn(path) && (!isPolicySource(path) || /(^|\/)\.git(\/|$)/i.test(path));
}

/** Returns a test for the protected paths that `allow` can open. */
export function allowablePaths(policy: Policy, ignoreCase: boolean): (path: string) => boolean {
  const [isProtected, isGuardsOwn] = [protectedPaths(policy, ignoreCase), guardsOwnPaths(policy, ignoreCase)];
  return (path) => isProtected(path) && !isGuardsOwn(path);
}

/** Returns a test for the protected paths that a person has allowed this agent. The guard's own never count. */
export function allowedPaths(id: string | undefined, facts: ProtectionFacts): (path: string) => boolean {
  const { policy, ignoreCase, now, allowances = [] } = facts;
  const own = allowances.filter((one) => one.agentId === id && lasts(one, now));
  if (own.length === 0) return () => false;
  const isGuardsOwn = guardsOwnPaths(policy, ignoreCase);
  return (path) =>
    own.some((one) => isWithin(pathKey(path, ignoreCase), pathKey(one.path, ignoreCase))) && !isGuardsOwn(path);
}
