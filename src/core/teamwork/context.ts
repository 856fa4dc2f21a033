import { count, type RecordOf, text, time } from '../records/shape.js';

export const CONTEXT_SECTIONS = ['api-contracts', 'decisions', 'progress'] as const;

export type ContextSection = (typeof CONTEXT_SECTIONS)[number];

export interface ContextEntry extends RecordOf<typeof CONTEXT_ENTRY> {}
export const CONTEXT_ENTRY = {
  key: text,
  /** Empty once the entry is removed. It stays, so that its version never starts again. */
  value: text,
  author: text,
  /** Rises by one with each write, from 1. */
  version: count,
  updatedAt: time,
};

export interface ContextState {
  entries: ContextEntry[];
}
