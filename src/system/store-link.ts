import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { STORE_LINK } from '../core/rules/protected.js';
import { excludeFile, homeOf, type Repository } from './git/repository.js';

/** Makes git ignore a path from the root, in every worktree of this clone and nowhere else. */
function excludeLocally(repository: Repository, file: string): void {
  const exclude = excludeFile(repository);
  const text = existsSync(exclude) ? readFileSync(exclude, 'utf8') : '';
  if (text.split(/\r?\n/).includes(`/${file}`)) return;
  mkdirSync(path.dirname(exclude), { recursive: true });
  appendFileSync(exclude, `${text === '' || text.endsWith('\n') ? '' : '\n'}/${file}\n`);
}

/** `.comunicate`, for people to read. The code never needs it, so a file system without links does without. */
export function linkStore(repository: Repository): void {
  const link = path.join(repository.mainRoot, STORE_LINK);
  if (!repository.isGit || lstatSync(link, { throwIfNoEntry: false })) return;
  try {
    // On Windows a junction needs no privilege.
    symlinkSync(path.relative(repository.mainRoot, homeOf(repository)), link, 'junction');
  } catch {
    return;
  }
  excludeLocally(repository, STORE_LINK);
}

/** Takes the link away, so that `store.dir` can put a real folder in its place and commit it. */
export function unlinkStore(repository: Repository): void {
  const link = path.join(repository.mainRoot, STORE_LINK);
  if (!lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  unlinkSync(link);
  const exclude = excludeFile(repository);
  if (existsSync(exclude)) writeFileSync(exclude, readFileSync(exclude, 'utf8').replace(`/${STORE_LINK}\n`, ''));
}
