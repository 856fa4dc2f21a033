export const CONTEXT_SECTIONS = ['api-contracts', 'decisions', 'progress'] as const;

export type ContextSection = (typeof CONTEXT_SECTIONS)[number];

export interface ContextEntry {
  key: string;
  /** Empty once the entry is removed. It stays, so that its version never starts again. */
  value: string;
  author: string;
  /** Rises by one with each write, from 1. */
  version: number;
  updatedAt: string;
}

export interface ContextState {
  entries: ContextEntry[];
}
