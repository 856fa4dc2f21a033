// COMUNICATE_PORT: a block of ports for each agent, which stays the same when the team changes.
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Repository } from '../git/repository.js';
import { cloneState } from '../places.js';

/** Below the ports that systems hand out by themselves, and above those that tools take by default. */
const FIRST = 20_000;
const BLOCKS = 1000;
const BLOCK_SIZE = 10;

/** Each clone starts at a block of its own, so that two projects' agents seldom meet. */
export function agentPort(repository: Repository, agentId: string): number {
  const file = cloneState(repository, 'ports');
  mkdirSync(path.dirname(file), { recursive: true });
  // The first line numbers the clone's first block, and each other is an agent. Lines are only appended, so racing runs need no lock.
  const lines = (): string[] => [
    ...new Set(readFileSync(file, { encoding: 'utf8', flag: 'a+' }).split('\n').filter(Boolean)),
  ];
  const known = lines();
  const seed = `#${createHash('sha256').update(repository.commonDir).digest().readUInt32BE()}`;
  if (!known.includes(agentId)) appendFileSync(file, `${known.length === 0 ? `${seed}\n` : ''}${agentId}\n`);
  const [first = '', ...agents] = lines();
  return FIRST + (((Number(first.slice(1)) || 0) + agents.indexOf(agentId)) % BLOCKS) * BLOCK_SIZE;
}
