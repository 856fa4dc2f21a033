// The file that holds what an attempt printed.
import { closeSync, ftruncateSync, mkdirSync, openSync, readSync, rmSync, statSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { filesIn } from '../base/disk.js';
import { LIMITS } from '../base/limits.js';
import { MINUTE } from '../base/text.js';
import { cloneRecords } from '../git/places.js';
import type { Repository } from '../git/repository.js';
import { isFinished, type Task } from '../records/tasks.js';

const KEPT_MS = 30 * 24 * 60 * MINUTE;
const MIB = 1024 * 1024;
const { most: MOST, text: LIMIT } = LIMITS.attemptOutputBytes;

export function logFile(repository: Repository, taskId: string, runId: string): string {
  return join(cloneRecords(repository, 'attempts'), `${taskId}-${runId}.log`);
}

/** The logs of unfinished tasks stay. */
export function removeOldLogs(repository: Repository, tasks: Task[]): void {
  const needed = new Set(
    tasks.flatMap((task) => (isFinished(task) ? [] : (task.attempts ?? []))).map(({ log }) => log),
  );
  for (const file of filesIn(cloneRecords(repository, 'attempts'))) {
    const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age > KEPT_MS && !needed.has(file)) rmSync(file, { force: true });
  }
}

/** Only its owner can read it. When it is full, the older half goes. */
export class AttemptLog {
  private readonly descriptor: number;
  private size = 0;

  constructor(file: string) {
    mkdirSync(dirname(file), { recursive: true });
    this.descriptor = openSync(file, 'w+', 0o600);
  }

  private dropOlderHalf(): void {
    const buffer = Buffer.allocUnsafe(MIB);
    let to = writeSync(this.descriptor, `[comunicate] earlier output is left out: ${LIMIT}\n`, 0);
    for (let from = MOST / 2; from < this.size; from += MIB)
      to += writeSync(this.descriptor, buffer, 0, readSync(this.descriptor, buffer, 0, MIB, from), to);
    ftruncateSync(this.descriptor, to);
    this.size = to;
  }

  write(bytes: Buffer): void {
    try {
      if (this.size + bytes.length > MOST) this.dropOlderHalf();
      this.size += writeSync(this.descriptor, bytes, 0, bytes.length, this.size);
    } catch (error) {
      // A full disk must not keep us from ending the agent in good order.
      logIgnored(error);
    }
  }

  /** Adds lines of our own. */
  note(text: string): void {
    this.write(Buffer.from(`${text.trimEnd().replace(/^/gm, '[comunicate] ')}\n`));
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
