// Tells whoever is about to edit a file that it has a change which their branch lacks.

import { asFailure } from '../../core/answers/failure.js';
import { isWithin } from '../../core/paths/paths.js';
import { adviceText } from '../../core/work/conflict-rule.js';
import { overlap } from '../../core/work/footprint.js';
import type { Base } from '../../system/git/base.js';
import { inProgress } from '../../system/git/in-progress.js';
import { readHead } from '../../system/git/refs.js';
import { currentBranch, isAncestor, resolveName } from '../../system/git/run.js';
import type { BaseComparison } from '../../system/git/standing.js';
import { markOnce, noteAgent, workNotes } from '../../system/work/notes.js';
import type { Workspace } from '../workspace.js';
import { changeBy, changeInBase, isSameWork, type SeenChange } from './compare.js';
import { rememberedBase } from './known-base.js';
import { cachedComparison, idOf, offline, type UnlandedBranch } from './pieces.js';
import { survey, type Unknown } from './survey.js';

export const FILES_NAMED = 10;

/** What the caller's paths may meet, with the caller's own branch as it is committed. */
export interface Neighbours {
  base: Base;
  own: UnlandedBranch;
  /** Visits each of the others' pieces. One that fails is reported as unknown, and hides no other. */
  withEach(visit: (other: UnlandedBranch) => void | Promise<void>): Promise<void>;
}

function baseMayHaveChanged({ repository }: Workspace, base: Base, paths: string[]): boolean {
  if (readHead(repository.gitDir) === base.ref) return false;
  const last = workNotes(repository).get<BaseComparison>(`standing-${idOf(repository)}`);
  return last?.base !== base.commit || overlap(paths, last.incoming);
}

/**
 * Gives `look` the work near these paths, if there is any. What cannot be read stops nobody: it becomes a line beside
 * those that `look` gives, said once, or each time where the rule would refuse.
 */
export async function lookNear(
  workspace: Workspace,
  agentId: string | undefined,
  paths: string[],
  look: (neighbours: Neighbours) => Promise<string[]>,
): Promise<string[]> {
  const { repository, policy } = workspace;
  if (!repository.isGit || workspace.isRemote || policy.conflicts === 'off' || paths.length === 0) return [];
  const once = (line: string): string[] =>
    policy.conflicts === 'deny' || markOnce(repository, [line, repository.gitDir, agentId]) ? [line] : [];
  const unknownLine = ({ branch, reason }: Unknown): string[] =>
    once(`whether this conflicts with \`${branch}\` is unknown: ${reason}`);
  try {
    if (agentId) noteAgent(repository, agentId);
    const base = rememberedBase(workspace);
    if (!base) return [];
    const { pieces, unknown } = await survey(workspace, base, { paths, others: true });
    const lines = unknown.flatMap(unknownLine);
    const head = (pieces.length > 0 || baseMayHaveChanged(workspace, base, paths)) && resolveName(repository, 'HEAD');
    // In a rebase or merge, HEAD is only a step on the way.
    if (!head || inProgress(repository)) return lines;
    const comparison = cachedComparison(workspace, idOf(repository), head, base);
    const branch = currentBranch(repository) ?? head.slice(0, 12);
    const own: UnlandedBranch = { branch, agentId, comparison, dirty: [], footprint: comparison.paths };
    // Those with the fewest commits come first: where one branch builds on another, a change is the first one's.
    const others = pieces
      .filter((one) => !one.isCancelled && !isSameWork(own, one))
      .sort((a, b) => a.comparison.ahead - b.comparison.ahead);
    const withEach: Neighbours['withEach'] = async (visit) => {
      for (const other of others) {
        await Promise.resolve(other)
          .then(visit)
          .catch((error) => lines.push(...unknownLine({ ...other, reason: asFailure(error).message })));
      }
    };
    return (await look({ base, own, withEach })).concat(lines);
  } catch (error) {
    const { message, help } = asFailure(error);
    return once(`conflicts with others' work were not looked for: ${message}${help ? `; ${help}` : ''}`);
  }
}

/** Lines for `claim`, `can-edit` and an edit tool. Each is said once for each file and state of the change. */
export function adviseOnEdit(workspace: Workspace, agentId: string | undefined, paths: string[]): Promise<string[]> {
  const { repository } = workspace;
  return lookNear(workspace, agentId, paths, async ({ base, own, withEach }) => {
    const place = offline(repository);
    const lines: string[] = [];
    const isNews = ({ patch, isBase }: SeenChange): boolean =>
      patch !== '' && markOnce(repository, ['advised', repository.gitDir, agentId, isBase, patch]);
    const advise = (changed: string[], see: (path: string) => SeenChange): void => {
      const files = [...new Set(changed)].filter((one) => paths.some((path) => isWithin(one, path)));
      const news = files.slice(0, FILES_NAMED).map(see).filter(isNews);
      lines.push(...news.map(adviceText));
      if (news[0] && files.length > FILES_NAMED)
        lines.push(`\`${news[0].branch}\` changes ${files.length - FILES_NAMED} more files there`);
    };
    await withEach((other) => {
      const { head, from, paths: committed } = other.comparison;
      const isBuiltOn = isAncestor(place, head, own.comparison.head);
      advise([...(isBuiltOn ? [] : committed), ...other.dirty], (path) =>
        changeBy(place, other, path, isBuiltOn ? head : from),
      );
    });
    advise(own.comparison.incoming, (path) => changeInBase(repository, base, own, path));
    return lines;
  });
}
