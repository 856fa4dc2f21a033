// What `setup` opens to every agent, and how well a team and its open files fit the project's history.
import { posix } from 'node:path';
import { groupBy } from '../base/collections.js';
import { matcher, patternFault, selfAndFolders } from '../base/paths.js';
import type { CallerShell } from '../base/refusal.js';
import { editRule } from '../claims/edit-rules.js';
import { type Policy, team } from '../policy/policy-rules.js';
import { ClaimIndex } from '../records/claims.js';
import { changelogs, type Layout, patternsFor } from './layout-rules.js';
import type { Project } from './project-rules.js';
import type { History } from './team-rules.js';

export interface Fit {
  /** How many recent changes were looked at. */
  changes: number;
  /** How many of them one agent could have made with no claim. */
  withoutClaim: number;
}

/** The shared files, less what a domain names: `tests` is open except for the `tests/web` that goes with `web`. */
export function proposeOpen(project: Project, { shared }: Layout, domains: string[]): string[] {
  const isGiven = matcher(
    domains.filter((domain) => domain !== '**' && domain !== '.'),
    false,
  );
  const paths = new Set(shared);
  const sharedAround = (file: string): string[] => selfAndFolders(file).filter((path) => paths.has(path));
  const filesIn = groupBy(project.files, sharedAround);
  const free = shared.flatMap((path) => {
    const files = filesIn.get(path) ?? [];
    const wanted = new Set(files.filter((file) => !isGiven(file)));
    if (wanted.size === files.length) return [path];
    // New files beside the folders that are given away are shared too, unless the glob would match such a folder.
    const isLooseFree = !files.some((file) => isGiven(file) && /^[^/]*\./.test(file.slice(path.length + 1)));
    return isGiven(path) ? [] : [...patternsFor(wanted, files, path), ...(isLooseFree ? [`${path}/*.*`] : [])];
  });
  // A release changes the changelog of every package.
  const inPackages = changelogs(project).filter((file) => file.includes('/') && sharedAround(file).length === 0);
  const anywhere = inPackages.map((file) => (posix.extname(file) ? `**/${posix.basename(file)}` : file));
  return [...new Set([...free, ...anywhere])].filter((pattern) => !patternFault(pattern));
}

/** The line of `.gitattributes` under which git keeps both sides' new entries in the files of this name. */
export function unionLine(name: string): string {
  return `${name} merge=union`;
}

export function hasUnionLine(attributes: string, name: string): boolean {
  return attributes.split(/\r?\n/).includes(unionLine(name));
}

export function withUnionLines(attributes: string, names: string[]): string {
  const lines = names.filter((name) => !hasUnionLine(attributes, name)).map((name) => `${unionLine(name)}\n`);
  return lines.length > 0 ? attributes.replace(/[^\n]$/, '$&\n') + lines.join('') : attributes;
}

/** Asks the rule that judges commits, as if nothing were claimed. A change to a protected file fits no agent. */
export function fitOf(policy: Policy, history: History, shell: CallerShell): Fit {
  const facts = {
    policy,
    claims: new ClaimIndex([], false),
    lastSeen: () => undefined,
    ignoreCase: false,
    now: 0,
    shell,
  };
  const rules = team(policy, { agents: [] }).map((agent) =>
    editRule({ kind: 'agent', agent, source: 'the plan' }, facts),
  );
  const fitting = history.filter((paths) => rules.some((refusal) => !paths.some(refusal)));
  return { changes: history.length, withoutClaim: fitting.length };
}
