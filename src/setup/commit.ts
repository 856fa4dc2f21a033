// The commit that `setup` makes, from an index of its own, so that the person's uncommitted work stays out of it.
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { undecided } from '../base/failure.js';
import { shellWord } from '../base/refusal.js';
import { connectClient } from '../clients/connect.js';
import { MARKS, recordReceipts } from '../commits/receipts.js';
import { subjectOf } from '../git/history.js';
import { commitIndex, copyOutOfIndex, resetIndex, stagedAmong, stageFiles, unstageFiles } from '../git/index-files.js';
import { editProjectFiles } from '../git/project-files.js';
import { emptyTree, type GitPlace, git, isIgnored, resolveName, splitNul } from '../git/run.js';
import { editedPath } from '../git/typed-path.js';
import { addLefthookStep } from '../hooks/lefthook.js';
import { oldLauncherFiles } from '../policy/clients/client.js';
import { clientNamed } from '../policy/clients/index.js';
import { clientFiles, lefthookConfigs } from '../policy/protected-rules.js';
import type { CallContext } from '../team/workspace.js';
import { withUnionLines } from './sharing-rules.js';

/** Starts the name of a folder in git's, which is removed only once the commit is settled. */
const SCRATCH = 'comunicate-commit-';

interface Written {
  clients: string[];
  config: string;
  /** Whether the config is to be committed. The whole file goes in, since all of it is in force. */
  withConfig: boolean;
  /** lefthook's config, if it has our step. */
  lefthook?: string;
  /** The changelogs whose lines in `.gitattributes` are committed with the config. */
  union: string[];
}

export function unionEdits(union: string[]): { file: string; edit(text: string): string }[] {
  return union.length > 0 ? [{ file: '.gitattributes', edit: (text) => withUnionLines(text, union) }] : [];
}

/** Repeats the edits of the clients' and lefthook's files in copies of what `index` holds, and puts those of `files` back into it. */
function writeInto(
  context: CallContext,
  index: GitPlace,
  { clients, config, withConfig, lefthook, union }: Written,
  files: string[],
  folder: string,
): void {
  const { repository } = context;
  mkdirSync(folder);
  const wanted = [
    ...files,
    ...clients.flatMap((id) => clientFiles(clientNamed(id))),
    ...lefthookConfigs(),
    'package.json',
  ];
  const held = new Set(copyOutOfIndex(index, wanted, folder));
  for (const id of clients) connectClient({ ...context, repository: { ...repository, root: folder } }, id);
  if (lefthook) addLefthookStep({ ...repository, root: folder });
  if (files.includes('.gitattributes')) editProjectFiles({ ...repository, root: folder }, unionEdits(union));
  if (withConfig) {
    mkdirSync(dirname(join(folder, config)), { recursive: true });
    copyFileSync(join(repository.root, config), join(folder, config));
  }
  const copies = { root: folder, env: { ...index.env, GIT_DIR: repository.gitDir, GIT_WORK_TREE: folder } };
  const present = files.filter((file) => held.has(file) || existsSync(join(folder, file)));
  stageFiles(copies, present);
}

/** Hooks such as commitlint refuse a subject that is not in the project's own form. */
function subjectAfter(place: GitPlace, head?: string): string {
  return head && /^[a-z]+(\(.*\))?!?: /.test(subjectOf(place, head)) ? 'chore: set up comunicate' : 'Set up comunicate';
}

function isAtOurCommit(place: GitPlace): boolean {
  const head = resolveName(place, 'HEAD');
  return head !== undefined && /set up comunicate/i.test(subjectOf(place, head));
}

function filesOfHead(place: GitPlace): string[] {
  return splitNul(git(place, ['diff-tree', '-r', '-z', '--root', '--name-only', '--no-commit-id', 'HEAD']));
}

/** Marks HEAD as `setup`'s commit, and brings the real index up to it, which would otherwise undo it with the next one. */
function settle(context: CallContext, written: Written, changed: string[], folder: string): void {
  const { repository } = context;
  recordReceipts(repository, [{ commit: resolveName(repository, 'HEAD') ?? '', actor: MARKS.setup, head: 'none' }]);
  const parent = resolveName(repository, 'HEAD^') ?? emptyTree(repository);
  const staged = stagedAmong(repository, parent, changed).filter((file) => file !== written.config);
  const unstaged = changed.filter((file) => !staged.includes(file));
  if (unstaged.length > 0) unstageFiles(repository, unstaged);
  if (staged.length > 0) writeInto(context, repository, { ...written, withConfig: false }, staged, folder);
}

/** Settles the commit of a run that was killed just after it. */
function finishKilledRun(context: CallContext, written: Written, ours: string[]): void {
  const { repository } = context;
  for (const name of readdirSync(repository.gitDir).filter((one) => one.startsWith(SCRATCH))) {
    const scratch = realpathSync.native(join(repository.gitDir, name));
    const changed = isAtOurCommit(repository) ? filesOfHead(repository) : [];
    if (changed.length > 0 && changed.every((file) => ours.includes(file)))
      settle(context, written, changed, join(mkdtempSync(join(scratch, 'again-')), 'staged'));
    rmSync(scratch, { recursive: true, force: true });
  }
}

/**
 * Commits what `setup` wrote, and nothing else: not what the person has staged, nor their own edits to the same files.
 * Returns the committed files, or none if HEAD already has the edits. Safe to retry after a failure or a kill.
 */
export function commitWritten(context: CallContext, given: Written): string[] {
  const { repository, evidence } = context;
  const real = (file: string): string => editedPath(repository, repository.root, file) ?? file;
  const written = { ...given, config: real(given.config) };
  const ofClients = written.clients
    .map((id) => clientNamed(id))
    .flatMap((one) => [...clientFiles(one), ...oldLauncherFiles(one)]);
  const edited = [...ofClients, ...(written.lefthook ? [written.lefthook] : [])].map(real);
  const ofConfig = [written.config, ...unionEdits(written.union).map(({ file }) => file)];
  finishKilledRun(context, written, [...ofConfig, ...edited]);
  const files = [...new Set([...(written.withConfig ? ofConfig : []), ...edited])].filter(
    (file) => !isIgnored(repository, file),
  );
  if (files.length === 0) return [];

  const head = resolveName(repository, 'HEAD');
  const tree = head ?? emptyTree(repository);
  const scratch = realpathSync.native(mkdtempSync(join(repository.gitDir, SCRATCH)));
  let isSettled = true;
  try {
    const index = { root: repository.root, env: { ...repository.env, GIT_INDEX_FILE: join(scratch, 'index') } };
    // From a copy of the real index git knows which files are unchanged, and need not read them all.
    if (existsSync(join(repository.gitDir, 'index')))
      copyFileSync(join(repository.gitDir, 'index'), index.env.GIT_INDEX_FILE);
    resetIndex(index, tree);
    writeInto(context, index, written, files, join(scratch, 'committed'));
    const changed = stagedAmong(index, tree, files);
    if (changed.length === 0) return [];

    isSettled = false;
    // The project's own hooks run, as for any commit of the person's.
    const reason = commitIndex(index, subjectAfter(repository, head), evidence.atTerminal)?.slice(-1000);
    // Git also fails if it is interrupted in `post-commit`, when the commit is made.
    const isMade = reason === undefined || (resolveName(repository, 'HEAD') !== head && isAtOurCommit(repository));
    if (isMade) settle(context, written, changed, join(scratch, 'staged'));
    isSettled = true;
    if (isMade) return changed;
    const named = changed.map(shellWord).join(' ');
    throw undecided(
      `everything is in place, but git did not make the commit${reason && `: ${reason}`}`,
      `remove the cause and run \`comunicate setup\` again, or commit by hand: git add -- ${named} && git commit -- ${named}`,
    );
  } finally {
    if (isSettled) rmSync(scratch, { recursive: true, force: true });
  }
}
