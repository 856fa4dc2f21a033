// Lock files that a killed git has left. They stop every commit, and no agent may remove one by hand.
import { rmSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { undecided } from '../../core/answers/failure.js';
import { lockFiles, runningGits } from '../../system/git/locks.js';
import type { CallContext } from '../workspace.js';
import type { DoctorFinding } from './finding.js';

/** Editors take these locks without starting git, and hold them for a moment. */
const MOMENT_MS = 1000;

/** Tells one lock from the next of the same name. */
function stampOf(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.mtimeMs}`;
}

export async function lockFindings({ repository }: CallContext): Promise<DoctorFinding[]> {
  const seen = repository.isGit ? lockFiles(repository).map((file) => ({ file, stamp: stampOf(file) })) : [];
  if (seen.length === 0) return [];
  await setTimeout(MOMENT_MS);
  const running = runningGits(repository);
  return seen.flatMap(({ file, stamp }): DoctorFinding | DoctorFinding[] => {
    if (!stamp || stampOf(file) !== stamp) return [];
    if (running.length > 0) {
      const problem = `\`${file}\` may be held by a git that is still running (process ${running.join(', ')})`;
      return { area: 'git', level: 'warning', problem, help: 'wait for it to end, then run `comunicate doctor --fix`' };
    }
    async function repair(): Promise<string> {
      if (stampOf(file) !== stamp) throw undecided(`\`${file}\` has changed hands meanwhile`);
      rmSync(file);
      return `removed \`${file}\``;
    }
    return { area: 'git', level: 'error', problem: `\`${file}\` was left behind by a git that has ended`, repair };
  });
}
