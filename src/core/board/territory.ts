import { pathKey, selfAndFolders } from '../paths/paths.js';
import { isGlob, matcher } from '../paths/patterns.js';
import type { Policy } from '../policy/policy.js';
import { protectedPaths } from '../rules/protected.js';
import type { Agent } from '../team/agents.js';

/** Who may edit a path while nobody has claimed it. */
export interface Holding {
  /** The agents whose domain it lies in. */
  owners: string[];
  access?: 'protected' | 'open';
}

export interface Territory {
  /** Equal standings are one object. */
  compareWithBase(path: string): Holding;
  /** The domains that name a folder or file, which need not exist yet. */
  places: string[];
}

/** The folder that holds all that a pattern can match; empty for the root. */
function baseOf(pattern: string): string {
  const segments = pattern.split('/');
  const firstGlob = segments.findIndex((segment) => segment === '.' || isGlob(segment));
  return (firstGlob < 0 ? segments : segments.slice(0, firstGlob)).join('/');
}

/** Asks the edit rule's own matchers, but for each path only those of the agents with a domain above it. */
export function territory(agents: Agent[], policy: Policy, ignoreCase: boolean): Territory {
  const isProtected = protectedPaths(policy, ignoreCase);
  const isOpen = matcher(policy.open, ignoreCase);
  const byBase = new Map<string, { id: string; owns: (path: string) => boolean }[]>();
  for (const { id, domains } of agents) {
    const candidate = { id, owns: matcher(domains, ignoreCase) };
    for (const base of new Set(domains.map((domain) => baseOf(pathKey(domain, ignoreCase))))) {
      byBase.set(base, [...(byBase.get(base) ?? []), candidate]);
    }
  }
  const decide = (path: string): Holding => {
    if (isProtected(path)) return { owners: [], access: 'protected' };
    const candidates = [...selfAndFolders(pathKey(path, ignoreCase)), ''].flatMap((base) => byBase.get(base) ?? []);
    const owners = [...new Set(candidates)].filter(({ owns }) => owns(path)).map(({ id }) => id);
    return { owners: owners.sort(), ...(isOpen(path) && { access: 'open' }) };
  };

  const [byPath, distinct] = [new Map<string, Holding>(), new Map<string, Holding>()];
  return {
    places: agents.flatMap(({ domains }) => domains.filter((domain) => baseOf(domain) === domain)),
    compareWithBase(path) {
      const known = byPath.get(path);
      if (known) return known;
      const fresh = decide(path);
      const name = `${fresh.access} ${fresh.owners}`;
      const standing = distinct.get(name) ?? fresh;
      distinct.set(name, standing);
      byPath.set(path, standing);
      return standing;
    },
  };
}
