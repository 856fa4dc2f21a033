import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type GitPlace, git } from './run.js';

/** A new private folder. An agent's sandbox may deny the temporary folder, but one that can commit may write to git's. */
export function scratchFolder(place?: GitPlace, prefix = 'comunicate-'): string {
  const makeIn = (parent: string): string => realpathSync.native(mkdtempSync(join(parent, prefix)));
  try {
    return makeIn(tmpdir());
  } catch (error) {
    if (!place) throw error;
    return makeIn(git(place, ['rev-parse', '--absolute-git-dir']).replace(/\n$/, ''));
  }
}
