import { utimesSync } from 'node:fs';
import type { WholeStore } from '../whole.js';
import { Documents } from './documents.js';
import { openFileStore } from './index.js';
import { headSpec } from './mail/format.js';
import { listInboxes, listParts, removePart } from './mail/parts.js';

export function wholeFileStore(folder: string): WholeStore {
  const store = openFileStore(folder, false);
  const documents = new Documents(folder);
  return {
    ...store,
    async clearMail() {
      for (const agentId of listInboxes(documents)) {
        const spec = headSpec(agentId);
        await documents.locked(spec.file, () => {
          documents.write(spec, spec.empty);
          for (const kind of ['spill', 'archive'] as const) {
            for (const part of listParts(documents, kind, agentId)) removePart(documents, part);
          }
        });
      }
    },
    async setLastSeen(agentId, at) {
      await store.presence.touch(agentId);
      utimesSync(documents.pathOf(`presence/agent-${agentId}`), new Date(at), new Date(at));
    },
    async appendAudit(entries) {
      for (const entry of entries) await store.audit.append(entry);
    },
  };
}
