// Notices when any process changes the files of a topic.
import { existsSync, type FSWatcher, readdirSync, statSync, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { logIgnored } from '../../base/debug.js';
import { collectionSpecs } from '../../records/catalogue.js';
import type { StopWatching, Topic } from '../store.js';

const POLL_MS = 40;
/** A watch can fail silently, as on a network drive, so there is still a slow poll beside it. */
const POLL_BESIDE_A_WATCH_MS = 480;

/** The folder of a topic, and its one file there if it has only one. */
function placeOf(topic: Topic): [folder: string, file?: string] {
  const [first, second] = collectionSpecs().filter((spec) => spec.topic === topic);
  if (first) return [dirname(first.file), second ? undefined : basename(first.file)];
  if (topic === 'audit') return ['audit', 'log.jsonl'];
  return topic === 'mail' ? ['messages'] : ['messages', `inbox-${topic.slice('inbox:'.length)}.json`];
}

export function watchFiles(store: string, topic: Topic, listener: () => void): StopWatching {
  const [name, only] = placeOf(topic);
  const folder = join(store, name);
  const concerns = (file: string): boolean => (only ? file === only : file.endsWith('.json'));
  const stampNow = (): string => {
    try {
      const files = only ? [only] : readdirSync(folder).filter(concerns);
      const stats = files.map((file) => statSync(join(folder, file)));
      return stats.map(({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`).join();
    } catch (error) {
      logIgnored(error);
      return '';
    }
  };
  let watcher: FSWatcher | undefined;
  let stamp = stampNow();

  const unwatch = (): void => {
    watcher?.close();
    watcher = undefined;
  };
  const startWatching = (): void => {
    if (!existsSync(folder)) return;
    try {
      watcher = watch(folder, (_event, file) => {
        // An event under the folder's own name means that it was moved or removed.
        if (file === name) unwatch();
        else if (file && !concerns(file)) return;
        stamp = stampNow();
        listener();
      }).on('error', unwatch);
    } catch (error) {
      // The system has no watches left, or none for this file system. The poll goes on.
      logIgnored(error);
    }
  };
  const nextPoll = (): NodeJS.Timeout => setTimeout(poll, watcher ? POLL_BESIDE_A_WATCH_MS : POLL_MS);
  const poll = (): void => {
    if (!watcher) startWatching();
    // Before the listener, which may stop the watch.
    timer = nextPoll();
    const before = stamp;
    stamp = stampNow();
    if (stamp !== before) listener();
  };
  startWatching();
  let timer = nextPoll();
  return () => {
    clearTimeout(timer);
    unwatch();
  };
}
