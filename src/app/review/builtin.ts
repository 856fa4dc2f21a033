// The reviewer that needs no set-up: conflict markers and secrets. It reads blobs, so it needs no snapshot either.
import { setImmediate as breathe } from 'node:timers/promises';
import { groupBy } from '../../core/decisions/relations.js';
import { findConflictMarkers } from '../../core/review/conflict-markers.js';
import { type RawFinding, SECRET_IN_HISTORY } from '../../core/review/finding.js';
import { emptyTree, resolveName } from '../../system/git/run.js';
import { blobsAtHand, type Edit, entryAt, isFile } from '../../system/git/trees.js';
import { Change } from '../../system/review/change.js';
import { findSecrets } from '../../system/review/secrets.js';
import type { Content } from '../../system/review/texts.js';
import type { Reading, ReviewRun } from './run.js';

const COMMITS_SEARCHED = 100;

/** Each file's path, and its content after the edit. */
async function* contents({ signal }: ReviewRun, change: Change, edits: Edit[]): AsyncGenerator<[string, Content]> {
  const byBlob = groupBy(edits, ({ after }) => (isFile(after) ? [after.blob] : []));
  for (const [blob, content] of change.texts.read([...byBlob.keys()])) {
    for (const { path } of byBlob.get(blob) ?? []) yield [path, content];
    // Lets the timeout and Ctrl-C be heard.
    await breathe();
    signal.throwIfAborted();
  }
}

/** A secret that one commit adds and a later one removes is still pushed. */
export async function secretsInHistory(
  run: ReviewRun,
  final: Change,
  wanted: (path: string) => boolean,
): Promise<RawFinding[]> {
  const { repository } = run.workspace;
  const finalBlobs = new Set(final.edits.map(({ after }) => after?.blob));
  const found: RawFinding[] = [];
  const { commits = [], tree } = run.request.subject;
  // A single commit holds nothing but the final files, unless a fixer has changed those since.
  for (const commit of commits.length === 1 && tree === final.tree ? [] : commits.slice(0, COMMITS_SEARCHED)) {
    const parents = [1, 2].flatMap((nth) => resolveName(repository, `${commit}^${nth}`) ?? []);
    const change = new Change(repository, parents.length > 0 ? parents : [emptyTree(repository)], commit);
    const outdated = change.edits.filter(
      ({ path, before, after }) => wanted(path) && after?.blob !== before?.blob && !finalBlobs.has(after?.blob),
    );
    // What a partial clone lacks is on its remote already.
    const atHand = blobsAtHand(
      repository,
      outdated.flatMap(({ after }) => (isFile(after) ? after.blob : [])),
    );
    const unpublished = outdated.filter(({ after }) => atHand.has(after?.blob ?? ''));
    for await (const [path, { text = '' }] of contents(run, change, unpublished)) {
      const secrets = await findSecrets(path, text);
      if (secrets.length === 0) continue;
      const versions = [
        entryAt(repository, final.tree, path),
        ...change.bases.map((base) => change.editOf(path, base)?.before),
      ];
      const elsewhere = versions.map((entry) => change.linesOf(entry).join('\n'));
      if (secrets.every((secret) => elsewhere.some((other) => other.includes(change.flaggedText(secret).trim()))))
        continue;
      const message = `commit ${commit.slice(0, 12)} still holds a secret in \`${path}\`: have it revoked, or rewrite that commit before it is pushed`;
      found.push({ level: 'history', rule: SECRET_IN_HISTORY, message });
    }
  }
  return found;
}

export async function readBuiltin(run: ReviewRun, change: Change, edits: Edit[]): Promise<Reading> {
  const found: RawFinding[][] = [];
  const read: string[] = [];
  let mayDiffer = false;
  for await (const [path, content] of contents(run, change, edits)) {
    if (content.text !== undefined) {
      read.push(path);
      found.push(findConflictMarkers(path, content.text), await findSecrets(path, content.text));
    } else if (content.why === 'too-large') {
      const message = 'over 32 MiB, so it was not searched for secrets';
      found.push([{ level: 'warning', rule: 'too-large', path, message, anyLine: true }]);
    } else mayDiffer ||= content.why === 'absent';
  }
  return { findings: found.flat(), read, ran: read.length > 0, mayDiffer };
}
