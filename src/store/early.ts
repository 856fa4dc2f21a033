// Agents, claims and mail can be stored before there is a policy to say where, and even before `git init`.
import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import type { Policy } from '../core/policy/policy.js';
import { STORE_LINK } from '../core/rules/protected.js';
import { homeOf, type Repository } from '../system/git/repository.js';
import { storeFolder } from './open.js';

/** The registry goes last: with it, the store counts as made. */
const PARTS = [
  'messages',
  'context',
  'review',
  'collections',
  'archive',
  'audit',
  'presence',
  '.gitignore',
  'registry',
];

/** Copies such a store to where the first policy keeps its files, if there is none. Gives what to tell the user. */
export function adoptEarlyStore(repository: Repository, settings: Policy['store']): string[] {
  const isStore = (folder: string): boolean => existsSync(path.join(folder, 'registry'));
  const early = [homeOf(repository), path.join(repository.mainRoot, STORE_LINK)].find(isStore);
  const target = storeFolder(repository, settings);
  if (!early) return [];
  if (settings.postgres) return [`the agents and claims in ${early} are not in the database`];
  if (isStore(target)) return [];
  for (const part of PARTS.filter((name) => existsSync(path.join(early, name)))) {
    cpSync(path.join(early, part), path.join(target, part), { recursive: true });
  }
  return [`the store that was in use is copied from ${early} to ${target}`];
}
