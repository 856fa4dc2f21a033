// Reads a program's options as getopt does, and knows those of git's subcommands.

export interface OptionSyntax {
  /** The options that take a value, separated by spaces. */
  valued?: string;
  /** Short options whose optional value is the rest of their word, as in `-uno`. */
  attached?: string;
  /** The first operand ends the options, as for a program that runs another. */
  leading?: boolean;
}

export interface ParsedOptions {
  options: { name: string; value?: string }[];
  operands: string[];
  has(...names: string[]): boolean;
  values(...names: string[]): string[];
}

interface Subcommand extends OptionSyntax {
  /** Short options and their long names. Git also takes any unambiguous start of a long name. */
  names?: Record<string, string>;
  long?: string[];
}

/** Git ignores an alias that has the name of a command, so these need no look-up. */
export const GIT_COMMANDS = new Set(
  `add am apply archive bisect blame branch bundle cat-file check-ignore checkout cherry cherry-pick clean clone commit
  commit-tree config describe diff diff-files diff-index diff-tree fast-import fetch for-each-ref format-patch fsck gc
  grep hash-object help http-push init log ls-files ls-remote ls-tree merge merge-base mv notes pull push range-diff
  rebase reflog remote reset restore rev-list rev-parse revert rm send-pack shortlog show show-ref stash status
  submodule subtree switch symbolic-ref tag update-index update-ref version worktree write-tree`.split(/\s+/),
);

/** The subcommands that make commits or push, and so call our hooks. */
export const HOOKED = new Set(['commit', 'merge', 'rebase', 'cherry-pick', 'revert', 'am', 'pull', 'push', 'subtree']);

export const GLOBAL_OPTIONS: OptionSyntax = {
  valued: '-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source',
  leading: true,
};

const MESSAGE = '-m --message -F --file';
const STRATEGY = '-s --strategy -X --strategy-option';

const SUBCOMMANDS: Record<string, Subcommand> = {
  commit: {
    valued: `${MESSAGE} -C -c -t --author --date --reuse-message --reedit-message --fixup --squash --template --cleanup --trailer`,
    attached: '-S -u',
    names: { '-n': '--no-verify', '-a': '--all' },
    long: ['--amend'],
  },
  push: {
    valued: '-o --push-option --repo --receive-pack --exec',
    names: { '-f': '--force', '-d': '--delete', '-n': '--dry-run', '-u': '--set-upstream' },
    long: ['--force-with-lease', '--mirror', '--tags'],
  },
  am: { attached: '-S -C -p', names: { '-n': '--no-verify' } },
  merge: { valued: `${MESSAGE} ${STRATEGY}`, attached: '-S' },
  rebase: { valued: `${STRATEGY} --onto -x --exec`, attached: '-S', names: { '-i': '--interactive', '-x': '--exec' } },
  reset: { long: ['--hard', '--soft', '--keep', '--merge'] },
  clean: { valued: '-e --exclude', names: { '-f': '--force', '-n': '--dry-run', '-e': '--exclude' } },
  branch: { names: { '-d': '--delete', '-f': '--force', '-a': '--all' } },
  checkout: { valued: '-b -B --orphan', names: { '-f': '--force', '-m': '--merge', '-p': '--patch' } },
  'checkout-index': { names: { '-f': '--force', '-a': '--all' } },
  switch: {
    valued: '-c -C --create --force-create --orphan',
    names: { '-f': '--force', '-m': '--merge' },
    long: ['--discard-changes'],
  },
  restore: { valued: '-s --source', names: { '-s': '--source', '-S': '--staged', '-W': '--worktree' } },
  worktree: { names: { '-f': '--force' } },
  init: { valued: '-b --initial-branch --template' },
  clone: { valued: '-b --branch -o --origin --depth -c --config --reference --template' },
  tag: { valued: `${MESSAGE} -u`, names: { '-d': '--delete', '-f': '--force' } },
  stash: { valued: '-m --message', names: { '-u': '--include-untracked', '-a': '--all', '-S': '--staged' } },
  subtree: { valued: '-P --prefix -m --message -b --branch --onto --annotate' },
  config: { valued: '-f --file --blob -t --type --default --comment --value' },
};

/** Reads arguments as getopt does. Options that the spec does not name are flags. */
export function readOptions(args: readonly string[], spec: OptionSyntax = {}): ParsedOptions {
  const valued = new Set(spec.valued?.split(' '));
  const attached = new Set(spec.attached?.split(' '));
  const options: ParsedOptions['options'] = [];
  const operands: string[] = [];
  let at = 0;
  while (at < args.length) {
    const word = args[at] as string;
    const isOption = word.length > 1 && word.startsWith('-');
    if (!isOption && spec.leading) break;
    at++;
    if (word === '--') break;
    if (!isOption) operands.push(word);
    else if (word.startsWith('--')) {
      const equals = word.indexOf('=');
      if (equals > 0) options.push({ name: word.slice(0, equals), value: word.slice(equals + 1) });
      else options.push({ name: word, value: valued.has(word) ? args[at++] : undefined });
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word[letter]}`;
        if (valued.has(name) || attached.has(name)) {
          const rest = word.slice(letter + 1);
          options.push({ name, value: rest || (valued.has(name) ? args[at++] : undefined) });
          break;
        }
        options.push({ name });
      }
    }
  }
  return {
    options,
    operands: operands.concat(args.slice(at)),
    has: (...names) => options.some(({ name }) => names.includes(name)),
    values: (...names) => options.flatMap(({ name, value }) => (names.includes(name) ? (value ?? []) : [])),
  };
}

/** `NAME=value` as its two halves. */
export function splitSetting(word: string): [string, string | undefined] {
  const equals = word.indexOf('=');
  return equals < 0 ? [word, undefined] : [word.slice(0, equals), word.slice(equals + 1)];
}

/** A subcommand's arguments, with each option under all of its names. */
export function gitOptions(subcommand: string, args: string[]): ParsedOptions {
  const spec = Object.hasOwn(SUBCOMMANDS, subcommand) ? SUBCOMMANDS[subcommand] : undefined;
  const given = readOptions(args, spec);
  const pairs = Object.entries(spec?.names ?? {});
  const long = [...pairs.map(([, name]) => name), ...(spec?.long ?? []), '--no-verify'];
  for (const option of [...given.options]) {
    if (option.name.length > 3) option.name = long.find((name) => name.startsWith(option.name)) ?? option.name;
    const other = pairs.find((pair) => pair.includes(option.name))?.find((name) => name !== option.name);
    if (other) given.options.push({ name: other, value: option.value });
  }
  return given;
}

/** What a push does that its options need not say: `+main` forces, and `:main` deletes. */
export function pushWords(given: ParsedOptions): string[] {
  const forces = given.has('--force-with-lease', '--mirror') || given.operands.some((word) => word.startsWith('+'));
  const deletes = given.has('--prune', '--mirror') || given.operands.some((word) => /^\+?:./.test(word));
  const targets = given.operands.slice(1).map((word) => word.replace(/^\+?([^:]*:)?(refs\/(heads|tags)\/)?/, ''));
  return [...targets, ...(forces ? ['--force', '-f'] : []), ...(deletes ? ['--delete', '-d'] : [])];
}
