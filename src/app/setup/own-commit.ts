// Commits what `setup` wrote, and nothing else: not what the person has staged, nor their own edits to the same files.

import { copyFileSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import path from 'node:path';
import { undecided } from '../../core/answers/failure.js';
import { shellWord } from '../../core/answers/remedy.js';
import { oldLauncherFile } from '../../core/clients/client.js';
import { clientNamed } from '../../core/clients/index.js';
import { lefthookConfigs } from '../../core/rules/protected.js';
import { clientFiles } from '../../core/setup/own-files.js';
import { subjectOf } from '../../system/git/history.js';
import { emptyTree, type GitPlace, isIgnored, resolveName } from '../../system/git/run.js';
import {
  commitIndex,
  copyOutOfIndex,
  resetIndex,
  stagedAmong,
  stageFiles,
  unstageFiles,
} from '../../system/git/staging.js';
import { addLefthookStep } from '../../system/hooks/lefthook.js';
import { MARKS, recordReceipts } from '../../system/receipts.js';
import { editedPath } from '../../system/typed-path.js';
import { connectClient } from '../clients/connect.js';
import type { CallContext } from '../workspace.js';

export interface Written {
  clients: string[];
  /** The config file, if it is to be committed. It goes in whole, since all of it is in force. */
  config?: string;
  /** lefthook's config, if it has our step. */
  lefthook?: string;
}

/** Repeats the edits of the clients' and lefthook's files in copies of what `index` holds, and puts those of `files` back into it. */
function writeInto(
  visit: CallContext,
  index: GitPlace,
  { clients, config, lefthook }: Written,
  files: string[],
  folder: string,
): void {
  const { repository } = visit;
  mkdirSync(folder);
  const wanted = [
    ...files,
    ...clients.flatMap((id) => clientFiles(clientNamed(id))),
    ...lefthookConfigs(),
    'package.json',
  ];
  const held = new Set(copyOutOfIndex(index, wanted, folder));
  for (const id of clients) connectClient({ ...visit, repository: { ...repository, root: folder } }, id);
  if (lefthook) addLefthookStep({ ...repository, root: folder });
  if (config) {
    mkdirSync(path.dirname(path.join(folder, config)), { recursive: true });
    copyFileSync(path.join(repository.root, config), path.join(folder, config));
  }
  const copies = { root: folder, env: { ...index.env, GIT_DIR: repository.gitDir, GIT_WORK_TREE: folder } };
  const present = files.filter((file) => held.has(file) || existsSync(path.join(folder, file)));
  stageFiles(copies, present);
}

/** Hooks such as commitlint refuse a subject that is not in the project's own form. */
function subjectAfter(place: GitPlace, head?: string): string {
  return head && /^[a-z]+(\(.*\))?!?: /.test(subjectOf(place, head)) ? 'chore: set up comunicate' : 'Set up comunicate';
}

/** The project's own hooks run, as for any commit of the person's. */
function commit({ evidence }: CallContext, index: GitPlace, subject: string, files: string[]): void {
  const reason = commitIndex(index, subject, evidence.atTerminal)?.slice(-1000);
  if (reason === undefined) return;
  const named = files.map(shellWord).join(' ');
  throw undecided(
    `everything is in place, but git did not make the commit${reason && `: ${reason}`}`,
    `remove the cause and run \`comunicate setup\` again, or commit by hand: git add -- ${named} && git commit -- ${named}`,
  );
}

/** Returns the committed files, or none if HEAD already has the edits. Safe to retry after a failed commit. */
export function commitWritten(visit: CallContext, written: Written): string[] {
  const { repository } = visit;
  const real = (file: string): string => editedPath(repository, repository.root, file) ?? file;
  const config = written.config && real(written.config);
  const ofClients = written.clients
    .map((id) => clientNamed(id))
    .flatMap((one) => [...clientFiles(one), oldLauncherFile(one)]);
  const edited = [...ofClients, ...(written.lefthook ? [written.lefthook] : [])].map(real);
  const files = [...new Set([...(config ? [config] : []), ...edited])].filter((file) => !isIgnored(repository, file));
  if (files.length === 0) return [];

  const head = resolveName(repository, 'HEAD');
  const tree = head ?? emptyTree(repository);
  const scratch = realpathSync.native(mkdtempSync(path.join(repository.gitDir, 'comunicate-commit-')));
  try {
    const index = { root: repository.root, env: { ...repository.env, GIT_INDEX_FILE: path.join(scratch, 'index') } };
    // From a copy of the real index git knows which files are unchanged, and need not read them all.
    if (existsSync(path.join(repository.gitDir, 'index')))
      copyFileSync(path.join(repository.gitDir, 'index'), index.env.GIT_INDEX_FILE);
    resetIndex(index, tree);
    writeInto(visit, index, { ...written, config }, files, path.join(scratch, 'committed'));
    const changed = stagedAmong(index, tree, files);
    if (changed.length === 0) return [];

    const staged = stagedAmong(repository, tree, changed).filter((file) => file !== config);
    commit(visit, index, subjectAfter(repository, head), changed);
    recordReceipts(repository, [{ commit: resolveName(repository, 'HEAD') ?? '', actor: MARKS.setup, head: 'none' }]);
    // Left as it was, the real index would undo this commit with the next one.
    const unstaged = changed.filter((file) => !staged.includes(file));
    if (unstaged.length > 0) unstageFiles(repository, unstaged);
    if (staged.length > 0)
      writeInto(visit, repository, { ...written, config: undefined }, staged, path.join(scratch, 'staged'));
    return changed;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
