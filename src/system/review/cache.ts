// Findings by the content that they were found in. It belongs to the clone, and any of it may be deleted.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../core/review/finding.js';
import { homeOf, type Repository } from '../git/repository.js';
import { keepNewest, newestFirst } from '../newest-files.js';
import { replaceFiles } from '../replace-file.js';

const ENTRIES_KEPT = 300;

function readEntry(file: string): Finding[] | undefined {
  try {
    const { findings } = JSON.parse(readFileSync(file, 'utf8'));
    return Array.isArray(findings) ? findings : undefined;
  } catch {
    return undefined;
  }
}

export class FindingCache {
  private readonly folder: string;

  constructor(repository: Repository) {
    this.folder = join(homeOf(repository), 'review-cache');
  }

  get(key: unknown): Finding[] | undefined {
    return readEntry(this.fileOf(key));
  }

  put(key: unknown, findings: Finding[]): void {
    try {
      replaceFiles([this.fileOf(key)], JSON.stringify({ findings }));
      keepNewest(this.folder, ENTRIES_KEPT);
    } catch {
      // A review stands even where it cannot be remembered.
    }
  }

  find(id: string): Finding | undefined {
    return newestFirst(this.folder)
      .flatMap((file) => readEntry(file) ?? [])
      .find((finding) => finding.id === id);
  }

  private fileOf(key: unknown): string {
    return join(this.folder, `${createHash('sha256').update(JSON.stringify(key)).digest('hex')}.json`);
  }
}
