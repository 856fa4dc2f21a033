// What every door does around an operation. It may import from any feature, and no feature imports it.
import { upkeep } from '../app/status/upkeep.js';
import { watchBase } from '../app/work/base-watch.js';
import type { Workspace } from '../app/workspace.js';
import { undecided } from '../core/answers/failure.js';
import type { Store } from '../store/store.js';
import { type Controls, type Operation, type ResultOf, runOperation, type SiteOf } from './operation.js';

export interface CallOptions extends Controls {
  /** The call must change nothing, so it does not catch up. */
  isPeek?: boolean;
  /** Asked after catching up, which can take long. */
  isCancelled?(): boolean;
}

const underWay = new WeakMap<Store, Promise<unknown>>();

/** Notices what time and a moved base have changed. Calls that arrive meanwhile wait too, and so keep their order. */
export async function catchUp(workspace: Workspace): Promise<void> {
  const { store } = workspace;
  if (!underWay.has(store)) {
    const done = watchBase(workspace).then(() => upkeep(workspace));
    underWay.set(
      store,
      done.finally(() => underWay.delete(store)),
    );
  }
  await underWay.get(store);
}

export async function perform<Op extends Operation>(
  declared: Op,
  site: SiteOf<Op>,
  given: object = {},
  { isPeek, isCancelled, ...controls }: CallOptions = {},
): Promise<ResultOf<Op>> {
  const workspace = site as Workspace;
  // Set-up and decision records may run with no store.
  if (workspace.store && !isPeek) await catchUp(workspace);
  if (isCancelled?.()) throw undecided('the call was cancelled before it began');
  return runOperation(declared, workspace, given, controls) as Promise<ResultOf<Op>>;
}
