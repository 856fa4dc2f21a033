import type { HandoffState } from '../core/handoff/handoff.js';
import type { ReviewLedger } from '../core/review/attempts.js';
import type { Collection } from './collection.js';

/** Git bundles, by the id of their handoff. */
export interface Bundles {
  put(id: string, bundle: Uint8Array): Promise<void>;
  get(id: string): Promise<Uint8Array | undefined>;
  remove(id: string): Promise<void>;
}

/** What reviews and handoffs keep. */
export interface ReviewStore {
  reviews: Collection<ReviewLedger>;
  handoffs: Collection<HandoffState>;
  bundles: Bundles;
}
