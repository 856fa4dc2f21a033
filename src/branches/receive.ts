// What `ship` and `land` do with a handoff before they push it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { undecided } from '../base/failure.js';
import { receiptFinder, recordReceipts } from '../commits/receipts.js';
import type { Base } from '../git/base.js';
import { unpackBundle } from '../git/bundles.js';
import { mergeBase, readRef } from '../git/history.js';
import { wasRewritten } from '../git/landed-commits.js';
import { LargeFiles, largeFilesOf } from '../git/large-files.js';
import type { Controls } from '../git/network.js';
import { listRemotes, pushRemote } from '../git/remotes.js';
import { resolveName } from '../git/run.js';
import { pushSubmodules } from '../git/submodules.js';
import { fetchEverything, fetchRemote, pushLargeFiles } from '../git/transfer.js';
import type { Handoff } from '../records/handoffs.js';
import type { Workspace } from '../team/workspace.js';

/** Fetches what was handed off in another clone. Returns the reason, if the commit cannot be fetched. */
export async function receive(
  { repository, store }: Workspace,
  handoff: Handoff,
  controls: Controls = {},
): Promise<string | undefined> {
  const { id, commit, receipts, agentId, hasBundle } = handoff;
  const isHere = (): boolean => resolveName(repository, `${commit}^{commit}`) !== undefined;
  if (!isHere()) {
    const bundle = hasBundle ? await store.bundles.get(id) : undefined;
    const remote = pushRemote(repository);
    const unpack = (): string | undefined => bundle && unpackBundle(repository, bundle).fault;
    let problem = unpack();
    // The bundle leaves out what the remote has, which a shallow or single-branch clone does not fetch by itself.
    for (const fetch of listRemotes(repository).includes(remote)
      ? [fetchRemote, ...(bundle ? [fetchEverything] : [])]
      : []) {
      if (isHere()) break;
      await fetch(repository, remote, controls);
      problem = unpack();
    }
    if (!isHere()) return `its commit is not in this clone${problem ? `: ${problem}` : ''}`;
  }
  const receiptsOf = receiptFinder(repository);
  const lacking = receipts.filter((one) => !receiptsOf(one).some(({ head, branch }) => head === 'none' || branch));
  const branches = new Map([
    ...(handoff.own ?? []).map((one) => [one, handoff.branch] as const),
    ...handoff.borrowed.map((one) => [one.commit, one.branch] as const),
  ]);
  recordReceipts(
    repository,
    lacking.map((one) => ({
      commit: one,
      actor: branches.has(one) || !handoff.own ? (agentId ?? '(person)') : '(person)',
      head: 'none',
      branch: branches.get(one),
    })),
  );
  return undefined;
}

/** Pushes what the commits only point to: submodules' commits, and Git LFS content from another clone. */
export async function pushWhatItNeeds(
  { repository, store }: Workspace,
  handoff: Handoff,
  remote: string,
  controls: Controls,
): Promise<void> {
  const { id, branch, commit, hasBundle } = handoff;
  await pushSubmodules(repository, commit, branch, controls);
  const ids = hasBundle ? largeFilesOf(repository, commit, remote) : [];
  if (ids.length === 0) return;
  const stored = new LargeFiles(repository);
  const bundle = ids.some((one) => !stored.fileOf(one)) && (await store.bundles.get(id));
  if (bundle) unpackBundle(repository, bundle);
  const problem = await pushLargeFiles(repository, remote, commit, controls);
  if (!problem) return;
  throw undecided(
    `the Git LFS content of \`${branch}\` could not be uploaded: ${problem}`,
    "install git-lfs here, or run the same command in its author's clone, which has the content",
  );
}

/** What goes out is the commit that was handed off, which may no longer be what its author thinks. */
export function rewriteNotice({ repository }: Workspace, { branch, commit }: Handoff): string | undefined {
  if (readRef(repository, `refs/heads/${branch}`) === commit || !wasRewritten(repository, branch, commit))
    return undefined;
  return `\`${branch}\` was amended or rebased after its handoff: this takes ${commit.slice(0, 12)}, as it was handed off`;
}

/** Fetches the rest of a shallow clone, if that is why the commit and the base share no history. */
export async function deepenFor(
  { repository }: Workspace,
  commit: string,
  base: Base,
  controls: Controls,
): Promise<void> {
  if (base.remote && existsSync(join(repository.commonDir, 'shallow')) && !mergeBase(repository, commit, base.commit))
    await fetchEverything(repository, base.remote, controls);
}
