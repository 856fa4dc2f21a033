// `task import`: adds the items of a backlog that are no tasks yet, in one write.
import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isFile } from '../base/disk.js';
import { badValue, errorCode } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import type { Outcome } from '../base/refusal.js';
import { quoted } from '../base/text.js';
import { withinTime } from '../base/within-time.js';
import type { Workspace } from '../team/workspace.js';
import { readBacklog } from './backlog-rules.js';
import { addItems, type BacklogItem, type Imported } from './import-rules.js';
import { readTasks } from './stored.js';

/** Does not check the caller. If one item is at fault, nothing is added. */
export async function importTasks({ store }: Workspace, items: BacklogItem[]): Promise<Outcome<Imported>> {
  // Those that are in the list now are kept at hand too, in case they are archived before the change.
  const { tasks } = await readTasks(store, 'all');
  return {
    ok: true,
    ...(await store.tasks.update((state, now) => addItems(state, tasks, items, { by: '(person)', now }))),
  };
}

function itemsIn(path: string, name: string): BacklogItem[] {
  if (!isFile(path)) throw badValue('file', `there is no file ${name}`);
  checkLimit('backlogBytes', statSync(path).size, name);
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw badValue('file', `${name} is not UTF-8 text`, 'save it as UTF-8');
  try {
    return withinTime(() => readBacklog(new TextDecoder().decode(bytes)));
  } catch (error) {
    if (errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' || error instanceof RangeError)
      throw badValue('file', `${name} nests its lists or brackets too deeply to be read`);
    throw error;
  }
}

export async function importBacklog(workspace: Workspace, file: string): Promise<Outcome<Imported>> {
  const items = itemsIn(resolve(workspace.cwd, file), quoted(file));
  if (items.length === 0)
    throw badValue('file', `${quoted(file)} has no list item`, 'write each task as one: `- [ ] Page the user list`');
  return importTasks(workspace, items);
}
