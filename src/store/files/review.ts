import { existsSync, readFileSync, rmSync } from 'node:fs';
import type { HandoffState } from '../../core/handoff/handoff.js';
import type { ReviewLedger } from '../../core/review/attempts.js';
import { replaceFiles } from '../../system/replace-file.js';
import type { ReviewStore } from '../review.js';
import type { StoreFault } from '../store.js';
import type { Documents } from './documents.js';
import { type DocumentSpec, isNumber, isText, isTime, listOf, optional, shaped } from './format.js';
import { inspectDocument } from './repair.js';

const isFinding = shaped({ id: isText, reviewer: isText, severity: isText, message: isText });

const REVIEWS: DocumentSpec<ReviewLedger> = {
  file: 'review/reviews.json',
  empty: { attempts: [], waivers: [] },
  isValid: shaped({
    attempts: listOf(
      shaped({
        agentId: isText,
        branch: isText,
        failures: isNumber,
        findings: listOf(isFinding),
        haltedAt: optional(isTime),
      }),
    ),
    waivers: listOf(shaped({ finding: isFinding, reason: isText })),
  }),
};

const HANDOFFS: DocumentSpec<HandoffState> = {
  file: 'review/handoffs.json',
  empty: { handoffs: [] },
  isValid: shaped({
    handoffs: listOf(
      shaped({
        id: isText,
        branch: isText,
        commit: isText,
        title: isText,
        documented: listOf(isFinding),
        receipts: listOf(isText),
      }),
    ),
  }),
};

export function reviewFiles(documents: Documents): ReviewStore {
  const bundleFile = (id: string): string => documents.pathOf(`review/bundles/${encodeURIComponent(id)}.bundle`);
  return {
    reviews: documents.collection(REVIEWS),
    handoffs: documents.collection(HANDOFFS),
    bundles: {
      put: async (id, bundle) => replaceFiles([bundleFile(id)], bundle),
      get: async (id) => (existsSync(bundleFile(id)) ? readFileSync(bundleFile(id)) : undefined),
      remove: async (id) => rmSync(bundleFile(id), { force: true }),
    },
  };
}

export function inspectReviewFiles(documents: Documents): StoreFault[] {
  return [...inspectDocument(documents, REVIEWS), ...inspectDocument(documents, HANDOFFS)];
}
