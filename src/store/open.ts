// Opens the store that the policy names, and upgrades an earlier format.
import { resolve } from 'node:path';
import { homeOf, type Repository } from '../git/repository.js';
import type { Policy } from '../policy/policy-rules.js';
import type { Task } from '../records/tasks.js';
import { isOldHandoff, isOldTask, upgradedWork, type WorkRecords } from '../records/version-1.js';
import { archived, keepTidy } from './archive.js';
import { openFileStore } from './files/index.js';
import type { Collection, Store, StoreData } from './store.js';

/**
 * Upgrades the tasks and handoffs of version 1. A read upgrades them in memory, since a reader may have no right to
 * write. The first change stores the upgrade: the tasks first, since the handoffs' upgrade follows from them.
 */
function upgradeData<Data extends StoreData>(store: Data): Data {
  const [tasks, handoffs] = [{ ...store.tasks }, { ...store.handoffs }];
  const archive = (): Promise<Task[]> => archived<Task>(store, 'tasks');
  // The handoffs are read first: they may be older than the tasks, but never newer.
  const upgraded = async (): Promise<WorkRecords> =>
    upgradedWork({ ...(await handoffs.read()), ...(await tasks.read()) }, await archive());

  async function storeUpgrade(): Promise<void> {
    const [old, archivedTasks] = [await handoffs.read(), await archive()];
    const stored = await tasks.update((state) => {
      const result = upgradedWork({ ...old, ...state }, archivedTasks).tasks;
      return { state: { tasks: result }, result };
    });
    await handoffs.update((state) => ({
      state: { handoffs: upgradedWork({ ...state, tasks: stored }).handoffs },
      result: undefined,
    }));
  }

  function opened<Name extends keyof WorkRecords>(
    name: Name,
    plain: Collection<Pick<WorkRecords, Name>>,
    isOld: (state: Pick<WorkRecords, Name>) => boolean,
  ): Collection<Pick<WorkRecords, Name>> {
    return {
      async read() {
        const state = await plain.read();
        return isOld(state) ? { ...state, [name]: (await upgraded())[name] } : state;
      },
      async update(decide) {
        const done = await plain.update((state, now) => {
          if (isOld(state)) return { result: undefined };
          const decision = decide(state, now);
          return { state: decision.state, result: decision };
        });
        if (done) return done.result;
        await storeUpgrade();
        return plain.update(decide);
      },
    };
  }

  return Object.assign(store, {
    tasks: opened('tasks', tasks, (state) => state.tasks.some(isOldTask)),
    handoffs: opened('handoffs', handoffs, (state) => state.handoffs.some(isOldHandoff)),
  });
}

function withUpgrade(store: Store): Store {
  const { whole } = store;
  store.whole = (access, work) => whole(access, (data) => work(upgradeData(data)));
  return upgradeData(store);
}

export function storeFolder(repository: Repository, settings: Policy['store']): string {
  return settings.dir ? resolve(repository.mainRoot, settings.dir) : homeOf(repository);
}

/** `expected` says that the store has been made before, so that its absence is damage. */
export async function openStore(repository: Repository, settings: Policy['store'], expected: boolean): Promise<Store> {
  if (settings.postgres && settings.project) {
    const { openPostgresStore } = await import('./postgres/index.js');
    const store = openPostgresStore(repository.env, settings.project);
    store.beginCall();
    return keepTidy(withUpgrade(store));
  }
  return keepTidy(withUpgrade(openFileStore(storeFolder(repository, settings), expected)));
}
