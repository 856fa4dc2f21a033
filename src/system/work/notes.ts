// What a clone notes about unlanded work: what it last saw, and what it has said. All of it may be deleted.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { MINUTE } from '../../core/answers/duration.js';
import { errorCode } from '../../core/answers/failure.js';
import { homeOf, type Repository } from '../git/repository.js';
import { type ObjectCache, objectCache } from '../object-cache.js';

const KEPT_FOR = 30 * 24 * 60 * MINUTE;

function folderOf(repository: Repository): string {
  return path.join(homeOf(repository), 'work');
}

/** Named JSON values. */
export function workNotes(repository: Repository): ObjectCache {
  return objectCache(folderOf(repository));
}

function markOf(repository: Repository, fact: unknown[]): string {
  return path.join(folderOf(repository), `mark-${createHash('sha256').update(JSON.stringify(fact)).digest('hex')}`);
}

export function isMarked(repository: Repository, fact: unknown[]): boolean {
  return existsSync(markOf(repository, fact));
}

function forgetOld(folder: string): void {
  for (const file of readdirSync(folder).map((name) => path.join(folder, name))) {
    if (Date.now() - statSync(file).mtimeMs > KEPT_FOR) rmSync(file);
  }
}

/** True for the first caller alone, also among processes. Where nothing can be written, it is true each time. */
export function markOnce(repository: Repository, fact: unknown[]): boolean {
  const mark = markOf(repository, fact);
  try {
    mkdirSync(path.dirname(mark), { recursive: true });
    writeFileSync(mark, '', { flag: 'wx' });
    // One mark in 256 pays for tidying up.
    if (mark.endsWith('00')) forgetOld(path.dirname(mark));
    return true;
  } catch (error) {
    return errorCode(error) !== 'EEXIST';
  }
}

/** In a linked worktree's own git dir: the agent that last edited or committed there, for one that is not bound. */
const LAST_AGENT = 'comunicate-last-agent';

export function lastAgentIn(gitDir: string): string | undefined {
  const file = path.join(gitDir, LAST_AGENT);
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}

export function noteAgent({ gitDir, commonDir }: Repository, agentId: string): void {
  try {
    if (gitDir !== commonDir && lastAgentIn(gitDir) !== agentId) writeFileSync(path.join(gitDir, LAST_AGENT), agentId);
  } catch {
    // In a sandbox git's folder may be read-only. The work is then named by its branch alone.
  }
}
