// `store export` and `store import`.
import { createReadStream, existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { undecided, usage } from '../base/failure.js';
import type { Outcome } from '../base/refusal.js';
import { replaceFiles } from '../base/replace-file.js';
import { timestamp } from '../base/text.js';
import { homeOf } from '../git/repository.js';
import {
  type Contents,
  type Counts,
  countsOf,
  countsText,
  importProblem,
  type Lists,
  losses,
} from '../records/contents.js';
import { readContents, writeContents } from '../store/contents.js';
import { exportBytes, linesOf, parseExport } from '../store/export-format.js';
import { asAdmin } from '../team/caller.js';
import type { Workspace } from '../team/workspace.js';

interface Transferred {
  file: string;
  store: string;
  counts: Counts;
  /** Why the file cannot be imported as it is. */
  warning?: string;
}

export interface ImportedStore extends Transferred {
  /** An export of what the store held before, when the import replaced any of it. */
  backup?: string;
  /** The store had an admin token already, and it is not the file's. */
  keptAdminToken: boolean;
}

/** Only the file's owner may read it, since it holds everyone's mail. */
function save(file: string, contents: Contents): void {
  try {
    replaceFiles([file], exportBytes(contents, Date.now()), { mode: 0o600 });
  } catch (error) {
    throw undecided(`could not write \`${file}\`: ${(error as Error).message}`);
  }
}

function fileNamed({ cwd }: Workspace, typed: string): string {
  const file = resolve(cwd, typed);
  if (typed === '-' || (existsSync(file) && !statSync(file).isFile())) throw usage(`\`${typed}\` is no file`);
  return file;
}

export function exportStore(workspace: Workspace, typed: string, force = false): Promise<Outcome<Transferred>> {
  const { policy, store } = workspace;
  return asAdmin(workspace, { action: 'store export' }, async () => {
    const file = fileNamed(workspace, typed);
    if (!force && existsSync(file)) throw usage(`\`${typed}\` exists already`, 'name another file, or give `--force`');
    // A store whose files are all gone is damaged, and must not be exported as an empty one.
    await store.agents.read();
    const contents = await store.whole('read', (whole) => readContents(whole, Object.keys(policy.agents)));
    save(file, contents);
    const warning = importProblem({ ...contents.work, ...contents.activity });
    return { ok: true, file, store: store.location, counts: countsOf(contents), warning };
  });
}

/** Without `replace`, changes and removes nothing that the store holds. */
export function importStore(workspace: Workspace, typed: string, replace = false): Promise<Outcome<ImportedStore>> {
  const { repository, policy, store } = workspace;
  return asAdmin(workspace, { action: 'store import' }, async () => {
    const file = fileNamed(workspace, typed);
    if (!existsSync(file)) throw usage(`there is no file \`${typed}\``);
    const contents = await parseExport(typed, linesOf(typed, createReadStream(file)));
    const isLossless = (current: Lists): boolean => Object.keys(losses(current, contents.work)).length === 0;
    const admit = (current: Lists): void => {
      if (replace || isLossless(current)) return;
      throw usage(
        `the store holds ${countsText(losses(current, contents.work))} that the import would change or remove`,
        'to put the file in its place, give `--replace`: what the store holds now is saved first',
      );
    };

    return store.whole('write', async (whole) => {
      const held = await readContents(whole, Object.keys(policy.agents));
      admit(held.work);
      const name = `before-import-${timestamp(Date.now()).replaceAll(':', '')}.jsonl`;
      const backup = replace && !isLossless(held.work) ? join(homeOf(repository), 'backups', name) : undefined;
      if (backup) save(backup, held);
      await writeContents(whole, contents, { held, admit, clearMail: backup !== undefined });
      const hashes = [held.adminTokenHash, contents.adminTokenHash];
      const keptAdminToken = hashes.every(Boolean) && hashes[0] !== hashes[1];
      return { ok: true, file, store: store.location, counts: countsOf(contents), backup, keptAdminToken };
    });
  });
}
