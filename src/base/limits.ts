// The limits on sizes and counts, and pages that keep within them.
import { usage } from './failure.js';

const KIB = 1024;
const MIB = KIB * KIB;

export const LIMITS = {
  configBytes: { most: MIB, text: 'a config file may hold 1 MiB' },
  textBytes: { most: 64 * KIB, text: 'a message or value may hold 64 KiB' },
  reasonBytes: { most: KIB, text: 'a reason may hold 1 KiB' },
  pathBytes: { most: 4096, text: 'a path may hold 4,096 bytes' },
  agents: { most: 1000, text: 'a team may have 1,000 agents' },
  claims: { most: 20_000, text: 'there may be 20,000 live claims' },
  tasks: { most: 10_000, text: 'there may be 10,000 unfinished tasks' },
  exportLineBytes: { most: 32 * MIB, text: 'a line of an export may hold 32 MiB' },
  backlogBytes: { most: MIB, text: 'a backlog may hold 1 MiB' },
  workers: { most: 64, text: '`work` may have 64 workers' },
  attemptOutputBytes: { most: 32 * MIB, text: "32 MiB of an attempt's output are kept" },
  handoffs: { most: 500, text: '500 handoffs may wait' },
  titleBytes: { most: 256, text: 'a title or key may hold 256 bytes' },
  worktrees: { most: 200, text: 'a repository may have 200 worktrees' },
  commitPaths: { most: 100_000, text: 'a commit may change 100,000 paths' },
  reviewerOutputBytes: { most: 32 * MIB, text: 'a reviewer may print 32 MiB' },
  hookInputBytes: { most: 16 * MIB, text: "a client hook's input may hold 16 MiB" },
  decisionRecords: { most: 1000, text: 'there may be 1,000 decision records' },
  decisionRecordBytes: { most: 512 * KIB, text: 'a decision record may hold 512 KiB' },
} as const;

/** The time for one MCP call, on stdio and over HTTP. */
export const CALL_SECONDS = { usual: 30, most: 300 } as const;

/** How much of a list one answer may hold. */
export interface PageSize {
  limit: number;
  /** Of the items as JSON. The first item is given whatever its size, so that a reader always makes progress. */
  maxBytes?: number;
}

/** Throws a usage failure that names the limit. `subject` says what was measured, such as an argument's name. */
export function checkLimit(limit: keyof typeof LIMITS, amount: number, subject: string): void {
  const { most, text } = LIMITS[limit];
  if (amount > most) throw usage(`${subject} is over the limit: ${text}, and this is ${amount}`);
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** The first items that fit. Reads no more of `items` than needed. */
export function firstPage<T>(items: Iterable<T>, { limit, maxBytes = Infinity }: PageSize): T[] {
  const page: T[] = [];
  let bytes = 0;
  for (const item of limit > 0 ? items : []) {
    if (maxBytes < Infinity) bytes += jsonBytes(item);
    if (bytes > maxBytes && page.length > 0) break;
    if (page.push(item) >= limit) break;
  }
  return page;
}
