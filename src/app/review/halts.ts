// What others show of reviews. It loads no reviewer, so a hook can afford it.

import type { Attempts } from '../../core/review/attempts.js';
import type { Workspace } from '../workspace.js';

export type Halt = Attempts & { haltedAt: string };

/** The reviews that gave up, and wait for a person. */
export async function listHalts({ store }: Workspace): Promise<Halt[]> {
  const { attempts } = await store.reviews.read();
  return attempts.filter((one): one is Halt => one.haltedAt !== undefined);
}
