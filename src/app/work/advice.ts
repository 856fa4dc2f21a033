// Tells whoever is about to edit a file that it has a change which their branch lacks.
import { asFailure } from '../../core/answers/failure.js';
import { isWithin } from '../../core/paths/paths.js';
import { adviceText } from '../../core/work/conflict-rule.js';
import { overlap } from '../../core/work/footprint.js';
import type { Base } from '../../system/git/base.js';
import { readHead } from '../../system/git/refs.js';
import { currentBranch, isAncestor, resolveName } from '../../system/git/run.js';
import type { Standing } from '../../system/git/standing.js';
import { markOnce, noteAgent, workNotes } from '../../system/work/notes.js';
import type { Workspace } from '../workspace.js';
import { changeBy, changeInBase, isSameWork, type SeenChange } from './compare.js';
import { rememberedBase } from './known-base.js';
import { idOf, offline, type Piece, standingFor } from './pieces.js';
import { type Survey, survey, type Unknown } from './survey.js';

export const FILES_NAMED = 10;

/** What the caller's paths may meet, with the caller's own branch as it is committed. */
export interface Neighbours {
  base: Base;
  own: Piece;
  others: Piece[];
}

function baseMayHaveChanged({ repository }: Workspace, base: Base, paths: string[]): boolean {
  if (readHead(repository.gitDir) === base.ref) return false;
  const last = workNotes(repository).get<Standing>(`standing-${idOf(repository)}`);
  return last?.base !== base.commit || overlap(paths, last.incoming);
}

/**
 * Gives `look` the work near these paths, if there is any. What cannot be read stops nobody: it becomes a line, said
 * once, beside those that `look` gives.
 */
export async function lookNear(
  workspace: Workspace,
  agentId: string | undefined,
  paths: string[],
  look: (neighbours: Neighbours) => string[] | Promise<string[]>,
): Promise<string[]> {
  const { repository, policy } = workspace;
  if (!repository.isGit || workspace.isRemote || policy.conflicts === 'off' || paths.length === 0) return [];
  const once = (line: string): string[] => (markOnce(repository, [line, repository.gitDir, agentId]) ? [line] : []);
  const unknownLine = ({ branch, reason }: Unknown): string[] =>
    once(`whether this conflicts with \`${branch}\` is unknown: ${reason}`);
  try {
    if (agentId) noteAgent(repository, agentId);
    const base = rememberedBase(workspace);
    if (!base) return [];
    const { pieces, unknown }: Survey = await survey(workspace, base, { paths, others: true });
    const lines = unknown.flatMap(unknownLine);
    const head = (pieces.length > 0 || baseMayHaveChanged(workspace, base, paths)) && resolveName(repository, 'HEAD');
    if (!head) return lines;
    const standing = standingFor(workspace, idOf(repository), head, base);
    const branch = currentBranch(repository) ?? head.slice(0, 12);
    const own: Piece = { branch, agentId, standing, dirty: [], footprint: standing.paths };
    // Those with the fewest commits come first: where one branch builds on another, a change is the first one's.
    const others = pieces.filter((one) => !isSameWork(own, one)).sort((a, b) => a.standing.ahead - b.standing.ahead);
    return [...lines, ...(await look({ base, own, others }))];
  } catch (error) {
    const { message, help } = asFailure(error);
    return once(`conflicts with others' work were not looked for: ${message}${help ? `; ${help}` : ''}`);
  }
}

/** Lines for `claim`, `can-edit` and an edit tool. Each is said once for each file and state of the change. */
export function adviseOnEdit(workspace: Workspace, agentId: string | undefined, paths: string[]): Promise<string[]> {
  const { repository } = workspace;
  return lookNear(workspace, agentId, paths, ({ base, own, others }) => {
    const place = offline(repository);
    const among = (changed: string[]): string[] => changed.filter((one) => paths.some((path) => isWithin(one, path)));
    const sides = others.map((other) => {
      const isBuiltOn = isAncestor(place, other.standing.head, own.standing.head);
      const files = among(isBuiltOn ? other.dirty : [...new Set([...other.standing.paths, ...other.dirty])]);
      return {
        files,
        see: (path: string) => changeBy(place, other, path, isBuiltOn ? other.standing.head : undefined),
      };
    });
    sides.push({ files: among(own.standing.incoming), see: (path) => changeInBase(place, base, own, path) });
    const isNews = ({ patch, isBase }: SeenChange): boolean =>
      patch !== '' && markOnce(repository, ['advised', repository.gitDir, own.agentId, isBase, patch]);
    return sides.flatMap(({ files, see }) => {
      const news = files.slice(0, FILES_NAMED).map(see).filter(isNews);
      const more = news[0] && files.length > FILES_NAMED;
      return [
        ...news.map(adviceText),
        ...(more ? [`\`${news[0]?.branch}\` changes ${files.length - FILES_NAMED} more files there`] : []),
      ];
    });
  });
}
