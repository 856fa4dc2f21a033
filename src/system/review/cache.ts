// Reviewers' answers, by the content that they are about. It belongs to the clone, and any of it may be deleted.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Answer } from '../../core/review/coverage.js';
import type { Finding } from '../../core/review/finding.js';
import { homeOf, type Repository } from '../git/repository.js';
import { keepNewest, newestFirst } from '../newest-files.js';

const ENTRIES_KEPT = 300;

function readEntry(file: string): Answer | undefined {
  try {
    const answer = JSON.parse(readFileSync(file, 'utf8'));
    return Array.isArray(answer.findings) ? answer : undefined;
  } catch {
    return undefined;
  }
}

export class FindingCache {
  private readonly folder: string;

  constructor(repository: Repository) {
    this.folder = join(homeOf(repository), 'review-cache');
  }

  get(key: unknown): Answer | undefined {
    return readEntry(this.fileOf(key));
  }

  put(key: unknown, answer: Answer): void {
    try {
      // Not synced, which would make each commit wait for the disk. An entry that is cut short is no entry.
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(this.fileOf(key), JSON.stringify(answer));
      keepNewest(this.folder, ENTRIES_KEPT);
    } catch {
      // A review stands even where it cannot be remembered.
    }
  }

  find(id: string): Finding | undefined {
    return newestFirst(this.folder)
      .flatMap((file) => readEntry(file)?.findings ?? [])
      .find((finding) => finding.id === id);
  }

  private fileOf(key: unknown): string {
    return join(this.folder, `${createHash('sha256').update(JSON.stringify(key)).digest('hex')}.json`);
  }
}
