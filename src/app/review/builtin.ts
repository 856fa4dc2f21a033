// The reviewer that needs no set-up: conflict markers and secrets. It reads blobs, so it needs no snapshot either.
import { setImmediate as breathe } from 'node:timers/promises';
import { LIMITS } from '../../core/answers/limits.js';
import { findConflictMarkers } from '../../core/review/conflict-markers.js';
import { type RawFinding, SECRET_IN_HISTORY } from '../../core/review/finding.js';
import { emptyTree, resolveName } from '../../system/git/run.js';
import { type Edit, entryAt, isFile, readBlobs } from '../../system/git/trees.js';
import { Change } from '../../system/review/change.js';
import { findSecrets } from '../../system/review/secrets.js';
import type { ReviewRun } from './run.js';

const COMMITS_SEARCHED = 100;
/** As far as git looks for a NUL byte, to call a file binary. */
const SNIFFED_BYTES = 8000;

/** Each text file's path and content. One that is too large to read comes without content. */
async function* texts({ workspace, signal }: ReviewRun, edits: Edit[]): AsyncGenerator<[string, string?]> {
  const pathsOf = new Map<string, string[]>();
  for (const { path, before, after } of edits) {
    if (isFile(after) && after.blob !== before?.blob)
      pathsOf.set(after.blob, [...(pathsOf.get(after.blob) ?? []), path]);
  }
  for (const [blob, content] of readBlobs(workspace.repository, [...pathsOf.keys()], LIMITS.reviewerOutputBytes.most)) {
    if (content?.subarray(0, SNIFFED_BYTES).includes(0)) continue;
    for (const path of pathsOf.get(blob) ?? []) yield [path, content && new TextDecoder().decode(content)];
    // Lets the timeout and Ctrl-C be heard.
    await breathe();
    signal.throwIfAborted();
  }
}

/** A secret that one commit adds and a later one removes is still pushed. */
async function secretsInHistory(
  run: ReviewRun,
  final: Change,
  wanted: (path: string) => boolean,
): Promise<RawFinding[]> {
  const { repository } = run.workspace;
  const finalBlobs = new Set(final.edits.map(({ after }) => after?.blob));
  const found: RawFinding[] = [];
  for (const commit of run.request.subject.commits?.slice(0, COMMITS_SEARCHED) ?? []) {
    const parents = [1, 2].flatMap((nth) => resolveName(repository, `${commit}^${nth}`) ?? []);
    const change = new Change(repository, parents.length > 0 ? parents : [emptyTree(repository)], commit);
    const outdated = change.edits.filter(({ path, after }) => wanted(path) && !finalBlobs.has(after?.blob));
    for await (const [path, text = ''] of texts(run, outdated)) {
      const added = (await findSecrets(path, text)).filter((secret) => change.touches(secret));
      if (added.length === 0) continue;
      const now = entryAt(repository, final.tree, path);
      const [[, latest = ''] = []] = isFile(now)
        ? readBlobs(repository, [now.blob], LIMITS.reviewerOutputBytes.most)
        : [];
      if (added.every((secret) => latest.includes(change.flaggedText(secret).trim()))) continue;
      const message = `commit ${commit.slice(0, 12)} still holds a secret in \`${path}\`: have it revoked, or rewrite that commit before it is pushed`;
      found.push({ level: 'history', rule: SECRET_IN_HISTORY, message });
    }
  }
  return found;
}

export async function reviewBuiltin(
  run: ReviewRun,
  change: Change,
  wanted: (path: string) => boolean,
): Promise<RawFinding[]> {
  const found = [await secretsInHistory(run, change, wanted)];
  for await (const [path, text] of texts(
    run,
    change.edits.filter(({ path }) => wanted(path)),
  )) {
    if (text === undefined) {
      found.push([
        { level: 'warning', rule: 'too-large', path, message: 'over 32 MiB, so it was not searched for secrets' },
      ]);
    } else found.push(findConflictMarkers(path, text), await findSecrets(path, text));
  }
  return found.flat();
}
