// What git's subcommands do to the files of a checkout, and to the stash.
import { type DiscardEffect, isKnown, type UnsavedState } from '../effects.js';
import { patchedBy, reportWrite } from './files.js';
import { type ParsedOptions, readOptions } from './options.js';
import { argumentsOf, exists, listIn, listOf } from './paths.js';
import { type Command, locate, report, type Scope } from './scope.js';

interface GitCall {
  subcommand: string;
  args: string[];
  given: ParsedOptions;
  command: Command;
  /** In the folder where git works. */
  scope: Scope;
  /** In the shell's folder, where patterns are expanded. */
  shell: Scope;
}

type Discard = Omit<DiscardEffect, 'kind' | 'how' | 'folder'>;

const TRACKED: UnsavedState[] = ['staged', 'edited'];
const CHANGES_CHECKOUT = /^(checkout|switch|restore|reset|merge|pull|rebase|cherry-pick|revert|am)$/;

/** A pathspec that is not known could name any file. */
function discard({ subcommand, given, scope, shell }: GitCall, found: Discard, folder = scope.folder): void {
  const typed = found.pathspecs?.flatMap((word) => argumentsOf(word, shell));
  if (typed?.length === 0 && found.pathspecs?.length) return;
  const isSure = folder !== undefined && typed?.every(isKnown) && !given.has('--pathspec-from-file');
  const pathspecs = isSure ? typed : undefined;
  const source = isKnown(found.source) ? found.source : undefined;
  const effect: DiscardEffect = { ...found, kind: 'discard', how: `\`git ${subcommand}\``, folder, pathspecs, source };
  report(scope, effect);
  // After `git add -A`, new files go with the tracked ones.
  const added = found.takes.includes('staged') && !pathspecs?.length ? scope.reading.added : [];
  for (const place of added) report(scope, { ...effect, ...place, takes: ['untracked'], stashes: false });
}

function restores(call: GitCall, pathspecs: string[], source: string | undefined): void {
  if (pathspecs.length === 0 && !call.given.has('--pathspec-from-file', '-p', '--patch')) return;
  discard(call, { pathspecs, source, takes: source ? TRACKED : ['edited'], rewrites: source !== undefined });
}

/** Without these options git carries unsaved changes over to the other branch, or refuses to switch. */
function switches(call: GitCall): void {
  const { given } = call;
  const source = given.operands[0];
  if (given.has('--force', '--discard-changes')) discard(call, { source, takes: TRACKED });
  else if (given.has('--merge') && source) discard(call, { source, takes: TRACKED, onlyDiffering: true });
}

function checkout(call: GitCall): void {
  const { args, given, scope } = call;
  const [first, ...rest] = given.operands;
  const afterDashes = args.includes('--') ? args.length - args.indexOf('--') - 1 : undefined;
  const namesBranch = given.has('-b', '-B', '--orphan', '--detach', '-t', '--track');
  const startsWithSource = (word: string): boolean => {
    if (afterDashes !== undefined) return given.operands.length > afterDashes;
    if (!isKnown(word)) return !listIn(word, scope);
    // Git also takes the name of a branch that only a remote has.
    const mayBeBranch = rest.length === 0 && given.has('--force') && !exists(word, scope) && !/[*?]/.test(word);
    return word === '-' || mayBeBranch || scope.reading.surroundings.isRevision(word, scope.folder);
  };
  const source = first !== undefined && (namesBranch || startsWithSource(first)) ? first : undefined;
  const pathspecs = source === undefined ? given.operands : rest;
  if (pathspecs.length > 0 || given.has('--pathspec-from-file', '--patch')) restores(call, pathspecs, source);
  else switches(call);
}

function restore(call: GitCall): void {
  const { given } = call;
  if (given.has('--staged') && !given.has('--worktree')) return;
  restores(call, given.operands, given.values('--source')[0] ?? (given.has('--staged') ? 'HEAD' : undefined));
}

function reset(call: GitCall): void {
  const { given } = call;
  if (given.has('--hard')) discard(call, { source: given.operands[0], takes: TRACKED });
  if (given.has('--merge')) discard(call, { takes: ['staged'] });
}

function clean(call: GitCall): void {
  const { given } = call;
  if (given.has('--dry-run')) return;
  discard(call, {
    pathspecs: given.operands.length > 0 ? given.operands : ['.'],
    takes: given.has('-X') ? ['ignored'] : given.has('-x') ? ['untracked', 'ignored'] : ['untracked'],
    spared: given.has('-X') ? [] : given.values('--exclude').filter(isKnown),
    sparesNewFolders: !given.has('-d') && given.operands.length === 0,
    takesRepositories: given.options.filter(({ name }) => name === '--force').length > 1,
  });
}

function stash(call: GitCall): void {
  const { args, given, scope } = call;
  const isPush = given.operands.length === 0 || args.slice(0, args.indexOf(given.operands[0] ?? '')).includes('--');
  const [action, ...rest] = isPush ? ['push', ...given.operands] : given.operands;
  if (action === 'push' || action === 'save') {
    const takes: UnsavedState[] = given.has('--staged') ? ['staged'] : [...TRACKED];
    if (given.has('--include-untracked', '--all')) takes.push('untracked');
    if (given.has('--all')) takes.push('ignored');
    discard(call, { pathspecs: action === 'push' ? rest : [], takes, stashes: true });
  } else if (action === 'pop' || action === 'drop' || action === 'clear' || action === 'branch') {
    report(scope, { kind: 'unstash', action, entry: rest[action === 'branch' ? 1 : 0], folder: scope.folder });
  }
}

/** `--abort` and `--skip` undo the operation, and with it these kinds of change. */
function undoes(takes: UnsavedState[]): (call: GitCall) => void {
  return (call) => call.given.has('--abort', '--skip') && discard(call, { takes });
}

function worktree(call: GitCall): void {
  const [action, typed] = call.given.operands;
  if (action !== 'remove' || !call.given.has('--force') || typed === undefined) return;
  const { folder, reading } = call.scope;
  for (const word of argumentsOf(typed, call.shell).filter(isKnown)) {
    const root = reading.surroundings.worktreeNamed(word) ?? locate(folder, word);
    if (root) discard(call, { takes: [...TRACKED, 'untracked'] }, root);
  }
}

function removes({ subcommand, given, scope }: GitCall): void {
  if (given.has('--cached', '-n', '--dry-run')) return;
  const files = given.operands.slice(0, subcommand === 'mv' ? -1 : undefined);
  // In git's own patterns `*` also matches a slash.
  const isPattern = (word: string): boolean => subcommand === 'rm' && /^:|[*?]/.test(word);
  const patterns = files.some(isPattern) ? [listOf(['git', 'ls-files', '-z', '--', ...files], scope)] : files;
  for (const file of patterns) reportWrite(file, scope, true);
  if (subcommand === 'mv') reportWrite(given.operands.at(-1) ?? '', scope);
}

function apply(call: GitCall): void {
  const { args, command, scope } = call;
  const given = readOptions(args, { valued: '-p -C --directory --include --exclude --whitespace' });
  if (given.has('--cached') || (given.has('--check', '--stat', '--numstat', '--summary') && !given.has('--apply')))
    return;
  const files = patchedBy(given.operands, command, scope, Number(given.values('-p')[0] ?? 1));
  // `git diff | git apply -R`
  if (files.length === 0 && given.has('-R', '--reverse')) discard(call, { takes: ['edited'] });
  for (const file of files) reportWrite([...given.values('--directory'), file].join('/'), scope);
}

function add({ given, scope, shell }: GitCall): void {
  const pathspecs = given.operands.flatMap((word) => argumentsOf(word, shell)).filter(isKnown);
  if (!given.has('-u', '--update', '-n', '--dry-run')) scope.reading.added.push({ folder: scope.folder, pathspecs });
}

const READERS = new Map<string, (call: GitCall) => void>([
  ...Object.entries({ add, apply, checkout, clean, reset, restore, stash, worktree }),
  ['switch', switches],
  ['rm', removes],
  ['mv', removes],
  ['commit', ({ scope }) => scope.reading.added.splice(0)],
  ['rebase', undoes(TRACKED)],
  ...['merge', 'cherry-pick', 'revert', 'am'].map((name) => [name, undoes(['staged'])] as const),
  ['read-tree', (call) => call.given.has('-u') && call.given.has('--reset') && discard(call, { takes: TRACKED })],
  [
    'checkout-index',
    (call) =>
      call.given.has('--force') &&
      !call.given.has('--prefix') &&
      restores(call, [...call.given.operands, ...(call.given.has('--all') ? ['.'] : [])], undefined),
  ],
]);

export function readGitFiles(call: GitCall): void {
  const { subcommand, given, scope } = call;
  READERS.get(subcommand)?.(call);
  const isChange =
    CHANGES_CHECKOUT.test(subcommand) || /^stash (pop|apply)$/.test(`${subcommand} ${given.operands[0]}`);
  if (isChange && scope.folder && scope.folder !== scope.reading.start) {
    report(scope, { kind: 'checkout', folder: scope.folder });
  }
}
