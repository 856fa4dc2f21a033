// The thread behind the synchronous functions. It keeps the workspace of the last folder and environment open.
import { runAsWorker } from 'synckit';
import { asFailure } from '../core/failure.js';
import { OPERATIONS, type Operations } from './operations.js';
import { type Place, Session } from './session.js';

let last: { key: string; session: Session } | undefined;

async function sessionAt(place: Place): Promise<Session> {
  const key = JSON.stringify(place);
  if (last?.key === key) return last.session;
  await last?.session.close();
  last = undefined;
  last = { key, session: new Session(place) };
  return last.session;
}

runAsWorker(async (place: Place, name: keyof Operations, args: unknown[]) => {
  try {
    const workspace = await (await sessionAt(place)).workspace();
    return await Reflect.apply(OPERATIONS[name], undefined, [workspace, ...args]);
  } catch (error) {
    const { kind, message, help } = asFailure(error);
    // The next call starts afresh: the policy may have come to name another store.
    if (last && kind === 'undecided') last.key = '';
    // An error loses its class between threads.
    return { failure: { kind, message, help } };
  }
});
