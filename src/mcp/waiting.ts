// How long a tool may wait.
import type { Call } from './tool.js';

/** Clients give up on a call after a minute. */
const LONGEST_DEFAULT_WAIT_SECONDS = 50;

export function secondsToWait({ deadline }: Call, asked = LONGEST_DEFAULT_WAIT_SECONDS): number {
  const left = Math.max(0, deadline - Date.now()) / 1000;
  return Math.min(asked, left - Math.min(2, left * 0.3));
}

export function endOfWait({ signal, ending }: Call): AbortSignal {
  return ending ? AbortSignal.any([signal, ending]) : signal;
}
