/** What reviews and handoffs keep. */
export type ReviewStore = Record<never, never>;
