// The text that a blob stands for, which is not always its bytes.
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { LIMITS } from '../../core/answers/limits.js';
import { LargeFiles, pointerId } from '../git/large-files.js';
import type { Repository } from '../git/repository.js';
import { readBlobs } from '../git/trees.js';

export type Content =
  /** `isPlain`: git's diff shows this text. It does not for UTF-16, or for a file under Git LFS. */
  | { text: string; isPlain: boolean }
  /** `absent` is an object of Git LFS that the clone lacks, or that is too large to read. */
  | { text?: undefined; isPlain?: undefined; why: 'binary' | 'too-large' | 'absent' };

/** As far as git looks for a NUL byte, to call a file binary. */
const SNIFFED_BYTES = 8000;
const MOST_BYTES = LIMITS.reviewerOutputBytes.most;
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

function decoded(bytes: Buffer): string | undefined {
  const text = new TextDecoder(BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)]).decode(bytes);
  return text.slice(0, SNIFFED_BYTES).includes('\0') ? undefined : text;
}

function startOf(file: string): Buffer {
  const start = Buffer.alloc(SNIFFED_BYTES);
  const descriptor = openSync(file, 'r');
  try {
    return start.subarray(0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

export class Texts {
  private readonly largeFiles: LargeFiles;

  constructor(private readonly repository: Repository) {
    this.largeFiles = new LargeFiles(repository);
  }

  /** Each blob's id and content, in no particular order. */
  *read(blobs: string[]): Generator<[string, Content]> {
    for (const [blob, bytes] of readBlobs(this.repository, blobs, MOST_BYTES)) {
      yield [blob, bytes ? this.contentOf(bytes) : { why: 'too-large' }];
    }
  }

  of(blob: string): Content {
    const [[, content] = []] = this.read([blob]);
    return content ?? { why: 'absent' };
  }

  private contentOf(bytes: Buffer): Content {
    const id = pointerId(bytes);
    const file = id && this.largeFiles.fileOf(id);
    if (id && !file) return { why: 'absent' };
    if (file && decoded(startOf(file)) === undefined) return { why: 'binary' };
    if (file && statSync(file).size > MOST_BYTES) return { why: 'absent' };
    const text = decoded(file ? readFileSync(file) : bytes);
    if (text === undefined) return { why: 'binary' };
    return { text, isPlain: !file && !bytes.subarray(0, SNIFFED_BYTES).includes(0) };
  }
}
