// What `setup` proposes to add to the config, and which linters and agent clients a project uses.
import { entry } from '../base/collections.js';
import type { Config } from '../policy/policy-rules.js';
import { type Layout, layoutOf } from './layout-rules.js';
import type { Project } from './project-rules.js';
import { proposeReviewers } from './reviewer-rules.js';
import { proposeOpen } from './sharing-rules.js';
import { type History, type Member, proposeDevops, proposeTeam } from './team-rules.js';
import { proposeCommands } from './toolchain-rules.js';

/** By client: the program that starts it, and the paths that show that a project uses it. */
const CLIENT_SIGNS: Record<string, { program?: string; paths: string[] }> = {
  claude: { program: 'claude', paths: ['.claude', 'CLAUDE.md'] },
  codex: { program: 'codex', paths: ['.codex'] },
  copilot: { program: 'copilot', paths: [] },
  cursor: { program: 'cursor-agent', paths: ['.cursor', '.cursorrules'] },
  gemini: { program: 'gemini', paths: ['.gemini', 'GEMINI.md'] },
  vscode: { paths: ['.vscode/mcp.json', '.github/copilot-instructions.md'] },
};

export const OPTIONAL_PARTS = ['reviewers', 'checks', 'install', 'regenerate', 'open', 'union'] as const;
export type OptionalPart = (typeof OPTIONAL_PARTS)[number];

export interface Choices {
  /** Domains by agent id, in place of the team that would be proposed. */
  agents?: Record<string, string[]>;
  /** In place of the clients that would be proposed. */
  clients?: string[];
  /** Proposals to leave out. */
  without?: OptionalPart[];
}

export interface Addition {
  key: string[];
  value: unknown;
}

interface ProposalFacts {
  project: Project;
  history: History;
  config: Config;
  /** What the starter config opens. */
  lockfiles: string[];
  base?: string;
  /** Agents that `create-agent` made in this clone. */
  created: Member[];
  /** The ids that agent definitions give. */
  defined: string[];
  /** The roles that there are. */
  roles: string[];
  /** Client files that git ignores, and that a worktree gets only as copies. */
  ignored: string[];
  /** What GitHub demands of the base, where `gh` could tell. */
  baseRules?: { needsRequest: boolean; mustSquash: boolean };
}

interface Proposal {
  additions: Addition[];
  /** What the team follows. */
  teamFrom: string;
  notices: string[];
}

/** `exists` also sees what git ignores, which a client's folder often is. */
export function proposeClients({ canRun }: Project, exists: (path: string) => boolean): string[] {
  const found = Object.entries(CLIENT_SIGNS)
    .filter(([, { program, paths }]) => paths.some(exists) || (program && canRun(program)))
    .map(([id]) => id);
  // Many clients read this file, so it counts only when nothing else does.
  return found.length === 0 && exists('AGENTS.md') ? ['codex'] : found;
}

/** The command that starts the first of these clients that has one. */
export function clientProgram(clients: string[]): string | undefined {
  return clients.map((id) => CLIENT_SIGNS[id]?.program).find(Boolean);
}

/** `setup` writes both keys. What such a config lacks was left out on purpose, and is not proposed again. */
export function isSetUp({ base, agents = {} }: Config): boolean {
  return base !== undefined && Object.keys(agents).length > 0;
}

function newMembers(
  { project, history, config, created, defined, roles }: ProposalFacts,
  layout: Layout,
  chosen: Choices['agents'],
): [Member[], string] {
  const declared = Object.keys(config.agents ?? {});
  const withDevops = (members: Member[]): Member[] => {
    const hasOne = declared.length > 0 || members.some(({ id, role }) => id === 'devops' || role === 'devops');
    return hasOne ? members : [...members, proposeDevops(layout, members)];
  };
  if (chosen) {
    const roleOf = (id: string): string =>
      created.find((one) => one.id === id)?.role ?? (roles.includes(id) ? id : 'dev');
    return [withDevops(Object.entries(chosen).map(([id, domains]) => ({ id, role: roleOf(id), domains }))), 'as given'];
  }
  if (declared.length > 0) return [[], 'the config'];
  if (created.length > 0) return [withDevops(created), 'the agents that this clone has'];
  const { developers, from } = proposeTeam(layout, project.files, history);
  if (defined.length === 0) return [withDevops(developers), from];
  const domains = developers.flatMap((one) => one.domains);
  return [
    withDevops(defined.map((id) => ({ id, role: id, domains: id === 'dev' ? domains : [] }))),
    'the agent definitions',
  ];
}

function teamAdditions(config: Config, members: Member[]): Addition[] {
  return members.flatMap(({ id, role, domains, capabilities = [] }): Addition[] => {
    const known = entry(config.agents ?? {}, id);
    if (!known)
      return [{ key: ['agents', id], value: { role, domains, ...(capabilities.length > 0 && { capabilities }) } }];
    return String(known.domains ?? []) === String(domains) ? [] : [{ key: ['agents', id, 'domains'], value: domains }];
  });
}

/** A list that a person wrote stays as it is. The starter config's list is nobody's choice, and is extended. */
function openAdditions({ project, config, lockfiles }: ProposalFacts, layout: Layout, members: Member[]): Addition[] {
  if (config.open && String(config.open) !== String(lockfiles)) return [];
  const holders = [...members, ...Object.values(config.agents ?? {}), ...Object.values(config.roles ?? {})];
  const shared = proposeOpen(
    project,
    layout,
    holders.flatMap((one) => one?.domains ?? []),
  );
  return shared.length > 0 ? [{ key: ['open'], value: [...lockfiles, ...shared] }] : [];
}

function toolAdditions(
  { project, config, ignored }: ProposalFacts,
  without: OptionalPart[],
): Omit<Proposal, 'teamFrom'> {
  const { installs, checks, regenerate } = proposeCommands(project);
  const { reviewers, missing } = proposeReviewers(project);
  const [additions, notices]: [Addition[], string[]] = [[], []];
  const offer = (part: OptionalPart | undefined, key: string, present: unknown, value: unknown[]): boolean => {
    const isOpen = present === undefined && !(part && without.includes(part));
    if (isOpen && value.length > 0) additions.push({ key: key.split('.'), value });
    return isOpen;
  };

  // A list of reviewers replaces the default one, which looks for secrets.
  const withBuiltin = reviewers.length > 0 ? [{ preset: 'builtin' }, ...reviewers] : [];
  if (offer('reviewers', 'review.reviewers', config.review?.reviewers, withBuiltin)) {
    notices.push(...missing.map((name) => `\`${name}\` is configured but not installed, so it is no reviewer`));
  }
  if (offer('checks', 'land.checks', config.land?.checks, checks) && checks.length === 0) {
    notices.push('no tests were found, so work will land untested until you add `land.checks` to the config');
  }
  offer('regenerate', 'land.regenerate', config.land?.regenerate, regenerate);
  offer('install', 'worktrees.setup', config.worktrees?.setup, installs.length === 1 ? installs.flat() : installs);
  offer(undefined, 'worktrees.copy', config.worktrees?.copy, ignored);
  return { additions, notices };
}

function routeAdditions({ config: { land }, baseRules }: ProposalFacts): Addition[] {
  if (!baseRules?.needsRequest || land?.via !== undefined) return [];
  const method =
    baseRules.mustSquash && land?.method === undefined ? [{ key: ['land', 'method'], value: 'squash' }] : [];
  return [{ key: ['land', 'via'], value: 'pull-request' }, ...method];
}

export function propose(facts: ProposalFacts, { agents, without = [] }: Choices): Proposal {
  const { config, base } = facts;
  const layout = layoutOf(facts.project);
  const [members, teamFrom] = newMembers(facts, layout, agents);
  const team = teamAdditions(config, members);
  if (isSetUp(config)) return { additions: team, teamFrom, notices: [] };
  const { additions, notices } = toolAdditions(facts, without);
  const named = config.base === undefined && base !== undefined ? [{ key: ['base'], value: base }] : [];
  const open = without.includes('open') ? [] : openAdditions(facts, layout, members);
  return { additions: [...team, ...open, ...named, ...additions, ...routeAdditions(facts)], teamFrom, notices };
}
