// What a `git` command line does.
import { join, sep } from 'node:path';
import { isKnown, UNKNOWN } from '../effects.js';
import { readGitFiles } from './git-files.js';
import {
  GIT_COMMANDS,
  GLOBAL_OPTIONS,
  gitOptions,
  HOOKED,
  type ParsedOptions,
  pushWords,
  readOptions,
  splitSetting,
} from './options.js';
import { type Command, deeper, locate, noteEnvironment, report, type Scope, subshell } from './scope.js';
import { quoted } from './wrappers.js';

const HOOK_SETTING = /^(core\.hookspath$|hook\.|include\.|includeif\.)/i;
/** With a wrong value git finds no repository, or another folder, and so cannot start a client's hook. */
const LAYOUT_SETTING = /^(core\.(bare|worktree|repositoryformatversion)$|extensions\.)/i;
const UNHOOKED = new Set(['send-pack', 'http-push', 'commit-tree', 'fast-import']);

function reportBypass(how: string, scope: Scope): void {
  if (!isInNewRepository(scope)) report(scope, { kind: 'bypass', how, folder: scope.folder });
}

/** A repository that the same call creates cannot be ours. */
function isInNewRepository({ folder, reading }: Scope): boolean {
  const isNewIn = (root: string): boolean =>
    folder?.startsWith(root + sep) === true && !reading.surroundings.exists(folder);
  return reading.created.some((root) => folder === root || isNewIn(root));
}

function noteNewRepository(subcommand: string, given: ParsedOptions, { folder, reading }: Scope): void {
  const typed = subcommand === 'init' ? (given.operands[0] ?? '.') : given.operands[1];
  const root = given.has('--separate-git-dir') ? undefined : locate(folder, typed);
  if (root && !reading.surroundings.exists(join(root, '.git'))) reading.created.push(root);
}

function readConfig(given: ParsedOptions, scope: Scope): void {
  const verb = /^(get|list|set|unset|edit|rename-section|remove-section)$/.exec(given.operands[0] ?? '')?.[0];
  const [key = '', value] = given.operands.slice(verb ? 1 : 0);
  const asks = (action: string): boolean =>
    verb === action || given.options.some(({ name }) => name.startsWith(`--${action}`));
  if (asks('get') || asks('list')) return;
  const section = asks('remove-section') || asks('rename-section');
  if (value === undefined && !asks('unset') && !section) return;
  if (HOOK_SETTING.test(section ? `${key}.hooksPath` : key) || LAYOUT_SETTING.test(key)) {
    const isLocal = !given.options.some(({ name }) => /^(-f$|--(gl|sy|fil))/.test(name)) && !scope.hookSwitch;
    reportBypass(`changing git's \`${key}\` setting`, isLocal ? scope : { ...scope, folder: undefined });
  }
  if (/^alias\./i.test(key) && value) scope.reading.aliases.set(`git ${key.slice(6).toLowerCase()}`, value);
}

/** Commands that git runs for its caller, its settings, and the repositories that it creates. */
function readSideEffects(subcommand: string, args: string[], given: ParsedOptions, scope: Scope): void {
  const scripts = subcommand === 'rebase' ? given.values('--exec') : [];
  const runs = `${subcommand} ${given.operands[0]}`;
  if (runs === 'submodule foreach' || runs === 'bisect run') {
    const rest = readOptions(args.slice(args.indexOf(given.operands[0] as string) + 1), { leading: true }).operands;
    scripts.push(rest.length === 1 ? (rest[0] as string) : quoted(rest));
  }
  // `submodule foreach` runs in each submodule, so it leaves this checkout's files alone.
  const folder = subcommand === 'submodule' ? locate(scope.folder, '<submodule>') : scope.folder;
  for (const text of scripts) scope.reading.script(text, 'bash', subshell(scope, { folder }));
  if (subcommand === 'config') readConfig(given, scope);
  if (subcommand === 'init' || subcommand === 'clone') noteNewRepository(subcommand, given, scope);
}

function settingsOf(global: ParsedOptions, scope: Scope): Map<string, string> {
  const fromVariables = global.values('--config-env').map((word) => {
    const [key, name = ''] = splitSetting(word);
    return `${key}=${scope.variables.get(name) ?? UNKNOWN}`;
  });
  const pairs = [...global.values('-c'), ...fromVariables].map(splitSetting);
  return new Map(pairs.map(([key, value]) => [key.toLowerCase(), value ?? '']));
}

function expandAlias(alias: string, command: Command, rest: string[], scope: Scope): void {
  const { reading } = scope;
  if (alias.startsWith('!')) {
    reading.script(`${alias.slice(1)} "$@"`, 'bash', subshell(scope, { parameters: rest }));
    return;
  }
  const meaning = (alias.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$/s, '$2'));
  const before = command.words.slice(0, -rest.length - 1);
  reading.run({ words: [...before, ...meaning, ...rest], ends: command.ends?.slice(0, 1) }, deeper(scope));
}

/** Where git looks for its repository. That is not known when the command names a git dir. */
export function gitFolder(
  global: ParsedOptions,
  { folder, variables }: Pick<Scope, 'folder' | 'variables'>,
): string | undefined {
  return global.has('--git-dir') || variables.get('GIT_DIR') || variables.get('GIT_COMMON_DIR')
    ? undefined
    : global.values('-C').reduce(locate, folder);
}

export function readGit(command: Command, outer: Scope): void {
  const typed = command.words.slice(1);
  const global = readOptions(typed, GLOBAL_OPTIONS);
  const [subcommand, ...args] = global.operands;
  const folder = gitFolder(global, outer);
  const scope = { ...outer, folder };
  const { aliases, surroundings } = scope.reading;
  if (!subcommand || global.has('--help', '-h', '--version') || args[0] === '--help' || args[0] === '-h') {
    report(scope, { kind: 'run', words: ['git'] });
    return;
  }
  if (!isKnown(subcommand)) {
    report(scope, { kind: 'unreadable', why: "git's subcommand is known only when it runs" });
    return;
  }

  const settings = settingsOf(global, scope);
  if (!GIT_COMMANDS.has(subcommand)) {
    const name = subcommand.toLowerCase();
    const alias = settings.get(`alias.${name}`) ?? aliases.get(`git ${name}`) ?? surroundings.gitAlias(name, folder);
    if (alias?.startsWith('!')) readOverrides(settings, scope, true);
    if (alias) {
      expandAlias(alias, command, args, alias.startsWith('!') ? scope : outer);
      return;
    }
  }

  const given = gitOptions(subcommand, args);
  const pushes =
    /^(push|send-pack|http-push)$/.test(subcommand) || (subcommand === 'subtree' && given.operands[0] === 'push');
  const rest = [...given.operands, ...given.options.map(({ name }) => name)];
  report(scope, {
    kind: 'run',
    words: pushes ? ['git', 'push', ...rest, ...pushWords(given)] : ['git', subcommand, ...rest],
    ...(subcommand === 'push' &&
      given.operands.slice(1).every((ref) => ref === 'HEAD') && { implied: { remote: given.operands[0] } }),
  });
  readSideEffects(subcommand, args, given, scope);
  if (isInNewRepository(scope)) return;
  const workTree = global.values('--work-tree')[0] ?? scope.variables.get('GIT_WORK_TREE');
  const files = workTree
    ? { ...scope, folder: locate(global.values('-C').reduce(locate, outer.folder), workTree) }
    : scope;
  readGitFiles({ subcommand, args, given, command, scope: files, shell: outer });

  if (UNHOOKED.has(subcommand)) reportBypass(`\`git ${subcommand}\``, scope);
  if (!HOOKED.has(subcommand) || given.has('--abort', '--quit', '--ff-only', '--show-current-patch')) return;
  noteEnvironment(scope, folder);
  if (given.has('--no-verify')) reportBypass(`\`git ${subcommand} --no-verify\``, scope);
  readOverrides(settings, scope, false);
  const hooksPath = settings.get('core.hookspath');
  report(scope, { kind: 'hooked', subcommand, folder, hooksPath, programEnd: command.ends?.[0], typed });
}

/** `core.hooksPath` may name the real hooks, which only the repository can tell, unless a script inherits it. */
function readOverrides(settings: Map<string, string>, scope: Scope, inherited: boolean): void {
  for (const key of settings.keys()) {
    if (HOOK_SETTING.test(key) && (inherited || key !== 'core.hookspath')) {
      reportBypass(`overriding git's \`${key}\` setting`, inherited ? { ...scope, folder: undefined } : scope);
    }
  }
}
