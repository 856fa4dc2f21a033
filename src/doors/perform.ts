import { undecided } from '../base/failure.js';
import { callPerson, tick, tickDuring } from '../person/tick.js';
import { type Controls, type Operation, type ResultOf, runOperation, type SiteOf } from '../team/operation.js';
import type { Workspace } from '../team/workspace.js';

export interface CallOptions extends Controls {
  /** The call must change nothing, so the door does not tick. */
  isPeek?: boolean;
  /** Asked after the tick, which can take long. */
  isCancelled?(): boolean;
}

export async function perform<Op extends Operation>(
  declared: Op,
  site: SiteOf<Op>,
  given: object = {},
  { isPeek, isCancelled, ...controls }: CallOptions = {},
): Promise<ResultOf<Op>> {
  const workspace = site as Workspace;
  // Set-up and decision records may run with no store.
  const ticks = workspace.store !== undefined && !isPeek;
  // What anyone may call only reads. A read adds nothing to the person's list, so the tick's look at it is enough.
  const writes = declared.callers !== 'anyone' && !declared.onlyReads;
  if (ticks) await tick(workspace, { thorough: declared.showsState, callsPerson: !writes });
  if (isCancelled?.()) throw undecided('the call was cancelled before it began');
  const running = runOperation(declared, workspace, given, controls) as Promise<ResultOf<Op>>;
  try {
    return await (declared.waits ? tickDuring(workspace, running) : running);
  } finally {
    if (ticks && writes) await callPerson(workspace);
  }
}
