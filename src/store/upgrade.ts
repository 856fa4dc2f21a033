// Opens the tasks and handoffs of version 1. A read upgrades them in memory, since a reader may have no right to write.
// The first change stores the upgrade: the tasks first, which the handoffs' upgrade then follows from.
import { isOldHandoff, isOldTask, upgradedWork, type WorkRecords } from '../core/records/version-1.js';
import type { Task } from '../core/teamwork/tasks.js';
import { archived } from './archive.js';
import type { Collection, Store, StoreData } from './store.js';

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

export function withUpgrade(store: Store): Store {
  const { whole } = store;
  store.whole = (access, work) => whole(access, (data) => work(upgradeData(data)));
  return upgradeData(store);
}
