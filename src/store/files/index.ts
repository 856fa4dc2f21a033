import { existsSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { ClaimState } from '../../core/claims/claim-index.js';
import type { Registry } from '../../core/team/agents.js';
import { replaceFiles, whileBusy } from '../../system/replace-file.js';
import type { Store } from '../store.js';
import { auditFiles } from './audit.js';
import { Documents } from './documents.js';
import { type DocumentSpec, documentText, isNumber, isText, isTime, listOf, optional, shaped } from './format.js';
import { presenceFiles } from './presence.js';
import { inspectDocument } from './repair.js';
import { inspectReviewFiles, reviewFiles } from './review.js';
import { inspectTeamFiles, TASKS, teamFiles } from './team.js';

const AGENTS: DocumentSpec<Registry> = {
  file: 'registry/agents.json',
  empty: { agents: [] },
  isValid: shaped({
    adminTokenHash: optional(isText),
    agents: listOf(
      shaped({
        id: isText,
        role: optional(isText),
        domains: listOf(isText),
        capabilities: listOf(isText),
        tokenHash: optional(isText),
        runTokens: optional(listOf(shaped({ hash: isText, expiresAt: isTime }))),
      }),
    ),
  }),
};

const CLAIMS: DocumentSpec<ClaimState> = {
  file: 'registry/claims.json',
  empty: { sequence: 0, claims: [] },
  isValid: shaped({
    sequence: isNumber,
    claims: listOf(shaped({ path: isText, agentId: isText, reason: isText, expiresAt: isTime, sequence: isNumber })),
  }),
};

const REGISTRY: DocumentSpec<unknown>[] = [AGENTS, CLAIMS, TASKS];

/** For a `store.dir` that a team commits: these belong to one machine. */
const IGNORED = ['/audit/', '/damaged/', '/locks/', '/presence/', '/spare/', '*.tmp', ''].join('\n');

/** The registry appears whole, by one rename, so that a file missing from it is always damage. */
function createRegistry(documents: Documents): void {
  const registry = documents.pathOf('registry');
  if (!existsSync(registry)) {
    writeFileSync(documents.pathOf('.gitignore'), IGNORED);
    for (const { file, empty } of REGISTRY) {
      replaceFiles([path.join(`${registry}.tmp`, path.basename(file))], documentText(empty), { locked: true });
    }
    whileBusy(() => renameSync(`${registry}.tmp`, registry));
  }
}

export function openFileStore(folder: string, expected: boolean): Store {
  const isMade = (): boolean => ['registry', 'spare/registry'].some((name) => existsSync(path.join(folder, name)));
  const create = async (): Promise<void> => {
    if (!isMade()) await documents.locked('registry', () => createRegistry(documents));
    // A fresh clone of a committed store has no spare copies either.
    for (const spec of REGISTRY.filter(({ file }) => !existsSync(documents.spareOf(file)))) {
      await documents.locked(spec.file, () => documents.write(spec, documents.read(spec)));
    }
  };
  const documents: Documents = new Documents(
    folder,
    (file) => file.startsWith('registry/') && (expected || isMade()),
    async () => (expected || isMade() ? undefined : create()),
  );
  return {
    location: folder,
    agents: documents.collection(AGENTS),
    claims: documents.collection(CLAIMS),
    presence: presenceFiles(documents.pathOf('presence')),
    audit: auditFiles(documents.pathOf('audit')),
    ...teamFiles(documents),
    ...reviewFiles(documents),
    now: async () => Date.now(),
    create,
    inspect: async () => [
      ...REGISTRY.flatMap((spec) => inspectDocument(documents, spec)),
      ...inspectTeamFiles(documents),
      ...inspectReviewFiles(documents),
    ],
    close: async () => {},
  };
}
