// A folder of versioned JSON files, each with a lock and a spare copy.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, type Stats, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, undecided } from '../../base/failure.js';
import { replaceFiles, whileBusy } from '../../base/replace-file.js';
import type { Collection, StoreFault } from '../store.js';
import { type DocumentSpec, damaged, documentText, parseDocument, stateOrThrow, tooNew, withLock } from './format.js';

interface Cached {
  stamp: string;
  /** The file was old enough when read that any later write must change its stamp. */
  settled: boolean;
  bytes: Buffer;
  state: unknown;
}

function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

export function readIfPresent(file: string): Buffer | undefined {
  try {
    return whileBusy(() => readFileSync(file));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw undecided(`could not read \`${file}\`: ${(error as Error).message}`);
  }
}

export class Documents {
  private readonly cache = new Map<string, Cached>();

  /** `mustExist` tells the files whose absence is damage even though they have no spare copy. */
  constructor(
    readonly folder: string,
    private readonly mustExist: (file: string) => boolean = () => false,
    private readonly beforeWrite: () => Promise<void> = async () => {},
  ) {}

  pathOf(file: string): string {
    return join(this.folder, file);
  }

  spareOf(file: string): string {
    return join(this.folder, 'spare', file);
  }

  /** The names in a folder, sorted. A file that is left only as a spare copy counts, so that its loss shows. */
  namesIn(folder: string): string[] {
    const folders = [this.pathOf(folder), this.spareOf(folder)].filter(existsSync);
    return [...new Set(folders.flatMap((each) => readdirSync(each)))].sort();
  }

  /** Whether the file has been written before, or must have been. */
  isExpected(file: string): boolean {
    return existsSync(this.spareOf(file)) || this.mustExist(file);
  }

  /** Takes no lock. */
  read<State>(spec: DocumentSpec<State>): State {
    const file = this.pathOf(spec.file);
    const stats = whileBusy(() => statSync(file, { throwIfNoEntry: false }));
    const cached = this.cache.get(file);
    if (stats && cached?.settled && cached.stamp === stampOf(stats)) return cached.state as State;

    const readAt = Date.now();
    let bytes = stats && readIfPresent(file);
    if (!bytes && !this.isExpected(spec.file)) return spec.empty;
    // The file's first writer may have finished between the two checks.
    bytes ??= readIfPresent(file);
    if (!bytes) throw damaged(file, 'it is missing');
    const state = cached?.bytes.equals(bytes)
      ? (cached.state as State)
      : stateOrThrow(file, parseDocument(spec, bytes));
    if (stats) {
      // Two writes within one tick of the file system's clock can share a stamp. Some tick in whole seconds.
      const settled = readAt - stats.mtimeMs > (stats.mtimeMs % 1000 === 0 ? 2000 : 50);
      this.cache.set(file, { stamp: stampOf(stats), settled, bytes, state });
    }
    return state;
  }

  /** The caller holds a lock that covers the file. The spare copy is in place when this returns. */
  writeBytes(file: string, content: string | Uint8Array): void {
    replaceFiles([this.pathOf(file), this.spareOf(file)], content, { locked: true });
  }

  write<State>(spec: DocumentSpec<State>, state: State): void {
    const bytes = Buffer.from(documentText(state));
    this.writeBytes(spec.file, bytes);
    this.cache.set(this.pathOf(spec.file), { stamp: '', settled: false, bytes, state });
  }

  /** Runs `work` while no other process can write `file`. In it, a read compares the file's bytes. */
  async locked<T>(file: string, work: () => T): Promise<T> {
    try {
      return await withLock(join(this.folder, 'locks', `${file.replaceAll('/', '-')}.lock`), () => {
        const cached = this.cache.get(this.pathOf(file));
        if (cached) cached.settled = false;
        return work();
      });
    } catch (error) {
      if (!errorCode(error)) throw error;
      throw undecided(
        `could not write \`${this.pathOf(file)}\`: ${(error as Error).message}`,
        'check that the disk has room and that you may write there; in a sandbox, use the MCP tools',
      );
    }
  }

  /** `locked`, in a store that is made first if need be. */
  async change<T>(file: string, work: () => T): Promise<T> {
    await this.beforeWrite();
    return this.locked(file, work);
  }

  collection<State>(spec: DocumentSpec<State>): Collection<State> {
    return {
      read: async () => this.read(spec),
      update: (decide) =>
        this.change(spec.file, () => {
          const { state, result } = decide(this.read(spec), Date.now());
          if (state) this.write(spec, state);
          return result;
        }),
    };
  }
}

/** Moves a damaged file to `damaged/`, and gives the end of a sentence that says so. */
export function setAside(documents: Documents, file: string): string {
  if (!existsSync(documents.pathOf(file))) return '';
  const aside = documents.pathOf(`damaged/${Date.now()}-${file.replaceAll('/', '-')}`);
  mkdirSync(dirname(aside), { recursive: true });
  renameSync(documents.pathOf(file), aside);
  return `; the damaged file is now \`${aside}\``;
}

export function examineDocument<State>(spec: DocumentSpec<State>, file: string) {
  const bytes = readIfPresent(file);
  return { bytes, parsed: parseDocument(spec, bytes) };
}

function restore<State>(documents: Documents, spec: DocumentSpec<State>, withoutSpare?: () => string): string {
  const file = documents.pathOf(spec.file);
  const main = examineDocument(spec, file);
  if ('newer' in main.parsed) throw tooNew(file, main.parsed.newer);
  if (main.bytes && 'state' in main.parsed) {
    documents.writeBytes(spec.file, main.bytes);
    return `wrote a new spare copy of \`${file}\``;
  }
  const spare = examineDocument(spec, documents.spareOf(spec.file));
  if ('newer' in spare.parsed) throw tooNew(documents.spareOf(spec.file), spare.parsed.newer);
  const sound = 'state' in spare.parsed ? spare.bytes : undefined;
  if (!sound && withoutSpare) return withoutSpare();
  const aside = setAside(documents, spec.file);
  if (!sound) setAside(documents, `spare/${spec.file}`);
  documents.writeBytes(spec.file, sound ?? documentText(spec.empty));
  if (sound) return `restored \`${file}\` from its spare copy${aside}`;
  return `\`${file}\` had no sound spare copy, and starts empty${aside}`;
}

/** With no sound spare copy a repair starts the file empty, unless `withoutSpare` does something else. */
export function inspectDocument<State>(
  documents: Documents,
  spec: DocumentSpec<State>,
  withoutSpare?: () => string,
): StoreFault[] {
  const file = documents.pathOf(spec.file);
  const { bytes, parsed } = examineDocument(spec, file);
  if (!bytes && !spec.partOf && !documents.isExpected(spec.file)) return [];
  if ('newer' in parsed) {
    const { message, help } = tooNew(file, parsed.newer);
    return [{ problem: message, help }];
  }
  const repair = (): Promise<string> =>
    documents.locked(spec.partOf ?? spec.file, () => restore(documents, spec, withoutSpare));
  const spare = examineDocument(spec, documents.spareOf(spec.file)).parsed;
  if ('damage' in parsed) {
    return [{ problem: damaged(file, parsed.damage).message, repair, resets: 'damage' in spare && !withoutSpare }];
  }
  return 'damage' in spare ? [{ problem: `the spare copy of \`${file}\` is damaged: ${spare.damage}`, repair }] : [];
}
