// The store as files in a folder.
import { existsSync, mkdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { replaceFiles, whileBusy } from '../../base/replace-file.js';
import { timestamp } from '../../base/text.js';
import { type CollectionSpec, collectionSpecs, pageSpec } from '../../records/catalogue.js';
import { listOf, record } from '../../records/shape.js';
import { type AnyState, openCollections, type Presence, type Store } from '../store.js';
import { auditFiles } from './audit.js';
import { Documents, inspectDocument, readIfPresent } from './documents.js';
import { type DocumentSpec, documentText } from './format.js';
import { mailFiles } from './mail.js';
import { inspectMail } from './mail-repair.js';
import { watchFiles } from './watch.js';

/** What git should ignore in a `store.dir` that a team commits, since it belongs to one machine. */
const IGNORED = ['/audit/', '/damaged/', '/locks/', '/presence/', '/spare/', '*.tmp', ''].join('\n');

/** A heartbeat is the time of an empty file, so that it needs no lock and no sync. */
function presenceFiles(folder: string): Presence {
  // The prefix keeps ids such as `con` and `aux` from naming a Windows device.
  const fileOf = (agentId: string): string => join(folder, `agent-${agentId}`);
  return {
    async touch(agentId, at) {
      const file = fileOf(agentId);
      if (!existsSync(file)) {
        if (!existsSync(folder)) mkdirSync(folder);
        writeFileSync(file, '');
      }
      const now = new Date(at ?? Date.now());
      utimesSync(file, now, now);
    },
    async read() {
      return (agentId) => {
        const stats = statSync(fileOf(agentId), { throwIfNoEntry: false });
        return stats && timestamp(Math.round(stats.mtimeMs));
      };
    },
  };
}

function documentOf({ file, values, lists }: CollectionSpec): DocumentSpec<AnyState> {
  const [fields, empty]: [typeof values, AnyState] = [{ ...values }, values.sequence ? { sequence: 0 } : {}];
  for (const [name, { shape }] of Object.entries(lists)) [fields[name], empty[name]] = [listOf(shape), []];
  return { file, empty, shape: record(fields) };
}

const inRegistry = (file: string): boolean => file.startsWith('registry/');
const allDocuments = (): DocumentSpec<AnyState>[] => collectionSpecs().map(documentOf);

/** The registry appears whole, by one rename, so that a file missing from it is always damage. */
function createRegistry(documents: Documents): void {
  const registry = documents.pathOf('registry');
  if (!existsSync(registry)) {
    writeFileSync(documents.pathOf('.gitignore'), IGNORED);
    for (const { file, empty } of allDocuments().filter(({ file }) => inRegistry(file))) {
      replaceFiles([join(`${registry}.tmp`, basename(file))], documentText(empty), { locked: true });
    }
    whileBusy(() => renameSync(`${registry}.tmp`, registry));
  }
}

function pagesOf(documents: Documents, { name }: CollectionSpec): number[] {
  const files = documents.namesIn(`archive/${name}`).filter((file) => /^\d+\.json$/.test(file));
  return files.map((file) => Number.parseInt(file, 10));
}

export function openFileStore(folder: string, expected: boolean): Store {
  const isMade = (): boolean => ['registry', 'spare/registry'].some((name) => existsSync(join(folder, name)));
  const create = async (): Promise<void> => {
    if (!isMade()) await documents.locked('registry', () => createRegistry(documents));
    // A fresh clone of a committed store has no spare copies either.
    for (const spec of allDocuments().filter(({ file }) => inRegistry(file) && !existsSync(documents.spareOf(file)))) {
      await documents.locked(spec.file, () => documents.write(spec, documents.read(spec)));
    }
  };
  const documents: Documents = new Documents(
    folder,
    (file) => inRegistry(file) && (expected || isMade()),
    async () => (expected || isMade() ? undefined : create()),
  );
  const bundleFile = (id: string): string => documents.pathOf(`review/bundles/${encodeURIComponent(id)}.bundle`);
  return {
    location: folder,
    beginCall() {},
    ...openCollections((spec) => documents.collection(documentOf(spec))),
    archive: {
      pages: async (owner) => pagesOf(documents, owner),
      page: (spec) => documents.collection(documentOf(spec)),
    },
    mail: mailFiles(documents),
    bundles: {
      put: async (id, bundle) => replaceFiles([bundleFile(id)], bundle),
      get: async (id) => readIfPresent(bundleFile(id)),
      remove: async (id) => rmSync(bundleFile(id), { force: true }),
    },
    presence: presenceFiles(documents.pathOf('presence')),
    audit: auditFiles(documents.pathOf('audit')),
    watch: async (topic, listener) => watchFiles(folder, topic, listener),
    // An import may fill a store that has lost all its files.
    whole: (_access, work) => work(openFileStore(folder, false)),
    now: async () => Date.now(),
    create,
    inspect: async () => [
      ...collectionSpecs()
        .flatMap((spec) => [spec, ...pagesOf(documents, spec).map((page) => pageSpec(spec, page))])
        .flatMap((spec) => inspectDocument(documents, documentOf(spec))),
      ...inspectMail(documents),
    ],
    close: async () => {},
  };
}
