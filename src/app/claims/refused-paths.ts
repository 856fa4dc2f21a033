// An agent that was refused a path because of another's claim is told when it is free.
import { pathList } from '../../core/answers/arguments.js';
import { timestamp } from '../../core/answers/duration.js';
import type { Violation } from '../../core/answers/violation.js';
import { freedPaths, type RefusedPath } from '../../core/claims/waits.js';
import type { Actor } from '../../core/team/identity.js';
import { tell, withdraw } from '../mail/messages.js';
import type { Workspace } from '../workspace.js';
import { editFacts } from './edits.js';

const KEPT_PER_AGENT = 50;
const TOPIC = 'free paths';

export const isHeldByOther = ({ rule }: Violation): boolean => rule === 'claimed-by-other';

/** It never throws: the refusal stands whether or not it can be remembered. */
export async function rememberRefusal({ store }: Workspace, actor: Actor, violations: Violation[]): Promise<void> {
  const held = new Set(violations.filter(isHeldByOther).flatMap(({ path }) => path ?? []));
  if (actor.kind !== 'agent' || held.size === 0) return;
  const [agentId, paths] = [actor.agent.id, [...held].slice(0, KEPT_PER_AGENT)];
  const isSame = (one: RefusedPath): boolean => one.agentId === agentId && paths.includes(one.path);
  await store.waits
    .update((state, now) => {
      if (state.refusedPaths.filter((one) => isSame(one) && !one.toldAt).length === paths.length)
        return { result: undefined };
      const added = paths.map((path) => ({ agentId, path, at: timestamp(now) }));
      const all = [...state.refusedPaths.filter((one) => !isSame(one)), ...added];
      const tooOld = new Set(all.filter((one) => one.agentId === agentId).slice(0, -KEPT_PER_AGENT));
      return { state: { ...state, refusedPaths: all.filter((one) => !tooOld.has(one)) }, result: undefined };
    })
    .catch(() => {});
}

/** It works from the claims as they are, so it does not matter how one ended. Each piece of news is sent once. */
export async function tellOfFreePaths(workspace: Workspace): Promise<void> {
  const { waits } = workspace.store;
  const { refusedPaths, turns } = await waits.read();
  if (refusedPaths.length === 0) return;
  const facts = await editFacts(workspace, { allowances: false });
  if (freedPaths(refusedPaths, { ...facts, turns }).refusedPaths === refusedPaths) return;
  const news = await waits.update((state) => {
    const freed = freedPaths(state.refusedPaths, { ...facts, turns: state.turns });
    return { state: { ...state, refusedPaths: freed.refusedPaths }, result: [...freed.news] };
  });
  const text = (paths: string[]): string =>
    `${pathList(paths)}, which you were refused, ${paths.length > 1 ? 'are' : 'is'} free now.`;
  const notes = news.flatMap(([to, paths]) => (paths.length > 0 ? { to, text: text(paths) } : []));
  await Promise.all([
    tell(
      workspace,
      notes.map((note) => ({ ...note, topic: TOPIC, priority: 'high' })),
    ),
    withdraw(
      workspace,
      news.flatMap(([to, paths]) => (paths.length === 0 ? { to, topic: TOPIC } : [])),
    ),
  ]);
}
