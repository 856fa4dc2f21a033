// The reviewer that needs no set-up: conflict markers and secrets. It reads blobs, so it needs no snapshot either.
import { setImmediate } from 'node:timers/promises';
import { groupBy } from '../base/collections.js';
import { commitsBeyond, parentsOf } from '../git/history.js';
import { authoredCommits } from '../git/landed-commits.js';
import { listRemotes } from '../git/remotes.js';
import { emptyTree, offline, resolveName } from '../git/run.js';
import { blobsAtHand, type Edit, editsOfCommits, entryAt, isFileEntry } from '../git/trees.js';
import { type RawFinding, SECRET_IN_HISTORY } from '../records/reviews.js';
import { findSecrets } from '../toolchain/secrets.js';
import { Change, type Content } from './change.js';
import { findConflictMarkers } from './marker-rules.js';
import type { ReviewerOutput, ReviewRun } from './run.js';

/** Each edit, and its file's content after it. */
async function* contents<One extends Edit>(
  { signal }: ReviewRun,
  change: Change,
  edits: One[],
): AsyncGenerator<[One, Content]> {
  const byBlob = groupBy(edits, ({ after }) => (isFileEntry(after) ? [after.blob] : []));
  for (const [blob, content] of change.texts.read([...byBlob.keys()])) {
    for (const edit of byBlob.get(blob) ?? []) yield [edit, content];
    // Yield to the event loop, so that a timeout or Ctrl-C can abort.
    await setImmediate();
    signal.throwIfAborted();
  }
}

function inHistory(commit: string, where: string): RawFinding {
  const message = `commit ${commit.slice(0, 12)} still holds a secret in ${where}: rewrite it, and have the secret revoked if it is real`;
  return { level: 'history', rule: SECRET_IN_HISTORY, message };
}

/** Whether a commit's file has a secret that is not in the final one, and was not there before the commit. */
function addsSecret(run: ReviewRun, final: Change, commit: string, path: string, secrets: RawFinding[]): boolean {
  const { repository } = run.workspace;
  const parents = parentsOf(repository, commit);
  const change = new Change(repository, parents.length > 0 ? parents : [emptyTree(repository)], commit);
  const versions = [
    entryAt(repository, final.tree, path),
    ...change.bases.map((base) => change.editOf(path, base)?.before),
  ];
  const elsewhere = versions.map((entry) => change.linesOf(entry).join('\n'));
  return !secrets.every((secret) => elsewhere.some((other) => other.includes(change.flaggedText(secret).trim())));
}

/** A secret that one commit adds and a later one removes is still pushed, and so is one in a commit's message. */
export async function secretsInHistory(
  run: ReviewRun,
  final: Change,
  wanted: (path: string) => boolean,
): Promise<RawFinding[]> {
  const { repository } = run.workspace;
  const { commits: all = [] } = run.request.subject;
  const unpublished = new Set(
    all.length > 0 ? commitsBeyond(repository, all, final.bases, listRemotes(repository)).map(({ id }) => id) : [],
  );
  const commits = all.filter((id) => unpublished.has(id));
  const finalBlobs = new Set(final.edits.map(({ after }) => after?.blob));
  const outdated = [...editsOfCommits(repository, commits, false)].flatMap(([commit, edits]) =>
    edits
      .filter(({ path, before, after }) => wanted(path) && after?.blob !== before?.blob && !finalBlobs.has(after?.blob))
      .map((edit) => ({ ...edit, commit })),
  );
  // What a partial clone lacks is on its remote already.
  const blobs = outdated.flatMap(({ after }) => (isFileEntry(after) ? after.blob : []));
  const atHand = blobsAtHand(repository, blobs);
  const readable = outdated.filter(({ after }) => atHand.has(after?.blob ?? ''));
  const found: RawFinding[] = [];
  for await (const [{ path, commit }, { text = '' }] of contents(run, final, readable)) {
    const secrets = await findSecrets(path, text);
    if (secrets.length > 0 && addsSecret(run, final, commit, path, secrets))
      found.push(inHistory(commit, `\`${path}\``));
  }
  for (const { id, message } of commits.length > 0 ? authoredCommits(repository, commits, { withMerges: true }) : []) {
    if ((await findSecrets('message', message)).length > 0) found.push(inHistory(id, 'its message'));
  }
  return found;
}

export async function readBuiltin(run: ReviewRun, change: Change, edits: Edit[]): Promise<ReviewerOutput> {
  const found: RawFinding[][] = [];
  const read: string[] = [];
  let mayDiffer = false;
  const isCommit = (id: string): boolean =>
    resolveName(offline(run.workspace.repository), `${id}^{commit}`) !== undefined;
  for await (const [{ path }, content] of contents(run, change, edits)) {
    if (content.text !== undefined) {
      read.push(path);
      found.push(findConflictMarkers(path, content.text, isCommit), await findSecrets(path, content.text));
    } else if (content.why === 'too-large') {
      const message = 'over 32 MiB, so it was not searched for secrets';
      found.push([{ level: 'warning', rule: 'too-large', path, message, anyLine: true }]);
    } else mayDiffer ||= content.why === 'absent';
  }
  return { findings: found.flat(), read, ran: read.length > 0, mayDiffer };
}
