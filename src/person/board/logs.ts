// The end of the log of one of a task's runs or returns.
import { open } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ownStatsOf } from '../../base/disk.js';
import { usage } from '../../base/failure.js';
import { quoted } from '../../base/text.js';
import { cloneRecords } from '../../git/places.js';
import { jsonIn } from '../../policy/clients/transcript.js';
import type { Workspace } from '../../team/workspace.js';
import { withoutSecrets } from '../../toolchain/logs.js';
import { endOf, readableEvents } from './log-rules.js';
import { taskWithRuns } from './task-detail.js';

const BYTES_READ = 1024 * 1024;
/** Well under what `withoutSecrets` scans, so that a secret which the cut goes through is masked whole. */
const CHARACTERS_SHOWN = 40_000;

export interface LogEnd {
  text: string;
  /** More came before it. */
  isCut: boolean;
  /** Where the whole log is. */
  file: string;
}

async function lastBytes(file: string, size: number): Promise<string> {
  const handle = await open(file);
  const position = Math.max(0, size - BYTES_READ);
  const { buffer, bytesRead } = await handle
    .read({ buffer: Buffer.alloc(size - position), position })
    .finally(() => handle.close());
  return buffer.toString('utf8', 0, bytesRead);
}

/** `of` is the id of a run, or of a handoff that was returned. */
export async function endOfLog(workspace: Workspace, id: string, of: string): Promise<LogEnd> {
  const { repository, store } = workspace;
  const { task, runs } = await taskWithRuns(workspace, id);
  const run = runs.find((one) => one.id === of);
  const { handoffs } = await store.handoffs.read();
  const stored = (run ?? handoffs.find((one) => one.id === of && one.taskId === task.id)?.evidence)?.log;
  if (!stored) throw usage(`${task.id} has no log ${quoted(of)}`);
  // A stored path may come from another clone or an import, so only its name is used, and no link is followed.
  const file = join(cloneRecords(repository, run ? 'attempts' : 'logs'), basename(stored));
  const stats = ownStatsOf(file);
  if (!stats?.isFile())
    throw usage('this log is not in the server’s clone', 'It was made elsewhere, or removed for its age.');
  const read = await lastBytes(file, stats.size);
  const masked = (await withoutSecrets(run ? readableEvents(read, jsonIn) : read, repository)).trimEnd();
  const text = endOf(masked, CHARACTERS_SHOWN, stats.size > BYTES_READ);
  return { text, isCut: stats.size > BYTES_READ || masked.length > CHARACTERS_SHOWN, file };
}
