import { existsSync, mkdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { timestamp } from '../../core/answers/duration.js';
import type { Presence } from '../store.js';

/** A heartbeat is the time of an empty file, so that it needs no lock and no sync. */
export function presenceFiles(folder: string): Presence {
  // The prefix keeps ids such as `con` and `aux` from naming a Windows device.
  const fileOf = (agentId: string): string => path.join(folder, `agent-${agentId}`);
  return {
    async touch(agentId, at) {
      const file = fileOf(agentId);
      if (!existsSync(file)) {
        if (!existsSync(folder)) mkdirSync(folder);
        writeFileSync(file, '');
      }
      const now = new Date(at ?? Date.now());
      utimesSync(file, now, now);
    },
    async read() {
      return (agentId) => {
        const stats = statSync(fileOf(agentId), { throwIfNoEntry: false });
        return stats && timestamp(Math.round(stats.mtimeMs));
      };
    },
  };
}
