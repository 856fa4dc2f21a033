// The messages of the commits that `land` makes. A trailer names the handoff, so any clone can tell what has landed.
import type { Handoff } from '../handoff/handoff.js';

export const HANDOFF_TRAILER = 'Handoff';

export interface LandedWork {
  commit: string;
  branch: string;
  agentId?: string;
}

export interface AuthoredCommit {
  /** `Name <address>` */
  author: string;
  message: string;
}

const CO_AUTHOR = /^Co-authored-by: *(.+?) *$/gim;
/** A picked or amended commit may carry the trailer of an earlier landing. */
const OUR_TRAILER = new RegExp(`^${HANDOFF_TRAILER}:.*$`, 'gim');

/** A forge reads these on a push's last commit, and then skips CI for all that the push brings. */
const SKIPS_CI =
  /[ \t]*(\[(skip[ _-](ci|actions|azp|azurepipelines|tests?)|(ci|actions|azp|azurepipelines)[ _-]skip|no[ _-]ci)\]|\*\*\*NO_CI\*\*\*|^skip-checks: *true *$)/gim;

function trailer({ commit, branch, agentId }: LandedWork): string {
  return `${HANDOFF_TRAILER}: ${[commit, branch, agentId ?? []].flat().join(' ')}`;
}

export function parseTrailer(value: string): LandedWork | undefined {
  const [, commit, branch, agentId] = /^([0-9a-f]{40,64}) (\S+)(?: (\S+))?$/.exec(value.trim()) ?? [];
  return commit && branch ? { commit, branch, agentId } : undefined;
}

export function mergeMessage(handoff: Handoff): string {
  return `Merge branch '${handoff.branch}'\n\n${handoff.title.replace(SKIPS_CI, '').trim()}\n\n${trailer(handoff)}\n`;
}

/** `commits` come oldest first. The first one's author is the squash's, and every other is credited in a trailer. */
export function squashMessage(handoff: Handoff, commits: AuthoredCommit[]): string {
  const credited = commits.flatMap(({ author, message }) => [
    author,
    ...[...message.matchAll(CO_AUTHOR)].map(([, name]) => name),
  ]);
  const others = [...new Set(credited)].slice(1).map((name) => `Co-authored-by: ${name}`);
  const messages = commits.map(({ message }) => message.replace(CO_AUTHOR, '').replace(OUR_TRAILER, '').trim());
  const body = messages.length === 1 ? messages : [handoff.title, ...messages.map((message) => `* ${message}`)];
  const text = body.join('\n\n').replace(SKIPS_CI, '').trim() || `Squash branch '${handoff.branch}'`;
  return `${[text, [...others, trailer(handoff)].join('\n')].join('\n\n')}\n`;
}
