// What `start` and `sync` build on.

import { badValue, undecided, usage } from '../base/failure.js';
import { quoted } from '../base/text.js';
import { resolveName } from '../git/run.js';
import type { Handoff } from '../records/handoffs.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import type { Workspace } from '../team/workspace.js';
import { receive } from './receive.js';

export interface Target {
  name: string;
  commit: string;
}

export async function handoffTarget(workspace: Workspace, handoff: Handoff): Promise<Target> {
  const problem = await receive(workspace, handoff);
  if (problem)
    throw undecided(`\`${handoff.branch}\` cannot be built on: ${problem}`, 'ask its author to hand it off again');
  return { name: handoff.branch, commit: handoff.commit };
}

/** A branch of this clone, one that was handed off from another clone, or else anything that git can name. */
export async function findTarget(workspace: Workspace, name: string): Promise<Target | undefined> {
  const commitOf = (ref: string): string | undefined => resolveName(workspace.repository, `${ref}^{commit}`);
  const local = commitOf(`refs/heads/${name}`);
  const handoff = local ? undefined : (await handoffsOnTheirWay(workspace)).findLast(({ branch }) => branch === name);
  if (handoff) return handoffTarget(workspace, handoff);
  const commit = local ?? commitOf(name);
  return commit ? { name, commit } : undefined;
}

export async function namedTarget(workspace: Workspace, name: string): Promise<Target> {
  const target = /\p{Cc}/u.test(name) ? undefined : await findTarget(workspace, name);
  if (!target) throw badValue('on', `there is no branch ${quoted(name)}`, 'see who works where: `comunicate status`');
  return target;
}

export function unfinishedOperation(operation: string): Error {
  return usage(
    `a ${operation} is not finished`,
    `see what is left with \`git status\`, or go back with \`git ${operation} --abort\``,
  );
}
