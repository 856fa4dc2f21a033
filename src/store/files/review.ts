import type { ReviewStore } from '../review.js';
import type { StoreFault } from '../store.js';
import type { Documents } from './documents.js';

export function reviewFiles(_documents: Documents): ReviewStore {
  return {};
}

export function inspectReviewFiles(_documents: Documents): StoreFault[] {
  return [];
}
