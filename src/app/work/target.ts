// What `start` and `sync` build on.

import { quoted } from '../../core/answers/arguments.js';
import { badValue, usage } from '../../core/answers/failure.js';
import type { Base } from '../../system/git/base.js';
import { resolveName } from '../../system/git/run.js';
import type { Workspace } from '../workspace.js';
import { handoffPiece } from './pieces.js';
import { handoffsOnTheirWay } from './survey.js';

export interface Target {
  name: string;
  commit: string;
}

/** A branch of this clone, one that was handed off from another clone, or else anything that git can name. */
export async function findTarget(workspace: Workspace, name: string, base: Base): Promise<Target | undefined> {
  const commitOf = (ref: string): string | undefined => resolveName(workspace.repository, `${ref}^{commit}`);
  const handoff = (await handoffsOnTheirWay(workspace)).findLast(({ branch }) => branch === name);
  const commit =
    commitOf(`refs/heads/${name}`) ??
    (handoff ? (await handoffPiece(workspace, handoff, base)).standing.head : commitOf(name));
  return commit ? { name, commit } : undefined;
}

export async function namedTarget(workspace: Workspace, name: string, base: Base): Promise<Target> {
  const target = /\p{Cc}/u.test(name) ? undefined : await findTarget(workspace, name, base);
  if (!target) throw badValue('on', `there is no branch ${quoted(name)}`, 'see who works where: `comunicate status`');
  return target;
}

export function unfinishedOperation(operation: string): Error {
  return usage(
    `a ${operation} is not finished`,
    `see what is left with \`git status\`, or go back with \`git ${operation} --abort\``,
  );
}
