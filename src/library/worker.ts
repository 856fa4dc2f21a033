// The thread behind the synchronous functions. It keeps the workspace of the last folder and environment open.
import { runAsWorker } from 'synckit';
import { withArgumentName } from '../core/answers/failure.js';
import { LastingWorkspace, type Place } from './lasting-workspace.js';
import { OPERATIONS, type Operations } from './operations.js';

const NAMES: Record<string, string> = { to: 'recipientId', paths: 'path' };

let last: { key: string; lasting: LastingWorkspace } | undefined;

async function sessionAt(place: Place): Promise<LastingWorkspace> {
  const key = JSON.stringify(place);
  if (last?.key === key) return last.lasting;
  await last?.lasting.close();
  last = undefined;
  last = { key, lasting: new LastingWorkspace(place) };
  return last.lasting;
}

runAsWorker(async (place: Place, name: keyof Operations, args: unknown[]) => {
  try {
    const workspace = await (await sessionAt(place)).workspace();
    return await Reflect.apply(OPERATIONS[name], undefined, [workspace, ...args]);
  } catch (error) {
    const { kind, message, help } = withArgumentName(error, (argument) => NAMES[argument]);
    // The next call starts afresh: the policy may have come to name another store.
    if (last && kind === 'undecided') last.key = '';
    // An error loses its class between threads.
    return { failure: { kind, message, help } };
  }
});
