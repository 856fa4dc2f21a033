// The audit log, as files of JSON lines that are rotated by size.
import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { logIgnored } from '../../base/debug.js';
import { filesIn } from '../../base/disk.js';
import { record } from '../../records/shape.js';
import { AUDIT_ENTRY, type AuditEntry } from '../../records/team.js';
import type { AuditLog } from '../store.js';
import { readIfPresent } from './documents.js';
import { FORMAT_VERSION, isKnownVersion } from './format.js';

const ROTATE_AT_BYTES = 1024 * 1024;
const FILES_KEPT = 100;

const readEntry = record(AUDIT_ENTRY);

/** A line that a killed writer or a full disk cut short is passed over. */
function entryIn(line: string): AuditEntry | undefined {
  try {
    const { version, ...entry } = JSON.parse(line);
    return isKnownVersion(version) ? readEntry(entry) : undefined;
  } catch (error) {
    return logIgnored(error);
  }
}

export function auditFiles(folder: string): AuditLog {
  const current = join(folder, 'log.jsonl');
  const newestFirst = (): string[] =>
    filesIn(folder)
      .filter((file) => basename(file).startsWith('log-'))
      .sort()
      .reverse();

  return {
    async append(entry) {
      if (!existsSync(folder)) mkdirSync(folder);
      // A single write in append mode needs no lock. The line break leads, so that a line cut short spoils no other.
      appendFileSync(current, `\n${JSON.stringify({ version: FORMAT_VERSION, ...entry })}`);
      if ((statSync(current, { throwIfNoEntry: false })?.size ?? 0) < ROTATE_AT_BYTES) return;
      renameSync(current, join(folder, `log-${Date.now()}-${process.pid}.jsonl`));
      for (const file of newestFirst().slice(FILES_KEPT)) rmSync(file, { force: true });
    },

    async load(entries) {
      for (const entry of entries) await this.append(entry);
    },

    async recent(limit, keep = () => true) {
      const found: AuditEntry[] = [];
      for (const file of [current, ...newestFirst()]) {
        for (const line of (readIfPresent(file)?.toString() ?? '').split('\n').reverse()) {
          if (found.length >= limit) return found.reverse();
          const entry = line && entryIn(line);
          if (entry && keep(entry)) found.push(entry);
        }
      }
      return found.reverse();
    },
  };
}
